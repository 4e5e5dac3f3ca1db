//! A particle that touches two surfaces and bounces off neither.
//!
//! Of all velocities, only one slides along both: that of the point where the two planes cross. Between fixed walls it
//! is zero. If the planes are parallel and close in, there is none, and that is a *squeeze*.

use super::{Surface, Vec2};
use crate::lanes::Lanes;

/// Normals whose sine differs by less than this count as parallel. Rounding alone sets those of one surface a few
/// epsilons apart, and those of neighbouring corners some hundreds.
const PARALLEL: f32 = 1e-3;

/// The surface that a particle slid along, and the one that it then met.
#[derive(Clone, Copy)]
pub(crate) struct Wedge<L> {
    pub first: Surface<L>,
    pub second: Surface<L>,
}

impl<L: Lanes> Wedge<L> {
    /// Whether a particle that met the first with the velocity `arriving`, and is `leaving` the second, is caught.
    ///
    /// That is so if it is sent back into the first. It is also so in a shallow groove, if meeting the second alone
    /// would have sent it into the first: without that rule a particle at the bottom would be handed from side to side
    /// for ever.
    #[inline(always)]
    pub fn catches(&self, arriving: Vec2<L>, leaving: Vec2<L>) -> L::Mask {
        let Self { first, second } = *self;
        let (facing, distinct) = (first.normal.dot(second.normal).negative(), !self.is_parallel());
        let in_groove =
            first.closing_speed(second.slide(arriving)).positive() & first.closing_speed(arriving).positive();
        ((facing | distinct) & first.closing_speed(leaving).positive()) | (distinct & in_groove)
    }

    /// The velocity that slides along both, and where there is none.
    #[inline(always)]
    pub fn shared_velocity(&self) -> (Vec2<L>, L::Mask) {
        let (closing, parallel) = (self.second.closing_speed(self.first.velocity), self.is_parallel());
        let along_first = L::select(parallel, L::zero(), closing / self.sine());
        (self.first.velocity + self.first.normal.perp() * along_first, parallel & closing.positive())
    }

    #[inline(always)]
    fn sine(&self) -> L {
        self.first.normal.perp().dot(self.second.normal)
    }

    #[inline(always)]
    fn is_parallel(&self) -> L::Mask {
        self.sine().abs().le(L::splat(PARALLEL))
    }
}
