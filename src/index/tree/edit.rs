//! Adding, changing and removing colliders, each in time proportional to the tree's depth.

use super::{Entry, FANOUT, Leaves, Node, Tree};
use crate::geometry::Aabb;
use crate::{Error, memory};

impl Tree {
    /// Reserves the nodes for an insertion, which may split a node at every height and add a root.
    pub fn reserve(&mut self) -> Result<(), Error> {
        let height = self.root.map_or(0, |root| self.nodes[root as usize].height);
        memory::reserve_tightly(&mut self.nodes, (usize::from(height) + 2).saturating_sub(self.spares))
    }

    /// Call [`reserve`](Self::reserve) first.
    pub fn insert(&mut self, mut entry: Entry, leaves: &mut Leaves) {
        let Some(root) = self.root else {
            self.root = Some(self.add_node(0, &[entry], leaves));
            return;
        };
        let mut node = root;
        while self.nodes[node as usize].height > 0 {
            node = best_child(&self.nodes[node as usize], entry.bounds);
        }
        loop {
            if let Some(slot) = self.nodes[node as usize].slot_of(Entry::VACANT.child) {
                self.put(node, slot, entry, leaves);
                return self.update_ancestors(node);
            }
            entry = self.split(node, entry, leaves);
            if node == root {
                let height = self.nodes[root as usize].height + 1;
                self.root = Some(self.add_node(height, &[self.summary(root), entry], leaves));
                return;
            }
            node = self.update_parent(node);
        }
    }

    pub fn remove(&mut self, id: u32, leaves: &Leaves) {
        self.overwrite(id, Entry::VACANT, leaves);
        // A root with one child is replaced by that child, so that the tree gets lower as it shrinks.
        while let Some(root) = self.root {
            let node = &self.nodes[root as usize];
            self.root = match [0, 1].map(|index| node.entries().nth(index)) {
                [None, _] => None,
                [Some(only), None] if node.height > 0 => Some(only.child),
                _ => return,
            };
            self.drop_node(root);
        }
    }

    /// Replaces a collider's entry where it is. That needs no memory, but loosens the tree if the collider went far.
    pub fn overwrite(&mut self, id: u32, entry: Entry, leaves: &Leaves) {
        self.replace(leaves[id as usize], id, entry);
        self.update_ancestors(leaves[id as usize]);
    }

    /// [`overwrite`](Self::overwrite) for every collider.
    pub fn overwrite_all(&mut self, entry_of: impl Fn(u32) -> Entry) {
        fn under(tree: &mut Tree, node: u32, entry_of: &impl Fn(u32) -> Entry) -> Entry {
            let Node { children, height, .. } = tree.nodes[node as usize];
            for (slot, child) in children.into_iter().enumerate().filter(|&(_, child)| child != Entry::VACANT.child) {
                let entry = if height == 0 { entry_of(child) } else { under(tree, child, entry_of) };
                tree.nodes[node as usize].set(slot, entry);
            }
            tree.summary(node)
        }
        if let Some(root) = self.root {
            under(self, root, &entry_of);
        }
    }

    /// Shares a full node's entries and one more with a new node, and returns that node's summary.
    fn split(&mut self, node: u32, extra: Entry, leaves: &mut Leaves) -> Entry {
        let full = &self.nodes[node as usize];
        let height = full.height;
        let entries: [Entry; FANOUT + 1] =
            core::array::from_fn(|slot| if slot < FANOUT { full.get(slot) } else { extra });
        let orders = [0, 1].map(|axis| {
            let mut order = entries;
            order.sort_unstable_by(|a, b| a.center()[axis].total_cmp(&b.center()[axis]));
            order
        });
        // Choose the cut with the tightest halves, among those that leave each side at least a third of the entries.
        let cuts = orders.iter().flat_map(|order| (FANOUT / 3 + 1..FANOUT - 1).map(|at| order.split_at(at)));
        let size = |entries: &[Entry]| {
            entries.iter().fold(Aabb::EMPTY, |all, entry| all.union(&entry.bounds)).half_perimeter()
        };
        let costs = cuts.map(|(low, high)| (size(low) + size(high), low, high));
        let (_, low, high) = costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are cuts");
        self.fill(node, low, leaves);
        let sibling = self.add_node(height, high, leaves);
        self.summary(sibling)
    }

    fn update_ancestors(&mut self, mut node: u32) {
        while Some(node) != self.root {
            node = self.update_parent(node);
        }
    }

    /// Updates a node's entry in its parent, and returns the parent. An empty node drops out of the tree.
    fn update_parent(&mut self, node: u32) -> u32 {
        let parent = self.nodes[node as usize].parent;
        let summary = self.summary(node);
        self.replace(parent, node, summary);
        if summary.is_vacant() {
            self.drop_node(node);
        }
        parent
    }

    fn replace(&mut self, node: u32, child: u32, entry: Entry) {
        let node = &mut self.nodes[node as usize];
        node.set(node.slot_of(child).expect("a child knows its node"), entry);
    }
}

/// The child that grows least by taking `bounds`. A child's size also counts a little against it. Otherwise the
/// ancestors of a vast floor would take everything, as they never have to grow.
fn best_child(node: &Node, bounds: Aabb) -> u32 {
    const SIZE_WEIGHT: f32 = 0.05;
    let costs = node.entries().map(|entry| {
        let with_bounds = entry.bounds.union(&bounds).half_perimeter();
        (with_bounds - entry.bounds.half_perimeter() * (1.0 - SIZE_WEIGHT), entry.child)
    });
    costs.min_by(|a, b| a.0.total_cmp(&b.0)).expect("an empty node has left the tree").1
}
