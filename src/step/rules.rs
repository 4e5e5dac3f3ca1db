//! The settings of a call, as the step uses them.

use crate::Response;
use crate::geometry::{Material, Vec2};
use crate::lanes::Lanes;

/// The shortest time step and the strongest pull at which a flight that stays within a chart's reach cannot have
/// overflowed. The sieves do not look for that.
const ORDINARY: [f32; 2] = [1e-15, 1e30];

/// What is the same for every particle of a call.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub dt: f32,
    pub response: Response,
    /// Whether there is any gravity. An `Option` here would hold garbage if not, which the compiler multiplies ahead of the
    /// test, and a subnormal product stalls the processor.
    pub falls: bool,
    /// Whether any path but the general one may be used.
    pub fast_paths: bool,
}

impl Rules {
    #[inline]
    pub fn new(dt: f32, response: Response) -> Self {
        let pull = Vec2::from(response.gravity()).max_norm();
        let fast_paths = dt > ORDINARY[0] && pull * dt < ORDINARY[1];
        Self { dt, response, falls: pull > 0.0, fast_paths }
    }

    #[inline(always)]
    pub(super) fn gravity<L: Lanes>(&self) -> Vec2<L> {
        Vec2::splat(self.response.gravity())
    }

    /// The velocity that gravity adds in a whole step.
    #[inline(always)]
    pub(super) fn pull<L: Lanes>(&self) -> Vec2<L> {
        Vec2::splat(self.response.gravity().map(|gravity| gravity * self.dt))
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

    /// That of a collider with none of its own.
    #[inline(always)]
    pub(super) fn material<L: Lanes>(&self) -> Material<L> {
        let (restitution, friction) = (L::splat(self.response.restitution()), L::splat(self.response.friction()));
        Material { restitution, friction, belt_speed: None, halts: L::everywhere(self.response.stops()) }
    }
}
