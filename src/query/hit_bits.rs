//! The loop that writes a bit a row, for targets that need no search.
//!
//! "One against many" is an operand that repeats, so one loop serves every combination. It takes 64 rows at a time:
//! they are one word of output, and their constant number removes the bounds checks.

use core::ops::Range;

use super::RectRows;
use crate::geometry::{Disc, Frame, Obstacle, OrientedBox};
use crate::lanes::{Lanes, inlined, splats, vectors};
use crate::pipeline::Bits;
use crate::shapes::Radii;
use crate::{CircleSlices, Collider, Shape};

/// Circle *i* against rectangle *i*.
pub(super) fn row_by_row<L: Lanes>(
    circles: &CircleSlices<'_>,
    rects: &RectRows<'_>,
    rows: Range<usize>,
    out: Bits<'_>,
) {
    match *rects {
        RectRows::Aligned(edges) => each_circle::<L, 4>(circles, edges, rows, out),
        RectRows::Rotated(fields) => each_circle::<L, 6>(circles, fields, rows, out),
    }
}

/// Each circle against one collider.
pub(super) fn one_collider<L: Lanes>(
    circles: &CircleSlices<'_>,
    collider: &Collider,
    rows: Range<usize>,
    out: Bits<'_>,
) {
    match collider.shape() {
        Shape::Aligned(rect) if collider.rounding() == 0.0 => {
            each_circle::<L, 4>(circles, Repeated(rect.edges()), rows, out)
        }
        Shape::Rotated(rect) if collider.rounding() == 0.0 => {
            each_circle::<L, 6>(circles, Repeated(rect.fields()), rows, out)
        }
        shape => {
            let OrientedBox { min, max, frame } = shape.oriented_box();
            let [x, y, cos, sin] = frame.map_or(Frame::IDENTITY, Frame::quad);
            let fields = [min.x, min.y, max.x, max.y, x, y, cos, sin, collider.rounding()];
            each_circle::<L, 9>(circles, Repeated(fields), rows, out);
        }
    }
}

/// The first circle against each rectangle.
pub(super) fn one_circle<L: Lanes>(
    circles: &CircleSlices<'_>,
    rects: &RectRows<'_>,
    rows: Range<usize>,
    out: Bits<'_>,
) {
    let center = Repeated([circles.x[0], circles.y[0]]);
    let radius = Repeated([circles.radii.get(0)]);
    match *rects {
        RectRows::Aligned(edges) => write::<L, 4>(center, radius, edges, rows, out),
        RectRows::Rotated(fields) => write::<L, 6>(center, radius, fields, rows, out),
    }
}

#[inline(always)]
fn each_circle<L: Lanes, const N: usize>(
    circles: &CircleSlices<'_>,
    rects: impl Operand<N>,
    rows: Range<usize>,
    out: Bits<'_>,
) {
    let uniform;
    let radii = match circles.radii {
        Radii::Each(radii) => RadiusColumn { radii, step: 1 },
        Radii::Uniform(radius) => {
            uniform = [radius; 64];
            RadiusColumn { radii: &uniform, step: 0 }
        }
    };
    write::<L, N>([circles.x, circles.y], radii, rects, rows, out);
}

#[inline(always)]
fn write<L: Lanes, const N: usize>(
    centers: impl Operand<2>,
    radii: impl Operand<1>,
    rects: impl Operand<N>,
    rows: Range<usize>,
    mut out: Bits<'_>,
) {
    L::enter(inlined!(move || {
        let len = rows.end - rows.start;
        // Columns of one length share their bounds checks.
        let all = Operands { centers, radii, rects }.window(rows.start, len);
        for word in 0..len / 64 {
            out.put(word, all.window(word * 64, 64).whole_vectors::<L, N>(64));
        }
        if let rest @ 1.. = len % 64 {
            let last = all.window(len - rest, rest);
            out.put_last(len / 64, last.whole_vectors::<L, N>(rest) | last.remainder(rest - rest % L::WIDTH..rest));
        }
    }));
}

/// Centres, radii and rectangles.
#[derive(Clone, Copy)]
struct Operands<C, R, B> {
    centers: C,
    radii: R,
    rects: B,
}

impl<C: Operand<2>, R: Operand<1>, B> Operands<C, R, B> {
    #[inline(always)]
    fn window<const N: usize>(self, first: usize, len: usize) -> Self
    where
        B: Operand<N>,
    {
        Self {
            centers: self.centers.window(first, len),
            radii: self.radii.window(first, len),
            rects: self.rects.window(first, len),
        }
    }

    /// The bits of those of up to 64 rows that fill vectors.
    #[inline(always)]
    fn whole_vectors<L: Lanes, const N: usize>(self, len: usize) -> u64
    where
        B: Operand<N>,
    {
        let mut word = 0;
        for vector in 0..len / L::WIDTH {
            word |= self.hits::<L, N>(vector * L::WIDTH);
        }
        word
    }

    /// The bits of the other `rows`, which take the scalar path.
    #[inline(never)]
    fn remainder<const N: usize>(&self, rows: Range<usize>) -> u64
    where
        B: Operand<N>,
    {
        rows.fold(0, |word, row| word | self.hits::<f32, N>(row))
    }

    #[inline(always)]
    fn hits<L: Lanes, const N: usize>(self, at: usize) -> u64
    where
        B: Operand<N>,
    {
        let [x, y] = self.centers.load::<L>(at);
        let [radius] = self.radii.load(at);
        let obstacle = match self.rects.load(at)[..] {
            [min_x, min_y, max_x, max_y] => Obstacle::plain(OrientedBox::aligned([min_x, min_y, max_x, max_y])),
            [x, y, half_x, half_y, cos, sin] => Obstacle::plain(OrientedBox::rotated([x, y, half_x, half_y, cos, sin])),
            [min_x, min_y, max_x, max_y, x, y, cos, sin, rounding] => {
                let core = OrientedBox::aligned([min_x, min_y, max_x, max_y]).in_frame([x, y, cos, sin]);
                Obstacle { rounding: Some(rounding), ..Obstacle::plain(core) }
            }
            _ => unreachable!("a rectangle has four fields or six, and a rounded one nine"),
        };
        u64::from(L::bits(obstacle.touches(Disc::new(x, y, radius)))) << at
    }
}

/// `N` values for each row.
trait Operand<const N: usize>: Copy {
    fn window(self, first: usize, len: usize) -> Self;

    fn load<L: Lanes>(&self, at: usize) -> [L; N];
}

impl<const N: usize> Operand<N> for [&[f32]; N] {
    #[inline(always)]
    fn window(mut self, first: usize, len: usize) -> Self {
        for column in &mut self {
            *column = &column[first..][..len];
        }
        self
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, at: usize) -> [L; N] {
        vectors(inlined!(|field| L::load(&self[field][at..])))
    }
}

/// A radius for each row, or with a `step` of 0, the same ones for every 64 rows. That spares a copy of each loop.
#[derive(Clone, Copy)]
struct RadiusColumn<'a> {
    radii: &'a [f32],
    step: usize,
}

impl Operand<1> for RadiusColumn<'_> {
    #[inline(always)]
    fn window(self, first: usize, len: usize) -> Self {
        Self { radii: &self.radii[first * self.step..][..if self.step == 0 { len.min(64) } else { len }], ..self }
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, at: usize) -> [L; 1] {
        [self.radii].load(at)
    }
}

/// The same values in every row.
#[derive(Clone, Copy)]
struct Repeated<const N: usize>([f32; N]);

impl<const N: usize> Operand<N> for Repeated<N> {
    #[inline(always)]
    fn window(self, _first: usize, _len: usize) -> Self {
        self
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, _at: usize) -> [L; N] {
        splats(self.0)
    }
}
