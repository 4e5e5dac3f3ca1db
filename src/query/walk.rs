//! Following sweeps from window to window of the cell table, to the collider that each hits first.
//!
//! In each window a cheap lower bound on the time of impact ranks the neighbours. A sweep that comes near none *hops*
//! to the next window, and those that hop are packed together, so a long ray holds up no short one. The formula itself
//! runs once, on the neighbour with the lowest bound. Its hit is the first if it comes before the next bound, and
//! within the window.

use core::ops::Range;

use super::sweepers::{Sweepers, sweep};
use crate::geometry::{Cast, CastPair, Disc, Hit, Vec2};
use crate::index::{Ahead, Name, Neighbours, Scene, StoreView, Tile};
use crate::lanes::{Ints, Lanes, MAX_WIDTH, Quad, inlined, vectors};
use crate::pipeline::{Log, RowList, Stage, runs};

/// How many vectors of sweeps walk together. They go through each stage of a hop in turn, so that their lookups
/// overlap.
const VECTORS: usize = 16;
/// Each of those sweeps has a *slot*.
const SLOTS: usize = VECTORS * 8;
/// The most windows that a sweep crosses, which is some hundreds of tiles. A longer one is as fast in the tree.
const MAX_HOPS: usize = 96;

/// The sweeps that walk together.
struct Walk<L: Lanes> {
    /// By slot.
    casts: Stage<Cast<L>, VECTORS>,
    /// By slot, the fields of a [`Status`].
    statuses: [Quad; SLOTS],
    /// Those that are still on their way, packed together: a column for each field of a [`Walker`].
    walkers: [[u32; SLOTS + MAX_WIDTH]; 7],
    neighbours: Stage<Neighbours<L>, VECTORS>,
}

#[derive(Clone, Copy)]
struct Walker<L: Lanes> {
    slots: L::Ints,
    cast: Cast<L>,
    /// Nothing is hit before this time.
    from: L,
}

/// How far a sweep a lane has come.
#[derive(Clone, Copy)]
struct Status<L: Lanes> {
    /// Nothing is hit before this time. It is infinite for a sweep that hits nothing at all.
    from: L,
    /// The collider that may be hit first, and the time before which no other is.
    names: Name<L>,
    until: L,
}

/// Finishes those of the `pending` sweeps from the position `from` on whose first hit it can prove. `L` has at most
/// eight lanes.
#[inline(never)]
pub(super) fn walk<L: Lanes>(
    sweepers: Sweepers<'_>,
    scene: &Scene<'_>,
    pending: &mut RowList<'_>,
    from: usize,
    log: &mut Log<'_>,
) {
    let mut walk =
        Walk::<L> { casts: Stage::new(), statuses: [[0.0; 4]; _], walkers: [[0; _]; _], neighbours: Stage::new() };
    // The windows of a grid are too small to be worth a hop.
    let max_hops = if scene.has_table() { MAX_HOPS } else { 0 };
    scene.colliders.enter::<L, _>(inlined!(|colliders| {
        for positions in runs(from..pending.rewind::<L>(from), VECTORS * L::WIDTH) {
            let rows = pending.ahead(positions.start);
            let vectors = positions.len().div_ceil(L::WIDTH);
            walk.casts.run(vectors, inlined!(|vector| sweepers.ascending::<L>(&rows[vector * L::WIDTH..]).checked()));
            let mut walking = positions.len();
            for hop in 0..max_hops + 1 {
                walking = walk.hop(scene, colliders, walking, hop == 0);
                if walking == 0 {
                    break;
                }
            }
            walk.finish(scene, colliders, positions, pending, log);
        }
    }));
}

impl<L: Lanes> Walk<L> {
    /// Takes the first `len` walkers through one window each. Returns how many go on.
    #[inline(always)]
    fn hop(&mut self, scene: &Scene<'_>, colliders: &StoreView<'_>, len: usize, is_first: bool) -> usize {
        let vectors = len.div_ceil(L::WIDTH).min(VECTORS);
        let mut walkers = Stage::<Walker<L>, VECTORS>::new();
        let mut statuses = Stage::<(Status<L>, L::Mask), VECTORS>::new();
        walkers.run(vectors, inlined!(|vector| if is_first { self.starter(vector) } else { self.walker(vector) }));
        Neighbours::find(
            &mut self.neighbours,
            vectors,
            scene,
            inlined!(|vector| {
                let Walker { cast, from, .. } = &walkers[vector];
                let lanes = from.lt(L::splat(f32::INFINITY));
                Ahead { cast, from: (!is_first).then_some(*from), until: L::splat(scene.dt), lanes }
            }),
        );
        statuses.run(
            vectors,
            inlined!(|vector| cross_window(scene, colliders, &walkers[vector], &self.neighbours[vector])),
        );
        let mut going_on = 0;
        for vector in 0..vectors {
            let (walker, (status, hops)) = (&walkers[vector], &statuses[vector]);
            if is_first {
                L::store_quads(status.fields(), &mut self.statuses[vector * L::WIDTH..]);
            } else {
                let slots = walker.slots.spill().into_iter().zip(L::spill_quads(status.fields()));
                for (slot, status) in slots.take((len - vector * L::WIDTH).min(L::WIDTH)) {
                    self.statuses[slot as usize % SLOTS] = status;
                }
            }
            let hops = L::bits(*hops) & L::first_lanes(len - vector * L::WIDTH);
            if hops != 0 {
                self.pack(going_on, &Walker { from: status.from, ..*walker }, hops);
                going_on += hops.count_ones() as usize;
            }
        }
        going_on
    }

    /// An invalid sweep hits nothing.
    #[inline(always)]
    fn starter(&self, vector: usize) -> Walker<L> {
        let cast = self.casts[vector];
        let from = L::select(cast.disc.radius.ge(L::zero()), L::zero(), L::splat(f32::INFINITY));
        Walker { slots: L::Ints::ramp(vector * L::WIDTH), cast, from }
    }

    #[inline(always)]
    fn walker(&self, vector: usize) -> Walker<L> {
        let [slots, x, y, radius, vx, vy, from] =
            vectors(inlined!(|field| L::from_bits(L::Ints::load(&self.walkers[field][vector * L::WIDTH..]))));
        Walker { slots: slots.to_bits(), cast: Cast::bare(Disc::new(x, y, radius), Vec2::new(vx, vy)), from }
    }

    /// Puts some `lanes` among the walkers, from the index `at` on.
    #[inline(always)]
    fn pack(&mut self, at: usize, &Walker { slots, cast: Cast { disc, velocity, .. }, from }: &Walker<L>, lanes: u32) {
        let fields = [L::from_bits(slots), disc.center.x, disc.center.y, disc.radius, velocity.x, velocity.y, from];
        for (field, column) in fields.into_iter().zip(&mut self.walkers) {
            field.to_bits().compress_store(lanes, &mut column[at..]);
        }
    }

    /// Records the hits of the sweeps at some `positions` of the list, which keeps those whose answer is not known.
    #[inline(always)]
    fn finish(
        &self,
        scene: &Scene<'_>,
        colliders: &StoreView<'_>,
        positions: Range<usize>,
        pending: &mut RowList<'_>,
        log: &mut Log<'_>,
    ) {
        let vectors = positions.len().div_ceil(L::WIDTH).min(VECTORS);
        let mut ends = Stage::<(Status<L>, Tile<L>), VECTORS>::new();
        let mut hits = Stage::<Hit<L>, VECTORS>::new();
        ends.run(
            vectors,
            inlined!(|vector| {
                let [from, names, until, _] = L::from_quads(inlined!(|lane| &self.statuses[vector * L::WIDTH + lane]));
                let (cast, names) = (&self.casts[vector], Name::from_bits(names.to_bits()));
                let tile = scene.follow_runs(names, cast.disc.center + cast.velocity * from, names.is_present());
                (Status { from, names, until }, tile)
            }),
        );
        hits.run(
            vectors,
            inlined!(|vector| sweep(&self.casts[vector], &colliders.obstacles(ends[vector].1.ids), scene.dt)),
        );
        for vector in 0..vectors {
            let rows = L::Ints::load(pending.ahead(positions.start + vector * L::WIDTH));
            let present = L::first_lanes(positions.len() - vector * L::WIDTH);
            let (hit, (status, tile)) = (&hits[vector], &ends[vector]);
            let is_first = L::bits(status.is_first(&self.casts[vector], hit, tile));
            log.record(is_first & present, rows, tile.ids, hit);
            let is_free = L::bits(status.from.gt(L::splat(f32::MAX)));
            pending.push_lanes(present & !(is_free | is_first), rows);
        }
    }
}

/// What becomes of some walkers among their `neighbours`, and where they hop.
#[inline(always)]
fn cross_window<L: Lanes>(
    scene: &Scene<'_>,
    colliders: &StoreView<'_>,
    &Walker { ref cast, from, .. }: &Walker<L>,
    neighbours: &Neighbours<L>,
) -> (Status<L>, L::Mask) {
    let (duration, infinity) = (L::splat(scene.dt), L::splat(f32::INFINITY));
    let [mut first, mut second] = [infinity; 2];
    let mut names = Name::nothing();
    for (index, &next) in neighbours.names().iter().enumerate() {
        if !L::any(next.is_present()) {
            continue;
        }
        let obstacle = neighbours.obstacle(index, scene, colliders);
        let bound = CastPair::in_sweep(cast, &obstacle, scene.dt).earliest_touch(from);
        let bound = L::select(next.is_present(), bound, infinity);
        names = Name::select(bound.lt(first), next, names);
        second = second.smaller(bound.larger(first));
        first = first.smaller(bound);
    }
    let exit = neighbours.exit_time(cast);
    let arrives = neighbours.known & first.le(exit.smaller(duration));
    let crosses = neighbours.known & !arrives & exit.gt(from);
    let hops = crosses & exit.le(duration);
    let from = L::select(arrives, first, L::select(hops, exit, L::select(crosses, infinity, from)));
    let names = Name::select(arrives, names, Name::nothing());
    (Status { from, names, until: second.smaller(exit) }, hops)
}

impl<L: Lanes> Status<L> {
    /// Where a `hit` on the `tile` that the walk has led to is surely the first.
    #[inline(always)]
    fn is_first(&self, cast: &Cast<L>, hit: &Hit<L>, tile: &Tile<L>) -> L::Mask {
        // The tile was found at the time of the bound, and the circle has moved on since.
        let from_seam = tile.from_seam - cast.velocity.max_norm() * (hit.time - self.from);
        let is_own = !self.names.is_run()
            | (hit.time.positive() & hit.skin.is_clear_of_seam(from_seam, cast.disc.radius, cast.velocity * hit.time));
        // A graze counts only if there is no other hit, however late.
        self.names.is_present() & hit.found & hit.speed.positive() & hit.time.lt(self.until) & is_own
    }

    #[inline(always)]
    fn fields(&self) -> [L; 4] {
        [self.from, L::from_bits(self.names.to_bits()), self.until, L::zero()]
    }
}
