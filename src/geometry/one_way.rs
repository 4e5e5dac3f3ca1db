//! A collider that blocks from one side.
//!
//! It blocks with one face, and the centre decides: a particle is blocked if its centre is on or outside that face, and
//! it is not moving outward. Neither depends on where along the face it is, so a row of pieces acts as one.
//!
//! The three kinds of shape differ in what they do at the ends of the face:
//! - A sharp one has no corners. Its face is raised by the particle's radius, and met by the centre alone.
//! - A rounded one keeps the arcs beside its face. Without them the outer side of a bend in a chain would have a gap.
//! - A disc has no face, and blocks with the half of its rim that the direction points to.
//!
//! A triangle blocks with each face that would block as a segment, so a roof does with two.

use core::f32::consts::FRAC_1_SQRT_2;

use super::{Obstacle, OrientedBox, Skin, Vec2};
use crate::lanes::{Lanes, inlined};

/// How many units of skin a centre may be below the face and still count as on it. The rounding errors of the centre,
/// of the face and of the caller who places the collider come to a few units at most.
const SLACK_UNITS: f32 = 16.0;
/// The longer face wins if the other points at most this many times as much along the direction. Else rounding would
/// choose the face of a plank at 45 degrees.
const LONG_FACE_BIAS: f32 = 1.01;
/// The same for a segment, whose ends are no faces: it blocks until it is within 3.6 degrees of the direction.
const SEGMENT_BIAS: f32 = 16.0;
/// The least cosine between a disc's normal and the direction that counts as positive. Rounding leaves a few epsilons
/// of a right angle.
const MIN_FACING: f32 = 16.0 * f32::EPSILON;

/// Whether a segment blocks with the side that has this `normal`.
#[inline(always)]
pub(super) fn can_block<L: Lanes>(normal: Vec2<L>, direction: Vec2<L>) -> L::Mask {
    direction.dot(normal).times(SEGMENT_BIAS).ge(direction.dot(normal.perp()).abs())
}

/// Whether a box of some `size` blocks with a face at a constant x, given the `direction` in its frame.
#[inline(always)]
fn blocks_by_x<L: Lanes>(size: Vec2<L>, direction: Vec2<L>) -> L::Mask {
    L::short(inlined!(|| {
        let bias = L::select(size.x.smaller(size.y).positive(), L::splat(LONG_FACE_BIAS), L::splat(SEGMENT_BIAS));
        let Vec2 { x: across, y: up } = direction.abs();
        let is_tall = size.y.gt(size.x);
        L::select(is_tall, across * bias, across).gt(L::select(is_tall, up, up * bias))
    }))
}

/// The blocking side of an obstacle a lane, for particles of some radius. Vectors are in the obstacle's frame.
#[derive(Clone, Copy)]
pub(super) struct OneWay<L: Lanes> {
    /// The lanes that are one-way at all, and those of them that are sharp, or a disc.
    lanes: L::Mask,
    pub is_sharp: L::Mask,
    is_disc: L::Mask,
    /// The outward normal of the face, or for a disc the direction.
    pub outward: Vec2<L>,
    /// The least height along `outward` at which a centre is blocked. For a disc, the least distance from the middle.
    threshold: L,
}

impl<L: Lanes> OneWay<L> {
    /// `None` if no lane is one-way. The `core` is the obstacle's part that is met, and the `radius` includes its
    /// rounding.
    #[cfg_attr(optimised, inline(always))]
    pub fn of(obstacle: &Obstacle<'_, L>, core: &OrientedBox<L>, radius: L, skin: Skin<L>) -> Option<Self> {
        let world = obstacle.one_way?;
        let lanes = obstacle.is_one_way();
        if !L::any(lanes) {
            return None;
        }
        let direction = core.local_vector(world.over(world.max_norm()));
        let size = core.max - core.min;
        let by_x = blocks_by_x(size, direction);
        let sign = L::select(by_x, direction.x, direction.y).sign();
        let corner = Vec2::select(sign.negative(), -core.min, core.max);
        let face = L::select(by_x, corner.x, corner.y);
        let normal = Vec2::select(by_x, Vec2::new(sign, L::zero()), Vec2::new(L::zero(), sign));

        // A small particle meets an arc below the level of the rounded face, and must be held for 45 degrees of it.
        let rounding = obstacle.rounding.unwrap_or(L::zero());
        let level = face + rounding.smaller(radius.times(FRAC_1_SQRT_2));
        let is_disc = lanes & rounding.positive() & !size.nonzero();
        Some(Self {
            lanes,
            is_sharp: lanes & !rounding.positive(),
            is_disc,
            outward: Vec2::select(is_disc, direction, normal),
            threshold: L::select(is_disc, rounding, level) - skin.units(SLACK_UNITS),
        })
    }

    /// The core and the radius to test a particle with. A sharp face is moved out by the radius, which becomes zero.
    #[inline(always)]
    pub fn raised(&self, core: &OrientedBox<L>, radius: L) -> (OrientedBox<L>, L) {
        L::short(inlined!(|| {
            let rise = L::select(self.is_sharp, radius.larger(L::zero()), L::zero());
            let raise = self.outward * rise;
            let min = Vec2::new(
                L::select(raise.x.negative(), core.min.x + raise.x, core.min.x),
                L::select(raise.y.negative(), core.min.y + raise.y, core.min.y),
            );
            let max = Vec2::new(
                L::select(raise.x.positive(), core.max.x + raise.x, core.max.x),
                L::select(raise.y.positive(), core.max.y + raise.y, core.max.y),
            );
            (OrientedBox { min, max, ..*core }, radius - rise)
        }))
    }

    #[inline(always)]
    pub fn has_face(&self) -> L::Mask {
        self.lanes & !self.is_disc
    }

    #[inline(always)]
    pub fn inward_speed(&self, velocity: Vec2<L>) -> L {
        -velocity.dot(self.outward)
    }

    /// The normal of a contact that has the `normal` of the [raised](Self::raised) core.
    #[inline(always)]
    pub fn normal(&self, normal: Vec2<L>) -> Vec2<L> {
        Vec2::select(self.is_sharp, self.outward, normal)
    }

    /// How far a centre is past the end of a sharp face. Zero in the other lanes.
    #[inline(always)]
    pub fn past_end(&self, core: &OrientedBox<L>, center: Vec2<L>) -> L {
        L::select(self.is_sharp, (center - core.clamp(center)).dot(self.outward.perp()).abs(), L::zero())
    }

    /// Whether a centre that touches the `core` at a `normal` is blocked. It moves outward only if faster than `noise`.
    #[inline(always)]
    pub fn blocks(
        &self,
        core: &OrientedBox<L>,
        center: Vec2<L>,
        velocity: Vec2<L>,
        normal: Vec2<L>,
        noise: L,
    ) -> L::Mask {
        L::short(inlined!(|| {
            let outward = Vec2::select(self.is_disc, normal, self.outward);
            let height = Vec2::select(self.is_disc, center - core.min, center).dot(outward);
            let faces = !self.is_disc | normal.dot(self.outward).gt(L::splat(MIN_FACING));
            !self.lanes | (faces & height.ge(self.threshold) & velocity.dot(outward).le(noise))
        }))
    }
}
