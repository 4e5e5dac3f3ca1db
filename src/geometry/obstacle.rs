//! A collider as the formulas see it. Rounding is added to the radius, motion is a change of frame, and a
//! triangle is the one of its faces that matters.

use super::{Disc, OrientedBox, Rotation, Separation, Skin, Spin, Triangle, Triangles, Vec2, tilt};
use crate::lanes::{Lanes, inlined, unlikely};

/// A face of a triangle is measured from a corner, so its skin is at least that at twice the length of the longest
/// from the origin. That is so many times the larger half size of the rectangle around it.
const TRIANGLE_SKIN_HALVES: f32 = 4.0;

/// A collider a lane, where it is at time 0. A property is `None` if no lane has it.
#[derive(Clone, Copy)]
pub(crate) struct Obstacle<'a, L: Lanes> {
    /// For a triangle, the [rectangle around it](Triangle::bounding_box).
    pub core: OrientedBox<L>,
    pub triangles: Option<Triangles<'a, L>>,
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

impl<L: Lanes> Obstacle<'_, L> {
    /// A fixed, sharp and solid rectangle.
    #[inline(always)]
    pub fn plain(core: OrientedBox<L>) -> Self {
        Self { core, triangles: None, rounding: None, one_way: None, absorbs: None, velocity: None, spin: None }
    }

    /// The radius at which a centre touches the core. A negative one stays so.
    #[inline(always)]
    pub fn grown(&self, radius: L) -> L {
        L::short(inlined!(|| {
            let Some(rounding) = self.rounding else { return radius };
            L::select(radius.negative(), radius, radius + rounding)
        }))
    }

    /// The same obstacle for a caller that reads only some `lanes`. No face of a triangle is looked for in the others.
    #[inline(always)]
    pub fn in_lanes(mut self, lanes: L::Mask) -> Self {
        if let Some(triangles) = &mut self.triangles {
            triangles.lanes = triangles.lanes & lanes;
        }
        self
    }

    /// The rectangle that stands for the obstacle beside a `point`: the core, or the nearest face of a triangle.
    #[inline(always)]
    pub fn part_near(&self, point: Vec2<L>) -> OrientedBox<L> {
        let mut part = self.core;
        if let Some(triangles) = self.triangles {
            unlikely();
            part.replace_with(triangles.face_near(self.core, point));
        }
        part
    }

    /// A `skin` that is at least that of the lanes that are triangles.
    #[inline(always)]
    pub fn at_least_triangles(&self, skin: Skin<L>) -> Skin<L> {
        let Some(triangles) = self.triangles else { return skin };
        skin.at_least(L::select(triangles.lanes, self.core.max.max_norm().times(TRIANGLE_SKIN_HALVES), L::zero()))
    }

    #[inline(always)]
    pub fn touches(&self, Disc { center, radius }: Disc<L>) -> L::Mask {
        Disc { center, radius: self.grown(radius) }.touches(&self.part_near(center))
    }

    /// From the core, with no rounding. The normal is in the frame of the [part](Self::part_near) that is nearest.
    #[inline(always)]
    pub fn separation(&self, point: Vec2<L>) -> Separation<L> {
        let part = self.part_near(point);
        Separation::of(part.local_point(point), &part)
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn proximity(&self, disc: Disc<L>) -> Proximity<L> {
        let part = &self.part_near(disc.center);
        let local = part.local_point(disc.center);
        let Separation { distance, normal } = Separation::of(local, part);
        Proximity {
            normal: part.world_vector(normal),
            point: self.surface_point(part, normal, local),
            distance: distance - self.rounding.unwrap_or(L::zero()),
            depth: self.grown(disc.radius) - distance + L::zero(),
        }
    }

    /// The point in the world, at time 0, that has a `normal` and is nearest to a point. Both are local to a `part`.
    #[inline(always)]
    pub fn surface_point(&self, part: &OrientedBox<L>, normal: Vec2<L>, local: Vec2<L>) -> Vec2<L> {
        L::short(inlined!(|| {
            let mut point = part.boundary_point(normal, local);
            if let Some(rounding) = self.rounding {
                point = point + normal * rounding;
            }
            // An infinity would come out of even the identity frame as a NaN.
            part.world_point(point.within(Vec2::splat([f32::MIN; 2]), Vec2::splat([f32::MAX; 2])))
        }))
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
        L::short(inlined!(|| self.one_way.unwrap_or(Vec2::zero()).nonzero()))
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
        L::short(inlined!(|| {
            let Some(velocity) = self.velocity else { return Vec2::zero() };
            // Adding zero turns -0 into 0, which is what an obstacle with no velocity gives.
            let velocity = velocity + Vec2::zero();
            let Some(spin) = self.spin else { return velocity };
            Vec2::select(spin.turns(), velocity + (point - velocity * time - spin.pivot).perp() * spin.rate, velocity)
        }))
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

impl Obstacle<'_, f32> {
    pub fn triangle(&self) -> Option<Triangle<f32>> {
        self.triangles.filter(|triangles| triangles.lanes).map(|triangles| triangles.fetch())
    }

    pub fn is_triangle(&self) -> bool {
        self.triangles.is_some_and(|triangles| triangles.lanes)
    }

    /// The distance from a `point`, less a `tolerance` for a face, so that a face beats a corner that only rounding
    /// makes nearer.
    pub fn precedence(&self, point: Vec2<f32>, tolerance: f32) -> f32 {
        let Separation { distance, normal } = self.separation(point);
        distance - self.grown(0.0) - if tilt(normal) == 0.0 { tolerance } else { 0.0 }
    }

    /// Whether the two keep their places beside each other.
    pub fn moves_like(&self, other: &Obstacle<'_, f32>) -> bool {
        let turning = |spin: Option<Spin<f32>>| spin.filter(|spin| spin.turns()).map(|spin| (spin.rate, spin.pivot));
        self.velocity == other.velocity && turning(self.spin) == turning(other.spin)
    }
}
