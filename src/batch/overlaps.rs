//! Which circles touch which rectangles: as a bit a row, as pairs, or as contacts.

use alloc::vec::Vec;
use core::ops::Range;

use super::hit_bits;
use super::order::{Keyed, put_in_order};
use super::outputs::Bits;
use super::scene::Scene;
use super::tiles::{RadiusColumn, runs};
use crate::geometry::Disc;
use crate::index::{Boxes, Candidates, Drift, Group, Path, Refine, Search, TILE};
use crate::lanes::{Kernel, Lanes, set_bits};
use crate::{CircleSlices, Contact, Error, Pair, memory};

/// Writes to `out` what touches in some `rows` of a call.
pub(super) struct Overlaps<'a, Out> {
    pub circles: &'a CircleSlices<'a>,
    pub scene: &'a Scene<'a>,
    pub rows: Range<usize>,
    pub out: Out,
}

impl Kernel for Overlaps<'_, Bits<'_>> {
    type Output = ();

    #[inline]
    fn run<L: Lanes>(self) {
        let Self { circles, scene, rows, out } = self;
        match scene {
            Scene::RowByRow(rects) => hit_bits::row_by_row::<L>(circles, rects, rows, out),
            Scene::EveryRow(rects) => hit_bits::one_circle::<L>(circles, rects, rows, out),
            Scene::One(collider) => hit_bits::one_rect::<L>(circles, collider.shape(), rows, out),
            Scene::Level { .. } => collect::<L>(circles, scene, rows, &mut AnyHit { out, touched: [0; TILE] }),
        }
    }
}

impl<R: Record> Kernel for Overlaps<'_, &mut Vec<R>> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let mut records = Records { tile_start: self.out.len(), out: self.out, result: Ok(()) };
        collect::<L>(self.circles, self.scene, self.rows, &mut records);
        records.result
    }
}

/// The circles of one tile.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    /// `[x, y, radius]`
    columns: [&'a [f32]; 3],
    /// The row of the first circle in the batch.
    first: usize,
    scene: &'a Scene<'a>,
}

impl Tile<'_> {
    /// The same, in a form from which the compiler can see that the columns are equally long.
    #[inline(always)]
    fn trimmed(self) -> Self {
        let [x, y, radius] = self.columns;
        Self { columns: [x, &y[..x.len()], &radius[..x.len()]], ..self }
    }

    #[inline(always)]
    fn discs<L: Lanes>(&self, rows: &[u32]) -> Disc<L> {
        let [x, y, radius] = L::gather_columns(self.columns, rows);
        Disc::new(x, y, radius)
    }
}

/// What becomes of the touching pairs.
trait Collector {
    /// Takes some of a tile's pairs, and empties the list. They may be out of order, or repeated.
    fn take<L: Lanes>(&mut self, hits: &mut Candidates, tile: Tile<'_>);

    /// Whether more pairs for this row of the tile would change nothing.
    fn has_settled(&self, row: usize) -> bool;

    fn end_tile(&mut self, rows: usize);
}

#[inline(never)]
fn collect<L: Lanes>(
    circles: &CircleSlices<'_>,
    scene: &Scene<'_>,
    rows: Range<usize>,
    collector: &mut impl Collector,
) {
    let (mut search, mut radii) = (Search::new(), RadiusColumn::new());
    for rows in runs(rows, TILE) {
        let own = if matches!(scene, Scene::EveryRow(_)) { 0..1 } else { rows.clone() };
        let (first, view) = (own.start, circles.slice(own));
        let columns @ [x, y, radius] = [view.x, view.y, radii.of(view.radii, view.len())];
        let tile = Tile { columns, first, scene };
        if let Scene::Level { .. } = scene {
            let mut test = ExactTest::<L, _> { tile, collector, lanes: core::marker::PhantomData };
            scene.search::<L>(
                &mut search,
                first,
                Boxes { center: [x, y], half: [radius; 2] },
                Drift::default(),
                &mut test,
            );
        } else {
            list_hit_bits::<L>(circles, scene, rows.clone(), &mut search.candidates);
            collector.take::<L>(&mut search.candidates, tile);
        }
        collector.end_tile(rows.len());
    }
}

/// The touching pairs of one tile, for a target that needs no search.
fn list_hit_bits<L: Lanes>(circles: &CircleSlices<'_>, scene: &Scene<'_>, rows: Range<usize>, hits: &mut Candidates) {
    let (first, mut words) = (rows.start, [0; TILE / 64]);
    Overlaps { circles, scene, rows, out: Bits::Words(&mut words) }.run::<L>();
    for (block, word) in words.into_iter().enumerate() {
        for row in set_bits(word).map(|bit| block * 64 + bit) {
            match scene {
                Scene::RowByRow(_) => hits.push(row, (first + row) as u32),
                Scene::EveryRow(_) => hits.push(0, (first + row) as u32),
                _ => hits.push(row, 0),
            }
        }
    }
}

/// Refines candidates with the overlap test.
struct ExactTest<'a, L, C> {
    tile: Tile<'a>,
    collector: &'a mut C,
    lanes: core::marker::PhantomData<L>,
}

impl<L: Lanes, C: Collector> Refine for ExactTest<'_, L, C> {
    fn decide(&mut self, candidates: &mut Candidates) {
        let tile = self.tile;
        tile.scene.enter::<L, _>(
            #[inline(always)]
            |colliders| {
                let tile = tile.trimmed();
                candidates.retain::<L>(
                    #[inline(always)]
                    |Group { rows, ids, .. }| {
                        L::bits(tile.discs::<L>(rows).touches(&colliders.bodies(ids))) & colliders.visible(ids)
                    },
                );
            },
        );
        self.collector.take::<L>(candidates, tile);
    }

    fn path(&self, row: usize) -> Option<Path> {
        let [x, y, radius] = self.tile.columns.map(|column| column[row]);
        // The test that decides whether a circle can touch anything is whether it touches the whole plane.
        let open = Disc::new(x, y, radius).touches(&crate::geometry::Body::PLANE) && !self.collector.has_settled(row);
        open.then_some(Path { start: [x, y], velocity: [0.0; 2], radius, duration: 0.0 })
    }
}

/// Collects whether each circle touches anything.
struct AnyHit<'a> {
    out: Bits<'a>,
    /// 1 or 0 for each row of the tile. Bytes can be set with no read before the write.
    touched: [u8; TILE],
}

impl Collector for AnyHit<'_> {
    fn take<L: Lanes>(&mut self, hits: &mut Candidates, _: Tile<'_>) {
        hits.take().for_each(|(row, _)| self.touched[row as usize % TILE] = 1);
    }

    fn has_settled(&self, row: usize) -> bool {
        self.touched[row] == 1
    }

    fn end_tile(&mut self, rows: usize) {
        // The product gathers the low bit of each of eight bytes into the top byte.
        let packed = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        let mut out = self.out.split_off(TILE);
        for (block, touched) in self.touched.chunks_exact(64).take(rows.div_ceil(64)).enumerate() {
            out.put(block, touched.as_chunks().0.iter().rev().fold(0, |word, bytes| word << 8 | packed(bytes)));
        }
        self.touched.fill(0);
    }
}

/// Collects a record for each pair.
struct Records<'a, R> {
    out: &'a mut Vec<R>,
    tile_start: usize,
    result: Result<(), Error>,
}

impl<R: Record> Collector for Records<'_, R> {
    fn take<L: Lanes>(&mut self, hits: &mut Candidates, tile: Tile<'_>) {
        self.result = self.result.and_then(|()| memory::reserve(self.out, hits.len));
        match self.result {
            Ok(()) => R::append::<L>(self.out, hits, tile),
            Err(_) => hits.len = 0,
        }
    }

    fn has_settled(&self, _row: usize) -> bool {
        self.result.is_err()
    }

    fn end_tile(&mut self, _rows: usize) {
        put_in_order(self.out, self.tile_start);
        self.tile_start = self.out.len();
    }
}

/// A [`Pair`] or a [`Contact`].
pub(super) trait Record: Keyed + Send {
    /// Appends a record for each pair, and empties the list.
    fn append<L: Lanes>(out: &mut Vec<Self>, hits: &mut Candidates, tile: Tile<'_>);
}

impl Record for Pair {
    fn append<L: Lanes>(out: &mut Vec<Self>, hits: &mut Candidates, tile: Tile<'_>) {
        let first = tile.first as u32;
        L::enter(
            #[inline(always)]
            || out.extend(hits.take().map(move |(row, rect)| Self { circle: first + row, rect })),
        );
    }
}

impl Record for Contact {
    fn append<L: Lanes>(out: &mut Vec<Self>, hits: &mut Candidates, tile: Tile<'_>) {
        tile.scene.enter::<L, _>(
            #[inline(always)]
            move |colliders| {
                let (tile, len) = (tile.trimmed(), hits.len);
                for group in hits.groups::<L>() {
                    let (normal, point, depth) = tile.discs::<L>(group.rows).contact(&colliders.bodies(group.ids));
                    let (places, depth) = (L::spill_quads([normal.x, normal.y, point.x, point.y]), depth.spill());
                    out.extend((0..L::WIDTH.min(len - group.at)).map(|lane| {
                        let ([nx, ny, x, y], circle) = (places[lane], tile.first as u32 + group.rows[lane]);
                        Self { circle, rect: group.ids[lane], normal: [nx, ny], point: [x, y], depth: depth[lane] }
                    }));
                }
                hits.len = 0;
            },
        );
    }
}
