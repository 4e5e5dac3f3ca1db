//! The stored form of shapes, colliders and responses: format version 1, as docs/conventions.md sets it out.
//!
//! Each type is stored through a plain twin and rebuilt by its constructors. So the invariants hold for any input, and
//! the private fields can change without changing the format.

use core::fmt;

use serde::de::{self, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Circle, Collider, Error, Rect, Response, RotatedRect, Shape};

/// An `f32` that survives JSON, which has no numbers for infinity and NaN.
#[derive(Clone, Copy)]
struct Float(f32);

const NAMED: [(&str, f32); 3] = [("inf", f32::INFINITY), ("-inf", f32::NEG_INFINITY), ("nan", f32::NAN)];

impl Serialize for Float {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match NAMED.iter().find(|(_, named)| *named == self.0 || (named.is_nan() && self.0.is_nan())) {
            Some((name, _)) if serializer.is_human_readable() => serializer.serialize_str(name),
            _ => serializer.serialize_f32(self.0),
        }
    }
}

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(FloatVisitor).map(Self)
        } else {
            f32::deserialize(deserializer).map(Self)
        }
    }
}

struct FloatVisitor;

impl Visitor<'_> for FloatVisitor {
    type Value = f32;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a number in the range of f32, "inf", "-inf" or "nan""#)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f32, E> {
        let overflows = value.is_finite() && (value as f32).is_infinite();
        if overflows { Err(E::invalid_value(Unexpected::Float(value), &self)) } else { Ok(value as f32) }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<f32, E> {
        let named = NAMED.iter().find(|(name, _)| *name == text);
        named.map(|&(_, value)| value).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

type Point = [Float; 2];

fn stored(point: [f32; 2]) -> Point {
    point.map(Float)
}

fn plain(point: Point) -> [f32; 2] {
    point.map(|Float(value)| value)
}

/// A type with a stored twin.
trait Twin: Sized {
    type Stored;

    fn store(&self) -> Self::Stored;

    fn restore(stored: Self::Stored) -> Result<Self, Error>;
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
                Self::restore(Deserialize::deserialize(deserializer)?).map_err(de::Error::custom)
            }
        }
    )*};
}

through_twin!(Circle, Rect, RotatedRect, Shape, Collider, Response);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Circle")]
struct StoredCircle {
    center: Point,
    radius: Float,
}

impl Twin for Circle {
    type Stored = StoredCircle;

    fn store(&self) -> StoredCircle {
        StoredCircle { center: stored(self.center()), radius: Float(self.radius()) }
    }

    fn restore(circle: StoredCircle) -> Result<Self, Error> {
        Ok(Self::new(plain(circle.center), circle.radius.0))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Rect")]
struct StoredRect {
    min: Point,
    max: Point,
}

impl Twin for Rect {
    type Stored = StoredRect;

    fn store(&self) -> StoredRect {
        StoredRect { min: stored(self.min()), max: stored(self.max()) }
    }

    fn restore(rect: StoredRect) -> Result<Self, Error> {
        Ok(Self::from_corners(plain(rect.min), plain(rect.max)))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "RotatedRect")]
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

    fn restore(rect: StoredRotatedRect) -> Result<Self, Error> {
        Ok(Self::from_axis(plain(rect.center), plain(rect.half), plain(rect.axis)))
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

    fn restore(shape: StoredShape) -> Result<Self, Error> {
        Ok(match shape {
            StoredShape::Aligned(rect) => rect.into(),
            StoredShape::Rotated(rect) => rect.into(),
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Collider")]
struct StoredCollider {
    shape: Shape,
    layers: u32,
    velocity: Point,
}

impl Twin for Collider {
    type Stored = StoredCollider;

    fn store(&self) -> StoredCollider {
        StoredCollider { shape: self.shape(), layers: self.layers(), velocity: stored(self.velocity()) }
    }

    fn restore(collider: StoredCollider) -> Result<Self, Error> {
        Ok(Self::new(collider.shape).with_layers(collider.layers).with_velocity(plain(collider.velocity)))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Response")]
struct StoredResponse {
    restitution: Float,
    friction: Float,
    rest_speed: Float,
    max_bounces: u8,
    stops: bool,
}

impl Twin for Response {
    type Stored = StoredResponse;

    fn store(&self) -> StoredResponse {
        let [restitution, friction, rest_speed] = [self.restitution(), self.friction(), self.rest_speed()].map(Float);
        StoredResponse { restitution, friction, rest_speed, max_bounces: self.max_bounces(), stops: self.stops() }
    }

    fn restore(stored: StoredResponse) -> Result<Self, Error> {
        let base = Self::new(stored.restitution.0, stored.friction.0);
        base.check()?;
        let response = if stored.stops { Self::STOP } else { base };
        let response = response.with_rest_speed(stored.rest_speed.0).with_max_bounces(stored.max_bounces);
        response.check().map(|()| response)
    }
}
