//! What a particle does when it hits.

use super::{FINITE_AND_NOT_NEGATIVE, coordinate_at_fault, is_finite_and_not_negative};
use crate::Error;
use crate::lanes::Lanes;

/// What [`batch_step`](crate::batch_step) or a [`Step`](crate::Step) does with a particle that hits something.
///
/// A setting out of its range is refused when the response is used.
///
/// ```
/// use circle_rect as cr;
///
/// const SPARKS: cr::Response = cr::Response::new(0.6, 0.1).with_gravity([0.0, -900.0]);
/// const BULLETS: cr::Response = cr::Response::STOP;
/// assert_eq!(SPARKS.max_bounces(), 8);
/// assert!(BULLETS.stops());
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Response {
    restitution: f32,
    friction: f32,
    rest_speed: f32,
    max_bounces: u8,
    stops: bool,
    gravity: [f32; 2],
}

impl Response {
    /// A particle halts at its first impact, with zero velocity. One that starts in overlap has an impact at time 0
    /// and is not pushed out. Of the other settings only gravity has an effect.
    pub const STOP: Self = Self { stops: true, ..Self::new(0.0, 0.0) };

    /// A particle bounces and goes on for the time that is left.
    ///
    /// `restitution`, in `0..=1`, is the share of the approach speed that it leaves with. `friction`, finite and not
    /// negative, is Coulomb's coefficient: the impulse along the surface is at most `friction` times the normal one.
    pub const fn new(restitution: f32, friction: f32) -> Self {
        Self { restitution, friction, rest_speed: 0.0, max_bounces: 8, stops: false, gravity: [0.0; 2] }
    }

    /// An impact slower than `speed` neither bounces nor is reported; friction still acts. The default is 0, and
    /// particles settle under [gravity](Self::with_gravity) with no other.
    #[must_use]
    pub const fn with_rest_speed(self, speed: f32) -> Self {
        Self { rest_speed: speed, ..self }
    }

    /// The most bounces that a particle has in one step. After the last it keeps the velocity that it left with, and
    /// rides with that collider for the time left. At least 1; the default is 8.
    ///
    /// A contact does not count if it is not reported, if it only glances, or if the particle starts the step on that
    /// surface. So a slide over the joints of a chain uses up none.
    #[must_use]
    pub const fn with_max_bounces(self, bounces: u8) -> Self {
        Self { max_bounces: bounces, ..self }
    }

    /// A finite acceleration that the step applies, so that the caller does not. The default is zero.
    ///
    /// In free flight a step ends on the parabola. An elastic bounce keeps its energy, and particles come to rest at
    /// any restitution below 1.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// let (mut x, mut y, mut vx, mut vy) = ([0.0], [5.0], [0.0], [0.0]);
    /// let mut ball = cr::Particles::uniform([&mut x, &mut y], [&mut vx, &mut vy], 0.5)?;
    /// let (floor, rubber) = (cr::Rect::from_xywh(-9.0, -1.0, 18.0, 1.0), cr::Response::new(0.8, 0.3));
    /// for _ in 0..600 {
    ///     cr::batch_step(&mut ball, 1.0 / 60.0, &floor, rubber.with_gravity([0.0, -50.0]), &mut ())?;
    /// }
    /// assert!((y[0] - 0.5).abs() < 1e-5 && vy == [0.0]);
    /// # Ok::<(), cr::Error>(())
    /// ```
    #[must_use]
    pub const fn with_gravity(self, gravity: [f32; 2]) -> Self {
        Self { gravity, ..self }
    }

    /// The acceleration that the step applies.
    pub const fn gravity(&self) -> [f32; 2] {
        self.gravity
    }

    /// The share of the approach speed that a particle leaves with.
    pub const fn restitution(&self) -> f32 {
        self.restitution
    }

    /// Coulomb's coefficient of friction.
    pub const fn friction(&self) -> f32 {
        self.friction
    }

    /// The speed below which an impact neither bounces nor is reported.
    pub const fn rest_speed(&self) -> f32 {
        self.rest_speed
    }

    /// The most bounces that a particle has in one step.
    pub const fn max_bounces(&self) -> u8 {
        self.max_bounces
    }

    /// Whether particles halt at their first impact, as with [`Response::STOP`].
    pub const fn stops(&self) -> bool {
        self.stops
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), Error> {
        let require = |setting, value, is_valid: bool, expected| {
            if is_valid { Ok(()) } else { Err(Error::InvalidResponse { setting, value, expected }) }
        };
        let gravity = coordinate_at_fault(self.gravity);
        require("restitution", self.restitution, is_restitution(self.restitution), "in 0..=1")?;
        require("friction", self.friction, is_finite_and_not_negative(self.friction), FINITE_AND_NOT_NEGATIVE)?;
        require("rest speed", self.rest_speed, is_finite_and_not_negative(self.rest_speed), FINITE_AND_NOT_NEGATIVE)?;
        require("bounce limit", self.max_bounces.into(), self.max_bounces > 0, "at least 1")?;
        require("gravity", gravity, gravity.is_finite(), "finite")
    }
}

/// Where a particle may have this restitution.
#[inline(always)]
pub(crate) fn is_restitution<L: Lanes>(value: L) -> L::Mask {
    value.ge(L::zero()) & value.le(L::splat(1.0))
}

impl Default for Response {
    /// Particles slide along what they hit, with no bounce and no friction.
    fn default() -> Self {
        Self::new(0.0, 0.0)
    }
}
