//! For each flight of a tile, the one rectangle that matters most: the first that it hits, or the one it is deepest in.
//!
//! Candidates pass a cheap box test, and the survivors are packed so that the costly formulas run on full vectors. Each
//! finding has a *rank*, and a flight keeps the lowest, with ties going to the lowest id. That choice does not depend
//! on the order or number of the candidates, which is why no reach and no backend changes a result.

use core::marker::PhantomData;

use super::flights::{Flight, Flights};
use super::scene::{Drift, Scene};
use crate::geometry::{Approach, Body, Disc, Separation, Skin, Touch, Vec2};
use crate::index::{Candidates, Group, Path, Refine, Search, TILE};
use crate::lanes::{Ints, Lanes, Quad, set_bits};

/// What a scan looks for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    /// The first impact, with no skin.
    Sweep,
    /// The first impact. Starting in overlap is one.
    Stop,
    /// The first impact.
    Bounce,
    /// The first impact, unless the flight has to be pushed out first: that has a negative rank.
    BounceOrPush,
    /// The first impact with a fixed collider.
    Shove,
    /// The deepest contact. Fixed colliders come before moving ones, and have a negative rank.
    Deepest,
}

/// What was found for one vector of flights.
#[derive(Clone, Copy)]
pub(super) struct Finding<L> {
    pub normal: Vec2<L>,
    /// Where the impact is. For [`Rule::Deepest`], the way out along the rectangle's other axis, or zero.
    pub point: Vec2<L>,
    /// When the impact is, since the start of the stretch. For [`Rule::Deepest`], the depth.
    pub time: L,
    pub speed: L,
    pub skin: Skin<L>,
}

/// The best finding so far for each flight.
pub(super) struct Findings {
    /// Infinite where there is none.
    ranks: [f32; TILE],
    ids: [u32; TILE],
    places: [Quad; TILE],
    measures: [Quad; TILE],
}

impl Findings {
    #[inline(always)]
    pub fn ranks<L: Lanes>(&self, at: usize) -> L {
        L::load(&self.ranks[at..])
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, slots: &[u32]) -> Finding<L> {
        let [normal_x, normal_y, x, y] = L::gather_from_tile(&self.places, slots);
        let [time, speed, skin, _] = L::gather_from_tile(&self.measures, slots);
        Finding { normal: Vec2::new(normal_x, normal_y), point: Vec2::new(x, y), time, speed, skin: Skin(skin) }
    }

    /// Lists those of the first `len` flights whose rank is in `low..high`, each with the id of what it found.
    pub fn list<L: Lanes>(&self, len: usize, [low, high]: [f32; 2], list: &mut Candidates) {
        L::enter(#[inline(always)] || {
            list.select::<L>(len, #[inline(always)] |at| {
                let rank = self.ranks::<L>(at);
                (L::Ints::load(&self.ids[at..]), L::bits(rank.ge(L::splat(low)) & rank.lt(L::splat(high))))
            });
        });
    }

    /// Keeps those of the offers for `pairs` that beat what their flights have.
    #[inline(always)]
    fn take(&mut self, offers: &mut Offers, rows: &[u32], ids: &[u32]) {
        for at in set_bits(core::mem::take(&mut offers.found)) {
            let (slot, id, rank) = (rows[at] as usize % TILE, ids[at], offers.measures[at][3]);
            if rank < self.ranks[slot] || (rank == self.ranks[slot] && id < self.ids[slot]) {
                (self.ranks[slot], self.ids[slot]) = (rank, id);
                (self.places[slot], self.measures[slot]) = (offers.places[at], offers.measures[at]);
            }
        }
    }
}

/// The findings for a run of candidates. They are compared with the best so far in a loop of their own, whose branches
/// would otherwise wait for the long formulas.
struct Offers {
    found: u64,
    places: [Quad; Self::LEN],
    measures: [Quad; Self::LEN],
}

impl Offers {
    const LEN: usize = 64;

    #[inline(always)]
    fn set<L: Lanes>(&mut self, at: usize, found: L::Mask, rank: L, finding: Finding<L>) {
        let Finding { normal, point, time, speed, skin } = finding;
        self.found |= u64::from(L::bits(found)) << at;
        L::store_quads([normal.x, normal.y, point.x, point.y], &mut self.places[at..]);
        L::store_quads([time, speed, skin.0, rank], &mut self.measures[at..]);
    }
}

/// A tile of flights, and the means to scan them against a scene.
pub(super) struct Scanner<'a> {
    pub scene: &'a Scene<'a>,
    pub drift: Drift<'a>,
    pub flights: Flights,
    pub findings: Findings,
    /// Whether any rank of the last scan is negative.
    pub any_negative: bool,
    search: Search,
}

impl<'a> Scanner<'a> {
    #[inline(always)]
    pub const fn new(scene: &'a Scene<'a>, drift: Drift<'a>) -> Self {
        let findings =
            Findings { ranks: [0.0; TILE], ids: [0; TILE], places: [[0.0; 4]; TILE], measures: [[0.0; 4]; TILE] };
        let (flights, search) = (Flights::new(), Search::new());
        Self { scene, drift, flights, findings, any_negative: false, search }
    }

    /// Replaces the findings. `first` is the row of the first flight, which only a row-by-row scene needs.
    pub fn scan<L: Lanes>(&mut self, rule: Rule, first: usize) {
        let Self { scene, flights, findings, any_negative, .. } = self;
        // Pushing out happens at time 0, where the grids know of every collider.
        let drift = if matches!(rule, Rule::Shove | Rule::Deepest) { Drift::default() } else { self.drift };
        findings.ranks[..flights.len.next_multiple_of(L::WIDTH)].fill(f32::INFINITY);
        *any_negative = false;
        let mut scan = Scan::<L> { rule, scene, flights, findings, any_negative, lanes: PhantomData };
        scene.search::<L>(&mut self.search, first, flights.boxes(), drift, &mut scan);
    }
}

struct Scan<'a, L> {
    rule: Rule,
    scene: &'a Scene<'a>,
    flights: &'a Flights,
    findings: &'a mut Findings,
    any_negative: &'a mut bool,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Refine for Scan<'_, L> {
    fn refine(&mut self, candidates: &mut Candidates) {
        let (rule, scene, flights) = (self.rule, *self.scene, self.flights);
        L::enter(#[inline(always)] || {
            candidates.retain::<L>(#[inline(always)] |group| {
                L::bits(Encounter::<L>::new(rule, &scene, flights, group).is_near(rule)) & scene.visible(group)
            });
        });
        if candidates.len == 0 {
            return;
        }
        let mut offers = Offers { found: 0, places: [[0.0; 4]; _], measures: [[0.0; 4]; _] };
        for first in (0..candidates.len).step_by(Offers::LEN) {
            L::enter(#[inline(always)] || {
                for group in candidates.groups::<L>().skip(first / L::WIDTH).take(Offers::LEN / L::WIDTH) {
                    let encounter = Encounter::<L>::new(rule, &scene, flights, group);
                    let (found, rank, finding) = if rule == Rule::Deepest { encounter.contact() } else { encounter.impact(rule) };
                    *self.any_negative |= L::any(found & rank.lt(L::splat(0.0)));
                    offers.set(group.at % Offers::LEN, found, rank, finding);
                }
                self.findings.take(&mut offers, &candidates.rows[first..], &candidates.ids[first..]);
            });
        }
        candidates.len = 0;
    }

    fn path(&self, slot: usize) -> Option<Path> {
        // A rank is never below its impact's time, so nothing that is reached later than the best rank can beat it.
        let best = if self.rule == Rule::Deepest { 0.0 } else { self.findings.ranks[slot] };
        self.flights.path(slot, best).filter(|_| best >= 0.0)
    }
}

/// A flight and a collider a lane, seen from the collider.
#[derive(Clone, Copy)]
struct Encounter<L> {
    flight: Flight<L>,
    body: Body<L>,
    /// The collider's velocity.
    carried: Vec2<L>,
    approach: Approach<L>,
    skin: Skin<L>,
}

impl<L: Lanes> Encounter<L> {
    #[inline(always)]
    fn new(rule: Rule, scene: &Scene<'_>, flights: &Flights, group: Group<'_>) -> Self {
        let (flight, body) = (flights.gather::<L>(group.rows), scene.bodies::<L>(group.ids));
        let carried = scene.velocities(group.ids);
        let (center, left) = (flight.disc.center - carried * flight.elapsed, L::splat(flights.end) - flight.elapsed);
        let (skin, duration) = if rule == Rule::Sweep {
            (flight.skin, left)
        } else {
            (flight.skin.against(&body, center, flight.stride), Skin::look_ahead(left))
        };
        Self {
            flight,
            body,
            carried,
            approach: Approach::new(center, flight.velocity - carried, duration, &body),
            skin,
        }
    }

    #[inline(always)]
    fn is_near(&self, rule: Rule) -> L::Mask {
        let near = self.approach.may_touch(self.skin.push_radius(self.flight.disc.radius));
        if rule == Rule::Shove { near & !self.carried.nonzero() } else { near }
    }

    #[inline(always)]
    fn starts_within(&self, radius: L) -> L::Mask {
        Disc { center: self.approach.start, radius }.touches_locally(&self.body)
    }

    /// The whole plane has no way out, and pushes nothing.
    #[inline(always)]
    fn needs_push(&self) -> L::Mask {
        self.starts_within(self.skin.push_radius(self.flight.disc.radius)) & self.body.has_boundary()
    }

    #[inline(always)]
    fn impact(&self, rule: Rule) -> (L::Mask, L, Finding<L>) {
        let (Self { skin, flight, .. }, radius) = (*self, self.flight.disc.radius);
        let trapped = if rule == Rule::Stop { self.starts_within(radius) } else { L::everywhere(false) };
        let mut touch = self.approach.first_touch(skin.impact_radius(radius), trapped, &self.body);
        if rule != Rule::Sweep {
            touch.normal = skin.bridge(touch.normal, radius);
        }
        let (normal, point, speed) = self.approach.impact(&touch, &self.body);
        let (Touch { mut found, time, .. }, mut rank) = (touch, touch.time);
        if rule != Rule::Sweep {
            // A graze changes nothing, and would only use up a bounce.
            found = found & (speed.gt(L::splat(0.0)) | trapped);
            rank = skin.precedence(&touch, speed, radius);
        }
        if rule == Rule::BounceOrPush {
            let needs_push = self.needs_push();
            (found, rank) = (found | needs_push, L::select(needs_push, L::splat(-1.0), rank));
        }
        (found, rank, Finding { normal, point: point + self.carried * (flight.elapsed + time), time, speed, skin })
    }

    #[inline(always)]
    fn contact(&self) -> (L::Mask, L, Finding<L>) {
        let (Self { body, skin, .. }, start, zero) = (*self, self.approach.start, L::splat(0.0));
        let (radius, moves) = (skin.rest_radius(self.flight.disc.radius), self.carried.nonzero());
        let nearest = Separation::of(start, &body);
        let depth = nearest.depth(radius);
        let rank = L::select(moves, (L::splat(1.0) / depth).smaller(L::splat(f32::MAX)), -depth);

        let other = Separation::of(start, &body.endless_along(nearest.normal));
        let has_other = nearest.distance.le(zero) & other.has_exit() & !moves;
        let sidestep = Vec2::select(has_other, body.world_vector(other.normal) * other.depth(radius), Vec2::zero());
        let finding =
            Finding { normal: body.world_vector(nearest.normal), point: sidestep, time: depth, speed: zero, skin };
        (self.needs_push(), rank, finding)
    }
}
