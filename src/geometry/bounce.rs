//! What an impact does to a velocity.

use super::Vec2;
use crate::lanes::{Lanes, inlined};

/// A bumper speeds a particle up to this and no further. It is the end of the range in which results are accurate, and
/// beyond it the time between two bumpers would underflow.
const FASTEST_KICK: f32 = 1e18;

/// How a collider's surface answers an impact.
#[derive(Clone, Copy)]
pub(crate) struct Material<L: Lanes> {
    pub restitution: L,
    pub friction: L,
    /// How fast the surface slides along itself.
    pub belt_speed: Option<L>,
    /// Where a particle stops for good.
    pub halts: L::Mask,
}

impl<L: Lanes> Material<L> {
    /// The speed at which a particle leaves that arrives at `speed`.
    #[inline(always)]
    pub fn rebound(&self, speed: L) -> L {
        (speed * self.restitution).smaller(speed.larger(L::splat(FASTEST_KICK)))
    }
}

/// The face or corner of a collider where a particle meets it.
#[derive(Clone, Copy)]
pub(crate) struct Surface<L> {
    pub normal: Vec2<L>,
    pub velocity: Vec2<L>,
}

impl<L: Lanes> Surface<L> {
    /// The same surface as a belt: sliding at `speed` along `[normal.y, -normal.x]`.
    #[inline(always)]
    pub fn sliding_at(self, speed: Option<L>) -> Self {
        let Some(speed) = speed else { return self };
        Self { velocity: self.velocity - self.normal.perp() * speed, ..self }
    }

    /// The velocity after an impact that turns the approach `speed` into `rebound`. Friction is Coulomb's: it takes at
    /// most `friction` times the normal impulse from the sliding speed, and never reverses it.
    #[inline(always)]
    pub fn bounce(self, velocity: Vec2<L>, speed: L, rebound: L, friction: L) -> Vec2<L> {
        L::short(inlined!(|| {
            let tangent = self.normal.perp();
            let sliding = (velocity - self.velocity).dot(tangent);
            let grip = friction * speed + friction * rebound;
            self.velocity + self.normal * rebound + tangent * (sliding - sliding.within(-grip, grip))
        }))
    }

    /// The velocity with which a particle slides along the surface, with no bounce and no friction.
    #[inline(always)]
    pub fn slide(self, velocity: Vec2<L>) -> Vec2<L> {
        self.bounce(velocity, L::zero(), L::zero(), L::zero())
    }

    /// How fast a particle approaches the surface. Negative if it leaves.
    #[inline(always)]
    pub fn closing_speed(self, velocity: Vec2<L>) -> L {
        (self.velocity - velocity).dot(self.normal)
    }
}
