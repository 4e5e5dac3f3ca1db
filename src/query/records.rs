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
pub(crate) struct CircleBlock<'a> {
    x: &'a [f32],
    y: &'a [f32],
    radii: &'a [f32],
    /// The row of the first circle in the batch.
    pub first: u32,
}

/// Gives a block's radii as a column even if they are uniform, so that the loops need no second form.
pub(super) struct CircleBlocks([f32; BLOCK]);

impl CircleBlocks {
    pub const fn new() -> Self {
        Self([0.0; BLOCK])
    }

    #[inline]
    pub fn get<'a>(&'a mut self, circles: &CircleSlices<'a>, rows: Range<usize>) -> CircleBlock<'a> {
        let first = rows.start as u32;
        let CircleSlices { x, y, radii } = circles.slice(rows);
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
        CircleBlock { x, y, radii, first }
    }
}

impl<'a> CircleBlock<'a> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.x.len()
    }

    pub fn boxes(&self) -> Boxes<'a> {
        Boxes { center: [self.x, self.y], half: [self.radii; 2] }
    }

    #[inline(always)]
    pub fn discs<L: Lanes>(&self, rows: impl Indices<L::Ints>) -> Disc<L> {
        let [x, y, radius] = L::gather_columns([self.x, self.y, self.radii], rows);
        Disc::new(x, y, radius)
    }

    #[inline]
    pub fn disc(&self, row: usize) -> Disc<f32> {
        Disc::new(self.x[row], self.y[row], self.radii[row])
    }
}

/// The ids of a circle and of a rectangle in each lane.
#[derive(Clone, Copy)]
pub(super) struct PairIds<I> {
    pub circles: I,
    pub rects: I,
}

/// Appends a contact for each of some `lanes`.
#[inline(always)]
pub(super) fn push_contacts<L: Lanes>(
    out: &mut Vec<Contact>,
    lanes: u32,
    PairIds { circles, rects }: PairIds<L::Ints>,
    Proximity { normal, point, depth, .. }: Proximity<L>,
) -> Result<(), Error> {
    memory::reserve(out, lanes.count_ones() as usize)?;
    let circles = circles.spill();
    let rects = rects.spill();
    let depths = depth.spill();
    let quads = L::spill_quads([normal.x, normal.y, point.x, point.y]);
    let mut remaining = set_bits(lanes);
    // A range has a known length, so the list is checked for capacity only once.
    out.extend((0..lanes.count_ones()).map(|_| {
        let lane = remaining.next().unwrap_or(0) % quads.len();
        let [normal_x, normal_y, x, y] = quads[lane];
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
