//! One triangle: putting its corners in order, and its faces and bounds.

use super::{Triangle, face};
use crate::geometry::{OrientedBox, Vec2};
use crate::lanes::{Lanes, Quad};

impl Triangle<f32> {
    /// From corners in any order. Differences are taken in `f64`, so that even a needle has its true normals.
    pub fn new(corners: [[f32; 2]; 3]) -> Self {
        // The longest face is opposite the widest angle, which tells it apart even where the lengths round alike.
        let cosines = [0, 1, 2].map(|at| {
            let [to_next, to_last] = [1, 2].map(|offset| direction(corners[at], corners[(at + offset) % 3]));
            to_next.zip(to_last).map_or(0.0, |(to_next, to_last)| to_next[0] * to_last[0] + to_next[1] * to_last[1])
        });
        let apex = [1, 0].into_iter().fold(2, |widest, at| if cosines[at] < cosines[widest] { at } else { widest });
        let [mut a, mut b, c] = [1, 2, 0].map(|offset| corners[(apex + offset) % 3]);
        if cross(difference(c, a), difference(c, b)) < 0.0 {
            (a, b) = (b, a);
        }
        // A face with no length takes the normal of the other short one, and a point has those of a level segment.
        let ab = normal_of(a, b).unwrap_or(Vec2::new(0.0, 1.0));
        let normals = [ab, normal_of(b, c).unwrap_or(-ab), normal_of(c, a).unwrap_or(-ab)];
        Self { corners: [a, b, c].map(Vec2::from), normals }
    }

    /// A corner and a normal each.
    pub fn quads(&self) -> [Quad; 3] {
        [0, 1, 2].map(|at| [self.corners[at].x, self.corners[at].y, self.normals[at].x, self.normals[at].y])
    }

    /// The corners that the face with some `number` leads from and to.
    pub fn ends(&self, number: usize) -> [Vec2<f32>; 2] {
        [self.corners[number], self.corners[(number + 1) % 3]]
    }

    /// The same face as the lanes meet it.
    pub fn face(&self, number: usize) -> OrientedBox<f32> {
        let [from, to] = self.ends(number);
        let [origin, end] = if number == 1 { [to, from] } else { [from, to] };
        face(origin, end, self.normals[number], 0.0)
    }

    /// The rectangle around the triangle that stands on its longest face, up to rounding.
    ///
    /// A face is never exact, even if it is level. So this rectangle always counts as rotated, which gives the triangle
    /// the wider margins of those: its own x axis is not the world's. That axis is the normal of the longest face,
    /// unless the face is upright.
    pub fn bounding_box(&self) -> OrientedBox<f32> {
        let [a, b, c] = self.corners.map(<[f32; 2]>::from);
        let base = difference(a, b);
        let length = libm::sqrt(base[0] * base[0] + base[1] * base[1]);
        let height = if length > 0.0 { cross(difference(c, a), difference(c, b)) / length } else { 0.0 };
        let normal = self.normals[0];
        let [x, y] =
            [0, 1].map(|axis| (f64::from(a[axis]) + (base[axis] - f64::from(normal[axis]) * height) / 2.0) as f32);
        let [along, across] = [length, height].map(|size| (size as f32 / 2.0).smaller(f32::MAX));
        OrientedBox::rotated(if normal.y == 0.0 {
            [x, y, along, across, normal.y, -normal.x]
        } else {
            [x, y, across, along, normal.x, normal.y]
        })
    }
}

fn difference(from: [f32; 2], to: [f32; 2]) -> [f64; 2] {
    [0, 1].map(|axis| f64::from(to[axis]) - f64::from(from[axis]))
}

fn cross(first: [f64; 2], second: [f64; 2]) -> f64 {
    first[0] * second[1] - first[1] * second[0]
}

/// The unit vector from one point toward another, if they differ.
fn direction(from: [f32; 2], to: [f32; 2]) -> Option<[f64; 2]> {
    let [x, y] = difference(from, to);
    let length = libm::sqrt(x * x + y * y);
    (length > 0.0).then(|| [x / length, y / length])
}

/// The unit vector to the right of that.
fn normal_of(from: [f32; 2], to: [f32; 2]) -> Option<Vec2<f32>> {
    direction(from, to).map(|[x, y]| Vec2::new(y as f32, -x as f32))
}
