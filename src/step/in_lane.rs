//! What the passes that keep a particle in its lane have in common: each finds its impact, bounces, and proves the rest
//! of its way free.

use super::flight::{Bounce, Flight, Rules};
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

    fn find(&self, vector: usize, cast: &Cast<L>) -> Finding<L>;

    /// Where the cast that follows the impact surely meets nothing.
    fn is_free(&self, vector: usize, cast: &Cast<L>, active: L::Mask) -> L::Mask;
}

/// Some lanes are `free`, some have found a hit, and of the others nothing is known.
#[derive(Clone, Copy)]
pub(super) struct Finding<L: Lanes> {
    pub free: L::Mask,
    pub hit: Hit<L>,
    pub ids: L::Ints,
    /// The velocity of the surface that is hit.
    pub carried: Vec2<L>,
}

impl<L: Lanes> Finding<L> {
    /// Bounces the lanes that hit, as their impact `number`. Where that is their last and they would go on to ride, the
    /// hit no longer counts as found.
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
        let mut bounce = flight.bounce(&self.hit, self.carried, material, rules, rules.falls);
        if number == rules.rounds() {
            self.hit.found = self.hit.found & !(bounce.flight.goes_on(true) & L::everywhere(among_movers));
            bounce.flight = bounce.flight.grounded();
        }
        bounce
    }

    /// For hits at time 0 on fixed colliders: where they leave the particle lying still, with nothing to report.
    #[inline(always)]
    pub fn leaves_still(&self, flight: &Flight<L>, table: &Table<'_>, rules: &Rules, reports: bool) -> L::Mask {
        let material = table.materials(self.ids, rules.material());
        let Bounce { flight, impact, .. } =
            flight.bounce_after(L::zero(), &self.hit, self.carried, material, rules, rules.falls);
        let moves =
            if rules.falls { flight.launch.nonzero() | flight.landing.nonzero() } else { flight.landing.nonzero() };
        self.hit.found & !moves & !(impact.found & L::everywhere(reports))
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
                    let mut finding = finder.find(vector, &flight.cast);
                    // Those that do not hit are done with first, which frees their registers.
                    let unhit = Motion::select(finding.free, flight.end(rules.dt), states[vector].motion());
                    let done_unhit = L::bits(finding.free | !flight.cast.disc.radius.ge(L::zero()));
                    let (rows, present) = (picks[vector].numbers, L::first_lanes(places.len() - at));
                    if !L::any(finding.hit.found) {
                        self.left.push_lanes(present & !done_unhit, rows);
                        return unhit;
                    }

                    let bounce = finding.bounce(&flight, 1, table, &rules, among_movers);
                    let hit = finding.hit.found;
                    let (goes_on, mut bounced) = (hit & bounce.flight.goes_on(among_movers), hit);
                    if L::any(goes_on) {
                        bounced = (hit & !goes_on) | finder.is_free(vector, &bounce.flight.cast, goes_on);
                    }
                    let still =
                        L::bits(hit & !(finding.hit.time.positive() | bounce.flight.landing.nonzero())) & present;
                    tally.still += still.count_ones() as usize;
                    tally.bounced += (L::bits(hit) & present & !still).count_ones() as usize;
                    if self.log.is_wanted() {
                        self.log.record(
                            L::bits(bounced & bounce.impact.found) & present,
                            rows,
                            finding.ids,
                            &bounce.impact,
                        );
                    }
                    self.left.push_lanes(present & !(done_unhit | L::bits(bounced)), rows);
                    Motion::select(bounced, bounce.flight.end(rules.dt), unhit)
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
