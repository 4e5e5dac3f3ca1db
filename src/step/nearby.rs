//! The step among the few colliders that each particle comes near, whatever their shape.

use super::flight::{Flight, Rules};
use super::in_lane::{Context, Finder, Finding, Tally};
use super::particles::State;
use super::passes::FirstPass;
use super::strip::{Strip, Unfinished, Verdict};
use crate::geometry::{Cast, Hit, Meeting, Vec2};
use crate::index::{Extent, Features, NearList, NearLists, Probe, Scene, Table};
use crate::lanes::{Indices, Ints, Lanes, Listed, inlined, splats};
use crate::pipeline::{STRIP, Stage};
use crate::query::Others;

/// The first pass in a level that has no rooms.
pub(super) struct Scattered<'a> {
    scene: &'a Scene<'a>,
    rules: Rules,
    reports: bool,
    others: Others<'a>,
    /// For the buckets, if the scene has them.
    probes: Probe<[u32; STRIP]>,
    /// If it has not, what the sieve has found near the first picks.
    lists: Option<NearLists>,
    /// Whether the last sieve has searched for its strip.
    has_searched: bool,
}

impl<'a> Scattered<'a> {
    #[inline(always)]
    pub fn new(&Context { scene, rules, ref log, .. }: &Context<'a, '_, '_>, others: Others<'a>) -> Self {
        let lists = scene.buckets().is_none().then(NearLists::new);
        Self {
            lists,
            has_searched: false,
            scene,
            rules: *rules,
            reports: log.is_wanted(),
            others,
            probes: Probe { bucket: [0; _], edges: [0; _] },
        }
    }

    /// A sieve that also finishes the particles that lie still on a face of the only collider near them.
    fn sieve_settled<L: Lanes>(&self, strip: &mut Strip<'_>, unfinished: &mut Unfinished) {
        let Self { scene, rules, reports, .. } = *self;
        // For each particle, that collider if it has one, and 0, 1 or 2 for none, one or perhaps more.
        let (mut ids, mut counts) = ([0; STRIP], [0; STRIP]);
        L::enter(inlined!(|| {
            strip.each_vector::<L>(
                rules,
                inlined!(|at, flight, _| {
                    let valid = flight.is_sound(flight.unchecked_end(rules.dt));
                    let near = NearList::<L>::new(scene, &flight.cast, L::splat(rules.dt), valid, Features::MOVES);
                    let ((first, alone), splat) = (near.single(), L::Ints::splat);
                    first.store(&mut ids[at..]);
                    L::select_ints(near.is_empty(), splat(0), L::select_ints(alone, splat(1), splat(2)))
                        .store(&mut counts[at..]);
                }),
            );
        }));
        scene.fixed_table().ignoring(Features::ABSORBS).enter::<L, _>(inlined!(|table| {
            strip.sieve::<L>(
                rules,
                unfinished,
                inlined!(|at, flight, _| {
                    let (ids, counts) = (Listed::new(&ids[at..]), L::Ints::load(&counts[at..]));
                    let hit = Meeting::in_step(&flight.cast, &table.obstacles::<L>(ids), rules.dt).rest();
                    let (free, hit) = (L::is_zero(counts), Hit { found: hit.found & L::has_any(counts, 1), ..hit });
                    let finding = Finding { free, hit, ids: ids.vector(), carried: Vec2::zero() };
                    Verdict { free, still: Some(finding.leaves_still(flight, table, &rules, reports)) }
                }),
            );
        }));
    }
}

impl FirstPass for Scattered<'_> {
    /// The sieve for still particles leaves all that bounce to be searched for again, which pays only if they are few.
    const SETTLED_AT: f32 = 0.5;

    #[inline(never)]
    fn sieve<L: Lanes>(&mut self, strip: &mut Strip<'_>, settled: bool, unfinished: &mut Unfinished) {
        self.has_searched = !settled;
        if settled {
            return self.sieve_settled::<L>(strip, unfinished);
        }
        let Self { scene, rules, ref mut others, probes: Probe { ref mut bucket, ref mut edges }, .. } = *self;
        strip.search::<L>(scene, rules, others);
        let others = &*others;
        let Some(buckets) = scene.buckets() else {
            return L::enter(inlined!(|| {
                strip.sieve::<L>(
                    rules,
                    unfinished,
                    inlined!(|at, flight, end| Verdict {
                        free: flight.is_sound(end) & others.are_far(at, flight.cast.disc, end),
                        still: None
                    }),
                );
            }));
        };
        L::enter(inlined!(|| {
            // In a loop of their own, the probes hold up no lookup.
            let (prober, bounds) = (buckets.prober(), scene.bounds());
            strip.each_vector::<L>(
                rules,
                inlined!(|at, flight, _| {
                    let probe = prober.of_way(flight.cast.disc, flight.unchecked_end(rules.dt));
                    probe.bucket.store(&mut bucket[at..]);
                    probe.edges.store(&mut edges[at..]);
                }),
            );
            strip.sieve::<L>(
                rules,
                unfinished,
                inlined!(|at, flight, end| {
                    let probe = Probe { bucket: Listed::new(&bucket[at..]), edges: L::Ints::load(&edges[at..]) };
                    let disc = flight.cast.disc;
                    let mut free =
                        buckets.is_clear::<L>(probe, disc.radius.ge(L::zero()) & others.are_far(at, disc, end));
                    // Spare particles are often parked far outside the level.
                    if L::any(probe.is_void::<L>()) {
                        let (center, half) = flight.cast.rough_box(rules.dt);
                        free = free | (flight.is_sound(end) & !Extent::of_box(center, half).meets(splats(bounds)));
                    }
                    Verdict { free, still: None }
                }),
            );
        }));
    }

    fn note_picks(&mut self, strip: &Strip<'_>, picks: &[u32], from: usize) {
        if let (Others::Many(table), Some(lists)) = (&self.others, &mut self.lists)
            && self.has_searched
            && lists.len == from
        {
            table.copy_lists(picks[from..].iter().map(|&row| strip.place_of(row)), lists);
        }
    }

    fn finish<L: Lanes>(&mut self, context: &mut Context<'_, '_, '_>) -> Tally {
        let tally = finish::<L>(context, self.scene.has_many_movers(), self.lists.as_ref());
        self.lists.iter_mut().for_each(|lists| lists.len = 0);
        tally
    }
}

/// Finishes picks among the colliders near them, but leaves those near a spinner. Unless it `takes_movers` it leaves those
/// near any mover, and runs faster. Some lists may have been `found` already.
#[inline(never)]
pub(super) fn finish<L: Lanes>(
    context: &mut Context<'_, '_, '_>,
    takes_movers: bool,
    found: Option<&NearLists>,
) -> Tally {
    let (scene, rules) = (context.scene, *context.rules);
    let (table, unwanted) =
        if takes_movers { (scene.table, Features::SPINS) } else { (scene.fixed_table(), Features::MOVES) };
    // Absorbing matters here only as a material, because a particle that starts in overlap is left.
    table.ignoring(Features::ABSORBS | Features::SPINS).enter::<L, _>(inlined!(|table| {
        context.finish::<L>(table, &mut Among { scene, table, rules, unwanted, found, lists: Stage::new() })
    }))
}

/// Finds the impacts on the colliders in each particle's list.
struct Among<'a, L: Lanes> {
    scene: &'a Scene<'a>,
    table: &'a Table<'a>,
    rules: Rules,
    unwanted: Features,
    found: Option<&'a NearLists>,
    lists: Stage<NearList<L>>,
}

impl<L: Lanes> Finder<L> for Among<'_, L> {
    #[inline(always)]
    fn prepare(&mut self, first: usize, states: &Stage<State<L>>, vectors: usize) {
        let Self { scene, rules, unwanted, found, .. } = *self;
        self.lists.run(
            vectors,
            inlined!(|vector| {
                if let Some(found) = found
                    && let Some(list) = found.load(first + vector * L::WIDTH, scene, unwanted)
                {
                    return list;
                }
                let cast = Flight::start(states[vector], &rules).cast;
                NearList::new(scene, &cast, L::splat(rules.dt), cast.disc.radius.ge(L::zero()), unwanted)
            }),
        );
    }

    #[inline(always)]
    fn find(&self, vector: usize, cast: &Cast<L>) -> Finding<L> {
        let (mut best, mut best_ids, mut carried) = (Hit::nothing(), L::Ints::splat(0), Vec2::zero());
        let near = &self.lists[vector];
        let mut known = near.known;
        for place in 0.. {
            let Some((ids, present)) = near.get(place, known) else { break };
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
        let near = NearList::<L>::new(scene, cast, cast.time_left(rules.dt), active, unwanted);
        let mut free = near.known;
        for place in 0.. {
            let Some((ids, present)) = near.get(place, free) else { break };
            free = free & !(present & Meeting::in_step(cast, &table.obstacles::<L>(ids), rules.dt).may_strike());
        }
        free
    }
}
