//! A short cut for particles that are too deep in the walls to leave, which would else cost the most in every frame.

use super::flight::Flight;
use super::in_lane::Context;
use super::particles::{Motion, Rows};
use crate::geometry::{Cast, Disc, Vec2};
use crate::index::{Features, NearList, Skip};
use crate::lanes::{Ints, Lanes, inlined, set_bits};
use crate::query::{Sealed, Solid};

/// Stops the particles that are left whose centre is in a sealed collider, and near no other. That one is then their
/// deepest overlap, and [`push_out`](super::push_out) would find no other to start from.
#[inline(never)]
pub(super) fn stop_buried<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    let Context { scene, rules, particles, left, sealed, .. } = context;
    if !rules.rests() || scene.table.has(Features::ABSORBS) {
        return;
    }
    let (solid, unplain) =
        (Solid { scene, with_one_way: false }, Features::ROTATED | Features::ROUNDED | Features::ONE_WAY);
    L::enter(inlined!(|| {
        left.drop_finished::<L>(inlined!(|rows, present| {
            let state = particles.gather::<L>(Rows::any(rows));
            let cast = Flight::start(state, rules).cast;
            let (center, valid) = (cast.disc.center, cast.disc.radius.ge(L::zero()));
            // No collider's skin is wider than all four units of the particle's own, unless it is turned or round.
            let point = Cast { disc: Disc { center, radius: L::zero() }, ..cast };
            let (ids, alone) =
                NearList::<L>::search(scene, &point, L::zero(), valid, Skip::Nothing, Features::MOVES).single();
            if !L::any(alone) {
                return 0;
            }
            let core = scene.table.plain_cores::<L>(ids);
            let is_inside = core.min.le(center) & center.le(core.max) & !scene.table.have::<L>(ids, unplain);
            let (ids, mut buried) = (ids.spill(), [0.0; crate::lanes::MAX_WIDTH]);
            for lane in set_bits(L::bits(alone & is_inside)) {
                buried[lane] = solid.is_sealed(ids[lane], sealed.get_or_insert_with(Sealed::new)).into();
            }
            let buried = L::load(&buried).positive();
            let stopped = Motion { position: center, velocity: Vec2::zero() };
            particles.scatter(Rows::any(rows), Motion::select(buried, stopped, state.motion()));
            L::bits(buried) & present
        }));
    }));
}
