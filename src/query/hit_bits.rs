//! The loop that writes a bit a row, for targets that need no search.
//!
//! "One against many" is an operand that repeats, so one loop serves every combination. A call of a few rows takes only
//! some nanoseconds, so its columns are written down once, and get to their loop as two pointers.

use core::ops::Range;

use super::{Pairing, RectRows};
use crate::geometry::{Disc, Frame, Obstacle, OrientedBox};
use crate::lanes::{Kernel, Lanes, columns, inlined, splats, trimmed, vectors};
use crate::shapes::Radii;
use crate::{Backend, CircleSlices, Collider, Shape};

/// A target that needs no search.
#[derive(Clone, Copy)]
pub(crate) enum PlainTarget<'a> {
    Rows(Pairing<'a>),
    /// It is no triangle.
    One(&'a Collider),
}

/// Writes a bit for each row.
pub(crate) struct PlainOverlaps<'a> {
    pub target: PlainTarget<'a>,
    pub rows: CircleBits<'a>,
}

/// Circles, and at least enough words for the bits of the rows.
pub(crate) struct CircleBits<'a> {
    pub circles: CircleSlices<'a>,
    pub out: &'a mut [u64],
}

impl<'a> PlainOverlaps<'a> {
    /// For some of the `rows` of a call. Slicing also writes each column as the loop reads it, where a plain copy in
    /// pieces of other sizes would stall the processor.
    #[inline(always)]
    pub fn new(circles: CircleSlices<'a>, target: PlainTarget<'a>, rows: Range<usize>, out: &'a mut [u64]) -> Self {
        let (circles, target) = match target {
            PlainTarget::Rows(Pairing { rects, repeats }) => (
                if repeats { circles } else { circles.slice(rows.clone()) },
                PlainTarget::Rows(Pairing { rects: rects.slice(rows), repeats }),
            ),
            PlainTarget::One(_) => (circles.slice(rows), target),
        };
        Self { target, rows: CircleBits { circles, out } }
    }

    /// The caller's types say which kind the target is. The functions for each kind are not generic, so their loops are
    /// compiled in this crate and not in the caller's.
    #[inline(always)]
    pub fn write(&mut self, backend: Backend) {
        #[inline(never)]
        fn aligned(rows: &mut CircleBits<'_>, edges: &[&[f32]; 4], repeats: bool, backend: Backend) {
            backend.dispatch(Against(rows, Columns { rects: edges, repeats }));
        }
        #[inline(never)]
        fn rotated(rows: &mut CircleBits<'_>, fields: &[&[f32]; 6], repeats: bool, backend: Backend) {
            backend.dispatch(Against(rows, Columns { rects: fields, repeats }));
        }
        #[inline(never)]
        fn one(rows: &mut CircleBits<'_>, collider: &Collider, backend: Backend) {
            backend.dispatch(Against(rows, collider));
        }
        let rows = &mut self.rows;
        match &self.target {
            PlainTarget::Rows(Pairing { rects: RectRows::Aligned(edges), repeats }) => {
                aligned(rows, edges, *repeats, backend);
            }
            PlainTarget::Rows(Pairing { rects: RectRows::Rotated(fields), repeats }) => {
                rotated(rows, fields, *repeats, backend);
            }
            PlainTarget::One(collider) => one(rows, collider, backend),
        }
    }
}

struct Against<'a, 'rows, T>(&'a mut CircleBits<'rows>, T);

impl<T: TargetKind> Kernel for Against<'_, '_, T> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(rows, target) = self;
        // This loop only waits for memory, and sixteen lanes lose if each load straddles two lines of the cache.
        if const { L::WIDTH > 8 } && !rows.circles.x.as_ptr().addr().is_multiple_of(64) && rows.circles.len() > 1 {
            return target.write::<L::Narrow>(rows);
        }
        target.write::<L>(rows);
    }
}

/// Chooses the operands of the loop.
trait TargetKind {
    fn write<L: Lanes>(self, rows: &mut CircleBits<'_>);
}

/// A [`Pairing`] whose rectangles have `N` fields.
struct Columns<'a, const N: usize> {
    rects: &'a [&'a [f32]; N],
    repeats: bool,
}

impl<const N: usize> TargetKind for Columns<'_, N> {
    #[inline(always)]
    fn write<L: Lanes>(self, rows: &mut CircleBits<'_>) {
        let Self { rects, repeats } = self;
        if !repeats {
            return L::enter(inlined!(move || rows.each_circle::<L, N>(trimmed(rects, rows.circles.len()))));
        }
        L::enter(inlined!(move || {
            let (Disc { center, radius }, len) = (rows.circles.disc(0), rects[0].len());
            Operands { centers: Repeated(center.into()), radii: Repeated([radius]), rects: trimmed(rects, len) }
                .write::<L, N>(len, rows.out);
        }));
    }
}

impl TargetKind for &Collider {
    #[inline(always)]
    fn write<L: Lanes>(self, rows: &mut CircleBits<'_>) {
        match self.shape() {
            Shape::Aligned(rect) if self.rounding() == 0.0 => {
                L::enter(inlined!(move || rows.each_circle::<L, 4>(Repeated(rect.edges()))));
            }
            Shape::Rotated(rect) if self.rounding() == 0.0 => {
                L::enter(inlined!(move || rows.each_circle::<L, 6>(Repeated(rect.fields()))));
            }
            _ => L::enter(inlined!(move || {
                let OrientedBox { min, max, frame } = self.shape().oriented_box();
                let [x, y, cos, sin] = frame.map_or(Frame::IDENTITY, Frame::quad);
                rows.each_circle::<L, 9>(Repeated([min.x, min.y, max.x, max.y, x, y, cos, sin, self.rounding()]));
            })),
        }
    }
}

impl CircleBits<'_> {
    #[inline(always)]
    fn each_circle<L: Lanes, const N: usize>(&mut self, rects: impl Operand<N>) {
        let Self { circles, out } = self;
        let len = circles.len();
        let centers = trimmed(&[circles.x, circles.y], len);
        match circles.radii {
            Radii::Each(radii) => Operands { centers, radii: trimmed(&[radii], len), rects }.write::<L, N>(len, out),
            Radii::Uniform(radius) => Operands { centers, radii: Repeated([radius]), rects }.write::<L, N>(len, out),
        }
    }
}

/// Centres, radii and rectangles.
#[derive(Clone, Copy)]
struct Operands<C, R, B> {
    centers: C,
    radii: R,
    rects: B,
}

impl<C: Operand<2>, R: Operand<1>, B> Operands<C, R, B> {
    #[cfg_attr(optimised, inline(always))]
    fn write<L: Lanes, const N: usize>(mut self, mut len: usize, out: &mut [u64])
    where
        B: Operand<N>,
    {
        for out in out {
            let (word, at) = self.vectors::<L, N>(64, len);
            if at < 64 {
                *out = word | self.after(at).remainder::<L, N>(len - at) << at;
                return;
            }
            *out = word;
            self = self.after(64);
            len -= 64;
        }
    }

    /// The bits of `len` rows that fill no vector of `L`. Those that fill none of eight lanes take the scalar path.
    #[inline(always)]
    fn remainder<L: Lanes, const N: usize>(self, len: usize) -> u64
    where
        B: Operand<N>,
    {
        let (narrow, at) = self.vectors::<L::Narrow, N>(L::WIDTH - L::Narrow::WIDTH, len);
        let (singles, _) = self.after(at).vectors::<f32, N>(L::Narrow::WIDTH - 1, len - at);
        narrow | singles << at
    }

    /// The bits of the whole vectors among `len` rows, and how many rows those are, which is at most `limit`. That is a
    /// constant, so the compiler unrolls the loop, and the test of the length is then its only bounds check.
    #[inline(always)]
    fn vectors<L: Lanes, const N: usize>(self, limit: usize, len: usize) -> (u64, usize)
    where
        B: Operand<N>,
    {
        let (mut word, mut at) = (0, 0);
        while at < limit && at + L::WIDTH <= len {
            word |= self.hits::<L, N>(at) << at;
            at += L::WIDTH;
        }
        (word, at)
    }

    #[inline(always)]
    fn after<const N: usize>(self, rows: usize) -> Self
    where
        B: Operand<N>,
    {
        Self { centers: self.centers.after(rows), radii: self.radii.after(rows), rects: self.rects.after(rows) }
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
        L::bits(obstacle.touches(Disc::new(x, y, radius))).into()
    }
}

/// `N` values for each row.
trait Operand<const N: usize>: Copy {
    /// With the first `rows` left out.
    fn after(self, rows: usize) -> Self;

    fn load<L: Lanes>(&self, at: usize) -> [L; N];
}

impl<const N: usize> Operand<N> for [&[f32]; N] {
    #[inline(always)]
    fn after(self, rows: usize) -> Self {
        columns(inlined!(|field| &self[field][rows..]))
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, at: usize) -> [L; N] {
        vectors(inlined!(|field| L::load(&self[field][at..at + L::WIDTH])))
    }
}

/// The same values in every row.
#[derive(Clone, Copy)]
struct Repeated<const N: usize>([f32; N]);

impl<const N: usize> Operand<N> for Repeated<N> {
    #[inline(always)]
    fn after(self, _rows: usize) -> Self {
        self
    }

    #[inline(always)]
    fn load<L: Lanes>(&self, _at: usize) -> [L; N] {
        splats(self.0)
    }
}
