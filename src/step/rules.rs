//! What the step needs to know of a vector of particles, beside their motion.

use crate::geometry::{Material, Vec2};
use crate::lanes::Lanes;

/// The [settings](super::Settings) of a call as they apply to a particle a lane. All through the step, *gravity* is the
/// response's plus the particle's own acceleration.
#[derive(Clone, Copy)]
pub(super) struct Rules<L: Lanes> {
    pub dt: f32,
    pub rest_speed: f32,
    pub max_bounces: usize,
    pub stops: bool,
    /// Whether any lane has gravity. Gravity is not an `Option`, because `None` would hold garbage that the compiler
    /// multiplies ahead of the test, and a subnormal product stalls the processor.
    pub falls: bool,
    /// The lanes that have no gravity, if there are any. They fly straight, by formulas that round differently.
    pub weightless: Option<L::Mask>,
    pub gravity: Vec2<L>,
    /// The velocity that gravity adds in a whole step.
    pub pull: Vec2<L>,
    pub restitution: L,
    pub friction: L,
}

impl<L: Lanes> Rules<L> {
    /// With an `acceleration` added to the gravity.
    #[inline(always)]
    pub fn accelerated(self, acceleration: Vec2<L>) -> Self {
        let gravity = self.gravity + acceleration;
        let weightless = gravity.is_zero();
        let lanes = L::bits(weightless);
        Self {
            falls: lanes != L::first_lanes(L::WIDTH),
            weightless: if lanes == 0 { None } else { Some(weightless) },
            gravity,
            pull: gravity * L::splat(self.dt),
            ..self
        }
    }

    /// For a caller that cares only for the lanes that have gravity.
    #[inline(always)]
    pub fn all_falling(self) -> Self {
        Self { falls: true, weightless: None, ..self }
    }

    /// Those of some `lanes` that have gravity.
    #[inline(always)]
    pub fn falling(&self, lanes: L::Mask) -> L::Mask {
        let Some(weightless) = self.weightless else { return lanes };
        lanes & !weightless
    }

    /// The `falling` value in the lanes that have gravity, and the `straight` one in the others.
    #[inline(always)]
    pub fn if_falling(&self, falling: Vec2<L>, straight: Vec2<L>) -> Vec2<L> {
        let Some(weightless) = self.weightless else { return falling };
        Vec2::select(weightless, straight, falling)
    }

    /// Whether a particle that lies on a surface and presses on it stays where it is.
    #[inline(always)]
    pub fn rests(&self) -> bool {
        !self.stops
    }

    /// Where a particle with this velocity may be held still by a surface.
    #[inline(always)]
    pub fn may_be_held(&self, velocity: Vec2<L>) -> L::Mask {
        self.falling(L::everywhere(self.rests()) & velocity.is_zero())
    }

    /// The material of a collider that has none of its own.
    #[inline(always)]
    pub fn material(&self) -> Material<L> {
        let Self { restitution, friction, stops, .. } = *self;
        Material { restitution, friction, belt_speed: None, halts: L::everywhere(stops) }
    }
}
