//! The first impact of a vector of flights, among the colliders that each lane has looked up.
//!
//! It need not always know. A lane that it cannot prove free, or find the impact of, is left to a later pass.

use super::Rules;
use super::candidate::{Candidate, Outcome};
use super::flight::Flight;
use super::general::step_impact;
use crate::geometry::{Cast, CastPair, Hit, Skin, tilt};
use crate::index::{Ahead, Features, Name, Neighbours, Scene, StoreView};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::Stage;

/// How many further windows a segment may cross. A longer one is as fast in the general path.
const MAX_HOPS: usize = 6;
/// In the smallest cells the times of a faster particle underflow, and a collider beyond its window may tie with one
/// inside.
const MAX_SPEED: f32 = 1e28;

#[derive(Clone, Copy)]
pub(super) struct Narrow<'a, 'level, L: Lanes> {
    pub scene: &'a Scene<'a>,
    pub colliders: &'a StoreView<'level>,
    pub rules: &'a Rules<L>,
}

impl<L: Lanes> Narrow<'_, '_, L> {
    /// The lanes of the flight of a whole step that are for the bounce loop. A particle with no velocity is not: it has
    /// failed the test for rest, but two surfaces together may still hold it.
    #[inline(always)]
    pub fn can_start(self, flight: &Flight<L>) -> L::Mask {
        let is_timed = flight.cast.velocity.max_norm().le(L::splat(MAX_SPEED));
        flight.is_valid() & is_timed & !self.rules.may_be_held(flight.start_velocity)
    }

    /// On anything that the `active` casts meet. It follows them from window to window.
    #[inline(always)]
    pub fn first_impact(
        self,
        cast: &Cast<L>,
        mut active: L::Mask,
        has_bounced: bool,
        neighbours: &mut Stage<Neighbours<L>, 1>,
    ) -> Outcome<L> {
        let duration = self.duration(cast);
        let mut outcome = Outcome { free: L::everywhere(false), first: Candidate::miss() };
        let mut from = L::zero();
        for hop in 0..MAX_HOPS + 1 {
            let ahead =
                Ahead { cast, from: (hop > 0).then_some(from), until: duration, may_bounce: false, lanes: active };
            Neighbours::find(neighbours, 1, self.scene, inlined!(|_| ahead));
            let neighbours = &neighbours[0];
            let mut first = Candidate::miss();
            // A corner's order comes after its time, so the first hit need not be the soonest.
            let mut soonest = L::splat(f32::INFINITY);
            for &names in neighbours.names() {
                let Some(next) = self.impact_on(names, cast, neighbours.known, from, has_bounced) else { continue };
                soonest = L::select(next.is_miss(), soonest, soonest.smaller(next.hit.time));
                // The name of a run is not the id of the tile that is hit, so it cannot break a tie.
                first = first.or_earlier(&next, !(first.names.is_run() | names.is_run()));
            }
            let exit = neighbours.exit_time(cast);
            let decided = first.hit.order.smaller(duration).le(exit) & neighbours.known;
            first.hit.found = first.hit.found & decided & first.hit.time.ge(from);
            outcome.free = outcome.free | (decided & first.is_miss());
            outcome.first = Candidate::select(first.hit.found, &first, &outcome.first);
            active = neighbours.known & !decided & exit.gt(from) & soonest.gt(exit);
            if !L::any(active) {
                break;
            }
            from = L::select(active, exit, from);
        }
        outcome
    }

    /// The impact on some `names` of the casts in some `lanes`, which have met nothing before the time `from`. `None`
    /// if none comes near.
    #[inline(always)]
    fn impact_on(
        self,
        names: Name<L>,
        cast: &Cast<L>,
        lanes: L::Mask,
        from: L,
        has_bounced: bool,
    ) -> Option<Candidate<L>> {
        let obstacle = self.scene.obstacles(self.colliders, names).in_lanes(lanes & names.is_present());
        let pair = CastPair::in_step(cast, &obstacle, self.rules.dt);
        // After a bounce there is no push, and a particle is always near the surface that it has left.
        let may_meet = if has_bounced { pair.may_hit() } else { pair.is_near() };
        // A run seems endless, so a cast may seem to have met it in an earlier window.
        let is_near = lanes & names.is_present() & may_meet & !(names.is_run() & pair.has_passed(from));
        if !L::any(is_near) {
            return None;
        }
        // A response that stops particles halts one that overlaps on the spot, and pushes none out. Of the tiles of a
        // run that it overlaps, only the general path knows which has the lowest id.
        let halts = L::everywhere(!self.rules.rests()) & !names.is_run();
        let mut hit = step_impact(&pair, self.rules.stops, !has_bounced);
        let mut is_general = obstacle.spins() | (!halts & (pair.overlaps() | pair.stubs(&hit)));
        if let Some(shortest_tile) = self.scene.shortest_tile {
            is_general = is_general | (names.is_run() & may_reach_next_tile(cast, &hit, shortest_tile));
        }
        let needs_push = !halts & (pair.needs_push() | (pair.has_lost_skin() & !obstacle.is_one_way()));
        // Not even a particle that is trapped in another collider is known to meet that first.
        hit.time = L::select(needs_push, L::splat(f32::NEG_INFINITY), hit.time);
        hit.order = L::select(needs_push, hit.time, L::select(hit.found, hit.order, L::splat(f32::INFINITY)));
        hit.found = hit.found & !(needs_push | is_general);
        Some(Candidate::new(hit, names, is_near, &obstacle))
    }

    #[inline(always)]
    pub fn duration(self, cast: &Cast<L>) -> L {
        Skin::look_ahead(cast.time_left(self.rules.dt))
    }

    /// The ids of the colliders that are hit, and the lanes in which a hit is still found. If anything depends on which
    /// tile of a run is hit, one is not that is so near a seam that the next tile could tie with it.
    #[inline(always)]
    pub fn identify(self, first: &Candidate<L>, cast: &Cast<L>, reports_ids: bool) -> (L::Ints, L::Mask) {
        let Candidate { hit, names, .. } = first;
        // Such a tie gives any but a point the same normal.
        let needs_ids = reports_ids || self.colliders.has(Features::MATERIAL);
        let lanes = hit.found & (L::everywhere(needs_ids) | hit.skin.is_point(cast.disc.radius));
        if !L::any(lanes & names.is_run()) {
            return (names.ids(), hit.found);
        }
        let displacement = cast.velocity * hit.time;
        let tile = self.scene.tiles_at(*names, cast.disc.center + displacement, lanes);
        (tile.ids, hit.found & tile.from_seam.gt(hit.skin.seam_width(displacement)))
    }
}

/// Where a `hit` on the corner at the end of a run may come after one on the next tile. A corner's order is delayed,
/// and that tile is at least `tile² / 3r` further away, for a radius of at least a tile.
#[inline(always)]
fn may_reach_next_tile<L: Lanes>(cast: &Cast<L>, hit: &Hit<L>, tile: f32) -> L::Mask {
    let delay = hit.order - hit.time;
    let blur = delay * cast.velocity.taxicab_norm() + hit.skin.seam_width(cast.velocity * hit.time);
    let is_corner = delay.positive() | tilt(hit.normal).positive();
    is_corner & !(blur * cast.disc.radius.larger(L::splat(tile))).lt(L::splat(tile * tile / 3.0))
}
