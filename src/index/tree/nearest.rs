//! A good guess at each circle's nearest collider, which leaves little of the tree for the exact walk.

use super::{FANOUT, Node, Tree};
use crate::geometry::{OrientedBox, Vec2};
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{Candidates, RowSet};

/// How much the squared distance to the middle of a child counts, beside that to its bounds.
const MIDDLE_WEIGHT: f32 = 1.0 / 16.0;

impl Tree {
    /// Proposes one collider for the centre of each of some `rows`: the one reached by always taking the nearest child.
    /// All centres descend one height together, so that the processor can overlap their steps.
    pub fn propose_guesses<L: Lanes>(&self, [x, y]: [&[f32]; 2], rows: &RowSet, guesses: &mut Candidates) {
        let Some(root) = self.root else { return };
        L::enter(inlined!(|| {
            rows.iter().for_each(|row| guesses.push(row, root));
            for _ in 0..=self.nodes[root as usize].height {
                work::count(Work::Node, guesses.len);
                for (guess, &row) in guesses.items.iter_mut().zip(&guesses.rows[..guesses.len]) {
                    let node = &self.nodes[*guess as usize];
                    let keys = node.keys::<L>([x[row as usize], y[row as usize]]);
                    *guess = node.children[keys.into_iter().fold(u32::MAX, u32::min) as usize % FANOUT];
                }
            }
        }));
    }
}

impl Node {
    /// For each child, its squared distance from a point, with its slot in the low bits. A vacant slot has the largest
    /// key of all.
    #[inline(always)]
    pub(super) fn keys<L: Lanes>(&self, point: [f32; 2]) -> [u32; FANOUT] {
        let point = Vec2::<L>::splat(point);
        let mut keys = [0; FANOUT];
        for at in (0..FANOUT).step_by(L::WIDTH) {
            let bounds = OrientedBox::aligned(self.bounds::<L>(at).edges());
            let gap = point - bounds.clamp(point);
            // The bounds of the ancestors of a long wall may contain every point, so the distance to their middle
            // counts too.
            let off_middle = point - (bounds.min + bounds.max) * L::splat(0.5);
            let squared = (gap.dot(gap) + off_middle.dot(off_middle).times(MIDDLE_WEIGHT)).smaller(L::splat(f32::MAX));
            let key = L::select(bounds.min.le(bounds.max), squared, L::splat(f32::INFINITY)).to_bits();
            (key & L::Ints::splat(!(FANOUT as u32 - 1)) | L::Ints::ramp(at)).store(&mut keys[at..]);
        }
        keys
    }
}
