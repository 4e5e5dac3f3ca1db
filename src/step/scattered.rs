//! The sieves of a level that has no rooms. What they pick is finished among the colliders [`nearby`].

use super::Rules;
use super::in_lane::{Context, Tally};
use super::nearby;
use super::passes::FirstPass;
use super::strip::{Strip, Unfinished, Verdict};
use crate::geometry::Meeting;
use crate::index::{Buckets, Extent, Features, NearList, NearLists, Probe, Scene, Uncharted};
use crate::lanes::{Ints, Lanes, Listed, inlined, splats};
use crate::pipeline::STRIP;
use crate::query::Others;

pub(super) struct Scattered<'a> {
    scene: &'a Scene<'a>,
    uncharted: &'a Uncharted,
    rules: Rules,
    others: Others<'a>,
    /// For the buckets, if the scene has them.
    probes: Probe<[u32; STRIP]>,
    /// If it has not, what the sieve has found near the first picks.
    lists: Option<&'a mut NearLists>,
    /// Whether the last sieve has searched for its strip.
    has_searched: bool,
}

impl<'a> Scattered<'a> {
    #[inline(always)]
    pub fn new(
        &Context { scene, uncharted, rules, .. }: &Context<'a, '_, '_>,
        others: Others<'a>,
        lists: Option<&'a mut NearLists>,
    ) -> Self {
        Self {
            lists,
            has_searched: false,
            scene,
            uncharted,
            rules: *rules,
            others,
            probes: Probe { bucket: [0; _], edges: [0; _] },
        }
    }

    fn sieve_in_buckets<L: Lanes>(&mut self, buckets: &Buckets, strip: &mut Strip<'_>, unfinished: &mut Unfinished) {
        let Self { scene, rules, ref others, probes: Probe { ref mut bucket, ref mut edges }, .. } = *self;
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

    /// A sieve that also finishes the particles that lie still on the only collider near them.
    fn sieve_settled<L: Lanes>(&self, strip: &mut Strip<'_>, unfinished: &mut Unfinished) {
        let Self { scene, uncharted, rules, .. } = *self;
        // For each particle, that collider if it has one, and 0, 1 or 2 for none, one or perhaps more.
        let (mut ids, mut counts) = ([0; STRIP], [0; STRIP]);
        L::enter(inlined!(|| {
            strip.each_vector::<L>(
                rules,
                inlined!(|at, flight, _| {
                    let valid = flight.is_sound(flight.unchecked_end(rules.dt));
                    let near =
                        NearList::<L>::new(scene, uncharted, &flight.cast, L::splat(rules.dt), valid, Features::MOVES);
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
                    let (obstacle, material) = (table.obstacles::<L>(ids), table.materials(ids, rules.material()));
                    let (held, _) =
                        Meeting::in_step(&flight.cast, &obstacle, rules.dt).holds(&material, rules.gravity());
                    let still = held & L::has_any(counts, 1) & rules.may_be_held(flight.launch);
                    Verdict { free: L::is_zero(counts), still: Some(still) }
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
        strip.search::<L>(self.scene, self.rules, &mut self.others);
        if let Some(buckets) = self.scene.buckets() {
            return self.sieve_in_buckets::<L>(buckets, strip, unfinished);
        }
        let (rules, others) = (self.rules, &self.others);
        L::enter(inlined!(|| {
            strip.sieve::<L>(
                rules,
                unfinished,
                inlined!(|at, flight, end| Verdict {
                    free: flight.is_sound(end) & others.are_far(at, flight.cast.disc, end),
                    still: None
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
        let tally = nearby::finish::<L>(context, self.scene.has_many_movers(), self.lists.as_deref());
        self.lists.iter_mut().for_each(|lists| lists.len = 0);
        tally
    }
}
