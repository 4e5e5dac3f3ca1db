//! What the passes that keep a particle in its lane have in common: each finds its impact, bounces, and proves the rest
//! of its way free.

use super::Rules;
use super::bounce::Bounce;
use super::flight::Flight;
use super::particles::{Columns, Motion, Rows, State};
use crate::geometry::{Cast, Hit, Vec2};
use crate::index::{Scene, Table, Uncharted};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::{Log, RowList, STAGE_VECTORS, Stage, runs};
use crate::query::Sealed;

/// A way to find a cast's first impact that need not always know. It takes a few vectors of a list at a time.
pub(super) trait Finder<L: Lanes> {
    /// Looks up what it needs for some `vectors` of particles, the first of which is pick number `first`.
    fn prepare(&mut self, first: usize, states: &Stage<State<L>>, vectors: usize);

    /// The `still` lanes are those that a surface may hold.
    fn find(&self, vector: usize, cast: &Cast<L>, still: L::Mask) -> Finding<L>;

    /// Where the cast that follows the impact surely meets nothing.
    fn is_free(&self, vector: usize, cast: &Cast<L>, active: L::Mask) -> L::Mask;
}

/// Some lanes are `free`, some have found a hit, and of the others nothing is known. For a particle with no velocity only
/// `held` counts: whether a fixed surface holds it.
#[derive(Clone, Copy)]
pub(super) struct Finding<L: Lanes> {
    pub free: L::Mask,
    pub held: L::Mask,
    pub hit: Hit<L>,
    pub ids: L::Ints,
    /// The velocity of the surface that is hit.
    pub carried: Vec2<L>,
}

impl<L: Lanes> Finding<L> {
    /// Leaves the `still` particles that are not held to the general path, where two surfaces may hold them together.
    #[inline(always)]
    pub fn without(mut self, still: L::Mask) -> Self {
        (self.free, self.hit.found) = (self.free & !still, self.hit.found & !still);
        self
    }

    /// Bounces the lanes that hit, as their contact `number`. Where that may use up their bounces, the hit no longer counts
    /// as found, unless it is the first and they have nothing to ride with.
    #[inline(always)]
    pub fn bounce(
        &mut self,
        flight: &Flight<L>,
        number: usize,
        table: &Table<'_>,
        rules: &Rules,
        among_movers: bool,
    ) -> Bounce<L> {
        let material = table.materials(self.ids, rules.material());
        let mut bounce = flight.bounce(&self.hit, self.carried, material, rules, number == 1);
        if number >= rules.max_bounces() {
            let spent = bounce.counts & bounce.flight.goes_on(true);
            self.hit.found = self.hit.found & !(spent & L::everywhere(among_movers || number > 1));
            bounce.flight = Flight::select(spent, &bounce.flight.grounded(), &bounce.flight);
        }
        bounce
    }
}

/// How many particles lay still, and how many others had an impact.
#[derive(Clone, Copy, Default)]
pub(super) struct Tally {
    pub still: usize,
    pub bounced: usize,
}

/// What the passes over a run of particles share.
pub(super) struct Context<'a, 'log, 'columns> {
    pub scene: &'a Scene<'a>,
    pub uncharted: &'a Uncharted,
    pub rules: &'a Rules,
    pub particles: &'a mut Columns<'columns>,
    /// Whether they come from main memory. The passes take turns at the columns, so the processor does not fetch ahead by
    /// itself.
    pub out_of_cache: bool,
    /// The rows that wait for the late passes, and after them the picks.
    pub left: &'a mut RowList,
    /// The place of the first pick.
    pub picks: usize,
    pub log: &'a mut Log<'log>,
    /// Made for the first particle that is inside a wall.
    pub sealed: &'a mut Option<Sealed>,
}

impl Context<'_, '_, '_> {
    #[inline(always)]
    pub fn picks(&self) -> &[u32] {
        &self.left.rows()[self.picks..]
    }

    /// Finishes the picks that have at most one impact, if the `finder` knows their way. The others are left untouched, for
    /// the late passes.
    #[inline(always)]
    pub fn finish<L: Lanes>(&mut self, table: &Table<'_>, finder: &mut impl Finder<L>) -> Tally {
        let (rules, among_movers, end) = (*self.rules, self.scene.has_movers(), self.left.rewind::<L>(self.picks));
        let (mut picks, mut states, mut ends, mut tally) = (Stage::new(), Stage::new(), Stage::new(), Tally::default());
        for places in runs(self.picks..end, STAGE_VECTORS * L::WIDTH) {
            let (first, vectors) = (places.start, places.len().div_ceil(L::WIDTH));
            picks.run(vectors, inlined!(|vector| Rows::<L>::ascending(self.left.ahead(first + vector * L::WIDTH))));
            states.run(vectors, inlined!(|vector| self.particles.gather(picks[vector])));
            finder.prepare(first - self.picks, &states, vectors);
            ends.run(
                vectors,
                inlined!(|vector| {
                    let (flight, at) = (Flight::start(states[vector], &rules), vector * L::WIDTH);
                    let still = rules.may_be_held(flight.launch);
                    let mut finding = finder.find(vector, &flight.cast, still).without(still);
                    // Those that do not hit are done with first, which frees their registers.
                    let unhit = Motion::select(finding.free, flight.end(rules.dt), states[vector].motion());
                    let (rows, present) = (picks[vector].numbers, L::first_lanes(places.len() - at));
                    // A mover may yet come for one that is held.
                    let held = finding.held;
                    let held_for_good = L::bits(held & L::everywhere(!among_movers));
                    let done_unhit = L::bits(finding.free | !flight.cast.disc.radius.ge(L::zero())) | held_for_good;
                    tally.still += (L::bits(held) & present).count_ones() as usize;
                    if !(L::any(finding.hit.found) || (among_movers && L::any(held))) {
                        self.left.push_lanes(present & !done_unhit, rows);
                        return unhit;
                    }

                    let bounce = finding.bounce(&flight, 1, table, &rules, among_movers);
                    let hit = finding.hit.found;
                    let (mut next, mut goes_on) = (bounce.flight.cast, hit & bounce.flight.goes_on(among_movers));
                    if among_movers && L::any(held) {
                        next = Flight::select(held, &flight.at(Vec2::zero()), &bounce.flight).cast;
                        goes_on = goes_on | held;
                    }
                    let mut done = hit & !goes_on;
                    if L::any(goes_on) {
                        done = done | finder.is_free(vector, &next, goes_on);
                    }
                    tally.bounced += (L::bits(hit) & present).count_ones() as usize;
                    if self.log.is_wanted() {
                        let reported = L::bits(done & hit & bounce.impact.found) & present;
                        self.log.record(reported, rows, finding.ids, &bounce.impact);
                    }
                    self.left.push_lanes(present & !(done_unhit | L::bits(done)), rows);
                    Motion::select(done & hit, bounce.flight.end(rules.dt), unhit)
                }),
            );
            for vector in 0..vectors {
                self.particles.scatter(picks[vector], ends[vector]);
            }
        }
        self.picks = self.left.len();
        tally
    }
}
