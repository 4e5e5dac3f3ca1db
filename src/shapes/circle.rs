//! One circle, and its tests against one rectangle.

use super::{AnyRect, Contact, Impact, is_finite_and_not_negative};
use crate::geometry::{Cast, CastPair, Disc, Obstacle};

/// A solid circle. Radius 0 is a point. One with a NaN or infinite centre, or a NaN or negative radius, hits nothing.
///
/// The methods give the same bits as the batch calls.
///
/// ```
/// use circle_rect as cr;
///
/// let floor = cr::Rect::from_xywh(0.0, -1.0, 10.0, 1.0);
/// let ball = cr::Circle::new([5.0, 2.0], 0.5);
/// assert!(!ball.intersects(&floor));
/// assert_eq!(ball.distance(&floor), 1.5);
///
/// let landing = ball.sweep([0.0, -3.0], 1.0, &floor).unwrap();
/// assert_eq!((landing.time, landing.normal), (0.5, [0.0, 1.0]));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Circle {
    center: [f32; 2],
    radius: f32,
}

impl Circle {
    /// The circle with this centre and radius.
    #[inline]
    pub const fn new(center: [f32; 2], radius: f32) -> Self {
        Self { center, radius }
    }

    /// The centre.
    #[inline]
    pub const fn center(&self) -> [f32; 2] {
        self.center
    }

    /// The radius.
    #[inline]
    pub const fn radius(&self) -> f32 {
        self.radius
    }

    /// Whether the two overlap or touch.
    #[inline]
    pub fn intersects(&self, rect: &impl AnyRect) -> bool {
        obstacle(rect).touches(self.disc())
    }

    /// Where and how deeply the two overlap, if they do. Both ids of the record are 0.
    #[inline]
    pub fn contact(&self, rect: &impl AnyRect) -> Option<Contact> {
        self.intersects(rect).then(|| Contact::of_overlap(0, 0, obstacle(rect).proximity(self.disc())))
    }

    /// The gap between the two, or minus the depth of their overlap. NaN if either shape is invalid.
    #[inline]
    pub fn distance(&self, rect: &impl AnyRect) -> f32 {
        if self.disc().valid() { obstacle(rect).proximity(self.disc()).distance - self.radius } else { f32::NAN }
    }

    /// The first impact within `dt` when the circle moves at `velocity`. Both ids of the record are 0.
    ///
    /// A circle that starts in contact has an impact at time 0 if it moves inward, and none if it slides or leaves.
    /// There is none either if the velocity is not finite, or `dt` is negative or not finite.
    pub fn sweep(&self, velocity: [f32; 2], dt: f32, rect: &impl AnyRect) -> Option<Impact> {
        let cast = Cast::bare(self.disc(), velocity.into()).checked();
        let obstacle = obstacle(rect);
        let hit = CastPair::in_sweep(&cast, &obstacle, dt).sweep();
        (hit.found && is_finite_and_not_negative(dt)).then(|| Impact::new(0, 0, &hit))
    }

    #[inline]
    pub(super) const fn center_ref(&self) -> &[f32; 2] {
        &self.center
    }

    #[inline]
    fn disc(&self) -> Disc<f32> {
        Disc { center: self.center.into(), radius: self.radius }
    }
}

#[inline]
fn obstacle(rect: &impl AnyRect) -> Obstacle<'static, f32> {
    Obstacle::plain(rect.to_shape().oriented_box())
}
