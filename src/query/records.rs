//! A block of circles to gather from, and turning lanes into contacts.

use alloc::vec::Vec;
use core::ops::Range;

use crate::geometry::{Disc, Proximity};
use crate::lanes::{Indices, Ints, Lanes, set_bits};
use crate::pipeline::{BLOCK, Boxes};
use crate::shapes::Radii;
use crate::{CircleSlices, Contact, Error, memory};

/// The circles of one block.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    /// `[x, y, radius]`
    columns: [&'a [f32]; 3],
    /// The row of the first circle in the batch.
    pub first: u32,
}

/// Gives a block's radii as a column even if they are uniform, so that the loops need no second form.
pub(super) struct Blocks([f32; BLOCK]);

impl Blocks {
    pub const fn new() -> Self {
        Self([0.0; BLOCK])
    }

    #[inline]
    pub fn get<'a>(&'a mut self, circles: &CircleSlices<'a>, rows: Range<usize>) -> Block<'a> {
        let (first, CircleSlices { x, y, radii }) = (rows.start as u32, circles.slice(rows));
        let radii = match radii {
            Radii::Each(column) => column,
            Radii::Uniform(radius) => {
                let column = &mut self.0[..x.len()];
                if column.last().is_some_and(|last| last.to_bits() != radius.to_bits()) {
                    column.fill(radius);
                }
                column
            }
        };
        Block { columns: [x, y, radii], first }
    }
}

impl<'a> Block<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    pub fn boxes(&self) -> Boxes<'a> {
        let [x, y, radius] = self.columns;
        Boxes { center: [x, y], half: [radius; 2] }
    }

    #[inline(always)]
    pub fn discs<L: Lanes>(&self, rows: impl Indices<L::Ints>) -> Disc<L> {
        let [x, y, radius] = L::gather_columns(self.columns, rows);
        Disc::new(x, y, radius)
    }

    #[inline]
    pub fn disc(&self, row: usize) -> Disc<f32> {
        Disc::new(self.columns[0][row], self.columns[1][row], self.columns[2][row])
    }
}

/// Appends a contact for each of some `lanes`.
#[inline(always)]
pub(super) fn push_contacts<L: Lanes>(
    out: &mut Vec<Contact>,
    lanes: u32,
    [circles, rects]: [L::Ints; 2],
    Proximity { normal, point, depth, .. }: Proximity<L>,
) -> Result<(), Error> {
    memory::reserve(out, lanes.count_ones() as usize)?;
    let (circles, rects, depths) = (circles.spill(), rects.spill(), depth.spill());
    let (places, mut left) = (L::spill_quads([normal.x, normal.y, point.x, point.y]), set_bits(lanes));
    // A range has a known length, so the list is checked for room only once.
    out.extend((0..lanes.count_ones()).map(|_| {
        let lane = left.next().unwrap_or(0) % places.len();
        let [normal_x, normal_y, x, y] = places[lane];
        Contact {
            circle: circles[lane],
            rect: rects[lane],
            normal: [normal_x, normal_y],
            point: [x, y],
            depth: depths[lane],
        }
    }));
    Ok(())
}
