//! What a surface does to a velocity: in an impact, and while it bears a particle.
//!
//! The formulas work in a surface's own coordinates, where x is along it and y is along its normal.

use super::{Vec2, rounding_speed};
use crate::lanes::{Lanes, inlined};

/// The highest speed that a bumper can give a particle. It is the end of the range in which results are accurate, and
/// beyond it the time between two bumpers would underflow.
const FASTEST_KICK: f32 = 1e18;

/// How a collider's surface answers an impact.
#[derive(Clone, Copy)]
pub(crate) struct Material<L: Lanes> {
    pub restitution: L,
    pub friction: L,
    /// How fast the surface slides along itself.
    pub belt_speed: Option<L>,
    /// The lanes in which the surface stops a particle for good.
    pub halts: L::Mask,
}

/// A particle's velocities over some time, in a surface's coordinates.
#[derive(Clone, Copy)]
pub(crate) struct Travel<L> {
    pub mean: Vec2<L>,
    pub end: Vec2<L>,
}

impl<L: Lanes> Material<L> {
    /// The speed at which a particle leaves that arrives at `speed`.
    #[inline(always)]
    pub fn rebound(&self, speed: L) -> L {
        (speed * self.restitution).smaller(speed.larger(L::splat(FASTEST_KICK)))
    }

    /// The velocity after an impact that turns the approach `speed` into `rebound`. Friction is Coulomb's: it takes at
    /// most `friction` times the normal impulse from the `sliding` speed, and never reverses it.
    #[inline(always)]
    pub fn bounce(&self, sliding: L, speed: L, rebound: L) -> Vec2<L> {
        Vec2::new(braked(sliding, self.friction * speed + self.friction * rebound), rebound)
    }

    /// The mean and end velocities of a particle that has the velocity `start`, over a time in which gravity adds
    /// `pull`. Where the particle `rests`, the surface takes what presses on it, and friction acts with that force.
    ///
    /// Friction turns round when the sliding stops, so a slide has up to two parts, each with its own acceleration.
    #[inline(always)]
    pub fn travel(&self, start: Vec2<L>, pull: Vec2<L>, rests: L::Mask) -> Travel<L> {
        L::short(inlined!(|| {
            let (zero, one) = (L::zero(), L::splat(1.0));
            let load = L::select(rests, (-pull.y).larger(zero), zero);
            let lift = pull.y + load;
            let grip = self.friction * load;

            let speed = start.x.abs();
            let sign = start.x.sign();
            let slowing = grip - sign * pull.x;
            let stops = speed.le(slowing);
            let before_stop = (speed / slowing).within(zero, one);
            let after_stop = one - before_stop;
            let end = L::select(stops, braked(pull.x, grip) * after_stop, start.x - sign * slowing);
            let mean = L::select(stops, start.x * before_stop + end * after_stop, start.x + end).times(0.5);
            Travel { mean: Vec2::new(mean, start.y + lift.times(0.5)), end: Vec2::new(end, start.y + lift) }
        }))
    }

    /// Whether a fixed surface with this `normal` holds a particle still against `gravity`, which is so within the
    /// friction cone.
    #[inline(always)]
    pub fn holds(&self, normal: Vec2<L>, gravity: Vec2<L>) -> L::Mask {
        let pressure = -gravity.dot(normal);
        let holds = pressure.positive() & gravity.dot(normal.perp()).abs().le(self.friction * pressure) & !self.halts;
        let Some(belt_speed) = self.belt_speed else { return holds };
        holds & !(belt_speed.abs().positive() & self.friction.positive())
    }
}

/// What is left of a speed when friction has taken at most `grip` of it.
#[inline(always)]
fn braked<L: Lanes>(speed: L, grip: L) -> L {
    speed - speed.within(-grip, grip)
}

/// The face or corner of a collider where a particle meets it.
#[derive(Clone, Copy)]
pub(crate) struct Surface<L> {
    pub normal: Vec2<L>,
    pub velocity: Vec2<L>,
}

impl<L: Lanes> Surface<L> {
    /// A vector in the surface's coordinates.
    #[inline(always)]
    pub fn local(self, vector: Vec2<L>) -> Vec2<L> {
        L::short(inlined!(|| Vec2::new(vector.dot(self.normal.perp()), vector.dot(self.normal))))
    }

    /// How fast a particle moves along the surface.
    #[inline(always)]
    pub fn sliding_speed(self, velocity: Vec2<L>) -> L {
        L::short(inlined!(|| (velocity - self.velocity).dot(self.normal.perp())))
    }

    /// How fast a particle approaches the surface. Negative if it leaves.
    #[inline(always)]
    pub fn closing_speed(self, velocity: Vec2<L>) -> L {
        (self.velocity - velocity).dot(self.normal)
    }

    /// Whether a particle approaches the surface faster than rounding could make it.
    #[inline(always)]
    pub fn is_approached_at(self, velocity: Vec2<L>) -> L::Mask {
        self.closing_speed(velocity).gt(rounding_speed(velocity.max_norm() + self.velocity.max_norm()))
    }
}

/// A surface and what it is made of.
#[derive(Clone, Copy)]
pub(crate) struct Side<L: Lanes> {
    pub surface: Surface<L>,
    pub material: Material<L>,
}

// A belt's speed is added and subtracted as a scalar along the surface. As a vector, it would leave a rounding error
// along the normal.
impl<L: Lanes> Side<L> {
    /// How fast a particle slips over the surface, which may be a belt that runs toward its own -x.
    #[inline(always)]
    pub fn slip(&self, velocity: Vec2<L>) -> L {
        let sliding = self.surface.sliding_speed(velocity);
        let Some(belt_speed) = self.material.belt_speed else { return sliding };
        sliding + belt_speed
    }

    /// The velocity in the world of a particle that has the [slip](Self::slip) `x`, and leaves at `y`.
    #[inline(always)]
    pub fn world_velocity(&self, Vec2 { mut x, y }: Vec2<L>) -> Vec2<L> {
        L::short(inlined!(|| {
            if let Some(belt_speed) = self.material.belt_speed {
                x = x - belt_speed;
            }
            let Surface { normal, velocity } = self.surface;
            velocity + normal * y + normal.perp() * x
        }))
    }

    /// The velocity after an impact with no rebound.
    #[inline(always)]
    pub fn stop_closing(&self, velocity: Vec2<L>) -> Vec2<L> {
        let speed = self.surface.closing_speed(velocity).larger(L::zero());
        self.world_velocity(self.material.bounce(self.slip(velocity), speed, L::zero()))
    }
}
