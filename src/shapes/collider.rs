//! A rectangle with the properties that a level gives it.

use super::{AnyRect, Shape};
use crate::Error;
use crate::geometry::Vec2;

/// A rectangle with layers and a velocity.
///
/// ```
/// use circle_rect as cr;
///
/// const ENEMIES: u32 = 1 << 1;
/// let boss = cr::Collider::new(cr::Rect::from_xywh(0.0, 0.0, 32.0, 16.0))
///     .with_layers(ENEMIES)
///     .with_velocity([40.0, 0.0]);
/// assert_eq!(boss.shape().bounds().max(), [32.0, 16.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    shape: Shape,
    layers: u32,
    velocity: [f32; 2],
}

impl Collider {
    /// A fixed collider on all layers.
    #[inline]
    pub fn new(rect: impl AnyRect) -> Self {
        Self { shape: rect.to_shape(), layers: u32::MAX, velocity: [0.0; 2] }
    }

    /// Sets the layers, one a bit. [`RectIndex::on_layers`](crate::RectIndex::on_layers) sees the colliders that share
    /// a bit with its mask.
    #[inline]
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the velocity, which must be finite. Sweeps and steps take the shape as where the collider is at time 0, and
    /// have it move from there. They do not change the shape: move it yourself after each step.
    #[inline]
    #[must_use]
    pub const fn with_velocity(self, velocity: [f32; 2]) -> Self {
        Self { velocity, ..self }
    }

    /// The rectangle.
    #[inline]
    pub const fn shape(&self) -> Shape {
        self.shape
    }

    /// The layers, one a bit.
    #[inline]
    pub const fn layers(&self) -> u32 {
        self.layers
    }

    /// The velocity, which is zero for a fixed collider.
    #[inline]
    pub const fn velocity(&self) -> [f32; 2] {
        self.velocity
    }

    #[inline]
    pub(crate) fn moves(&self) -> bool {
        self.velocity != [0.0; 2]
    }

    /// The greater of the speeds along the two axes.
    #[inline]
    pub(crate) fn speed(&self) -> f32 {
        Vec2::from(self.velocity).magnitude()
    }

    #[inline]
    pub(crate) fn check_velocity(&self, id: u32) -> Result<(), Error> {
        let velocity = self.velocity;
        if Vec2::from(velocity).finite() { Ok(()) } else { Err(Error::InvalidVelocity { id, velocity }) }
    }
}

impl Default for Collider {
    fn default() -> Self {
        Self::new(Shape::default())
    }
}

impl<R: AnyRect> From<R> for Collider {
    #[inline]
    fn from(rect: R) -> Self {
        Self::new(rect)
    }
}

impl From<&Collider> for Collider {
    #[inline]
    fn from(collider: &Collider) -> Self {
        *collider
    }
}
