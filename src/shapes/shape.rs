//! Either kind of rectangle, as a value and as a bound.

use super::{Rect, RotatedRect};
use crate::geometry::OrientedBox;

/// A rectangle of either kind: the shape of a [`Collider`](crate::Collider).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// An axis-aligned rectangle.
    Aligned(Rect),
    /// A rectangle at an angle.
    Rotated(RotatedRect),
}

/// A collider without its rounding. [`Shape`] is exhaustive, and so cannot have a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Core {
    Rect(Shape),
    /// In the order that they were given.
    Triangle([[f32; 2]; 3]),
}

impl Shape {
    /// The smallest axis-aligned rectangle around this one, up to rounding.
    #[inline]
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Aligned(rect) => *rect,
            Self::Rotated(rect) => rect.bounds(),
        }
    }

    /// The point of the rectangle that is nearest to `point`: that point itself if it is inside, and NaN if either has
    /// a NaN.
    #[inline]
    pub fn closest_point(&self, point: [f32; 2]) -> [f32; 2] {
        let core = self.oriented_box();
        let local = core.local_point(point.into());
        if local.x.is_nan() || local.y.is_nan() {
            return [f32::NAN; 2];
        }
        let closest = core.clamp(local);
        if closest == local { point } else { core.world_point(closest).into() }
    }

    #[inline]
    pub(crate) fn oriented_box(&self) -> OrientedBox<f32> {
        match self {
            Self::Aligned(rect) => OrientedBox::aligned(rect.edges()),
            Self::Rotated(rect) => OrientedBox::rotated(rect.fields()),
        }
    }

    #[inline]
    pub(crate) fn is_nan(&self) -> bool {
        self.oriented_box().max.x.is_nan()
    }
}

impl Default for Shape {
    fn default() -> Self {
        Rect::default().into()
    }
}

impl From<Rect> for Shape {
    #[inline]
    fn from(rect: Rect) -> Self {
        Self::Aligned(rect)
    }
}

impl From<RotatedRect> for Shape {
    #[inline]
    fn from(rect: RotatedRect) -> Self {
        Self::Rotated(rect)
    }
}

/// A single rectangle: [`Rect`], [`RotatedRect`], [`Shape`], or a reference to one. Sealed.
pub trait AnyRect: sealed::ToShape {}

impl<T: sealed::ToShape> AnyRect for T {}

mod sealed {
    use super::{Rect, RotatedRect, Shape};

    pub trait ToShape {
        fn to_shape(&self) -> Shape;
    }

    impl ToShape for Rect {
        #[inline]
        fn to_shape(&self) -> Shape {
            Shape::Aligned(*self)
        }
    }

    impl ToShape for RotatedRect {
        #[inline]
        fn to_shape(&self) -> Shape {
            Shape::Rotated(*self)
        }
    }

    impl ToShape for Shape {
        #[inline]
        fn to_shape(&self) -> Shape {
            *self
        }
    }

    impl<T: ToShape> ToShape for &T {
        #[inline]
        fn to_shape(&self) -> Shape {
            T::to_shape(self)
        }
    }
}
