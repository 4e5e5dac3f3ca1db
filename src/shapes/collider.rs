//! A rectangle or a triangle with the properties that a level gives it.

use super::{
    AnyRect, Core, FINITE_AND_NOT_NEGATIVE, Rect, RotatedRect, Shape, coordinate_at_fault, is_finite_and_not_negative,
};
use crate::Error;
use crate::geometry::Vec2;

/// A rectangle or a triangle in a level: perhaps rounded, moving, spinning or one-way, on some layers, and with a
/// surface of its own.
///
/// A property out of its range is refused when the collider is used.
///
/// ```
/// use circle_rect as cr;
///
/// const ENEMIES: u32 = 1 << 1;
/// let boss = cr::Collider::new(cr::Rect::from_xywh(0.0, 0.0, 32.0, 16.0))
///     .with_rounding(2.0)
///     .with_layers(ENEMIES)
///     .with_velocity([40.0, 0.0])
///     .with_absorbing(true);
/// assert_eq!(boss.shape().bounds().max(), [32.0, 16.0]);
/// assert_eq!(boss.bounds().max(), [34.0, 18.0]);
///
/// let bumper = cr::Collider::circle([50.0, 80.0], 6.0).with_restitution(1.5);
/// let flipper = cr::Collider::capsule([0.0, 0.0], [20.0, -5.0], 1.5).with_spin(12.0, [0.0, 0.0]);
/// let table = cr::RectIndex::new([bumper, flipper])?;
/// # Ok::<(), cr::Error>(())
/// ```
// The store and the stored format take a collider apart with patterns that name every field, so that neither compiles
// until it handles a new field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collider {
    pub(crate) core: Core,
    pub(crate) layers: u32,
    pub(crate) velocity: [f32; 2],
    pub(crate) rounding: f32,
    pub(crate) one_way: Option<[f32; 2]>,
    pub(crate) spin: Option<(f32, [f32; 2])>,
    pub(crate) restitution: Option<f32>,
    pub(crate) friction: Option<f32>,
    pub(crate) surface_speed: f32,
    pub(crate) absorbing: bool,
}

impl Collider {
    /// A fixed collider on all layers.
    #[inline]
    pub fn new(rect: impl AnyRect) -> Self {
        Self {
            core: Core::Rect(rect.to_shape()),
            layers: u32::MAX,
            velocity: [0.0; 2],
            rounding: 0.0,
            one_way: None,
            spin: None,
            restitution: None,
            friction: None,
            surface_speed: 0.0,
            absorbing: false,
        }
    }

    /// A disc: a point with the [rounding](Self::with_rounding) `radius`.
    #[inline]
    pub fn circle(center: [f32; 2], radius: f32) -> Self {
        Self::new(Rect::from_corners(center, center)).with_rounding(radius)
    }

    /// The segment from `a` to `b` with the [rounding](Self::with_rounding) `radius`, which may be 0.
    pub fn capsule(a: [f32; 2], b: [f32; 2], radius: f32) -> Self {
        let span = Rect::from_corners(a, b);
        if a[0] == b[0] || a[1] == b[1] {
            return Self::new(span).with_rounding(radius);
        }
        let [dx, dy] = [0, 1].map(|axis| f64::from(b[axis]) - f64::from(a[axis]));
        let length = libm::sqrt(dx * dx + dy * dy);
        let axis = [(dx / length) as f32, (dy / length) as f32];
        Self::new(RotatedRect::from_axis(span.center(), [(length / 2.0) as f32, 0.0], axis)).with_rounding(radius)
    }

    /// A solid triangle, whose corners may turn either way. They must be finite. One with no area is the segment or the
    /// point that it covers.
    ///
    /// Triangles that share corners to the bit make up one solid polygon: nothing leaks between them, and a particle
    /// that is born inside leaves them all.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// let ramp = cr::Collider::triangle([[0.0, 0.0], [40.0, 0.0], [40.0, 30.0]]);
    /// let mut contacts = Vec::new();
    /// cr::batch_contacts(&cr::Circle::new([17.0, 19.0], 6.0), &ramp, &mut contacts)?;
    /// assert_eq!(contacts[0].normal, [-0.6, 0.8]);
    /// assert!((contacts[0].depth - 1.0).abs() < 1e-5);
    /// # Ok::<(), cr::Error>(())
    /// ```
    #[inline]
    pub fn triangle(corners: [[f32; 2]; 3]) -> Self {
        Self { core: Core::Triangle(corners), ..Self::default() }
    }

    /// Sets the layers, one a bit. [`RectIndex::on_layers`](crate::RectIndex::on_layers) sees the colliders that share
    /// a bit with its mask.
    #[inline]
    #[must_use]
    pub const fn with_layers(self, layers: u32) -> Self {
        Self { layers, ..self }
    }

    /// Sets the velocity, which must be finite. Sweeps and steps take the shape as where the collider is at time 0, and
    /// have it move from there. They do not change the shape: [`RectIndex::advance`](crate::RectIndex::advance) does.
    #[inline]
    #[must_use]
    pub const fn with_velocity(self, velocity: [f32; 2]) -> Self {
        Self { velocity, ..self }
    }

    /// Grows the collider by `radius` in every direction, which rounds its corners. Finite and not negative.
    #[inline]
    #[must_use]
    pub const fn with_rounding(self, radius: f32) -> Self {
        Self { rounding: radius, ..self }
    }

    /// Makes the collider block only from the side that `direction` points to, as a ledge does that one jumps through
    /// from below. The direction is in the world, finite, and of any length but zero. Overlap queries ignore it.
    ///
    /// The face that points most along the direction blocks a particle whose centre is on or outside it, and that is
    /// not moving outward. A step lifts such a particle on top. Any other passes. A triangle blocks in
    /// this way with each face whose normal is within 86 degrees of the direction.
    #[inline]
    #[must_use]
    pub const fn with_one_way(self, direction: [f32; 2]) -> Self {
        Self { one_way: Some(direction), ..self }
    }

    /// Makes the collider turn by `rate` radians for each unit of time, from +x toward +y, about a `pivot` in the world
    /// that moves with the velocity. Both must be finite, and so must the rectangle. Nothing tunnels at up to half a
    /// turn a step.
    #[inline]
    #[must_use]
    pub const fn with_spin(self, rate: f32, pivot: [f32; 2]) -> Self {
        Self { spin: Some((rate, pivot)), ..self }
    }

    /// Replaces the [response's](crate::Response::new) restitution on this collider. Finite and not negative; above 1
    /// it makes a bumper.
    #[inline]
    #[must_use]
    pub const fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution: Some(restitution), ..self }
    }

    /// Replaces the [response's](crate::Response::new) friction on this collider. Finite and not negative.
    #[inline]
    #[must_use]
    pub const fn with_friction(self, friction: f32) -> Self {
        Self { friction: Some(friction), ..self }
    }

    /// Makes the surface a belt that slides at `speed * [normal.y, -normal.x]`: toward +x on the side that faces +y. It
    /// acts through friction alone, and the collider stays where it is. The speed must be finite.
    #[inline]
    #[must_use]
    pub const fn with_surface_speed(self, speed: f32) -> Self {
        Self { surface_speed: speed, ..self }
    }

    /// Sets whether a particle that meets this collider is treated as under [`Response::STOP`](crate::Response::STOP).
    #[inline]
    #[must_use]
    pub const fn with_absorbing(self, absorbing: bool) -> Self {
        Self { absorbing, ..self }
    }

    /// The rectangle, without its rounding. For a triangle it is the smallest axis-aligned one around its
    /// [corners](Self::corners).
    #[inline]
    pub const fn shape(&self) -> Shape {
        match self.core {
            Core::Rect(shape) => shape,
            Core::Triangle(corners) => Shape::Aligned(Rect::around(corners)),
        }
    }

    /// The corners of a [triangle](Self::triangle) in the order that they were given, or `None` for any other collider.
    #[inline]
    pub const fn corners(&self) -> Option<[[f32; 2]; 3]> {
        if let Core::Triangle(corners) = self.core { Some(corners) } else { None }
    }

    /// The smallest axis-aligned rectangle around the collider and its rounding, to within an ulp or two.
    #[inline]
    pub fn bounds(&self) -> Rect {
        let core = self.shape().bounds();
        Rect::from_corners(core.min().map(|edge| edge - self.rounding), core.max().map(|edge| edge + self.rounding))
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

    /// How far the collider reaches beyond its [shape](Self::shape).
    #[inline]
    pub const fn rounding(&self) -> f32 {
        self.rounding
    }

    /// The direction of the only side that blocks, as it was given, or `None` if all do.
    #[inline]
    pub const fn one_way(&self) -> Option<[f32; 2]> {
        self.one_way
    }

    /// The rate and the pivot, if they were set.
    #[inline]
    pub const fn spin(&self) -> Option<(f32, [f32; 2])> {
        self.spin
    }

    /// The collider's own restitution, or `None` if the response's counts.
    #[inline]
    pub const fn restitution(&self) -> Option<f32> {
        self.restitution
    }

    /// The collider's own friction, or `None` if the response's counts.
    #[inline]
    pub const fn friction(&self) -> Option<f32> {
        self.friction
    }

    /// How fast the surface slides along itself.
    #[inline]
    pub const fn surface_speed(&self) -> f32 {
        self.surface_speed
    }

    /// Whether a particle halts where it meets this collider.
    #[inline]
    pub const fn absorbing(&self) -> bool {
        self.absorbing
    }

    /// The rate and the pivot of a collider that does turn.
    #[inline]
    pub(crate) fn turning(&self) -> Option<(f32, [f32; 2])> {
        self.spin.filter(|&(rate, _)| rate != 0.0)
    }

    #[inline]
    pub(crate) fn moves(&self) -> bool {
        self.velocity != [0.0; 2] || self.turning().is_some()
    }

    #[inline]
    pub(crate) fn check_velocity(&self, id: u32) -> Result<(), Error> {
        let velocity = self.velocity;
        if Vec2::from(velocity).finite() { Ok(()) } else { Err(Error::InvalidVelocity { id, velocity }) }
    }

    /// Checks all but a rectangle and the velocity.
    #[inline]
    pub(crate) fn check_properties(&self, id: u32) -> Result<(), Error> {
        let require = |property, value: f32, valid: bool, expected| {
            if valid { Ok(()) } else { Err(Error::InvalidCollider { id, property, value, expected }) }
        };
        let finite = |property, value: f32| require(property, value, value.is_finite(), "finite");
        let amount = |property, value: Option<f32>| {
            value.map_or(Ok(()), |v| require(property, v, is_finite_and_not_negative(v), FINITE_AND_NOT_NEGATIVE))
        };
        if let Core::Triangle(corners) = &self.core {
            corners.iter().try_for_each(|&corner| finite("corner", coordinate_at_fault(corner)))?;
        }
        amount("rounding", Some(self.rounding))?;
        amount("restitution", self.restitution)?;
        amount("friction", self.friction)?;
        finite("surface speed", self.surface_speed)?;
        if let Some(direction) = self.one_way {
            let value = coordinate_at_fault(direction);
            require("one-way direction", value, value.is_finite() && direction != [0.0; 2], "finite and not zero")?;
        }
        if let Some((rate, pivot)) = self.spin {
            finite("spin", rate)?;
            finite("pivot", coordinate_at_fault(pivot))?;
            let endless =
                matches!(self.shape(), Shape::Aligned(rect) if rect.edges().iter().any(|edge| edge.is_infinite()));
            require("spin", rate, rate == 0.0 || !endless, "zero for a rectangle with an infinite edge")?;
        }
        Ok(())
    }
}

impl Default for Collider {
    #[inline]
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
