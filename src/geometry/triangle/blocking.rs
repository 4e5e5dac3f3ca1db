//! The part of a one-way triangle that blocks: one face, or two and the *ridge* between them.

use super::{Ray, Triangle, face};
use crate::geometry::one_way::can_block;
use crate::geometry::{OrientedBox, Vec2};
use crate::lanes::Lanes;

/// The faces of one-way triangles that let everything pass.
pub(super) type Passing<L> = [<L as Lanes>::Mask; 3];

impl<L: Lanes> Triangle<L> {
    /// The `solid` part, or the [blocking one](Self::blocking_part) in the lanes that have a one-way
    /// `direction`.
    #[inline(always)]
    pub(super) fn or_blocking(
        &self,
        solid: OrientedBox<L>,
        ray: &Ray<L>,
        radius: L,
        direction: Vec2<L>,
        rounding: Option<L>,
    ) -> OrientedBox<L> {
        if !L::any(direction.nonzero()) {
            return solid;
        }
        let blocking = self.blocking_part(ray, radius, direction, rounding.unwrap_or(L::zero()).positive());
        OrientedBox::select(direction.nonzero(), &blocking, &solid)
    }

    /// The same as [`entered_by`](Self::entered_by) for triangles that are one-way. Such a face does not block all
    /// around its ends, so it matters which is taken at the ridge.
    #[inline(always)]
    fn blocking_part(&self, ray: &Ray<L>, radius: L, direction: Vec2<L>, is_rounded: L::Mask) -> OrientedBox<L> {
        let passing @ [passes_ab, passes_bc, passes_ca] = self.passing(direction);
        let (entered, time) = self.entered_by(ray, radius, Some(passing));
        let [a, b, c] = self.corners;
        let ridge = Vec2::select(passes_ab, c, Vec2::select(passes_bc, a, b));
        let has_ridge =
            (passes_ab | passes_bc | passes_ca) & !(passes_ab & (passes_bc | passes_ca)) & !(passes_bc & passes_ca);
        let past_ridge = entered.local_point(ray.start + ray.velocity * time).x - entered.local_point(ridge).x;
        let from_middle = entered.local_point(ridge).x - (entered.min.x + entered.max.x).times(0.5);
        let is_at_ridge = has_ridge & (past_ridge * from_middle.sign()).positive();

        // A rounded ridge blocks as a disc does. At a sharp one, the face that the centre itself would cross must.
        let disc = face(ridge, ridge, self.normals[0], L::zero());
        let crossed = self.entered_by(ray, L::zero(), Some(passing)).0;
        OrientedBox::select(is_at_ridge, &OrientedBox::select(is_rounded, &disc, &crossed), &entered)
    }

    /// A needle that points along the `direction` has no face that can block. It keeps its longest, which blocks
    /// with its end as a segment does.
    #[inline(always)]
    fn passing(&self, direction: Vec2<L>) -> Passing<L> {
        let direction = direction.over(direction.max_norm());
        let [ab, bc, ca] = self.normals;
        let [ab, bc, ca] = [can_block(ab, direction), can_block(bc, direction), can_block(ca, direction)];
        [!ab & (bc | ca), !bc, !ca]
    }
}
