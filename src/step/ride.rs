//! The rest of the step for a particle that has used up its bounces: it keeps its place on its last collider, and only
//! fixed walls stop it.

use super::particles::Motion;
use super::push_out::first_strike;
use crate::geometry::{Cast, Surface, Turn, Vec2, Wedge};
use crate::index::Scene;

/// A ride slides along one wall, and ends at a second.
const STRETCHES: usize = 2;

/// Where a particle ends that stands at the start of `cast`, off the collider `carrier` along `normal`.
pub(super) fn ride(
    scene: &Scene<'_>,
    mut cast: Cast<f32>,
    velocity: Vec2<f32>,
    carrier: u32,
    mut normal: Vec2<f32>,
) -> Motion<f32> {
    let (dt, mut carrier) = (scene.dt, scene.table.obstacle(carrier));
    if !carrier.moves() {
        // It waits at a fixed wall, until perhaps a moving one comes for it.
        cast.velocity = Vec2::zero();
        let Some((id, hit)) = first_strike(scene, &cast, dt, true) else {
            return Motion { position: cast.disc.center, velocity };
        };
        (cast, carrier, normal) = (cast.advanced(cast.time_until(&hit), dt), scene.table.obstacle(id), hit.normal);
    }
    let left = dt - cast.elapsed;
    let turned = carrier.spin.map_or(velocity, |spin| Turn::by(spin.rate * left).apply(velocity));
    let (first, velocity) = (
        Surface { normal, velocity: carrier.displacement(cast.disc.center, cast.elapsed, left).over(left) },
        if turned.turnable() { turned } else { velocity },
    );
    cast.velocity = first.velocity;
    for _ in 0..STRETCHES {
        if !cast.velocity.turnable() {
            break;
        }
        let Some((_, hit)) = first_strike(scene, &cast, dt, false) else {
            return Motion { position: cast.after(dt - cast.elapsed), velocity };
        };
        let (shared, squeezed) =
            Wedge { first, second: Surface { normal: hit.normal, velocity: Vec2::zero() } }.shared_velocity();
        cast = Cast { velocity: shared, ..cast.advanced(cast.time_until(&hit), dt) };
        if squeezed {
            break;
        }
    }
    Motion { position: cast.disc.center, velocity }
}
