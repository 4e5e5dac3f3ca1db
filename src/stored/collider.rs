//! A collider. One with a property that format 1 lacks is marked: in text its shape is called `core`, and in binary it is a
//! third kind of shape.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::float::{Float, Point, plain, stored};
use crate::{Collider, Rect, RotatedRect, Shape};

/// Format 1.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Collider", deny_unknown_fields)]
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
    Full(Full<Shape>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Collider", deny_unknown_fields)]
struct Full<S> {
    #[serde(rename(serialize = "core"), alias = "core")]
    shape: S,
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
#[serde(deny_unknown_fields)]
struct Spin {
    rate: Float,
    pivot: Point,
}

fn all_layers() -> u32 {
    Collider::default().layers()
}

impl From<Collider> for Full<Shape> {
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

impl<S> Full<S> {
    /// The collider that has these properties and some `shape`.
    fn around(&self, shape: Shape) -> Collider {
        Collider {
            shape,
            layers: self.layers,
            velocity: plain(self.velocity),
            rounding: self.rounding.0,
            one_way: self.one_way.map(plain),
            spin: self.spin.as_ref().map(|spin| (spin.rate.0, plain(spin.pivot))),
            restitution: self.restitution.map(|value| value.0),
            friction: self.friction.map(|value| value.0),
            surface_speed: self.surface_speed.0,
            absorbing: self.absorbing,
        }
    }
}

fn fits_format_1(collider: &Collider) -> bool {
    let Collider { shape, layers, velocity, .. } = Collider::default();
    Collider { shape, layers, velocity, ..*collider } == Collider::default()
}

impl Serialize for Collider {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shape = match self.shape {
            _ if !fits_format_1(self) => {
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
        // Inside a tagged enum or a flattened struct, serde buffers binary data and then claims that it is text. So the
        // reader for text takes the binary layout too.
        let (shape, outer) = if deserializer.is_human_readable() {
            let full = Full::<ShapeOrMore>::deserialize(deserializer)?;
            let outer = full.around(Shape::default());
            (full.shape, outer)
        } else {
            let Basic { shape, layers, velocity } = Basic::deserialize(deserializer)?;
            (shape, Self::default().with_layers(layers).with_velocity(plain(velocity)))
        };
        match shape {
            ShapeOrMore::Aligned(rect) => Ok(Self { shape: rect.into(), ..outer }),
            ShapeOrMore::Rotated(rect) => Ok(Self { shape: rect.into(), ..outer }),
            ShapeOrMore::Full(full) if fits_format_1(&outer) => Ok(full.around(full.shape)),
            ShapeOrMore::Full(_) => Err(de::Error::custom("a collider has properties both in `full` and beside it")),
        }
    }
}
