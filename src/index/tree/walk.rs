//! Finding the rectangles near one circle's path.

use super::{FANOUT, Node, Tree};
use crate::geometry::Vec2;
use crate::index::region::generous;
use crate::index::{Candidates, Path, Refine};
use crate::lanes::{Ints, Lanes, set_bits};

/// A node's height takes at least four times the nodes of the height below, and there are fewer than 2^32 of them.
const MOST_PENDING: usize = FANOUT * 18;

/// How many candidates a walk gathers before it has them refined, which may shorten the path or settle the row.
const CANDIDATES_BETWEEN_LOOKS: usize = 24;

impl Tree {
    /// Proposes the rectangles that each of the `rows` may meet, while colliders move for up to `drift`.
    pub fn propose<L: Lanes>(
        &self,
        rows: impl Iterator<Item = usize>,
        drift: f32,
        candidates: &mut Candidates,
        sink: &mut dyn Refine,
    ) {
        let Some(root) = self.root else { return };
        L::enter(
            #[inline(always)]
            || {
                let mut pending = [0; MOST_PENDING];
                'rows: for row in rows {
                    let Some(path) = sink.path(row) else { continue };
                    let mut probe = Probe::<L>::new(path, drift);
                    let (mut waiting, mut gathered) = (1, 0);
                    pending[0] = root;
                    while waiting > 0 {
                        waiting -= 1;
                        let node = &self.nodes[pending[waiting] as usize];
                        let met = probe.children_met(node);
                        if node.height > 0 {
                            for slot in set_bits(met) {
                                pending[waiting] = node.children[slot];
                                waiting += 1;
                            }
                            continue;
                        }
                        for at in (0..FANOUT).step_by(L::WIDTH) {
                            let keep = met >> at & ((1 << L::WIDTH) - 1);
                            candidates.push_lanes(
                                keep,
                                L::Ints::splat(row as u32),
                                L::Ints::load(&node.children[at..]),
                            );
                        }
                        gathered += met.count_ones() as usize;
                        if gathered >= CANDIDATES_BETWEEN_LOOKS || candidates.room() < FANOUT {
                            sink.refine(candidates);
                            let Some(path) = sink.path(row) else { continue 'rows };
                            (probe, gathered) = (Probe::new(path, drift), 0);
                        }
                    }
                }
            },
        );
    }
}

/// A path, prepared for testing against boxes.
struct Probe<L> {
    start: Vec2<L>,
    /// How far the centre goes toward the low and toward the high end of each axis, neither of them negative.
    back: Vec2<L>,
    forth: Vec2<L>,
    radius: L,
    drift: L,
    /// At right angles to the path, if there is one.
    across: Option<[f32; 2]>,
}

impl<L: Lanes> Probe<L> {
    #[inline(always)]
    fn new(Path { start, velocity, radius, duration }: Path, drift: f32) -> Self {
        let travel = Vec2::from(velocity) * duration;
        let length = travel.magnitude();
        let across = (length > 0.0).then(|| Vec2::from(velocity).over(Vec2::from(velocity).magnitude()).perp().into());
        Self {
            start: Vec2::splat(start),
            back: Vec2::splat([(-travel.x).larger(0.0), (-travel.y).larger(0.0)]),
            forth: Vec2::splat([travel.x.larger(0.0), travel.y.larger(0.0)]),
            radius: L::splat(generous(radius, radius + length)),
            drift: L::splat(generous(drift, drift).min(f32::MAX)),
            across,
        }
    }

    /// A bit for each child that no axis separates from the path: x, y, or the one across it.
    #[inline(always)]
    fn children_met(&self, node: &Node) -> u32 {
        let mut met = 0;
        for at in (0..FANOUT).step_by(L::WIDTH) {
            let [min_x, min_y, max_x, max_y] = &node.bounds;
            let low = Vec2::new(L::load(&min_x[at..]), L::load(&min_y[at..])) - self.start;
            let high = Vec2::new(L::load(&max_x[at..]), L::load(&max_y[at..])) - self.start;
            let margin = Vec2::both(self.radius + L::load(&node.speeds[at..]) * self.drift);
            let (forth, back) = (self.forth + margin, -(self.back + margin));
            let mut meets = low.x.le(forth.x) & low.y.le(forth.y) & high.x.ge(back.x) & high.y.ge(back.y);
            if let Some(across) = self.across {
                let (low, high, zero) = (low - margin, high + margin, L::splat(0.0));
                let (least_x, most_x) = if across[0] < 0.0 { (high.x, low.x) } else { (low.x, high.x) };
                let (least_y, most_y) = if across[1] < 0.0 { (high.y, low.y) } else { (low.y, high.y) };
                let across = Vec2::splat(across);
                // Endless bounds can give NaN, which separates nothing.
                meets = meets
                    & !(Vec2::new(least_x, least_y).dot(across).gt(zero)
                        | Vec2::new(most_x, most_y).dot(across).lt(zero));
            }
            met |= L::bits(meets) << at;
        }
        met
    }
}
