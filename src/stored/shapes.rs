//! Single shapes, which are the same in every format.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::float::{Float, Point, plain, stored};
use crate::{Circle, Rect, RotatedRect, Shape};

/// A type with a stored twin.
trait Twin: Sized {
    type Stored;

    fn store(&self) -> Self::Stored;

    fn restore(stored: Self::Stored) -> Self;
}

macro_rules! through_twin {
    ($($public:ty),*) => {$(
        impl Serialize for $public {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.store().serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $public {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                Deserialize::deserialize(deserializer).map(Self::restore)
            }
        }
    )*};
}

through_twin!(Circle, Rect, RotatedRect, Shape);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Circle", deny_unknown_fields)]
struct StoredCircle {
    center: Point,
    radius: Float,
}

impl Twin for Circle {
    type Stored = StoredCircle;

    fn store(&self) -> StoredCircle {
        StoredCircle { center: stored(self.center()), radius: Float(self.radius()) }
    }

    fn restore(circle: StoredCircle) -> Self {
        Self::new(plain(circle.center), circle.radius.0)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Rect", deny_unknown_fields)]
struct StoredRect {
    min: Point,
    max: Point,
}

impl Twin for Rect {
    type Stored = StoredRect;

    fn store(&self) -> StoredRect {
        StoredRect { min: stored(self.min()), max: stored(self.max()) }
    }

    fn restore(rect: StoredRect) -> Self {
        Self::from_corners(plain(rect.min), plain(rect.max))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "RotatedRect", deny_unknown_fields)]
struct StoredRotatedRect {
    center: Point,
    half: Point,
    axis: Point,
}

impl Twin for RotatedRect {
    type Stored = StoredRotatedRect;

    fn store(&self) -> StoredRotatedRect {
        StoredRotatedRect { center: stored(self.center()), half: stored(self.half()), axis: stored(self.axis()) }
    }

    fn restore(rect: StoredRotatedRect) -> Self {
        Self::from_axis(plain(rect.center), plain(rect.half), plain(rect.axis))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", rename_all = "lowercase")]
enum StoredShape {
    Aligned(Rect),
    Rotated(RotatedRect),
}

impl Twin for Shape {
    type Stored = StoredShape;

    fn store(&self) -> StoredShape {
        match *self {
            Self::Aligned(rect) => StoredShape::Aligned(rect),
            Self::Rotated(rect) => StoredShape::Rotated(rect),
        }
    }

    fn restore(shape: StoredShape) -> Self {
        match shape {
            StoredShape::Aligned(rect) => rect.into(),
            StoredShape::Rotated(rect) => rect.into(),
        }
    }
}
