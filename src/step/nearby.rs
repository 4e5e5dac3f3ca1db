//! The step among the few colliders that each particle comes near, whatever their shape.

use super::flight::{Flight, Rules};
use super::in_lane::{Context, Finder, Finding, Tally};
use super::particles::{Rows, State};
use super::passes::FirstPass;
use super::strip::{Strip, Unfinished, Verdict};
use crate::geometry::{Cast, Disc, Hit, Meeting, Vec2};
use crate::index::{Features, Scene, Skip, Table};
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::{STRIP, Stage, runs};
use crate::query::{MOST_NEAR, NearLists, NearTable, near_lanes};

/// Finishes picks among the colliders near them, but leaves those near a spinner.
pub(super) struct Nearby<'a> {
    scene: &'a Scene<'a>,
    rules: Rules,
    /// If not, it leaves the particles near any mover, and runs faster.
    takes_movers: bool,
    /// The colliders near each pick. The last picks may have no list yet.
    lists: NearLists,
}

/// The first pass in a level that has no rooms.
pub(super) struct AmongOthers<'a> {
    nearby: Nearby<'a>,
    reports: bool,
    table: &'a mut NearTable,
    /// Whether the last sieve has filled the table.
    has_searched: bool,
}

impl<'a> Nearby<'a> {
    #[inline(always)]
    pub fn new(&Context { scene, rules, .. }: &Context<'a, '_, '_>, takes_movers: bool) -> Self {
        Self { scene, rules: *rules, takes_movers, lists: NearLists::new() }
    }

    #[inline(never)]
    pub fn finish<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>) -> Tally {
        let (&Self { scene, rules, takes_movers, .. }, unwanted) = (&*self, self.unwanted());
        L::enter(inlined!(|| {
            context.left.pad::<L>();
            for places in runs(context.picks + self.lists.len()..context.left.len(), L::WIDTH) {
                let state = context.particles.gather(Rows::<L>::ascending(context.left.ahead(places.start)));
                self.lists.look_up(
                    scene,
                    Flight::start(state, &rules).cast.swept_box(rules.dt),
                    places.len(),
                    unwanted,
                );
            }
        }));
        // Absorbing matters here only as a material, because a particle that starts in overlap is left.
        let table = if takes_movers { scene.table } else { scene.fixed_table() };
        let tally = table.ignoring(Features::ABSORBS | Features::SPINS).enter::<L, _>(inlined!(|table| {
            context.finish::<L>(table, &mut Among { scene, table, rules, lists: &self.lists, first: 0, unwanted })
        }));
        self.lists.clear();
        tally
    }

    fn unwanted(&self) -> Features {
        if self.takes_movers { Features::SPINS } else { Features::MOVES }
    }
}

impl<'a> AmongOthers<'a> {
    #[inline(always)]
    pub fn new(context: &Context<'a, '_, '_>, table: &'a mut NearTable) -> Self {
        let (nearby, reports) = (Nearby::new(context, context.scene.has_many_movers()), context.log.is_wanted());
        Self { nearby, reports, table, has_searched: false }
    }

    /// A sieve that also finishes the particles that lie still on a face of the only collider near them.
    fn sieve_settled<L: Lanes>(&self, strip: &mut Strip<'_>, unfinished: &mut Unfinished) {
        let Self { nearby: Nearby { scene, rules, .. }, reports, .. } = *self;
        let mut spans = [0; STRIP];
        L::enter(inlined!(|| {
            strip.each_vector::<L>(
                rules,
                inlined!(|at, flight, _| scene.subcells(flight.cast.rough_box(rules.dt).0).store(&mut spans[at..])),
            );
            scene.look_ahead::<L>(&mut spans[..strip.len()]);
        }));
        scene.fixed_table().ignoring(Features::ABSORBS).enter::<L, _>(inlined!(|table| {
            strip.sieve::<L>(
                rules,
                unfinished,
                inlined!(|at, flight, end| {
                    let (cast, no) = (&flight.cast, L::everywhere(false));
                    let valid = Disc { center: end, ..cast.disc }.can_move(cast.velocity);
                    let (mut ids, mut any, mut others) = (L::Ints::splat(0), no, no);
                    let unsure = scene.for_each_near(
                        cast.rough_box(rules.dt),
                        valid,
                        Skip::Nothing,
                        Some(L::Ints::load(&spans[at..])),
                        inlined!(|near_ids, met, moves| {
                            others = others | if moves { met } else { met & any };
                            (ids, any) = (L::select_ints(met, near_ids, ids), any | met);
                        }),
                    );
                    let (known, hit) =
                        (valid & !unsure, Meeting::in_step(cast, &table.obstacles::<L>(ids), rules.dt).rest());
                    let (free, hit) = (known & !any, Hit { found: hit.found & known & any & !others, ..hit });
                    let still =
                        Finding { free, hit, ids, carried: Vec2::zero() }.leaves_still(flight, table, &rules, reports);
                    Verdict { free, still: Some(still) }
                }),
            );
        }));
    }
}

impl FirstPass for AmongOthers<'_> {
    /// The sieve for still particles leaves all that bounce to be searched for again, which pays only if they are few.
    const SETTLED_AT: f32 = 0.5;

    #[inline(never)]
    fn sieve<L: Lanes>(&mut self, strip: &mut Strip<'_>, settled: bool, unfinished: &mut Unfinished) {
        self.has_searched = !settled;
        if settled {
            return self.sieve_settled::<L>(strip, unfinished);
        }
        let Self { nearby: ref nearby @ Nearby { scene, rules, .. }, ref mut table, .. } = *self;
        strip.set_boxes::<L>(rules, table);
        table.fill::<L>(scene, strip.len(), Skip::Nothing, nearby.unwanted());
        L::enter(inlined!(|| {
            strip.sieve::<L>(
                rules,
                unfinished,
                inlined!(|at, flight, end| {
                    // A sum that is finite has finite terms.
                    let is_finite = (end.taxicab_norm() + flight.landing.taxicab_norm()).finite();
                    let can_move = is_finite & flight.cast.disc.radius.ge(L::zero());
                    Verdict { free: can_move & table.is_empty::<L>(at), still: None }
                }),
            );
        }));
    }

    fn note_picks(&mut self, strip: &Strip<'_>, picks: &[u32], from: usize) {
        if self.has_searched && self.nearby.lists.len() == from {
            self.nearby.lists.extend(self.table, picks[from..].iter().map(|&row| strip.place_of(row)));
        }
    }

    fn finish<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>) -> Tally {
        self.nearby.finish::<L>(context)
    }
}

/// Finds the impacts on the colliders in each particle's list.
#[derive(Clone, Copy)]
struct Among<'a> {
    scene: &'a Scene<'a>,
    table: &'a Table<'a>,
    rules: Rules,
    lists: &'a NearLists,
    /// The place of the first vector's lists.
    first: usize,
    unwanted: Features,
}

impl<L: Lanes> Finder<L> for Among<'_> {
    #[inline(always)]
    fn prepare(&mut self, first: usize, _: &Stage<State<L>>, _: usize) {
        self.first = first;
    }

    #[inline(always)]
    fn find(&self, vector: usize, cast: &Cast<L>) -> Finding<L> {
        let (near_ids, count) = self.lists.load::<L>(self.first + vector * L::WIDTH);
        let (mut best, mut best_ids, mut carried) = (Hit::nothing(), L::Ints::splat(0), Vec2::zero());
        let mut known = L::ints_lt(count, L::Ints::splat(MOST_NEAR as u32 + 1));
        for (place, ids) in near_ids.iter().enumerate() {
            let present = known & L::ints_lt(L::Ints::splat(place as u32), count);
            if !L::any(present) {
                break;
            }
            let ids = ids.to_bits();
            let obstacle = self.table.obstacles::<L>(ids);
            let cast = &cast.only(present);
            let meeting = Meeting::in_step(cast, &obstacle, self.rules.dt);
            if place > 0 && !L::any(meeting.is_near()) {
                continue;
            }
            known = known & !meeting.has_lost_skin();
            let hit = meeting.strike(self.rules.rests(), L::everywhere(false));
            let comes_first = hit.order.lt(best.order) | (hit.order.le(best.order) & L::ints_lt(ids, best_ids));
            let wins = present & hit.found & (!best.found | comes_first);
            (best, best_ids) = if place == 0 {
                (Hit { found: wins, ..hit }, ids)
            } else {
                (Hit::select(wins, &hit, &best), L::select_ints(wins, ids, best_ids))
            };
            if self.table.has(Features::MOVES) {
                carried = Vec2::select(wins, obstacle.velocity_at(hit.point, L::zero()), carried);
            }
        }
        Finding { free: known & !best.found, hit: Hit { found: known & best.found, ..best }, ids: best_ids, carried }
    }

    #[inline(always)]
    fn is_free(&self, _: usize, cast: &Cast<L>, active: L::Mask) -> L::Mask {
        let Self { scene, table, rules, unwanted, .. } = *self;
        let (near_ids, count) = near_lanes(scene, cast.swept_box(rules.dt), active, unwanted);
        let mut free = active & L::ints_lt(count, L::Ints::splat(MOST_NEAR as u32 + 1));
        for (place, ids) in (0..).zip(near_ids) {
            let present = free & L::ints_lt(L::Ints::splat(place), count);
            if !L::any(present) {
                break;
            }
            free =
                free & !(present & Meeting::in_step(cast, &table.obstacles::<L>(ids.to_bits()), rules.dt).may_strike());
        }
        free
    }
}
