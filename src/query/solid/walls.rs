//! The walls that a way out must not cross. A particle under a press that has stopped must not come out below the
//! floor.

use super::escape::Escape;
use crate::geometry::{Cast, CastPair, Disc, Obstacle, OrientedBox, Vec2};
use crate::lanes::Lanes;

impl Escape<'_> {
    /// Whether the path to a `position` beside the collider `exit_id` leads from one side of a wall to the other.
    pub(super) fn is_across_a_wall(&self, position: Vec2<f32>, exit_id: u32) -> bool {
        let path = Cast::bare(Disc { center: self.center, radius: self.offset / 4.0 }, position - self.center);
        let (middle, half) = path.swept_box(1.0);
        let mut is_across = false;
        self.solid.scene.visit_near(middle, half, &mut |id| {
            let obstacle = self.solid.scene.colliders.obstacle(id);
            let sharp = Obstacle { triangles: obstacle.triangles, ..Obstacle::plain(obstacle.core) };
            let may_cross = || {
                if obstacle.is_triangle() {
                    self.may_cross_triangle(&obstacle, &sharp, exit_id)
                } else {
                    self.may_cross_box(&obstacle.core, position)
                }
            };
            is_across |=
                self.solid.includes(&obstacle) && may_cross() && CastPair::in_sweep(&path, &sharp, 1.0).sweep().found;
        });
        is_across
    }

    /// Whether a box has the centre on or beyond one face, and the `position` beyond the opposite one.
    fn may_cross_box(&self, core: &OrientedBox<f32>, position: Vec2<f32>) -> bool {
        let OrientedBox { min, max, .. } = *core;
        let (from, to) = (core.local_point(self.center), core.local_point(position));
        let crosses = |from: f32, to: f32, min: f32, max: f32| {
            let slack = ((max - min) / 2.0).smaller(self.offset);
            (from > max - slack && to < min) || (from < min + slack && to > max)
        };
        crosses(from.x, to.x, min.x, max.x) || crosses(from.y, to.y, min.y, max.y)
    }

    /// A triangle has no opposite faces. So any path through one that does not have the centre crosses it, unless it
    /// ends at an open face of the centre's own collider.
    fn may_cross_triangle(&self, obstacle: &Obstacle<f32>, sharp: &Obstacle<f32>, exit_id: u32) -> bool {
        !self.is_in_polygon(obstacle) && exit_id != self.own_id && sharp.separation(self.center).distance > -self.offset
    }
}
