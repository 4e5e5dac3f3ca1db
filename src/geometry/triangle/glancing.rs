//! A path that passes near a corner. The face is [chosen](super::Triangle::entered_by) a little further in than a touch,
//! and a glancing path gets that far only beyond the corner. It would meet the end of the next face, which is no surface.
//!
//! So the face that the line of the path crosses is found from how far the corners are to the side of that line.

use super::{Ray, Triangle};
use crate::geometry::{Disc, OrientedBox, Skin, Vec2};
use crate::lanes::{Lanes, inlined, unrolled};

/// A face is chosen so many units inside the radius of a touch. The rest of that unit keeps the choice outside the
/// triangle itself.
const PROBE_UNITS: f32 = 0.75;
/// A touch that is at most so many units to the side of a face counts as one on that face.
const BESIDE_UNITS: f32 = 0.25;

/// How near to a triangle a centre a lane must come for it to matter.
#[derive(Clone, Copy)]
pub(in crate::geometry) struct Radii<L> {
    pub skin: Skin<L>,
    /// A path that comes so near has a hit.
    pub touch: L,
    /// A particle that starts so near is pushed out, wherever it heads.
    pub push: L,
}

impl<L: Lanes> Radii<L> {
    /// The radius at which a face is chosen.
    #[inline(always)]
    pub(super) fn probe(&self) -> L {
        self.touch - self.skin.units(PROBE_UNITS)
    }
}

impl<L: Lanes> Triangle<L> {
    /// The face that a `ray` truly meets first, given the one that it has `entered` at some `time`.
    ///
    /// If the whole line of the ray passes by, the answer is NaN, which nothing hits. So a particle that slides over a
    /// joint does not press on the faces below it, although they are within its skin.
    #[inline(always)]
    pub(super) fn first_met(&self, ray: &Ray<L>, radii: Radii<L>, entered: &OrientedBox<L>, time: L) -> OrientedBox<L> {
        let Radii { skin, touch, push } = radii;
        let left = ray.velocity.direction().0.perp();
        let [a, b, c] = self.corners;
        let aside = [(a - ray.start).dot(left), (b - ray.start).dot(left), (c - ray.start).dot(left)];
        let heights = self.heights(ray.start);
        let greatest_height = heights[0].larger(heights[1]).larger(heights[2]);
        let [ab, bc, ca] = self.normals;
        let is_closing =
            [ab.dot(ray.velocity).negative(), bc.dot(ray.velocity).negative(), ca.dot(ray.velocity).negative()];

        let mut crosses = [L::everywhere(false); 3];
        let mut rests_on = crosses;
        unrolled::<3>(inlined!(|face| {
            let is_ahead = is_closing[face] & heights[face].gt(touch);
            let (raised, slack) = (self.normals[face].dot(left) * touch, skin.units(BESIDE_UNITS));
            crosses[face] = is_ahead & (aside[face] + raised).ge(-slack) & (aside[(face + 1) % 3] + raised).le(slack);
            rests_on[face] = is_ahead & heights[face].ge(greatest_height) & heights[face].le(touch + skin.units(3.0));
        }));
        // A path that only grazes a corner meets the face that it starts on, as it does that of a rectangle.
        let goes_in = entered.local_vector(ray.velocity).y.negative();
        let grazes = !(goes_in | crosses[0] | crosses[1] | crosses[2]);
        unrolled::<3>(inlined!(|face| crosses[face] = crosses[face] | (grazes & rests_on[face])));
        let mut crossed = self.chosen_face(crosses[0], crosses[2], L::zero());

        // Rounding must not let a path over the end of one shorter face, and on into the other. So the face is drawn out
        // beyond their corner. That is at the least x of the second face, and at the greatest of the third.
        let (start, velocity) = (crossed.local_point(ray.start), crossed.local_vector(ray.velocity));
        let end = start.x + velocity.x * ((radii.probe() - start.y) / velocity.y).smaller(time);
        let heads_for_both = !crosses[0] & is_closing[1] & is_closing[2];
        let [past_min, past_max] = [!crosses[2] & velocity.x.negative(), crosses[2] & velocity.x.positive()];
        crossed.min.x = L::select(heads_for_both & past_min, end.smaller(crossed.min.x), crossed.min.x);
        crossed.max.x = L::select(heads_for_both & past_max, end.larger(crossed.max.x), crossed.max.x);
        let part = OrientedBox::select(crosses[0] | crosses[1] | crosses[2], &crossed, entered);

        let leftmost = aside[0].larger(aside[1]).larger(aside[2]);
        let rightmost = aside[0].smaller(aside[1]).smaller(aside[2]);
        let needs_push = Disc { center: ray.start, radius: push }.touches(&part);
        let nowhere = OrientedBox { min: Vec2::splat([f32::NAN; 2]), max: Vec2::splat([f32::NAN; 2]), ..part };
        OrientedBox::select(rightmost.larger(-leftmost).gt(touch) & !needs_push, &nowhere, &part)
    }
}
