//! What the verbs accept as circles and as targets.

use crate::index::Level;
use crate::query::RectRows;
use crate::shapes::AnyRect;
use crate::{Circle, CircleSlices, Circles, Collider, LayerView, RectIndex, Rects, RotatedRects, SeamlessView};

/// The circles of a batch call: [`Circles`], [`CircleSlices`] or one [`Circle`]. Sealed.
///
/// One `Circle` is a batch of one, except that against [`Rects`] or [`RotatedRects`] it meets every row.
pub trait CircleBatch: sealed::Circles {}

/// What the circles of a batch call are tested against. Sealed.
///
/// | target | meaning |
/// | --- | --- |
/// | [`RectIndex`], [`LayerView`], [`SeamlessView`] | every circle against a whole level |
/// | [`Rect`](crate::Rect), [`RotatedRect`](crate::RotatedRect), [`Shape`](crate::Shape), [`Collider`] | every circle against this one, whose id is 0 |
/// | [`Rects`], [`RotatedRects`] | row by row: circle *i* against rectangle *i*; the lengths must be equal |
pub trait Target: sealed::Target {}

/// A [`Target`] that is not row by row, and so can be stepped against. Sealed.
pub trait StepTarget: Target + sealed::StepTarget {}

/// A [`Target`], whatever its type.
#[derive(Clone, Copy, Debug)]
pub enum AnyTarget<'a> {
    Rows(RectRows<'a>),
    Level(Level<'a>),
    Seamless(Level<'a>),
}

pub(super) mod sealed {
    use super::{AnyTarget, CircleSlices, Level};

    pub trait Circles {
        /// Whether this is one circle that meets every row of a row-by-row target.
        const REPEATS: bool = false;

        fn slices(&self) -> CircleSlices<'_>;
    }

    pub trait Target {
        fn any_target(&self) -> AnyTarget<'_>;
    }

    pub trait StepTarget {
        /// Whether contacts are with the union of the fixed colliders, rather than with each one.
        const IS_SEAMLESS: bool = false;

        fn level(&self) -> Level<'_>;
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

impl<T: sealed::StepTarget> StepTarget for T {}

impl<T: sealed::StepTarget> sealed::Target for T {
    #[inline]
    fn any_target(&self) -> AnyTarget<'_> {
        if T::IS_SEAMLESS { AnyTarget::Seamless(self.level()) } else { AnyTarget::Level(self.level()) }
    }
}

impl<R: AnyRect> sealed::StepTarget for R {
    #[inline]
    fn level(&self) -> Level<'_> {
        Level::One(Collider::new(self))
    }
}

impl sealed::StepTarget for Collider {
    #[inline]
    fn level(&self) -> Level<'_> {
        Level::One(*self)
    }
}

impl sealed::StepTarget for RectIndex {
    #[inline]
    fn level(&self) -> Level<'_> {
        Level::Index { index: self, layers: None }
    }
}

impl sealed::StepTarget for LayerView<'_> {
    #[inline]
    fn level(&self) -> Level<'_> {
        Level::Index { index: self.index, layers: Some(self.layers) }
    }
}

impl sealed::StepTarget for SeamlessView<'_> {
    const IS_SEAMLESS: bool = true;

    #[inline]
    fn level(&self) -> Level<'_> {
        Level::Index { index: self.index, layers: self.layers }
    }
}

impl sealed::Target for Rects {
    #[inline]
    fn any_target(&self) -> AnyTarget<'_> {
        AnyTarget::Rows(RectRows::Aligned(self.columns()))
    }
}

impl sealed::Target for RotatedRects {
    #[inline]
    fn any_target(&self) -> AnyTarget<'_> {
        AnyTarget::Rows(RectRows::Rotated(self.columns()))
    }
}
