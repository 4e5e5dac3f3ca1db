//! Finding the colliders near the path of a single circle, depth first.
//!
//! This needs no lists, and so has none to clear. Each node is still one vector test.

use super::walk::Walker;
use super::{FANOUT, Node, Tree};
use crate::index::margins::drift;
use crate::index::{Order, Path, Then};
use crate::lanes::{Kernel, Lanes, inlined, set_bits};
use crate::pipeline::work::{self, Work};

/// Calls `visit` with each collider that a `path` may meet, while the colliders move for `dt`.
pub(in crate::index) struct Descent<'a> {
    pub tree: &'a Tree,
    pub path: Path,
    pub dt: f32,
    pub order: Order,
    pub visit: &'a mut dyn FnMut(u32) -> Then,
}

impl Kernel for &mut Descent<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        if let Some(root) = self.tree.root {
            self.descend::<L::Narrow>(root, &mut Walker::new(0, self.path));
        }
    }
}

impl Descent<'_> {
    /// Returns whether the `walker` has changed.
    fn descend<L: Lanes>(&mut self, node: u32, walker: &mut Walker) -> bool {
        L::enter(inlined!(move || {
            work::count(Work::Node, 1);
            let node = &self.tree.nodes[node as usize];
            let mut met = self.children_met::<L>(node, walker);
            let is_ordered = self.order == Order::NearestFirst && met.count_ones() > 1;
            let keys = if is_ordered { Some(node.keys::<L>(self.path.start)) } else { None };
            let mut has_changed = false;
            while met != 0 {
                let slot = match &keys {
                    Some(keys) => set_bits(met).fold(u32::MAX, |least, slot| least.min(keys[slot % FANOUT])),
                    None => met.trailing_zeros(),
                } as usize
                    % FANOUT;
                met &= !(1 << slot);
                let child = node.children[slot];
                if if node.height == 0 { self.visit(child, walker) } else { self.descend::<L>(child, walker) } {
                    met &= self.children_met::<L>(node, walker);
                    has_changed = true;
                }
            }
            has_changed
        }))
    }

    /// Returns whether the `walker` has changed.
    #[inline]
    fn visit(&mut self, id: u32, walker: &mut Walker) -> bool {
        *walker = match (self.visit)(id) {
            Then::GoOn => return false,
            Then::Follow(path) => Walker::new(0, path),
            Then::Stop => Walker::FINISHED,
        };
        true
    }

    #[inline(always)]
    fn children_met<L: Lanes>(&self, node: &Node, walker: &Walker) -> u32 {
        let mut met = 0;
        for at in (0..FANOUT).step_by(L::WIDTH) {
            met |= L::bits(walker.meets(node, at, drift(L::load(&node.speeds[at..]), self.dt))) << at;
        }
        met
    }
}
