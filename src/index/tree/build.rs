//! Building the tree from a whole level, by splitting at medians.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::{Entry, FANOUT, Leaves, Tree};
use crate::geometry::Vec2;
use crate::index::bounds::spread;
use crate::{Error, memory};

/// Up to this many items are sorted by comparing every pair. That is quicker, as it has no branch to mispredict.
const MAX_RANKED: usize = 32;

/// A collider while it is being sorted.
#[derive(Clone, Copy)]
struct Item {
    center: [f32; 2],
    id: u32,
}

/// A tree for which everything has been allocated, so that several can be built all or nothing.
pub(in crate::index) struct Draft {
    items: Vec<Item>,
    tree: Tree,
}

impl Draft {
    /// For `count` colliders, each with its centre.
    pub fn new(count: usize, colliders: impl Iterator<Item = (u32, Vec2<f32>)>) -> Result<Self, Error> {
        let items = memory::collect(count, colliders.map(|(id, center)| Item { center: center.into(), id }))?;
        let mut tree = Tree::default();
        let heights = 0..=u32::from(height_for(count));
        let nodes: usize = heights.map(|height| count.div_ceil(FANOUT.pow(height + 1))).sum();
        // Edits leave the nodes half full. With capacity for twice the nodes, no edit has to reallocate the whole tree.
        memory::reserve_tightly(&mut tree.nodes, 2 * nodes)?;
        Ok(Self { items, tree })
    }

    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.items.iter().map(|item| item.id)
    }

    pub fn build(self, entry_of: &dyn Fn(u32) -> Entry, leaves: &mut Leaves) -> Tree {
        let Self { mut items, mut tree } = self;
        let height = height_for(items.len());
        tree.root = (!items.is_empty()).then(|| tree.build(&mut items, height, entry_of, leaves));
        tree
    }
}

fn height_for(colliders: usize) -> u8 {
    (colliders.max(2) - 1).ilog(FANOUT) as u8
}

impl Tree {
    fn build(&mut self, items: &mut [Item], height: u8, entry_of: &dyn Fn(u32) -> Entry, leaves: &mut Leaves) -> u32 {
        let per_child = FANOUT.pow(height.into());
        if height > 0 {
            partition(items, per_child);
        }
        let mut entries = [Entry::VACANT; FANOUT];
        for (entry, items) in entries.iter_mut().zip(items.chunks_mut(per_child)) {
            *entry = if height == 0 {
                entry_of(items[0].id)
            } else {
                let child = self.build(items, height - 1, entry_of, leaves);
                self.summary(child)
            };
        }
        self.add_node(height, &entries, leaves)
    }
}

/// Orders the items so that each run of `run` is compact.
fn partition(items: &mut [Item], run: usize) {
    if items.len() <= run {
        return;
    }
    let axis = widest_axis(items.iter().step_by(items.len() / 16 + 1).map(|item| item.center.into()));
    let middle = items.len().div_ceil(run) / 2 * run;
    if items.len() <= MAX_RANKED {
        sort_by_rank(items, axis);
    } else {
        // No centre is NaN, and `total_cmp` takes several times the instructions.
        let by_center = |a: &Item, b: &Item| a.center[axis].partial_cmp(&b.center[axis]).unwrap_or(Ordering::Equal);
        items.select_nth_unstable_by(middle, by_center);
    }
    let (low, high) = items.split_at_mut(middle);
    partition(low, run);
    partition(high, run);
}

/// Sorts a few items along an axis, by counting those that come before each.
fn sort_by_rank(items: &mut [Item], axis: usize) {
    let mut keys = [0; MAX_RANKED];
    let mut unsorted = [items[0]; MAX_RANKED];
    unsorted[..items.len()].copy_from_slice(items);
    for (index, (key, item)) in (0..).zip(keys.iter_mut().zip(&*items)) {
        // Each key is an integer that sorts as the float does. The item's index in the low bits makes the keys
        // distinct.
        let bits = (item.center[axis] - items[0].center[axis]).to_bits().cast_signed();
        *key = (bits ^ (bits >> 31 & i32::MAX)) & -(MAX_RANKED as i32) | index;
    }
    let mut ranks = [0_u32; MAX_RANKED];
    for &other in &keys[..items.len()] {
        ranks.iter_mut().zip(keys).for_each(|(rank, key)| *rank += u32::from(other < key));
    }
    unsorted.into_iter().zip(ranks).take(items.len()).for_each(|(item, rank)| items[rank as usize] = item);
}

/// The axis along which some points are furthest apart.
#[inline]
fn widest_axis(points: impl Iterator<Item = Vec2<f32>>) -> usize {
    let size = spread(points);
    usize::from(size.y > size.x)
}
