//! A tree of bounding boxes over every rectangle, for what defeats a grid: large or fast circles, crowded cells and
//! moving colliders.
//!
//! It is built as a k-d tree with three splits to a node, so a node's eight children are one vector to test. It is
//! edited as a B-tree is, so all leaves stay at one depth and that depth is logarithmic.

mod build;
mod edit;
mod walk;

use alloc::vec::Vec;

use super::Region;
use super::region::{NOWHERE, union};
use crate::lanes::{Lanes, Quad};
use crate::shapes::Collider;

pub(super) use walk::Wanted;

const FANOUT: usize = 8;

#[derive(Clone, Default)]
pub(super) struct Tree {
    nodes: Vec<Node>,
    root: Option<u32>,
    /// The leaf of each id.
    leaves: Vec<u32>,
}

/// A child of a node: a rectangle in a leaf, another node elsewhere.
#[derive(Clone, Copy)]
struct Entry {
    bounds: Quad,
    /// The greatest speed along an axis of anything inside. A moving collider widens only its own ancestors.
    speed: f32,
    child: u32,
}

/// Entries, a column a field.
#[derive(Clone)]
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
    const VACANT: Self = Self { bounds: [f32::NAN; 4], speed: 0.0, child: u32::MAX };

    #[inline]
    fn of(id: u32, collider: &Collider) -> Self {
        Self { bounds: Region::new(&collider.shape(), 0.0).bounds, speed: collider.speed(), child: id }
    }

    #[inline]
    fn is_vacant(&self) -> bool {
        self.child == Self::VACANT.child
    }

    /// Finite even for endless bounds.
    #[inline]
    fn center(&self) -> [f32; 2] {
        let [min_x, min_y, max_x, max_y] = tamed(self.bounds);
        [(min_x + max_x) * 0.5, (min_y + max_y) * 0.5]
    }
}

impl Node {
    fn new(height: u8) -> Self {
        let Entry { bounds, speed, child } = Entry::VACANT;
        Self {
            bounds: bounds.map(|edge| [edge; FANOUT]),
            speeds: [speed; FANOUT],
            children: [child; FANOUT],
            parent: 0,
            height,
        }
    }

    #[inline]
    fn get(&self, slot: usize) -> Entry {
        Entry {
            bounds: self.bounds.each_ref().map(|column| column[slot]),
            speed: self.speeds[slot],
            child: self.children[slot],
        }
    }

    #[inline]
    fn set(&mut self, slot: usize, entry: Entry) {
        self.bounds.iter_mut().zip(entry.bounds).for_each(|(column, edge)| column[slot] = edge);
        (self.speeds[slot], self.children[slot]) = (entry.speed, entry.child);
    }

    fn entries(&self) -> impl Iterator<Item = Entry> + Clone {
        (0..FANOUT).map(|slot| self.get(slot)).filter(|entry| !entry.is_vacant())
    }

    fn slot_of(&self, child: u32) -> Option<usize> {
        self.children.iter().position(|&other| other == child)
    }
}

impl Tree {
    pub fn nodes(&self) -> usize {
        self.nodes.len()
    }

    /// The greatest speed of any collider along an axis.
    pub fn top_speed(&self) -> f32 {
        self.root.map_or(0.0, |root| self.summary(root).speed)
    }

    /// Every id, leaf by leaf.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.leaf_nodes().flat_map(|leaf| leaf.children).filter(|&id| id != Entry::VACANT.child)
    }

    fn leaf_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.height == 0)
    }

    /// The entry that stands for `node` in its parent, vacant if the node is empty.
    fn summary(&self, node: u32) -> Entry {
        let both = |all: Entry, entry: Entry| Entry {
            bounds: union(all.bounds, entry.bounds),
            speed: all.speed.larger(entry.speed),
            child: node,
        };
        let all = self.nodes[node as usize].entries().fold(Entry { bounds: NOWHERE, ..Entry::VACANT }, both);
        if all.is_vacant() { Entry::VACANT } else { all }
    }

    /// Makes `entries` the contents of `node`.
    fn fill(&mut self, node: u32, entries: &[Entry]) {
        for slot in 0..FANOUT {
            self.put(node, slot, entries.get(slot).copied().unwrap_or(Entry::VACANT));
        }
    }

    /// Writes an entry, and tells its child where it now is.
    #[inline]
    fn put(&mut self, node: u32, slot: usize, entry: Entry) {
        self.nodes[node as usize].set(slot, entry);
        match self.nodes[node as usize].height {
            _ if entry.is_vacant() => {}
            0 => self.leaves[entry.child as usize] = node,
            _ => self.nodes[entry.child as usize].parent = node,
        }
    }

    /// Adds a node, for which there must be room.
    fn add_node(&mut self, height: u8, entries: &[Entry]) -> u32 {
        let node = self.nodes.len() as u32;
        self.nodes.push(Node::new(height));
        self.fill(node, entries);
        node
    }
}

/// Bounds that can be added and subtracted without overflow.
#[inline]
fn tamed(bounds: Quad) -> Quad {
    bounds.map(|edge| edge.within(-1e37, 1e37))
}

/// The width and height of the bounds of some points.
#[inline]
fn spread(points: impl Iterator<Item = [f32; 2]>) -> [f32; 2] {
    let [min_x, min_y, max_x, max_y] = points.fold(NOWHERE, |all, [x, y]| union(all, [x, y, x, y]));
    [max_x - min_x, max_y - min_y]
}

/// The axis along which some points are furthest apart.
#[inline]
fn widest_axis(points: impl Iterator<Item = [f32; 2]>) -> usize {
    let [width, height] = spread(points);
    usize::from(height > width)
}
