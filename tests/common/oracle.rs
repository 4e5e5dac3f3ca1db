//! Geometry in `f64`, by other methods than the crate's. A shape here is its corners in the world.

use circle_rect::{Circle, Shape};

pub type Point = [f64; 2];

pub fn wide(point: [f32; 2]) -> Point {
    point.map(f64::from)
}

pub fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

/// `from + direction * amount`
pub fn along(from: Point, direction: Point, amount: f64) -> Point {
    [from[0] + direction[0] * amount, from[1] + direction[1] * amount]
}

pub fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub fn length(a: Point) -> f64 {
    a[0].hypot(a[1])
}

/// A finite rectangle.
pub struct Polygon {
    center: Point,
    half: Point,
    axes: [Point; 2],
    corners: [Point; 4],
}

impl Polygon {
    pub fn new(shape: Shape) -> Self {
        let (center, half, axis) = match shape {
            Shape::Aligned(rect) => {
                let (min, size) = (wide(rect.min()), minus(wide(rect.max()), wide(rect.min())));
                (along(min, size, 0.5), size.map(|size| size / 2.0), [1.0, 0.0])
            }
            Shape::Rotated(rect) => (wide(rect.center()), wide(rect.half()), wide(rect.axis())),
        };
        let [cos, sin] = axis.map(|part| part / length(axis));
        let axes = [[cos, sin], [-sin, cos]];
        let corner = |[x, y]: Point| along(along(center, axes[0], x * half[0]), axes[1], y * half[1]);
        Self { center, half, axes, corners: [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(corner) }
    }

    /// The separating axis test, on the two face normals and the direction from each corner to the centre.
    pub fn separating_axes_touch(&self, center: Point, radius: f64) -> bool {
        let from_corners = self.corners.map(|corner| minus(center, corner));
        self.axes.iter().chain(&from_corners).all(|&axis| {
            let shadow = from_corners.map(|offset| dot(offset, axis));
            let reach = radius * length(axis);
            shadow.iter().any(|&at| at <= reach) && shadow.iter().any(|&at| at >= -reach)
        })
    }

    /// The textbook test with four early exits.
    pub fn early_out_touches(&self, center: Point, radius: f64) -> bool {
        let ([dx, dy], [half_x, half_y]) =
            (self.axes.map(|axis| dot(minus(center, self.center), axis).abs()), self.half);
        if dx > half_x + radius || dy > half_y + radius {
            return false;
        }
        dx <= half_x || dy <= half_y || (dx - half_x).hypot(dy - half_y) <= radius
    }

    /// The distance to the nearest of the four sides, negative inside.
    pub fn distance(&self, point: Point) -> f64 {
        let nearest = length(offset_from_sides(&self.corners, point));
        if self.early_out_touches(point, 0.0) { -nearest } else { nearest }
    }

    /// The direction in which the distance grows, at a point outside.
    pub fn normal(&self, point: Point) -> Point {
        let away = offset_from_sides(&self.corners, point);
        away.map(|part| part / length(away))
    }

    /// When a circle that starts clear first touches.
    pub fn first_touch(&self, start: Point, velocity: Point, radius: f64, dt: f64) -> Option<f64> {
        first_time_within(|time| self.distance(along(start, velocity, time)), radius, dt)
    }
}

/// Any polygon.
pub struct Outline(Vec<Point>);

impl Outline {
    pub fn new(corners: &[[f32; 2]]) -> Self {
        Self(corners.iter().copied().map(wide).collect())
    }

    /// The distance to the nearest side. It is negative inside, from where a ray crosses an odd number of sides.
    pub fn distance(&self, point @ [x, y]: Point) -> f64 {
        let crosses =
            |&[[ax, ay], [bx, by]]: &[Point; 2]| (ay > y) != (by > y) && x < ax + (bx - ax) * (y - ay) / (by - ay);
        let nearest = length(offset_from_sides(&self.0, point));
        if sides(&self.0).filter(crosses).count() % 2 == 1 { -nearest } else { nearest }
    }

    /// When a circle that starts clear first touches a convex one.
    pub fn first_touch(&self, start: Point, velocity: Point, radius: f64, dt: f64) -> Option<f64> {
        first_time_within(|time| self.distance(along(start, velocity, time)), radius, dt)
    }
}

fn sides(corners: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    corners.iter().zip(corners.iter().cycle().skip(1)).map(|(&start, &end)| [start, end])
}

/// To a point from the nearest point on any side.
fn offset_from_sides(corners: &[Point], point: Point) -> Point {
    let offset_from_side = |[start, end]: [Point; 2]| {
        let (offset, run) = (minus(point, start), minus(end, start));
        let share = if run == [0.0; 2] { 0.0 } else { (dot(offset, run) / dot(run, run)).clamp(0.0, 1.0) };
        along(offset, run, -share)
    };
    sides(corners).map(offset_from_side).min_by(|a, b| dot(*a, *a).total_cmp(&dot(*b, *b))).unwrap()
}

/// The `distance` to a convex shape along a line is convex. So a ternary search finds its least value, and bisection
/// the moment before that at which it equals the radius.
fn first_time_within(distance: impl Fn(f64) -> f64, radius: f64, dt: f64) -> Option<f64> {
    let (mut low, mut high) = (0.0, dt);
    for _ in 0..90 {
        let (early, late) = (low + (high - low) / 3.0, high - (high - low) / 3.0);
        if distance(early) <= distance(late) { high = late } else { low = early }
    }
    (distance(high) <= radius).then(|| {
        let mut low = 0.0;
        for _ in 0..60 {
            let middle = f64::midpoint(low, high);
            if distance(middle) <= radius { high = middle } else { low = middle }
        }
        high
    })
}

/// How far the crate's idea of a distance may be from the true one: the bound that docs/conventions.md derives.
pub fn error_bound(circle: Circle, shape: Shape) -> f64 {
    let (center, epsilon) = (wide(circle.center()), f64::from(f32::EPSILON));
    let own = f64::from(circle.radius()).max(Polygon::new(shape).distance(center).abs());
    match shape {
        Shape::Aligned(_) => 2.0 * epsilon * own,
        Shape::Rotated(rect) => 2.0 * epsilon * own + 3.0 * epsilon * length(minus(center, wide(rect.center()))),
    }
}
