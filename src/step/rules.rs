//! The settings of a call, as the step uses them.

use crate::Response;
use crate::geometry::{Material, Vec2};
use crate::lanes::Lanes;

/// The fast paths do not test for overflow, so they run only with a time step above this and a pull below
/// [`MAX_FAST_PATH_PULL`]. A flight that stays within the area that they cover then cannot have overflowed.
const MIN_FAST_PATH_DT: f32 = 1e-15;
/// The limit on the velocity that gravity adds in a step, for the fast paths.
const MAX_FAST_PATH_PULL: f32 = 1e30;

/// What is the same for every particle of a call.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub dt: f32,
    pub response: Response,
    /// The velocity that gravity adds in a whole step.
    pub pull: [f32; 2],
    /// Whether there is any gravity. Gravity is not an `Option`, because `None` would hold garbage that the compiler
    /// multiplies ahead of the test, and a subnormal product stalls the processor.
    pub falls: bool,
    /// Whether any path but the general one may be used.
    pub fast_paths: bool,
}

impl Rules {
    #[inline]
    pub fn new(dt: f32, response: Response) -> Self {
        let strength = Vec2::from(response.gravity()).max_norm();
        let fast_paths = dt > MIN_FAST_PATH_DT && strength * dt < MAX_FAST_PATH_PULL;
        let pull = response.gravity().map(|gravity| gravity * dt);
        Self { dt, response, pull, falls: strength > 0.0, fast_paths }
    }

    #[inline(always)]
    pub(super) fn gravity<L: Lanes>(&self) -> Vec2<L> {
        Vec2::splat(self.response.gravity())
    }

    #[inline(always)]
    pub(super) fn pull<L: Lanes>(&self) -> Vec2<L> {
        Vec2::splat(self.pull)
    }

    #[inline(always)]
    pub(super) fn max_bounces(&self) -> usize {
        self.response.max_bounces().into()
    }

    /// Whether a particle that lies on a surface and presses on it stays where it is.
    #[inline(always)]
    pub(super) fn rests(&self) -> bool {
        !self.response.stops()
    }

    /// Where a particle with this velocity may be held still by a surface.
    #[inline(always)]
    pub(super) fn may_be_held<L: Lanes>(&self, velocity: Vec2<L>) -> L::Mask {
        L::everywhere(self.falls && self.rests()) & velocity.taxicab_norm().le(L::zero())
    }

    /// The material of a collider that has none of its own.
    #[inline(always)]
    pub(super) fn material<L: Lanes>(&self) -> Material<L> {
        let restitution = L::splat(self.response.restitution());
        let friction = L::splat(self.response.friction());
        Material { restitution, friction, belt_speed: None, halts: L::everywhere(self.response.stops()) }
    }
}
