//! Adding and removing one rectangle, in time proportional to the tree's depth.

use super::{Entry, FANOUT, Node, Tree, tamed, widest_axis};
use crate::index::region::union;
use crate::lanes::Quad;
use crate::shapes::Collider;
use crate::{Error, memory};

impl Tree {
    /// Makes room for inserting `id`, which may split a node at every height and add a root.
    pub fn reserve(&mut self, id: u32) -> Result<(), Error> {
        let height = self.root.map_or(0, |root| self.nodes[root as usize].height);
        memory::reserve_tightly(&mut self.nodes, usize::from(height) + 2)?;
        let missing = (id as usize + 1).saturating_sub(self.leaves.len());
        memory::reserve_tightly(&mut self.leaves, missing)?;
        self.leaves.resize(self.leaves.len() + missing, 0);
        Ok(())
    }

    /// Call [`reserve`](Self::reserve) first.
    pub fn insert(&mut self, id: u32, collider: &Collider) {
        let mut entry = Entry::of(id, collider);
        let Some(root) = self.root else {
            self.root = Some(self.add_node(0, &[entry]));
            return;
        };
        let mut node = root;
        while self.nodes[node as usize].height > 0 {
            node = best_child(&self.nodes[node as usize], entry.bounds);
        }
        loop {
            if let Some(slot) = self.nodes[node as usize].slot_of(Entry::VACANT.child) {
                self.put(node, slot, entry);
                return self.refit(node);
            }
            entry = self.split(node, entry);
            if node == root {
                let height = self.nodes[root as usize].height + 1;
                self.root = Some(self.add_node(height, &[self.summary(root), entry]));
                return;
            }
            node = self.update_parent(node);
        }
    }

    pub fn remove(&mut self, id: u32) {
        let leaf = self.leaves[id as usize];
        self.replace(leaf, id, Entry::VACANT);
        self.refit(leaf);
        self.root = self.root.filter(|&root| !self.summary(root).is_vacant());
    }

    /// Shares a full node's entries and one more with a new node, and returns that node's summary.
    fn split(&mut self, node: u32, extra: Entry) -> Entry {
        let full = &self.nodes[node as usize];
        let height = full.height;
        let mut entries: [Entry; FANOUT + 1] =
            core::array::from_fn(|slot| if slot < FANOUT { full.get(slot) } else { extra });
        let axis = widest_axis(entries.iter().map(Entry::center));
        entries.sort_unstable_by(|a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        let (low, high) = entries.split_at(FANOUT / 2);
        self.fill(node, low);
        let sibling = self.add_node(height, high);
        self.summary(sibling)
    }

    /// Brings the ancestors of a changed node up to date. An empty node drops out of the tree.
    fn refit(&mut self, mut node: u32) {
        while Some(node) != self.root {
            node = self.update_parent(node);
        }
    }

    fn update_parent(&mut self, node: u32) -> u32 {
        let parent = self.nodes[node as usize].parent;
        self.replace(parent, node, self.summary(node));
        parent
    }

    fn replace(&mut self, node: u32, child: u32, entry: Entry) {
        let slot = self.nodes[node as usize].slot_of(child).expect("a child knows its node");
        self.put(node, slot, entry);
    }
}

/// The child that grows least by taking `bounds`. Size counts a little too, or the ancestors of a vast floor, which
/// never have to grow, would take everything.
fn best_child(node: &Node, bounds: Quad) -> u32 {
    let rim = |bounds| {
        let [min_x, min_y, max_x, max_y] = tamed(bounds);
        (max_x - min_x) + (max_y - min_y)
    };
    let costs = node.entries().map(|entry| (rim(union(entry.bounds, bounds)) - rim(entry.bounds) * 0.95, entry.child));
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("an empty node has left the tree").1
}
