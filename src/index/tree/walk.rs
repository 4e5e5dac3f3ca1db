//! Finding the rectangles near circles' paths.
//!
//! Walking for one circle at a time would mispredict a branch and wait for memory at every node. So the stack holds
//! the pending nodes of many circles, and is taken a batch at a time: each node is one vector test and one packed
//! store.

use super::{FANOUT, Node, Tree};
use crate::geometry::{Aabb, Vec2};
use crate::index::margins::{drift, padded};
use crate::index::{Collector, Path};
use crate::lanes::{Ints, Lanes, inlined, set_bits};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{Candidates, PairList, RowSet};

/// How many circles walk together, and the most nodes in a batch.
const BATCH: usize = 32;

/// Once the stack has only this much spare capacity, each batch is a single node. The walk is then depth first, and
/// needs at most `FANOUT` entries for each height. Each height takes four times the nodes of the one below, and there
/// are fewer than 2^32 nodes, so 18 heights are enough.
const RESERVE: usize = FANOUT * 18;

/// How many candidates a circle gathers before the collector decides on them, which may shorten its path or end its
/// walk.
const CANDIDATES_BETWEEN_LOOKS: u32 = 24;

/// Marks a list of nodes, each paired with the slot of a walker.
enum NodeNumber {}

/// Which colliders a walk looks for.
#[derive(Clone, Copy)]
pub(in crate::index) struct Wanted {
    /// For how long they move.
    pub dt: f32,
    /// `None` for all of them.
    pub faster_than: Option<f32>,
}

impl Tree {
    /// Proposes the colliders that each of the `rows` may meet. `L` has at most as many lanes as a node has children.
    #[inline(never)]
    pub fn propose<L: Lanes>(
        &self,
        rows: &RowSet,
        wanted: Wanted,
        candidates: &mut Candidates,
        sink: &mut dyn Collector,
    ) {
        const { assert!(FANOUT.is_multiple_of(L::WIDTH)) };
        let Some(root) = self.root else { return };
        let mut rows = rows.iter();
        let mut walkers = [Walker::FINISHED; BATCH];
        let mut pending = PairList::new();
        loop {
            let paths = rows.by_ref().filter_map(|row| Some(Walker::new(row, sink.path(row)?)));
            for (slot, walker) in (0..BATCH).zip(paths) {
                walkers[slot] = walker;
                pending.push(slot, root);
            }
            if pending.len == 0 {
                return sink.offer(candidates);
            }
            while pending.len > 0 {
                if candidates.spare() < BATCH * FANOUT {
                    sink.offer(candidates);
                }
                let due = self.visit_batch::<L>(&mut walkers, wanted, &mut pending, candidates);
                if due != 0 {
                    sink.offer(candidates);
                }
                for slot in set_bits(due) {
                    let row = walkers[slot].row as usize;
                    walkers[slot] = sink.path(row).map_or(Walker::FINISHED, |path| Walker::new(row, path));
                }
            }
        }
    }

    /// Replaces the nodes at the top of the stack with the children that their walkers meet. Returns a bit for each
    /// walker that is due to have its candidates looked at.
    fn visit_batch<L: Lanes>(
        &self,
        walkers: &mut [Walker; BATCH],
        wanted: Wanted,
        pending: &mut PairList<NodeNumber>,
        candidates: &mut Candidates,
    ) -> u32 {
        L::enter(inlined!(move || {
            let count = (pending.spare().saturating_sub(RESERVE) / FANOUT).clamp(1, BATCH).min(pending.len);
            let mut batch = [(0, 0); BATCH];
            let mut due = 0;
            work::count(Work::Node, count);
            pending.len -= count;
            for (at, entry) in batch[..count].iter_mut().enumerate() {
                *entry = (pending.rows[pending.len + at], pending.items[pending.len + at]);
            }
            let slowest = L::splat(wanted.faster_than.unwrap_or(f32::NEG_INFINITY));
            let mut stacked = pending.len;
            let mut proposed = candidates.len;
            for &(slot, node) in &batch[..count] {
                let walker = &mut walkers[slot as usize];
                let node = &self.nodes[node as usize];
                for at in (0..FANOUT).step_by(L::WIDTH) {
                    let speeds = L::load(&node.speeds[at..]);
                    let children = L::Ints::load(&node.children[at..]);
                    let met = L::bits(walker.meets(node, at, drift(speeds, wanted.dt)) & speeds.gt(slowest));
                    // Writing to both lists costs less than the branch that would choose one.
                    let colliders = met * u32::from(node.height == 0);
                    stacked = pending.put_lanes(stacked, met ^ colliders, L::Ints::splat(slot), children);
                    proposed = candidates.put_lanes(proposed, colliders, L::Ints::splat(walker.row), children);
                    walker.gathered += colliders.count_ones();
                }
                due |= u32::from(walker.gathered >= CANDIDATES_BETWEEN_LOOKS) << slot;
            }
            pending.len = stacked;
            candidates.len = proposed;
            due
        }))
    }
}

/// A path, prepared for testing against boxes.
#[derive(Clone, Copy)]
pub(super) struct Walker {
    row: u32,
    gathered: u32,
    start: [f32; 2],
    /// How far the centre goes toward the low and toward the high end of each axis, neither of them negative.
    back: [f32; 2],
    forth: [f32; 2],
    radius: f32,
    /// At right angles to the path, if there is one.
    across: Option<[f32; 2]>,
}

impl Walker {
    /// Meets nothing.
    pub const FINISHED: Self =
        Self { row: 0, gathered: 0, start: [f32::NAN; 2], back: [0.0; 2], forth: [0.0; 2], radius: 0.0, across: None };

    #[inline]
    pub fn new(row: usize, Path { start, velocity, radius, duration }: Path) -> Self {
        let velocity = Vec2::from(velocity);
        let travel = velocity * duration;
        let length = travel.max_norm();
        Self {
            row: row as u32,
            gathered: 0,
            start,
            back: (-travel).larger(Vec2::zero()).into(),
            forth: travel.larger(Vec2::zero()).into(),
            radius: padded(radius, radius + length),
            across: (length > 0.0).then(|| velocity.over(velocity.max_norm()).perp().into()),
        }
    }

    /// Which of the children from `at` on the path may meet. This is a separating axis test on x, y and the axis across
    /// the path.
    #[inline(always)]
    pub fn meets<L: Lanes>(&self, node: &Node, at: usize, drift: L) -> L::Mask {
        let Aabb { min, max } = node.bounds::<L>(at);
        let start = Vec2::splat(self.start);
        let (low, high) = (min - start, max - start);
        let margin = Vec2::both(L::splat(self.radius) + drift);
        let (forth, back) = (Vec2::splat(self.forth) + margin, -(Vec2::splat(self.back) + margin));
        let meets = low.x.le(forth.x) & low.y.le(forth.y) & high.x.ge(back.x) & high.y.ge(back.y);
        let Some(across) = self.across else { return meets };

        let across = Vec2::<L>::splat(across);
        let zero = L::splat(0.0);
        let (low, high) = (low - margin, high + margin);
        let (x, y) = ([low.x * across.x, high.x * across.x], [low.y * across.y, high.y * across.y]);
        // Endless bounds can give NaN, which separates nothing.
        let (least, most) = (x[0].smaller(x[1]) + y[0].smaller(y[1]), x[0].larger(x[1]) + y[0].larger(y[1]));
        meets & !(least.gt(zero) | most.lt(zero))
    }
}
