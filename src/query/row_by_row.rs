//! Records for a target of columns, where each row is one pair and there is nothing to search.

use alloc::vec::Vec;
use core::ops::Range;

use super::nearest::is_within_gap;
use super::records::{PairIds, push_contacts};
use crate::geometry::{Cast, CastPair, Disc, Obstacle, OrientedBox, Proximity, Vec2};
use crate::lanes::{Ints, Kernel, Lanes, columns, inlined, splats};
use crate::pipeline::Log;
use crate::{CircleSlices, Contact, Error, Impact};

/// The columns of [`Rects`](crate::Rects) or of [`RotatedRects`](crate::RotatedRects).
#[derive(Clone, Copy, Debug)]
pub enum RectRows<'a> {
    Aligned([&'a [f32]; 4]),
    Rotated([&'a [f32]; 6]),
}

impl RectRows<'_> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        let (Self::Aligned([first, ..]) | Self::Rotated([first, ..])) = self;
        first.len()
    }

    #[inline(always)]
    pub(super) fn slice(self, rows: Range<usize>) -> Self {
        match self {
            Self::Aligned(all) => Self::Aligned(columns(inlined!(|column| &all[column][rows.clone()]))),
            Self::Rotated(all) => Self::Rotated(columns(inlined!(|column| &all[column][rows.clone()]))),
        }
    }
}

/// Which circle meets which row.
#[derive(Clone, Copy)]
pub(crate) struct Pairing<'a> {
    pub rects: RectRows<'a>,
    /// Whether the only circle meets every rectangle. Else circle *i* meets rectangle *i*.
    pub repeats: bool,
}

impl Pairing<'_> {
    /// The circles' values for the rows from `at` on.
    #[inline(always)]
    fn load<L: Lanes>(&self, [x, y]: [&[f32]; 2], at: usize) -> Vec2<L> {
        let [x, y] = if self.repeats { splats([x[0], y[0]]) } else { L::load_columns([x, y], at) };
        Vec2::new(x, y)
    }

    /// The circles and the rectangles of the rows from `at` on, and the ids of both.
    #[inline(always)]
    fn pairs<L: Lanes>(
        &self,
        circles: &CircleSlices<'_>,
        at: usize,
    ) -> (Disc<L>, Obstacle<'static, L>, PairIds<L::Ints>) {
        let (radius, circle_ids) = if self.repeats {
            (L::splat(circles.radii.get(0)), L::Ints::splat(0))
        } else {
            (circles.radii.load(at), L::Ints::ramp(at))
        };
        let core = match self.rects {
            RectRows::Aligned(columns) => OrientedBox::aligned(L::load_columns(columns, at)),
            RectRows::Rotated(columns) => OrientedBox::rotated(L::load_columns(columns, at)),
        };
        (
            Disc { center: self.load([circles.x, circles.y], at), radius },
            Obstacle::plain(core),
            PairIds { circles: circle_ids, rects: L::Ints::ramp(at) },
        )
    }
}

pub(crate) enum RowQuestion<'a> {
    /// A contact for each pair that touches.
    Contacts(&'a mut Vec<Contact>),
    /// One for each pair with at most this gap.
    Gaps(f32, &'a mut Vec<Contact>),
    /// An impact for each pair that has one at these velocities, within this time.
    Impacts([&'a [f32]; 2], f32, &'a mut Vec<Impact>),
}

/// Appends the records of some `rows`, in order.
pub(crate) struct RowRecords<'a> {
    pub circles: &'a CircleSlices<'a>,
    pub pairing: Pairing<'a>,
    pub rows: Range<usize>,
    pub question: RowQuestion<'a>,
}

impl Kernel for RowRecords<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let Self { circles, pairing, rows, question } = self;
        match question {
            RowQuestion::Contacts(out) => contacts::<L::Narrow>(circles, pairing, rows, None, out),
            RowQuestion::Gaps(max_gap, out) => contacts::<L::Narrow>(circles, pairing, rows, Some(max_gap), out),
            RowQuestion::Impacts(velocity, dt, out) => impacts::<L::Rare>(circles, velocity, dt, pairing, rows, out),
        }
    }
}

fn contacts<L: Lanes>(
    circles: &CircleSlices<'_>,
    pairing: Pairing<'_>,
    rows: Range<usize>,
    max_gap: Option<f32>,
    out: &mut Vec<Contact>,
) -> Result<(), Error> {
    L::enter(inlined!(move || {
        for at in rows.clone().step_by(L::WIDTH) {
            let (disc, obstacle, ids) = pairing.pairs::<L>(circles, at);
            let touching = obstacle.touches(disc);
            if max_gap.is_none() && !L::any(touching) {
                continue;
            }
            let proximity @ Proximity { depth, .. } = obstacle.proximity(disc);
            let (wanted, depth) = match max_gap {
                Some(max_gap) => (is_within_gap(disc, -depth, max_gap), depth),
                None => (touching, depth.larger(L::zero())),
            };
            push_contacts(out, L::bits(wanted) & L::first_lanes(rows.end - at), ids, Proximity { depth, ..proximity })?;
        }
        Ok(())
    }))
}

fn impacts<L: Lanes>(
    circles: &CircleSlices<'_>,
    velocity: [&[f32]; 2],
    dt: f32,
    pairing: Pairing<'_>,
    rows: Range<usize>,
    out: &mut Vec<Impact>,
) -> Result<(), Error> {
    let mut log = Log::new(Some(out), 0);
    L::enter(inlined!(|| {
        for at in rows.clone().step_by(L::WIDTH) {
            let (disc, obstacle, ids) = pairing.pairs::<L>(circles, at);
            let hit =
                CastPair::in_sweep(&Cast::bare(disc, pairing.load(velocity, at)).checked(), &obstacle, dt).sweep();
            log.record(L::bits(hit.found) & L::first_lanes(rows.end - at), ids.circles, ids.rects, &hit);
        }
    }));
    log.finish()
}
