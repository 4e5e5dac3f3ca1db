//! The tests of the quick pass, which looks only at the faces of two colliders a lane.

use super::candidate::{Candidate, Outcome};
use super::flight::Flight;
use super::narrow::Narrow;
use crate::geometry::{Cast, CastPair, Obstacle};
use crate::index::{Ahead, Features, FirstBounds, Name, Neighbours, Shortlist};
use crate::lanes::Lanes;
use crate::pipeline::Stage;

/// The colliders that a vector of flights is tested against, before its bounce and after.
pub(super) struct Faces<'a, 'level, L: Lanes> {
    narrow: Narrow<'a, 'level, L>,
    neighbours: &'a mut Neighbours<L>,
    /// Whether the shortlist has every neighbour. A test of the bounds first would spare a sharp, solid box little.
    has_all: bool,
    first_bounds: FirstBounds<L>,
    shortlist: Shortlist<L>,
    /// By place on the shortlist.
    obstacles: &'a Stage<Obstacle<'level, L>, 2>,
}

impl<'a, 'level, L: Lanes> Faces<'a, 'level, L> {
    /// Picks from the `neighbours` of a `cast`, and gathers the `obstacles` of those.
    #[cfg_attr(optimised, inline(always))]
    pub fn new(
        narrow: Narrow<'a, 'level, L>,
        cast: &Cast<L>,
        neighbours: &'a mut Neighbours<L>,
        obstacles: &'a mut Stage<Obstacle<'level, L>, 2>,
    ) -> Self {
        let Narrow { scene, colliders, .. } = narrow;
        let has_all = !colliders.has(Features::ROUNDED | Features::ONE_WAY) && scene.is_one_table;
        let mut first_bounds = FirstBounds::none();
        let mut shortlist = neighbours.both();
        if !has_all {
            first_bounds = neighbours.first_bounds(scene);
            let path = Ahead::whole(cast, narrow.duration(cast), neighbours.known).path();
            shortlist = neighbours.shortlist(scene, &first_bounds, &path);
        }
        for (place, names) in shortlist.names.into_iter().enumerate() {
            if L::any(names.is_present()) {
                obstacles.set(place, scene.obstacles(colliders, names));
            }
        }
        Self { narrow, neighbours, has_all, first_bounds, shortlist, obstacles }
    }

    /// The first hit of the cast, as long as that stays in its window.
    #[cfg_attr(optimised, inline(always))]
    pub fn first_hit(&self, cast: &Cast<L>) -> Outcome<L> {
        let rules = self.narrow.rules;
        let mut first = Candidate::miss();
        for place in 0..2 {
            let Some((names, obstacle)) = self.get(place, self.shortlist.known) else { continue };
            let hit = CastPair::in_step(cast, &obstacle, rules.dt).face_impact(rules.rests());
            let next = Candidate::new(hit, names, names.is_present(), &obstacle);
            first = if place == 0 { next } else { first.or_earlier(&next, L::everywhere(false)) };
        }
        let last_point = cast.disc.center + cast.velocity * first.hit.order.smaller(self.narrow.duration(cast));
        let known = self.shortlist.known & self.neighbours.holds(last_point);
        first.hit.found = first.hit.found & known;
        Outcome { free: known & first.is_miss(), first }
    }

    /// Those of some `lanes` that have just bounced, and may meet something more.
    #[cfg_attr(optimised, inline(always))]
    pub fn flies_on(&mut self, flight: &Flight<L>, lanes: L::Mask) -> L::Mask {
        let Narrow { scene, rules, .. } = self.narrow;
        let flying = lanes & flight.goes_on(scene.has_movers());
        if !L::any(flying) {
            return flying;
        }
        let cast = &flight.cast;
        let duration = self.narrow.duration(cast);
        let mut free = flying;
        if !self.has_all {
            let ahead = Ahead::whole(cast, duration, flying);
            self.neighbours.follow(scene, ahead);
            free = self.shortlist.covers(&self.neighbours.shortlist(scene, &self.first_bounds, &ahead.path()));
        }
        free = free & self.neighbours.holds(cast.disc.center + cast.velocity * duration);
        for place in 0..2 {
            let Some((names, obstacle)) = self.get(place, free) else { continue };
            free = free & !(names.is_present() & CastPair::in_step(cast, &obstacle, rules.dt).may_hit());
        }
        flying & !free
    }

    /// The names at some `place` of the shortlist, and their obstacles in some `lanes`. `None` if there is no name.
    #[inline(always)]
    fn get(&self, place: usize, lanes: L::Mask) -> Option<(Name<L>, Obstacle<'level, L>)> {
        // An index would keep all of `self` in memory.
        let [first, second] = self.shortlist.names;
        let names = if place == 0 { first } else { second };
        if !L::any(names.is_present()) {
            return None;
        }
        Some((names, self.narrow.colliders.trimmed(&self.obstacles[place]).in_lanes(lanes & names.is_present())))
    }
}
