//! A closed chain of walls that have no thickness.

use circle_rect as cr;

pub struct Outline(pub Vec<[f32; 2]>);

impl Outline {
    pub fn walls(&self) -> impl Iterator<Item = cr::Collider> {
        self.sides().map(|[from, to]| cr::Collider::capsule(from, to, 0.0))
    }

    /// A ray from inside crosses an odd number of the sides.
    pub fn holds(&self, [x, y]: [f32; 2]) -> bool {
        let crosses =
            |[[ax, ay], [bx, by]]: &[[f32; 2]; 2]| (*ay > y) != (*by > y) && x < ax + (bx - ax) * (y - ay) / (by - ay);
        self.sides().filter(crosses).count() % 2 == 1
    }

    pub fn sides(&self) -> impl Iterator<Item = [[f32; 2]; 2]> {
        self.0.iter().zip(self.0.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
    }
}
