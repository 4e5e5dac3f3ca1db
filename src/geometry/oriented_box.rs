//! A rectangle as the formulas see it: edges in a frame of its own. Rotation is only a change of frame.

use super::Vec2;
use crate::lanes::{Lanes, Quad, inlined};

/// An origin, and the direction `[cos, sin]` of the local x axis.
#[derive(Clone, Copy)]
pub(crate) struct Frame<L> {
    pub origin: Vec2<L>,
    pub axis: Vec2<L>,
}

impl Frame<f32> {
    /// The world's own frame, as a quad. Passing a finite point through it changes no more than the sign of a zero.
    pub const IDENTITY: Quad = [0.0, 0.0, 1.0, 0.0];

    /// `[x, y, cos, sin]`
    #[inline]
    pub fn quad(self) -> Quad {
        [self.origin.x, self.origin.y, self.axis.x, self.axis.y]
    }
}

/// A rectangle a lane.
///
/// Edges are stored rather than a centre and a size: a centre rounds, which would move the surface of a vast floor and
/// open cracks between tiles.
#[derive(Clone, Copy)]
pub(crate) struct OrientedBox<L> {
    pub min: Vec2<L>,
    pub max: Vec2<L>,
    /// `None` if every lane is axis-aligned.
    pub frame: Option<Frame<L>>,
}

impl OrientedBox<f32> {
    pub const PLANE: Self = Self {
        min: Vec2 { x: f32::NEG_INFINITY, y: f32::NEG_INFINITY },
        max: Vec2 { x: f32::INFINITY, y: f32::INFINITY },
        frame: None,
    };
}

impl<L: Lanes> OrientedBox<L> {
    #[inline(always)]
    pub fn aligned([min_x, min_y, max_x, max_y]: [L; 4]) -> Self {
        Self { min: Vec2::new(min_x, min_y), max: Vec2::new(max_x, max_y), frame: None }
    }

    #[inline(always)]
    pub fn rotated([x, y, half_x, half_y, cos, sin]: [L; 6]) -> Self {
        Self::aligned([-half_x, -half_y, half_x, half_y]).in_frame([x, y, cos, sin])
    }

    #[inline(always)]
    pub fn in_frame(self, [x, y, cos, sin]: [L; 4]) -> Self {
        Self { frame: Some(Frame { origin: Vec2::new(x, y), axis: Vec2::new(cos, sin) }), ..self }
    }

    /// For two boxes that both have a frame.
    #[inline(always)]
    pub fn select(mask: L::Mask, yes: &Self, no: &Self) -> Self {
        L::short(inlined!(|| {
            let mut frame = None;
            if let (Some(yes), Some(no)) = (yes.frame, no.frame) {
                let origin = Vec2::select(mask, yes.origin, no.origin);
                frame = Some(Frame { origin, axis: Vec2::select(mask, yes.axis, no.axis) });
            }
            Self { min: Vec2::select(mask, yes.min, no.min), max: Vec2::select(mask, yes.max, no.max), frame }
        }))
    }

    /// An assignment between boxes that both have a frame. After it the compiler still knows whether this one has.
    #[inline(always)]
    pub fn replace_with(&mut self, other: Self) {
        (self.min, self.max) = (other.min, other.max);
        if let (Some(frame), Some(new)) = (&mut self.frame, other.frame) {
            *frame = new;
        }
    }

    /// With each face moved out, and sharp corners.
    #[inline(always)]
    pub fn grown(&self, by: L) -> Self {
        Self { min: self.min - Vec2::both(by), max: self.max + Vec2::both(by), ..*self }
    }

    #[inline(always)]
    pub fn is_rotated(&self) -> L::Mask {
        L::short(inlined!(|| {
            let Some(frame) = self.frame else { return L::everywhere(false) };
            frame.axis.y.abs().positive()
        }))
    }

    /// Whether taking a point into the frame may round it.
    #[inline(always)]
    pub fn has_own_frame(&self) -> L::Mask {
        let Some(frame) = self.frame else { return L::everywhere(false) };
        self.is_rotated() | frame.origin.nonzero()
    }

    /// The size of the subtraction that takes a point into the frame. The identity rounds nothing, and must give the
    /// same as no frame.
    #[inline(always)]
    pub fn offset_from_frame(&self, world: Vec2<L>) -> L {
        let Some(Frame { origin, .. }) = self.frame else { return L::zero() };
        L::select(origin.nonzero(), (world - origin).max_norm(), L::zero())
    }

    /// False for the whole plane.
    #[inline(always)]
    pub fn has_boundary(&self) -> L::Mask {
        self.min.x.finite() | self.min.y.finite() | self.max.x.finite() | self.max.y.finite()
    }

    /// The transform into the frame is the rotation by *minus* the angle.
    #[inline(always)]
    pub fn local_vector(&self, world: Vec2<L>) -> Vec2<L> {
        L::short(inlined!(|| {
            let Some(Frame { axis, .. }) = self.frame else { return world };
            Vec2::new(world.dot(axis), world.y * axis.x - world.x * axis.y)
        }))
    }

    #[inline(always)]
    pub fn local_point(&self, world: Vec2<L>) -> Vec2<L> {
        L::short(inlined!(|| {
            let Some(frame) = self.frame else { return world };
            self.local_vector(world - frame.origin)
        }))
    }

    /// Adding zero turns -0 into 0, so the bits are the same with no frame as with the identity.
    #[inline(always)]
    pub fn world_vector(&self, local: Vec2<L>) -> Vec2<L> {
        L::short(inlined!(|| {
            let Some(Frame { axis, .. }) = self.frame else { return local + Vec2::zero() };
            axis * local.x + axis.perp() * local.y + Vec2::zero()
        }))
    }

    #[inline(always)]
    pub fn world_point(&self, local: Vec2<L>) -> Vec2<L> {
        let rotated = self.world_vector(local);
        let Some(frame) = self.frame else { return rotated };
        rotated + frame.origin
    }

    /// The point of the solid rectangle that is nearest to a local point.
    #[inline(always)]
    pub fn clamp(&self, local: Vec2<L>) -> Vec2<L> {
        local.within(self.min, self.max)
    }

    /// The point of the face or corner with the outward `normal` that is nearest to a point, all of them local. The
    /// whole plane has no boundary, so there it is the point itself.
    #[inline(always)]
    pub fn boundary_point(&self, normal: Vec2<L>, local: Vec2<L>) -> Vec2<L> {
        L::short(inlined!(|| {
            let zero = L::zero();
            let inside = self.clamp(local);
            let point = Vec2::new(
                L::select(normal.x.gt(zero), self.max.x, L::select(normal.x.lt(zero), self.min.x, inside.x)),
                L::select(normal.y.gt(zero), self.max.y, L::select(normal.y.lt(zero), self.min.y, inside.y)),
            );
            Vec2::select(point.finite(), point, local)
        }))
    }
}
