//! A collider as the formulas see it. Rounding is added to the radius, and motion is a change of frame.

use super::{Disc, OrientedBox, Rotation, Separation, Spin, Vec2};
use crate::lanes::Lanes;

/// A collider a lane, where it is at time 0. A property is `None` if no lane has it.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle<L: Lanes> {
    pub core: OrientedBox<L>,
    pub rounding: Option<L>,
    /// The direction of the side that blocks. It has any length, and is zero in the lanes that block from every side.
    pub one_way: Option<Vec2<L>>,
    pub absorbs: Option<L::Mask>,
    pub velocity: Option<Vec2<L>>,
    /// Present only if `velocity` is.
    pub spin: Option<Spin<L>>,
}

/// The closest approach of a circle and an obstacle, in the world.
#[derive(Clone, Copy)]
pub(crate) struct Proximity<L> {
    pub normal: Vec2<L>,
    /// On the obstacle's surface.
    pub point: Vec2<L>,
    /// From that point to the centre, and negative inside.
    pub distance: L,
    /// Negative if the two are apart.
    pub depth: L,
}

impl<L: Lanes> Obstacle<L> {
    /// A fixed, sharp and solid rectangle.
    #[inline(always)]
    pub fn plain(core: OrientedBox<L>) -> Self {
        Self { core, rounding: None, one_way: None, absorbs: None, velocity: None, spin: None }
    }

    /// The radius at which a centre touches the core. A negative one stays so.
    #[inline(always)]
    pub fn grown(&self, radius: L) -> L {
        let Some(rounding) = self.rounding else { return radius };
        L::select(radius.negative(), radius, radius + rounding)
    }

    #[inline(always)]
    pub fn touches(&self, Disc { center, radius }: Disc<L>) -> L::Mask {
        Disc { center, radius: self.grown(radius) }.touches(&self.core)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn proximity(&self, disc: Disc<L>) -> Proximity<L> {
        let local = self.core.local_point(disc.center);
        let Separation { distance, normal } = Separation::of(local, &self.core);
        Proximity {
            normal: self.core.world_vector(normal),
            point: self.surface_point(normal, local),
            distance: distance - self.rounding.unwrap_or(L::zero()),
            depth: self.grown(disc.radius) - distance + L::zero(),
        }
    }

    /// The point in the world, at time 0, that has a local `normal` and is nearest to a local point.
    #[inline(always)]
    pub fn surface_point(&self, normal: Vec2<L>, local: Vec2<L>) -> Vec2<L> {
        let mut point = self.core.boundary_point(normal, local);
        if let Some(rounding) = self.rounding {
            point = point + normal * rounding;
        }
        // An infinity would come out of even the identity frame as a NaN.
        self.core.world_point(point.larger(Vec2::splat([f32::MIN; 2])).smaller(Vec2::splat([f32::MAX; 2])))
    }

    #[inline(always)]
    pub fn spins(&self) -> L::Mask {
        let Some(spin) = self.spin else { return L::everywhere(false) };
        spin.turns()
    }

    #[inline(always)]
    pub fn moves(&self) -> L::Mask {
        self.velocity.unwrap_or(Vec2::zero()).nonzero() | self.spins()
    }

    #[inline(always)]
    pub fn is_one_way(&self) -> L::Mask {
        self.one_way.unwrap_or(Vec2::zero()).nonzero()
    }

    /// Moves `disc` so that it lies relative to the obstacle at time 0 as it does at `time`.
    #[inline(always)]
    pub fn seen_at_start(&self, disc: Disc<L>, time: L) -> Disc<L> {
        Disc { center: disc.center + self.displacement(disc.center, time, -time), ..disc }
    }

    /// The obstacle as it is at time 0, with no motion.
    #[inline(always)]
    pub fn frozen(&self) -> Self {
        Self { velocity: None, spin: None, ..*self }
    }

    /// The velocity of the obstacle's own point that is at `point` at `time`.
    #[cfg_attr(optimised, inline(always))]
    pub fn velocity_at(&self, point: Vec2<L>, time: L) -> Vec2<L> {
        let Some(velocity) = self.velocity else { return Vec2::zero() };
        // Adding zero turns -0 into 0, which is what an obstacle with no velocity gives.
        let velocity = velocity + Vec2::zero();
        let Some(spin) = self.spin else { return velocity };
        Vec2::select(spin.turns(), velocity + (point - velocity * time - spin.pivot).perp() * spin.rate, velocity)
    }

    /// How far the obstacle's own point that is at `point` at `time` moves in `duration`, which may be negative.
    #[cfg_attr(optimised, inline(always))]
    pub fn displacement(&self, point: Vec2<L>, time: L, duration: L) -> Vec2<L> {
        let velocity = self.velocity.unwrap_or(Vec2::zero());
        let Some(spin) = self.spin else { return velocity * duration };
        let swing = Rotation::by(spin.rate * duration).displacement(point - velocity * time - spin.pivot);
        velocity * duration + Vec2::select(spin.turns(), swing, Vec2::zero())
    }
}
