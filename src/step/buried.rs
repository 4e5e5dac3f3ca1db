//! A short cut for particles that are too deep in the walls to leave, which would else cost the most in every frame.

use super::context::Context;
use super::flight::Flight;
use super::particles::{Motion, RowVector};
use crate::geometry::{Cast, Disc, Vec2};
use crate::index::{Ahead, Features, Neighbours};
use crate::lanes::{Ints, Lanes, inlined, set_bits};
use crate::query::{Sealed, Solid};

/// Stops the pending particles whose centre is in a sealed collider, and near no other. That one is then their deepest
/// overlap, and [`push_out`](super::push_out) would find no other to start from.
#[inline(never)]
pub(super) fn stop_buried<L: Lanes>(context: &mut Context<'_, '_, '_>) {
    let Context { scene, settings, particles, pending, reports, sleep, sealed } = context;
    if settings.response.stops() || scene.colliders.has(Features::ABSORBS) || scene.shortest_tile.is_none() {
        return;
    }
    // Only the general path knows which of the colliders that a particle overlaps is said to have stopped it.
    if reports.impulses.is_wanted() {
        return;
    }
    let solid = Solid::walls(scene);
    let not_plain = Features::ROTATED | Features::ROUNDED | Features::ONE_WAY | Features::MOVES;
    L::enter(inlined!(|| {
        pending.drop_finished::<L>(
            0,
            inlined!(|rows, present| {
                let state = particles.gather::<L>(RowVector::any(rows));
                let cast = Flight::start(state, &settings.rules(RowVector::any(rows))).cast;
                let center = cast.disc.center;
                // The skin against a plain collider is no wider than the four units of the particle's own.
                let point = Cast { disc: Disc { center, radius: L::zero() }, velocity: Vec2::zero(), ..cast };
                let neighbours =
                    Neighbours::in_grids(scene, Ahead::whole(&point, L::zero(), cast.disc.radius.ge(L::zero())));
                let [first, others @ ..] = neighbours.names() else { return 0 };
                let is_alone = neighbours.known & first.is_present();
                let is_alone = if let [second, ..] = others { is_alone & !second.is_present() } else { is_alone };
                let core = scene.colliders.plain_cores::<L>(first.ids());
                let is_inside =
                    core.min.le(center) & center.le(core.max) & !scene.colliders.have::<L>(first.ids(), not_plain);

                let ids = first.ids().spill();
                let is_sealed = |&lane: &usize| solid.is_sealed(ids[lane], sealed.get_or_insert_with(Sealed::new));
                let buried =
                    set_bits(L::bits(is_alone & is_inside)).filter(is_sealed).fold(0, |lanes, lane| lanes | 1 << lane);
                if buried != 0 {
                    let stopped = Motion { position: center, velocity: Vec2::zero() };
                    particles.scatter(RowVector::any(rows), Motion::select(L::mask(buried), stopped, state.motion()));
                    if let Some(sleep) = sleep {
                        sleep.reach_far(buried, rows);
                    }
                }
                buried & present
            }),
        );
    }));
}
