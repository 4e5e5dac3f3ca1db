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

/// Where a bare rectangle becomes a collider for the time of a call. A target that held one would not fit in registers.
pub type Slot = Option<Collider>;

pub(super) mod sealed {
    use super::{AnyTarget, CircleSlices, Level, Slot};

    pub trait Circles {
        /// Whether this is one circle that meets every row of a row-by-row target.
        const REPEATS: bool = false;

        fn slices(&self) -> CircleSlices<'_>;
    }

    pub trait Target {
        fn any_target<'a>(&'a self, slot: &'a mut Slot) -> AnyTarget<'a>;
    }

    pub trait StepTarget {
        /// Whether contacts are with the union of the fixed colliders, rather than with each one.
        #[inline]
        fn is_seamless(&self) -> bool {
            false
        }

        fn level<'a>(&'a self, slot: &'a mut Slot) -> Level<'a>;
    }
}

impl<T: sealed::Circles> CircleBatch for T {}

impl sealed::Circles for Circles {
    #[inline(always)]
    fn slices(&self) -> CircleSlices<'_> {
        self.as_slices()
    }
}

impl sealed::Circles for CircleSlices<'_> {
    #[inline(always)]
    fn slices(&self) -> CircleSlices<'_> {
        *self
    }
}

impl sealed::Circles for Circle {
    const REPEATS: bool = true;

    #[inline(always)]
    fn slices(&self) -> CircleSlices<'_> {
        CircleSlices::of_one(self)
    }
}

impl<T: sealed::Target> Target for T {}

impl<T: sealed::StepTarget> StepTarget for T {}

impl<T: sealed::StepTarget> sealed::Target for T {
    #[inline(always)]
    fn any_target<'a>(&'a self, slot: &'a mut Slot) -> AnyTarget<'a> {
        if self.is_seamless() { AnyTarget::Seamless(self.level(slot)) } else { AnyTarget::Level(self.level(slot)) }
    }
}

impl<R: AnyRect> sealed::StepTarget for R {
    #[inline(always)]
    fn level<'a>(&'a self, slot: &'a mut Slot) -> Level<'a> {
        Level::One(slot.insert(Collider::new(self)))
    }
}

impl sealed::StepTarget for Collider {
    #[inline(always)]
    fn level<'a>(&'a self, _: &'a mut Slot) -> Level<'a> {
        Level::One(self)
    }
}

impl sealed::StepTarget for RectIndex {
    #[inline(always)]
    fn level<'a>(&'a self, _: &'a mut Slot) -> Level<'a> {
        Level::Index { index: self, layers: None }
    }
}

impl sealed::StepTarget for LayerView<'_> {
    #[inline(always)]
    fn level<'a>(&'a self, _: &'a mut Slot) -> Level<'a> {
        Level::Index { index: self.index, layers: Some(self.layers) }
    }
}

impl sealed::StepTarget for SeamlessView<'_> {
    #[inline]
    fn is_seamless(&self) -> bool {
        true
    }

    #[inline(always)]
    fn level<'a>(&'a self, _: &'a mut Slot) -> Level<'a> {
        Level::Index { index: self.index, layers: self.layers }
    }
}

impl sealed::Target for Rects {
    #[inline(always)]
    fn any_target<'a>(&'a self, _: &'a mut Slot) -> AnyTarget<'a> {
        AnyTarget::Rows(RectRows::Aligned(self.columns()))
    }
}

impl sealed::Target for RotatedRects {
    #[inline(always)]
    fn any_target<'a>(&'a self, _: &'a mut Slot) -> AnyTarget<'a> {
        AnyTarget::Rows(RectRows::Rotated(self.columns()))
    }
}
