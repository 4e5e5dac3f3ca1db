//! What the verbs accept as circles and as targets.

use super::scene::{RectRows, Scene};
use crate::shapes::AnyRect;
use crate::{Circle, CircleSlices, Circles, Collider, LayerView, RectIndex, Rects, RotatedRects};

/// The circles of a batch call: [`Circles`], [`CircleSlices`] or one [`Circle`]. Sealed.
///
/// One `Circle` is a batch of one, except that against [`Rects`] or [`RotatedRects`] it meets every row.
pub trait CircleBatch: sealed::Circles {}

/// What the circles of a batch call are tested against. Sealed.
///
/// | target | meaning |
/// | --- | --- |
/// | [`RectIndex`], [`LayerView`] | every circle against a whole level |
/// | [`Rect`](crate::Rect), [`RotatedRect`](crate::RotatedRect), [`Shape`](crate::Shape), [`Collider`] | every circle against this one, whose id is 0 |
/// | [`Rects`], [`RotatedRects`] | row by row: circle *i* against rectangle *i*; the lengths must be equal |
pub trait Target: sealed::Target {}

/// A [`Target`] that is not row by row, and so can be stepped against. Sealed.
pub trait StepTarget: Target {}

pub(super) mod sealed {
    use super::{CircleSlices, Scene};

    pub trait Circles {
        /// Whether this is one circle that meets every row of a row-by-row target.
        const REPEATS: bool = false;

        fn slices(&self) -> CircleSlices<'_>;
    }

    pub trait Target {
        fn scene(&self) -> Scene<'_>;
    }
}

impl<T: sealed::Circles> CircleBatch for T {}

impl sealed::Circles for Circles {
    #[inline]
    fn slices(&self) -> CircleSlices<'_> {
        self.as_slices()
    }
}

impl sealed::Circles for CircleSlices<'_> {
    #[inline]
    fn slices(&self) -> CircleSlices<'_> {
        *self
    }
}

impl sealed::Circles for Circle {
    const REPEATS: bool = true;

    #[inline]
    fn slices(&self) -> CircleSlices<'_> {
        CircleSlices::of_one(self)
    }
}

impl<T: sealed::Target> Target for T {}

impl<R: AnyRect> StepTarget for R {}
impl StepTarget for Collider {}
impl StepTarget for RectIndex {}
impl StepTarget for LayerView<'_> {}

impl<R: AnyRect> sealed::Target for R {
    #[inline]
    fn scene(&self) -> Scene<'_> {
        Scene::One(Collider::new(self))
    }
}

impl sealed::Target for Collider {
    #[inline]
    fn scene(&self) -> Scene<'_> {
        Scene::One(*self)
    }
}

impl sealed::Target for RectIndex {
    #[inline]
    fn scene(&self) -> Scene<'_> {
        Scene::Level { index: self, layers: None }
    }
}

impl sealed::Target for LayerView<'_> {
    #[inline]
    fn scene(&self) -> Scene<'_> {
        Scene::Level { index: self.index, layers: Some(self.layers) }
    }
}

impl sealed::Target for Rects {
    #[inline]
    fn scene(&self) -> Scene<'_> {
        Scene::RowByRow(RectRows::Aligned(self.columns()))
    }
}

impl sealed::Target for RotatedRects {
    #[inline]
    fn scene(&self) -> Scene<'_> {
        Scene::RowByRow(RectRows::Rotated(self.columns()))
    }
}
