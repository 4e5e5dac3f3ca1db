//! The boundary of a collider as points, for drawing.

use core::f64::consts::TAU;

use super::{Collider, Core, Shape};
use crate::geometry::{OrientedBox, Triangle, Vec2};
use crate::memory::ShortList;

/// A whole turn of a rounding takes so many chords. They lie within 0.5% of the rounding of the arc.
const CHORDS_PER_TURN: f64 = 32.0;

/// The distinct corners of a core, which turn from +x toward +y.
type Corners = ShortList<[f32; 2], 4>;

impl Collider {
    /// Points of the boundary, rounding included, to draw as a closed loop or to fill. They turn from +x toward +y, and
    /// the first is not repeated at the end.
    ///
    /// A sharp collider gives its corners, so a segment gives two points. A rounding gives 32 points for a whole turn.
    /// An endless rectangle has infinite coordinates, so clamp those to your view. A collider that has a NaN, or an
    /// invalid corner or rounding, gives no points.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// let tile = cr::Collider::new(cr::Rect::from_xywh(0.0, 0.0, 4.0, 2.0));
    /// assert!(tile.outline().eq([[0.0, 0.0], [4.0, 0.0], [4.0, 2.0], [0.0, 2.0]]));
    ///
    /// let peg = cr::Collider::circle([0.0, 0.0], 5.0);
    /// assert!(peg.outline().all(|[x, y]| (x.hypot(y) - 5.0).abs() < 1e-5));
    /// ```
    pub fn outline(&self) -> impl Iterator<Item = [f32; 2]> + Clone + use<> {
        let mut corners = Corners::default();
        let rounding = self.rounding;
        if super::is_finite_and_not_negative(rounding) {
            self.list_corners(&mut corners);
        }
        let arcs: [Option<Arc>; 4] = core::array::from_fn(|at| (at < corners.len()).then(|| Arc::at(&corners, at)));
        arcs.into_iter().flatten().flat_map(move |arc| arc.points(rounding))
    }

    fn list_corners(&self, corners: &mut Corners) {
        let mut add = |corner: Vec2<f32>| {
            if !corners.contains(&corner.into()) {
                corners.push(corner.into());
            }
        };
        match self.core {
            Core::Rect(shape) if shape.is_nan() => {}
            Core::Rect(shape) => {
                let core @ OrientedBox { min, max, .. } = shape.oriented_box();
                let local = [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)];
                let is_aligned = matches!(shape, Shape::Aligned(_));
                local.into_iter().for_each(|corner| add(if is_aligned { corner } else { core.world_point(corner) }));
            }
            Core::Triangle(given) if given.as_flattened().iter().all(|value| value.is_finite()) => {
                Triangle::new(given).corners.into_iter().for_each(add);
            }
            Core::Triangle(_) => {}
        }
    }
}

/// The directions in which a rounding reaches out from one corner.
#[derive(Clone, Copy)]
struct Arc {
    center: [f32; 2],
    /// In radians.
    start: f64,
    turn: f64,
}

impl Arc {
    fn at(corners: &[[f32; 2]], at: usize) -> Self {
        let [before, center, after] = [corners.len() - 1, 0, 1].map(|offset| corners[(at + offset) % corners.len()]);
        if corners.len() == 1 {
            return Self { center, start: 0.0, turn: TAU };
        }
        let [arriving, leaving] = [way(before, center), way(center, after)];
        let cross = arriving[0] * leaving[1] - arriving[1] * leaving[0];
        let turn = libm::atan2(cross.abs(), arriving[0] * leaving[0] + arriving[1] * leaving[1]);
        Self { center, start: libm::atan2(-arriving[0], arriving[1]), turn }
    }

    fn points(self, rounding: f32) -> impl Iterator<Item = [f32; 2]> + Clone {
        // A quarter turn that rounding has made a little longer needs no further chord.
        let chords = if rounding > 0.0 { libm::ceil(self.turn / TAU * CHORDS_PER_TURN - 1e-3) as u32 } else { 0 };
        let is_closed = self.turn == TAU && chords > 0;
        (0..=chords - u32::from(is_closed)).map(move |chord| {
            let (sin, cos) = libm::sincos(self.start + self.turn * f64::from(chord) / f64::from(chords.max(1)));
            let [x, y] = self.center.map(f64::from);
            [(x + cos * f64::from(rounding)) as f32, (y + sin * f64::from(rounding)) as f32]
        })
    }
}

/// From one corner to the next. An infinite coordinate counts as the largest finite one.
fn way(from: [f32; 2], to: [f32; 2]) -> [f64; 2] {
    let finite = |value: f32| f64::from(value.clamp(f32::MIN, f32::MAX));
    [0, 1].map(|axis| finite(to[axis]) - finite(from[axis]))
}
