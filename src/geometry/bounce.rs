//! What an impact does to a velocity.

use super::Vec2;
use crate::lanes::Lanes;

/// The face or corner of a collider where a particle meets it.
#[derive(Clone, Copy)]
pub(crate) struct Surface<L> {
    pub normal: Vec2<L>,
    pub velocity: Vec2<L>,
}

impl<L: Lanes> Surface<L> {
    /// The velocity after an impact at the approach `speed`. Friction is Coulomb's: it takes at most `friction` times
    /// the normal impulse from the sliding speed, and never reverses it.
    #[inline(always)]
    pub fn bounce(self, velocity: Vec2<L>, speed: L, restitution: L, friction: L) -> Vec2<L> {
        let tangent = self.normal.perp();
        let sliding = (velocity - self.velocity).dot(tangent);
        let rebound = speed * restitution;
        let grip = friction * speed + friction * rebound;
        self.velocity + self.normal * rebound + tangent * (sliding - sliding.within(-grip, grip))
    }

    #[inline(always)]
    fn blocks(self, velocity: Vec2<L>) -> L::Mask {
        (velocity - self.velocity).dot(self.normal).lt(L::splat(0.0))
    }
}

/// Whether a particle that met `first` with the velocity `arriving`, slid into `second` and is `leaving` that, has
/// nowhere to go if it touches both and bounces off neither.
///
/// That is so if the two face each other and it is sent back into the first. It is also so in a shallow groove, if
/// meeting the second alone would have sent it into the first: without that rule a particle at the bottom would be
/// handed from side to side for ever.
#[inline(always)]
pub(crate) fn caught_between<L: Lanes>(
    [first, second]: [Surface<L>; 2],
    arriving: Vec2<L>,
    leaving: Vec2<L>,
) -> L::Mask {
    let zero = L::splat(0.0);
    let facing = first.normal.dot(second.normal).lt(zero);
    let along_second = second.bounce(arriving, zero, zero, zero);
    // Two normals that differ by rounding alone are one surface, not a groove.
    let distinct = first.normal.dot(second.normal.perp()).abs().gt(L::splat(1e-3));
    (facing & first.blocks(leaving)) | (distinct & first.blocks(along_second) & first.blocks(arriving))
}
