//! A collider. One with a property that format 1 lacks is marked: in text its shape is called `core`, and in binary it
//! is a third kind of shape. A triangle is one more kind, which formats 1 and 2 both refuse.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::float::{Float, Point, plain, stored};
use crate::shapes::Core;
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
    Full(Full<StoredCore>),
    Triangle([Point; 3]),
}

/// A [`Shape`], or a triangle.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename = "Shape", rename_all = "lowercase")]
enum StoredCore {
    Aligned(Rect),
    Rotated(RotatedRect),
    Triangle([Point; 3]),
}

impl From<Core> for StoredCore {
    fn from(core: Core) -> Self {
        match core {
            Core::Rect(Shape::Aligned(rect)) => Self::Aligned(rect),
            Core::Rect(Shape::Rotated(rect)) => Self::Rotated(rect),
            Core::Triangle(corners) => Self::Triangle(corners.map(stored)),
        }
    }
}

impl From<StoredCore> for Core {
    fn from(core: StoredCore) -> Self {
        match core {
            StoredCore::Aligned(rect) => Self::Rect(rect.into()),
            StoredCore::Rotated(rect) => Self::Rect(rect.into()),
            StoredCore::Triangle(corners) => Self::Triangle(corners.map(plain)),
        }
    }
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

impl From<Collider> for Full<StoredCore> {
    fn from(collider: Collider) -> Self {
        let Collider {
            core,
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
            shape: core.into(),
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
    /// The collider that has these properties and some `core`.
    fn around(&self, core: Core) -> Collider {
        Collider {
            core,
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

fn has_only_basic_properties(collider: &Collider) -> bool {
    let Collider { core, layers, velocity, .. } = Collider::default();
    Collider { core, layers, velocity, ..*collider } == Collider::default()
}

impl Serialize for Collider {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shape = match self.core.into() {
            _ if !has_only_basic_properties(self) => {
                if serializer.is_human_readable() {
                    return Full::from(*self).serialize(serializer);
                }
                ShapeOrMore::Full(Full::from(*self))
            }
            StoredCore::Aligned(rect) => ShapeOrMore::Aligned(rect),
            StoredCore::Rotated(rect) => ShapeOrMore::Rotated(rect),
            StoredCore::Triangle(corners) => ShapeOrMore::Triangle(corners),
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
            let outer = full.around(Self::default().core);
            (full.shape, outer)
        } else {
            let Basic { shape, layers, velocity } = Basic::deserialize(deserializer)?;
            (shape, Self::default().with_layers(layers).with_velocity(plain(velocity)))
        };
        let core = match shape {
            ShapeOrMore::Aligned(rect) => StoredCore::Aligned(rect),
            ShapeOrMore::Rotated(rect) => StoredCore::Rotated(rect),
            ShapeOrMore::Triangle(corners) => StoredCore::Triangle(corners),
            ShapeOrMore::Full(full) if has_only_basic_properties(&outer) => return Ok(full.around(full.shape.into())),
            ShapeOrMore::Full(_) => {
                return Err(de::Error::custom("a collider has properties both in `full` and beside it"));
            }
        };
        Ok(Self { core: core.into(), ..outer })
    }
}
