//! Following sweeps from window to window of the cell table, to the collider that each hits first.
//!
//! In each window a cheap lower bound on the time of impact ranks the neighbours. A sweep that comes near none *hops*
//! to the next window, and those that hop are packed together, so a long ray holds up no short one. The formula itself
//! runs once, on the neighbour with the lowest bound. Its hit is the first if it comes before the next bound, and
//! within the window.

use core::convert::identity;
use core::ops::Range;

use super::sweepers::{Sweepers, sweep};
use super::walkers::{SLOTS, Walker, Walkers};
use crate::geometry::{Aabb, Cast, CastPair, Hit, OrientedBox};
use crate::index::{Name, Neighbours, Scene, StoreView, Tile};
use crate::lanes::{Ints, Lanes, Quad, inlined};
use crate::pipeline::{Log, RowList, Stage, runs};

/// How many vectors of sweeps walk together. They go through each stage of a hop in turn, so that their lookups
/// overlap.
const VECTORS: usize = SLOTS / 8;
/// The most windows that a sweep crosses, which is some hundreds of tiles. A longer one is as fast in the tree.
const MAX_HOPS: usize = 96;

/// The sweeps that walk together.
pub(super) struct Walk<L: Lanes> {
    /// By slot.
    starters: Stage<Walker<L>, VECTORS>,
    /// By slot, the fields of a [`Status`].
    statuses: [Quad; SLOTS],
    /// Those that go on to the window of another cell.
    hopping: Walkers,
    /// Those that no window takes any further. That happens where the windows of two cells end at the same plane.
    stranded: Walkers,
    neighbours: Stage<Neighbours<L>, VECTORS>,
}

/// Which sweeps take a hop.
#[derive(Clone, Copy, PartialEq)]
enum Party {
    Starters,
    Hopping,
    /// They take a short one through the grids.
    Stranded,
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
/// eight lanes. The memory of the `walk` is cleared when it is first needed.
#[inline(never)]
pub(super) fn walk<L: Lanes>(
    walk: &mut Option<Walk<L>>,
    sweepers: Sweepers<'_>,
    scene: &Scene<'_>,
    pending: &mut RowList<'_>,
    from: usize,
    log: &mut Log<'_>,
) {
    let walk = walk.get_or_insert_with(|| Walk {
        starters: Stage::new(),
        statuses: [[0.0; 4]; _],
        hopping: Walkers::new(),
        stranded: Walkers::new(),
        neighbours: Stage::new(),
    });
    // The windows of a grid alone are too small to be worth hopping through.
    let max_hops = if scene.has_table() { MAX_HOPS } else { 0 };
    scene.colliders.enter::<L, _>(inlined!(|colliders| {
        for positions in runs(from..pending.rewind::<L>(from), VECTORS * L::WIDTH) {
            let rows = pending.ahead(positions.start);
            walk.starters.run(
                positions.len().div_ceil(L::WIDTH),
                inlined!(|vector| Walker::starter(vector, &sweepers.ascending(&rows[vector * L::WIDTH..]))),
            );
            let mut next = Some((Party::Starters, positions.len()));
            for _ in 0..max_hops + 1 {
                let Some((party, len)) = next else { break };
                walk.hop(scene, colliders, party, len);
                next = walk.next_party();
            }
            walk.hopping.take();
            walk.stranded.take();
            walk.finish(scene, colliders, positions, pending, log);
        }
    }));
}

impl<L: Lanes> Walk<L> {
    /// Who hops next, and how many those are. The stranded wait until few others are left, so that they fill a vector.
    #[inline(always)]
    fn next_party(&mut self) -> Option<(Party, usize)> {
        if self.stranded.len() > 0 && self.hopping.len() < 2 * L::WIDTH {
            return Some((Party::Stranded, self.stranded.take()));
        }
        Some((Party::Hopping, self.hopping.take())).filter(|&(_, len)| len > 0)
    }

    /// Takes the `len` sweeps of a party through one window each.
    #[inline(always)]
    fn hop(&mut self, scene: &Scene<'_>, colliders: &StoreView<'_>, party: Party, len: usize) {
        let vectors = len.div_ceil(L::WIDTH).min(VECTORS);
        let mut unpacked = Stage::<Walker<L>, VECTORS>::new();
        let mut crossings = Stage::<Crossing<L>, VECTORS>::new();
        let mut walkers = &self.starters;
        if party != Party::Starters {
            let list = if party == Party::Hopping { &self.hopping } else { &self.stranded };
            unpacked.run(vectors, inlined!(|vector| list.get(vector)));
            walkers = &unpacked;
        }
        let ahead = identity(inlined!(|vector: usize| walkers[vector].ahead(party == Party::Starters, scene.dt)));
        if party == Party::Stranded {
            self.neighbours.run(vectors, inlined!(|vector| Neighbours::in_grids(scene, ahead(vector))));
        } else {
            Neighbours::find(&mut self.neighbours, vectors, scene, ahead);
        }
        crossings.run(
            vectors,
            inlined!(|vector| cross_window(scene, colliders, &walkers[vector], &self.neighbours[vector])),
        );
        for vector in 0..vectors {
            let (walker, Crossing { status, hops, is_stranded }) = (&walkers[vector], &crossings[vector]);
            let count = (len - vector * L::WIDTH).min(L::WIDTH);
            if party == Party::Starters {
                L::store_quads(status.fields(), &mut self.statuses[vector * L::WIDTH..]);
            } else {
                for (slot, status) in walker.slots.spill().into_iter().zip(L::spill_quads(status.fields())).take(count)
                {
                    self.statuses[slot as usize % SLOTS] = status;
                }
            }
            let walker = Walker { from: status.from, ..*walker };
            self.hopping.push(&walker, L::bits(*hops) & L::first_lanes(count));
            if party != Party::Stranded {
                self.stranded.push(&walker, L::bits(*is_stranded) & L::first_lanes(count));
            }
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
        let mut ends = Stage::<(Status<L>, Tile<L>, Aabb<L>), VECTORS>::new();
        let mut hits = Stage::<Hit<L>, VECTORS>::new();
        ends.run(
            vectors,
            inlined!(|vector| {
                let [from, names, until, _] = L::from_quads(inlined!(|lane| &self.statuses[vector * L::WIDTH + lane]));
                let (cast, names) = (&self.starters[vector].cast, Name::from_bits(names.to_bits()));
                let (tile, core) =
                    scene.follow_runs(names, cast.disc.center + cast.velocity * from, names.is_present());
                (Status { from, names, until }, tile, Aabb { min: core.min, max: core.max })
            }),
        );
        hits.run(
            vectors,
            inlined!(|vector| {
                let (_, tile, core) = &ends[vector];
                let obstacle = colliders.with_cores(tile.ids, OrientedBox::aligned(core.edges()));
                sweep(&self.starters[vector].cast, &obstacle, scene.dt)
            }),
        );
        for vector in 0..vectors {
            let rows = L::Ints::load(pending.ahead(positions.start + vector * L::WIDTH));
            let present = L::first_lanes(positions.len() - vector * L::WIDTH);
            let (hit, (status, tile, _)) = (&hits[vector], &ends[vector]);
            let is_first = L::bits(status.is_first(&self.starters[vector].cast, hit, tile));
            log.record(is_first & present, rows, tile.ids, hit);
            let is_free = L::bits(status.from.gt(L::splat(f32::MAX)));
            pending.push_lanes(present & !(is_free | is_first), rows);
        }
    }
}

/// What becomes of a vector of walkers in one window.
struct Crossing<L: Lanes> {
    status: Status<L>,
    hops: L::Mask,
    is_stranded: L::Mask,
}

#[inline(always)]
fn cross_window<L: Lanes>(
    scene: &Scene<'_>,
    colliders: &StoreView<'_>,
    &Walker { ref cast, from, .. }: &Walker<L>,
    neighbours: &Neighbours<L>,
) -> Crossing<L> {
    let (duration, infinity) = (L::splat(scene.dt), L::splat(f32::INFINITY));
    let [mut first, mut second] = [infinity; 2];
    let mut names = Name::nothing();
    for (index, &next) in neighbours.names().iter().enumerate() {
        if !L::any(next.is_present()) {
            continue;
        }
        let obstacle = neighbours.obstacle(index, scene, colliders).in_lanes(next.is_present());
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
    let is_stranded = from.lt(infinity) & !(arrives | crosses);
    let from = L::select(arrives, first, L::select(hops, exit, L::select(crosses, infinity, from)));
    let names = Name::select(arrives, names, Name::nothing());
    Crossing { status: Status { from, names, until: second.smaller(exit) }, hops, is_stranded }
}

impl<L: Lanes> Status<L> {
    /// Where a `hit` on the `tile` that the walk has led to is surely the first.
    #[inline(always)]
    fn is_first(&self, cast: &Cast<L>, hit: &Hit<L>, tile: &Tile<L>) -> L::Mask {
        // The tile was found at the time of the bound, and the circle has moved on since.
        let from_seam = tile.from_seam - cast.velocity.max_norm() * (hit.time - self.from);
        // A time that is zero or has underflowed may tie with that of any other tile.
        let is_own = !self.names.is_run()
            | (hit.time.ge(L::splat(f32::MIN_POSITIVE))
                & hit.skin.is_clear_of_seam(from_seam, cast.disc.radius, cast.velocity * hit.time));
        // A graze counts only if there is no other hit, however late.
        self.names.is_present() & hit.found & hit.speed.positive() & hit.time.lt(self.until) & is_own
    }

    #[inline(always)]
    fn fields(&self) -> [L; 4] {
        [self.from, L::from_bits(self.names.to_bits()), self.until, L::zero()]
    }
}
