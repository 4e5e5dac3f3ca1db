//! The rest of the step for a particle that has used up its bounces: it keeps its position on its last collider.
//!
//! Each further collider that it meets is one more that its velocity must not lead into. If no velocity is left, the
//! colliders squeeze it, and the one that loses passes over it.

use super::Rules;
use super::first_impact::{Touch, first_impact, impact_one};
use super::particles::Motion;
use crate::geometry::{Cast, Hit, Obstacle, Rotation, Surface, Vec2, Wedge};
use crate::index::Scene;
use crate::memory::ShortList;

/// The most colliders that a ride takes account of. At one more the particle stops where it is.
const MAX_TOUCHES: usize = 6;

/// How a ride ends.
pub(super) struct Ride {
    pub motion: Motion<f32>,
    /// On the last collider that the particle has met, if any. That has given it its velocity.
    pub last_hit: Option<(u32, Hit<f32>)>,
}

/// The ride of a particle that stands at the start of `cast`, off the collider `carrier` along `normal`. `None` if that
/// is fixed and nothing comes for the particle, or if no time is left.
pub(super) fn ride(
    scene: &Scene<'_>,
    rules: &Rules<f32>,
    mut cast: Cast<f32>,
    velocity: Vec2<f32>,
    carrier: u32,
    normal: Vec2<f32>,
) -> Option<Ride> {
    let obstacle = scene.colliders.obstacle(carrier);
    let time_left = cast.time_left(rules.dt);
    let first = touch(scene, rules, &cast, carrier, normal);
    let surface_velocity =
        Some(first.side.surface.velocity).filter(|velocity| time_left > 0.0 && velocity.has_finite_norm())?;
    let rotated =
        obstacle.spin.filter(|spin| spin.turns()).map(|spin| Rotation::by(spin.rate * time_left).apply(velocity));
    let mut velocity = rotated.filter(|rotated| rotated.has_finite_norm()).unwrap_or(velocity);

    let mut touches = Touches { all: ShortList::empty(first), passing: [false; _] };
    touches.all.push(first);
    cast.velocity = surface_velocity;
    let mut last_hit = None;
    loop {
        // A particle that keeps its position on one wall of a drum keeps it beside the others, though its chord cuts
        // the arc.
        let is_known = |id, other: &Obstacle<f32>| {
            touches.all.iter().any(|touch| touch.id == id)
                || (cast.velocity == surface_velocity && obstacle.moves_like(other))
        };
        let impact = |id, other: &Obstacle<f32>| {
            if other.moves() && is_known(id, other) { None } else { impact_one(&cast, other, rules.dt, true) }
        };
        let Some((id, hit)) = first_impact(scene, &cast, rules.dt, &impact) else {
            let has_moved = first.moves || touches.all.len() > 1;
            let motion = Motion { position: cast.after(cast.time_left(rules.dt)), velocity };
            return has_moved.then_some(Ride { motion, last_hit });
        };
        last_hit = Some((id, hit));
        cast = cast.advanced(cast.time_until(&hit), rules.dt);
        let next = touch(scene, rules, &cast, id, hit.normal);
        if touches.all.len() == MAX_TOUCHES || !next.side.surface.velocity.has_finite_norm() {
            return Some(Ride { motion: Motion { position: cast.disc.center, velocity: Vec2::zero() }, last_hit });
        }
        touches.all.push(next);
        cast.velocity = touches.free_velocity(surface_velocity, rules);
        // A particle that only waited at a fixed wall, and that a mover takes away from it, keeps the velocity that it
        // left with.
        if first.moves || touches.all.len() > 2 || cast.velocity != next.side.surface.velocity {
            velocity = cast.velocity;
        }
    }
}

/// A collider beside the start of a cast, with the mean velocity that it has there for the time left.
fn touch(scene: &Scene<'_>, rules: &Rules<f32>, cast: &Cast<f32>, id: u32, normal: Vec2<f32>) -> Touch {
    let obstacle = scene.colliders.obstacle(id);
    let time_left = cast.time_left(rules.dt);
    let velocity = if obstacle.spins() && time_left > 0.0 {
        obstacle.displacement(cast.disc.center, cast.elapsed, time_left).over(time_left)
    } else {
        obstacle.velocity_at(cast.disc.center, cast.elapsed)
    };
    Touch::new(scene, rules, cast, id, Surface { normal, velocity })
}

/// The colliders that a ride has met.
struct Touches {
    all: ShortList<Touch, MAX_TOUCHES>,
    /// For each, whether it has lost a squeeze.
    passing: [bool; MAX_TOUCHES],
}

impl Touches {
    /// The velocity nearest to `wanted` that goes with one collider or between two, and leads into none.
    fn free_velocity(&mut self, wanted: Vec2<f32>, rules: &Rules<f32>) -> Vec2<f32> {
        loop {
            let active = (0..self.all.len()).filter(|&index| !self.passing[index]);
            let mut best = None::<Vec2<f32>>;
            for (a, b) in active.clone().flat_map(|a| active.clone().filter(move |&b| a <= b).map(move |b| (a, b))) {
                let wedge = Wedge { first: self.all[a].side, second: self.all[b].side };
                let (velocity, squeezed) = wedge.shared_velocity();
                // The velocity slides along both sides by construction, whatever rounding says, unless they are
                // parallel.
                let is_free = |index: usize| {
                    index == a
                        || (index == b && !wedge.is_parallel())
                        || !self.all[index].side.surface.is_approached_at(velocity)
                };
                let change = |velocity: Vec2<f32>| (velocity - wanted).taxicab_norm();
                if !squeezed && active.clone().all(is_free) && best.is_none_or(|best| change(velocity) < change(best)) {
                    best = Some(velocity);
                }
            }
            if let Some(velocity) = best {
                return velocity;
            }
            let key = |index: usize| self.all[index].squeeze_key(rules);
            let movers = active.filter(|&index| self.all[index].moves);
            match movers.reduce(|loser, other| if key(other) > key(loser) { other } else { loser }) {
                Some(loser) => self.passing[loser] = true,
                None => return Vec2::zero(),
            }
        }
    }
}
