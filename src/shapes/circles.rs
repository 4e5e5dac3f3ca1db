//! Circles in columns: owned, or borrowed from the caller.

use core::ops::Range;

use super::Circle;
use super::shape_columns::{ShapeColumns, vec_like};
use crate::Error;
use crate::geometry::Disc;
use crate::lanes::{Indices, Lanes};

/// Circles, stored as the columns `x`, `y` and `radius`.
///
/// ```
/// use circle_rect as cr;
///
/// let positions = [[0.0, 0.0], [3.0, 4.0]];
/// let mut circles = cr::Circles::new();
/// circles.refill(positions.iter().map(|&position| cr::Circle::new(position, 0.5)));
///
/// let [x, _, _] = circles.columns_mut();
/// x.iter_mut().for_each(|x| *x += 1.0);
/// assert_eq!(circles.get(1), Some(cr::Circle::new([4.0, 4.0], 0.5)));
/// ```
#[derive(Clone, PartialEq)]
pub struct Circles(ShapeColumns<3>);

vec_like!(Circles of Circle, fields, from_fields);

#[inline]
fn fields(circle: &Circle) -> [f32; 3] {
    let [x, y] = circle.center();
    [x, y, circle.radius()]
}

#[inline]
fn from_fields([x, y, radius]: [f32; 3]) -> Circle {
    Circle::new([x, y], radius)
}

impl Circles {
    /// The columns `[x, y, radius]`.
    #[inline(always)]
    pub fn columns(&self) -> [&[f32]; 3] {
        self.0.columns()
    }

    /// The columns `[x, y, radius]`, to change in place or to build [`Particles`](crate::Particles) from.
    #[inline]
    pub fn columns_mut(&mut self) -> [&mut [f32]; 3] {
        self.0.columns_mut()
    }

    /// A view of all rows.
    #[inline(always)]
    pub fn as_slices(&self) -> CircleSlices<'_> {
        let [x, y, radius] = self.columns();
        CircleSlices { x, y, radii: Radii::Each(radius) }
    }
}

/// A radius a row, or one for all.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Radii<'a> {
    Each(&'a [f32]),
    Uniform(f32),
}

impl Radii<'_> {
    #[inline(always)]
    pub fn slice(self, rows: Range<usize>) -> Self {
        match self {
            Self::Each(radii) => Self::Each(&radii[rows]),
            Self::Uniform(radius) => Self::Uniform(radius),
        }
    }

    /// The radii from row `at` on. Lanes past the end of a column are NaN.
    #[inline(always)]
    pub fn load<L: Lanes>(self, at: usize) -> L {
        match self {
            Self::Each(radii) => L::load_columns([radii], at)[0],
            Self::Uniform(radius) => L::splat(radius),
        }
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(self, rows: impl Indices<L::Ints>) -> L {
        match self {
            Self::Each(radii) => L::gather_columns([radii], rows)[0],
            Self::Uniform(radius) => L::splat(radius),
        }
    }

    #[inline]
    pub fn get(self, row: usize) -> f32 {
        match self {
            Self::Each(radii) => radii[row],
            Self::Uniform(radius) => radius,
        }
    }
}

/// Circles in the caller's own columns, of any length and alignment. Nothing is copied.
///
/// ```
/// use circle_rect as cr;
///
/// let (x, y) = (vec![1.0, 5.0, 9.0], vec![0.0; 3]);
/// let sparks = cr::CircleSlices::uniform(&x, &y, 0.5)?;
/// let mut hits = cr::HitMask::new();
/// cr::batch_intersect(&sparks, &cr::Rect::from_xywh(4.0, -1.0, 2.0, 2.0), &mut hits)?;
/// assert!(hits.iter_hits().eq([1]));
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct CircleSlices<'a> {
    pub(crate) x: &'a [f32],
    pub(crate) y: &'a [f32],
    pub(crate) radii: Radii<'a>,
}

impl<'a> CircleSlices<'a> {
    /// Circles with a radius each.
    ///
    /// # Errors
    /// [`Error::RaggedColumns`] if the lengths differ.
    #[inline]
    pub fn new(x: &'a [f32], y: &'a [f32], radius: &'a [f32]) -> Result<Self, Error> {
        Error::unless_as_long_as(x.len(), &[("y", y.len()), ("radius", radius.len())])?;
        Ok(Self { x, y, radii: Radii::Each(radius) })
    }

    /// Circles that share one radius.
    ///
    /// # Errors
    /// [`Error::RaggedColumns`] if the lengths differ.
    #[inline]
    pub fn uniform(x: &'a [f32], y: &'a [f32], radius: f32) -> Result<Self, Error> {
        Error::unless_as_long_as(x.len(), &[("y", y.len())])?;
        Ok(Self { x, y, radii: Radii::Uniform(radius) })
    }

    /// The number of circles.
    #[inline]
    pub const fn len(&self) -> usize {
        self.x.len()
    }

    /// Whether there are no circles.
    #[inline]
    pub const fn is_empty(&self) -> bool {
        self.x.is_empty()
    }

    /// The circle in `row`, or `None` past the end.
    #[inline]
    pub fn get(&self, row: usize) -> Option<Circle> {
        (row < self.len()).then(|| Circle::new([self.x[row], self.y[row]], self.radii.get(row)))
    }

    /// Views of `rows` rows each, the last perhaps shorter, to hand to a job system. Ids in the results for a chunk
    /// count from the start of that chunk.
    ///
    /// # Panics
    /// If `rows` is 0, as [`slice::chunks`] does.
    pub fn chunks(&self, rows: usize) -> impl ExactSizeIterator<Item = Self> + Clone + use<'a> {
        let all = *self;
        assert!(rows > 0, "a chunk must have at least one row");
        (0..all.len()).step_by(rows).map(move |first| all.slice(first..first.saturating_add(rows).min(all.len())))
    }

    #[inline(always)]
    pub(crate) fn disc(&self, row: usize) -> Disc<f32> {
        Disc::new(self.x[row], self.y[row], self.radii.get(row))
    }

    #[inline(always)]
    pub(crate) fn slice(self, rows: Range<usize>) -> Self {
        Self { x: &self.x[rows.clone()], y: &self.y[rows.clone()], radii: self.radii.slice(rows) }
    }

    /// A batch of one.
    #[inline]
    pub(crate) fn of_one(circle: &'a Circle) -> Self {
        let (x, y) = circle.center_ref().split_at(1);
        Self { x, y, radii: Radii::Uniform(circle.radius()) }
    }
}

impl Default for CircleSlices<'_> {
    fn default() -> Self {
        Self { x: &[], y: &[], radii: Radii::Each(&[]) }
    }
}

/// Views are equal if they show the same circles.
impl PartialEq for CircleSlices<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && (0..self.len()).all(|row| self.get(row) == other.get(row))
    }
}
