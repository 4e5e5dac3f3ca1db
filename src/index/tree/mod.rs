//! A tree of bounding boxes over a broad-phase layer, for what defeats a grid: large or fast circles, crowded cells,
//! fast colliders and nearest neighbours.
//!
//! It is built as a k-d tree with three splits to a node, so a node's eight children are one vector to test. It is
//! edited as a B-tree is, so all leaves stay at one depth and that depth is logarithmic.

mod build;
mod descend;
mod edit;
mod nearest;
mod walk;

use alloc::vec::Vec;

use super::margins::VAST;
use crate::geometry::Aabb;
use crate::lanes::{Lanes, set_bits};
use crate::pipeline::work::{self, Work};

pub(super) use build::Draft;
pub(super) use descend::Descent;
pub(super) use walk::Wanted;

const FANOUT: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    root: Option<u32>,
    /// The first of the nodes that have left the tree. Each names the next as its parent.
    spare: Option<u32>,
    spares: usize,
}

/// For each id, the leaf that holds it. The trees of an index share one.
pub(super) type Leaves = [u32];

/// A child of a node: a collider in a leaf, another node elsewhere.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub bounds: Aabb,
    /// The greatest speed along an axis of anything inside. A fast collider widens only its own ancestors.
    pub speed: f32,
    pub child: u32,
}

/// The entries of up to eight children. Each field is a column, so that it loads as one vector.
#[derive(Clone)]
#[repr(C, align(32))]
struct Node {
    bounds: [[f32; FANOUT]; 4],
    speeds: [f32; FANOUT],
    children: [u32; FANOUT],
    parent: u32,
    /// Zero for a leaf.
    height: u8,
}

impl Entry {
    /// NaN bounds meet nothing.
    const VACANT: Self = Self { bounds: Aabb::from_quad([f32::NAN; 4]), speed: 0.0, child: u32::MAX };

    #[inline]
    fn is_vacant(&self) -> bool {
        self.child == Self::VACANT.child
    }

    #[inline]
    fn center(&self) -> [f32; 2] {
        self.bounds.center().into()
    }
}

impl Node {
    fn new(height: u8) -> Self {
        let Entry { bounds, speed, child } = Entry::VACANT;
        Self {
            bounds: bounds.edges().map(|edge| [edge; FANOUT]),
            speeds: [speed; FANOUT],
            children: [child; FANOUT],
            parent: 0,
            height,
        }
    }

    #[inline]
    fn get(&self, slot: usize) -> Entry {
        Entry {
            bounds: Aabb::from_edges(self.bounds.each_ref().map(|column| column[slot])),
            speed: self.speeds[slot],
            child: self.children[slot],
        }
    }

    #[inline]
    fn set(&mut self, slot: usize, entry: Entry) {
        self.bounds.iter_mut().zip(entry.bounds.edges()).for_each(|(column, edge)| column[slot] = edge);
        self.speeds[slot] = entry.speed;
        self.children[slot] = entry.child;
    }

    fn entries(&self) -> impl Iterator<Item = Entry> + Clone {
        (0..FANOUT).map(|slot| self.get(slot)).filter(|entry| !entry.is_vacant())
    }

    /// The bounds of the children from `at` on.
    #[inline(always)]
    fn bounds<L: Lanes>(&self, at: usize) -> Aabb<L> {
        let [min_x, min_y, max_x, max_y] = &self.bounds;
        Aabb::from_edges([L::load(&min_x[at..]), L::load(&min_y[at..]), L::load(&max_x[at..]), L::load(&max_y[at..])])
    }

    fn slot_of(&self, child: u32) -> Option<usize> {
        self.children.iter().position(|&other| other == child)
    }
}

impl Tree {
    /// The number of nodes in use.
    pub fn nodes(&self) -> usize {
        self.nodes.len() - self.spares
    }

    /// The bounds and the greatest speed of everything in the tree.
    pub fn overall(&self) -> Entry {
        self.root.map_or(Entry::VACANT, |root| self.summary(root))
    }

    /// The sum of the leaves' widths and heights, which grows as their colliders move apart. Endless ones do not count.
    pub fn looseness(&self) -> f32 {
        let leaves = self.nodes.iter().filter(|node| node.height == 1).flat_map(Node::entries);
        leaves.map(|leaf| leaf.bounds.half_perimeter()).filter(|&length| length < VAST).sum()
    }

    /// What the tree has for a collider that it holds.
    pub fn entry(&self, id: u32, leaves: &Leaves) -> Entry {
        let leaf = &self.nodes[leaves[id as usize] as usize];
        leaf.get(leaf.slot_of(id).expect("a collider knows its leaf"))
    }

    /// Every collider's entry, leaf by leaf in the order of memory.
    pub fn entries(&self) -> impl Iterator<Item = Entry> + Clone {
        self.nodes.iter().filter(|node| node.height == 0).flat_map(Node::entries)
    }

    /// At most `count` colliders from all over the tree, in a time that does not depend on its size.
    pub fn sample(&self, count: usize) -> impl Iterator<Item = u32> {
        let runs = self.nodes.chunks(self.nodes.len().div_ceil(count).max(1));
        runs.filter_map(|run| {
            run.iter().filter(|node| node.height == 0).find_map(|leaf| Some(leaf.entries().next()?.child))
        })
    }

    /// Calls `visit` with the entry of each collider that is `wanted`, as are all its ancestors. Neighbours follow each
    /// other.
    #[inline]
    pub fn visit(&self, wanted: impl Fn(&Entry) -> bool, mut visit: impl FnMut(Entry)) {
        fn under(nodes: &[Node], node: u32, wanted: &impl Fn(&Entry) -> bool, visit: &mut impl FnMut(Entry)) {
            work::count(Work::Node, 1);
            let node = &nodes[node as usize];
            let is_wanted = |slot| !node.get(slot).is_vacant() & wanted(&node.get(slot));
            let slots = (0..FANOUT).fold(0_u32, |slots, slot| slots | u32::from(is_wanted(slot)) << slot);
            for entry in set_bits(slots).map(|slot| node.get(slot % FANOUT)) {
                if node.height == 0 { visit(entry) } else { under(nodes, entry.child, wanted, visit) }
            }
        }
        self.root.inspect(|&root| under(&self.nodes, root, &wanted, &mut visit));
    }

    /// Calls `visit` with each collider that may meet `bounds` within `dt`.
    pub fn visit_near(&self, bounds: &Aabb, dt: f32, visit: &mut dyn FnMut(u32)) {
        self.visit(|entry| bounds.meets_moving(&entry.bounds, entry.speed, dt), |entry| visit(entry.child));
    }

    /// The entry that stands for `node` in its parent, vacant if the node is empty.
    fn summary(&self, node: u32) -> Entry {
        let both = |all: Entry, entry: Entry| Entry {
            bounds: all.bounds.union(&entry.bounds),
            speed: all.speed.larger(entry.speed),
            child: node,
        };
        let all = self.nodes[node as usize].entries().fold(Entry { bounds: Aabb::EMPTY, ..Entry::VACANT }, both);
        if all.is_vacant() { Entry::VACANT } else { all }
    }

    /// Makes `entries` the contents of `node`.
    fn fill(&mut self, node: u32, entries: &[Entry], leaves: &mut Leaves) {
        for slot in 0..FANOUT {
            self.put(node, slot, entries.get(slot).copied().unwrap_or(Entry::VACANT), leaves);
        }
    }

    /// Writes an entry, and tells its child where it now is.
    #[inline]
    fn put(&mut self, node: u32, slot: usize, entry: Entry, leaves: &mut Leaves) {
        self.nodes[node as usize].set(slot, entry);
        match self.nodes[node as usize].height {
            _ if entry.is_vacant() => {}
            0 => leaves[entry.child as usize] = node,
            _ => self.nodes[entry.child as usize].parent = node,
        }
    }

    /// Adds a node, for which there must be spare capacity.
    fn add_node(&mut self, height: u8, entries: &[Entry], leaves: &mut Leaves) -> u32 {
        let node = self.spare.unwrap_or(self.nodes.len() as u32);
        if let Some(spare) = self.nodes.get_mut(node as usize) {
            self.spares -= 1;
            self.spare = (self.spares > 0).then_some(spare.parent);
            *spare = Node::new(height);
        } else {
            debug_assert!(self.nodes.len() < self.nodes.capacity(), "no capacity was reserved for a node");
            self.nodes.push(Node::new(height));
        }
        self.fill(node, entries, leaves);
        node
    }

    fn drop_node(&mut self, node: u32) {
        self.nodes[node as usize] = Node { parent: self.spare.replace(node).unwrap_or(0), ..Node::new(0) };
        self.spares += 1;
    }

    /// Panics unless every link and summary is right. Returns the number of colliders.
    #[cfg(test)]
    pub fn validate(&self, leaves: &Leaves) -> usize {
        let mut pending = Vec::from_iter(self.root);
        let mut nodes = 0;
        let mut colliders = 0;
        while let Some(number) = pending.pop() {
            let node = &self.nodes[number as usize];
            assert!(node.entries().next().is_some(), "an empty node is in the tree");
            nodes += 1;
            for entry in node.entries() {
                if node.height == 0 {
                    assert_eq!(leaves[entry.child as usize], number);
                    colliders += 1;
                } else {
                    let child = &self.nodes[entry.child as usize];
                    assert_eq!(
                        (child.parent, child.height + 1, self.summary(entry.child)),
                        (number, node.height, entry)
                    );
                    pending.push(entry.child);
                }
            }
        }
        assert_eq!((nodes, colliders), (self.nodes(), self.entries().count()));
        colliders
    }
}
