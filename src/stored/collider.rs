//! A collider. One with a property that format 1 lacks is marked: in text its shape is called `core`, and in binary it is a
//! third kind of shape.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::float::{Float, Point, plain, stored};
use crate::{Collider, Rect, RotatedRect, Shape};

/// Format 1.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Collider")]
struct Basic {
    shape: ShapeOrMore,
    layers: u32,
    velocity: Point,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", rename_all = "lowercase")]
enum ShapeOrMore {
    Aligned(Rect),
    Rotated(RotatedRect),
    /// The whole collider. The two fields after it only keep the layout of format 1.
    Full(Full),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Collider")]
struct Full {
    #[serde(rename(serialize = "core"), alias = "core")]
    shape: Shape,
    #[serde(default = "all_layers")]
    layers: u32,
    #[serde(default)]
    velocity: Point,
    #[serde(default)]
    rounding: Float,
    #[serde(default)]
    one_way: Option<Point>,
    #[serde(default)]
    spin: Option<Spin>,
    #[serde(default)]
    restitution: Option<Float>,
    #[serde(default)]
    friction: Option<Float>,
    #[serde(default)]
    surface_speed: Float,
    #[serde(default)]
    absorbing: bool,
}

#[derive(Serialize, Deserialize)]
struct Spin {
    rate: Float,
    pivot: Point,
}

fn all_layers() -> u32 {
    Collider::default().layers()
}

impl From<Collider> for Full {
    fn from(collider: Collider) -> Self {
        let Collider {
            shape,
            layers,
            velocity,
            rounding,
            one_way,
            spin,
            restitution,
            friction,
            surface_speed,
            absorbing,
        } = collider;
        Self {
            shape,
            layers,
            velocity: stored(velocity),
            rounding: Float(rounding),
            one_way: one_way.map(stored),
            spin: spin.map(|(rate, pivot)| Spin { rate: Float(rate), pivot: stored(pivot) }),
            restitution: restitution.map(Float),
            friction: friction.map(Float),
            surface_speed: Float(surface_speed),
            absorbing,
        }
    }
}

impl From<Full> for Collider {
    fn from(full: Full) -> Self {
        Self {
            shape: full.shape,
            layers: full.layers,
            velocity: plain(full.velocity),
            rounding: full.rounding.0,
            one_way: full.one_way.map(plain),
            spin: full.spin.map(|spin| (spin.rate.0, plain(spin.pivot))),
            restitution: full.restitution.map(|value| value.0),
            friction: full.friction.map(|value| value.0),
            surface_speed: full.surface_speed.0,
            absorbing: full.absorbing,
        }
    }
}

impl Serialize for Collider {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { shape, layers, velocity, .. } = Self::default();
        let shape = match self.shape {
            _ if (Self { shape, layers, velocity, ..*self }) != Self::default() => {
                if serializer.is_human_readable() {
                    return Full::from(*self).serialize(serializer);
                }
                ShapeOrMore::Full(Full::from(*self))
            }
            Shape::Aligned(rect) => ShapeOrMore::Aligned(rect),
            Shape::Rotated(rect) => ShapeOrMore::Rotated(rect),
        };
        Basic { shape, layers: self.layers, velocity: stored(self.velocity) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Collider {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return Full::deserialize(deserializer).map(Self::from);
        }
        let Basic { shape, layers, velocity } = Basic::deserialize(deserializer)?;
        let collider = match shape {
            ShapeOrMore::Aligned(rect) => Self::new(rect),
            ShapeOrMore::Rotated(rect) => Self::new(rect),
            ShapeOrMore::Full(full) => return Ok(full.into()),
        };
        Ok(collider.with_layers(layers).with_velocity(plain(velocity)))
    }
}
