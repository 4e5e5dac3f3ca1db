//! Building the tree from a whole level, by splitting at medians.

use core::iter;

use super::{Entry, FANOUT, Tree, spread, widest_axis};
use crate::index::Store;
use crate::index::plan::sampled_median;
use crate::{Error, memory};

/// A rectangle while it is being sorted.
#[derive(Clone, Copy)]
struct Item {
    center: [f32; 2],
    id: u32,
}

impl Tree {
    pub fn new(store: &Store) -> Result<Self, Error> {
        let item = |id| Item { center: Entry::of(id, &store.collider(id)).center(), id };
        let mut items = memory::collect(store.len(), store.ids().map(item))?;
        let mut tree = Self { leaves: memory::collect(store.slots(), iter::repeat(0))?, ..Self::default() };
        if !items.is_empty() {
            let height = (items.len() - 1).max(1).ilog(FANOUT) as u8;
            let nodes = (0..=height).map(|height| items.len().div_ceil(FANOUT.pow(u32::from(height) + 1))).sum();
            memory::reserve_tightly(&mut tree.nodes, nodes)?;
            tree.root = Some(tree.build(&mut items, height, store));
        }
        Ok(tree)
    }

    fn build(&mut self, items: &mut [Item], height: u8, store: &Store) -> u32 {
        let per_child = FANOUT.pow(height.into());
        if height > 0 {
            partition(items, per_child);
        }
        let mut entries = [Entry::VACANT; FANOUT];
        for (entry, items) in entries.iter_mut().zip(items.chunks_mut(per_child)) {
            *entry = if height == 0 {
                Entry::of(items[0].id, &store.collider(items[0].id))
            } else {
                let child = self.build(items, height - 1, store);
                self.summary(child)
            };
        }
        self.add_node(height, &entries)
    }

    /// The typical distance from a rectangle to the next. Measured within leaves, it ignores the voids between clumps.
    pub fn spacing(&self) -> f32 {
        sampled_median(self.leaf_nodes(), self.nodes.len(), |leaf| {
            let [width, height] = spread(leaf.entries().map(|entry| entry.center()));
            // Eight scattered points span about five times the area that each has to itself. Or they lie in a line.
            (libm::sqrtf(width) * libm::sqrtf(height / 5.0)).max(width.max(height) / FANOUT as f32)
        })
    }
}

/// Orders the items so that each run of `run` is compact.
fn partition(items: &mut [Item], run: usize) {
    if items.len() <= run {
        return;
    }
    let axis = widest_axis(items.iter().step_by(items.len() / 16 + 1).map(|item| item.center));
    let middle = items.len().div_ceil(run) / 2 * run;
    items.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis]));
    let (low, high) = items.split_at_mut(middle);
    partition(low, run);
    partition(high, run);
}
