//! Which circles touch which colliders: as a bit a row, as pairs, or as contacts.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::Query;
use super::records::{CircleBlock, CircleBlocks, PairIds, push_contacts};
use crate::geometry::{Disc, OrientedBox, Proximity};
use crate::index::{Collector, Features, Path, Search, StoreView};
use crate::lanes::{Indices, Ints, Kernel, Lanes, inlined};
use crate::pipeline::{BLOCK, Bits, Candidates, Keyed, put_in_order, runs};
use crate::{Contact, Error, Pair, memory};

/// Writes what touches in a level: to [`Bits`], or to a list of [`Touching`] records.
pub(crate) struct Overlaps<'a, Out>(pub Query<'a>, pub Out);

impl Kernel for Overlaps<'_, Bits<'_>> {
    type Output = ();

    fn run<L: Lanes>(self) {
        find_touching::<L>(self.0, &mut AnyHit { out: self.1, touched: [0; BLOCK] });
    }
}

impl<R: Touching> Kernel for Overlaps<'_, &mut Vec<R>> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let mut records = Records { block_start: self.1.len(), out: self.1, result: Ok(()), lanes: PhantomData::<L> };
        find_touching::<L>(self.0, &mut records);
        records.result
    }
}

/// What becomes of the touching pairs.
trait Output {
    /// Takes some of a block's pairs, and empties the list. They may be out of order, or repeated.
    fn take(&mut self, hits: &mut Candidates, block: CircleBlock<'_>, colliders: &StoreView<'_>);

    /// Whether more pairs for this row of the block would change nothing.
    fn is_row_finished(&self, row: usize) -> bool;

    fn end_block(&mut self, rows: usize);
}

#[inline(never)]
fn find_touching<L: Lanes>(Query { circles, scene, rows }: Query<'_>, output: &mut dyn Output) {
    let mut search = Search::new();
    let mut blocks = CircleBlocks::new();
    let colliders = scene.colliders.ignoring(Features::BEHAVIOUR);
    for rows in runs(rows, BLOCK) {
        let block = blocks.get(circles, rows);
        search.run::<L>(scene, block.boxes(), &mut OverlapTest { block, colliders, output, lanes: PhantomData::<L> });
        output.end_block(block.len());
    }
}

/// Passes on the candidates that touch.
struct OverlapTest<'a, L> {
    block: CircleBlock<'a>,
    colliders: StoreView<'a>,
    output: &'a mut dyn Output,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Collector for OverlapTest<'_, L> {
    fn collect(&mut self, candidates: &mut Candidates) {
        let block = self.block;
        self.colliders.enter::<L, _>(inlined!(|colliders: &StoreView<'_>| {
            candidates.retain::<L>(inlined!(|group| {
                L::bits(
                    colliders.obstacles::<L>(group.items).touches(block.discs(group.rows))
                        & colliders.visible::<L>(group.items),
                )
            }));
        }));
        self.output.take(candidates, block, &self.colliders);
    }

    fn path(&self, row: usize) -> Option<Path> {
        path_of_overlap(self.block.disc(row)).filter(|_| !self.output.is_row_finished(row))
    }
}

/// `None` for a circle that can touch nothing. The test that decides that is whether it touches the whole plane.
#[inline]
pub(super) fn path_of_overlap(circle: Disc<f32>) -> Option<Path> {
    circle.touches(&OrientedBox::PLANE).then_some(Path::at_rest(circle.center, circle.radius))
}

/// Whether each circle touches anything.
struct AnyHit<'a> {
    out: Bits<'a>,
    /// 1 or 0 for each row of the block. Bytes can be set with no read before the write.
    touched: [u8; BLOCK],
}

impl Output for AnyHit<'_> {
    fn take(&mut self, hits: &mut Candidates, _: CircleBlock<'_>, _: &StoreView<'_>) {
        hits.take().for_each(|(row, _)| self.touched[row as usize] = 1);
    }

    fn is_row_finished(&self, row: usize) -> bool {
        self.touched[row] == 1
    }

    fn end_block(&mut self, rows: usize) {
        // The product gathers the low bit of each of eight bytes into the top byte.
        let packed = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut out = self.out.split_off(BLOCK);
        for (at, touched) in self.touched.chunks_exact(64).take(rows.div_ceil(64)).enumerate() {
            let word = touched.as_chunks().0.iter().rev().fold(0, |word, bytes| word << 8 | packed(bytes));
            out.put(at, word);
        }
        self.touched.fill(0);
    }
}

/// A record for each pair.
struct Records<'a, R, L> {
    out: &'a mut Vec<R>,
    block_start: usize,
    result: Result<(), Error>,
    lanes: PhantomData<L>,
}

impl<R: Touching, L: Lanes> Output for Records<'_, R, L> {
    fn take(&mut self, hits: &mut Candidates, block: CircleBlock<'_>, colliders: &StoreView<'_>) {
        self.result = self.result.and_then(|()| R::append::<L>(self.out, hits, block, colliders));
        hits.len = 0;
    }

    fn is_row_finished(&self, _row: usize) -> bool {
        self.result.is_err()
    }

    fn end_block(&mut self, _rows: usize) {
        put_in_order(self.out, self.block_start);
        self.block_start = self.out.len();
    }
}

/// A [`Pair`] or a [`Contact`].
pub(crate) trait Touching: Keyed + Send {
    /// Appends a record for each pair.
    fn append<L: Lanes>(
        out: &mut Vec<Self>,
        hits: &mut Candidates,
        block: CircleBlock<'_>,
        colliders: &StoreView<'_>,
    ) -> Result<(), Error>;
}

impl Touching for Pair {
    fn append<L: Lanes>(
        out: &mut Vec<Self>,
        hits: &mut Candidates,
        block: CircleBlock<'_>,
        _: &StoreView<'_>,
    ) -> Result<(), Error> {
        memory::reserve(out, hits.len)?;
        L::enter(inlined!(|| out.extend(hits.take().map(move |(row, rect)| Self { circle: block.first + row, rect }))));
        Ok(())
    }
}

impl Touching for Contact {
    fn append<L: Lanes>(
        out: &mut Vec<Self>,
        hits: &mut Candidates,
        block: CircleBlock<'_>,
        colliders: &StoreView<'_>,
    ) -> Result<(), Error> {
        append_proximities::<L>(out, hits, block, colliders, 0.0)
    }
}

/// Appends a contact for each pair, with a depth of at least `least_depth`.
pub(super) fn append_proximities<L: Lanes>(
    out: &mut Vec<Contact>,
    pairs: &mut Candidates,
    block: CircleBlock<'_>,
    colliders: &StoreView<'_>,
    least_depth: f32,
) -> Result<(), Error> {
    let mut result = memory::reserve(out, pairs.len);
    colliders.enter::<L, _>(inlined!(|colliders: &StoreView<'_>| {
        pairs.for_each::<L>(inlined!(|group, count| {
            let proximity = colliders.obstacles::<L>(group.items).proximity(block.discs(group.rows));
            let proximity = Proximity { depth: proximity.depth.larger(L::splat(least_depth)), ..proximity };
            let ids =
                PairIds { circles: group.rows.vector() + L::Ints::splat(block.first), rects: group.items.vector() };
            result = result.and(push_contacts(out, L::first_lanes(count), ids, proximity));
        }));
    }));
    result
}
