//! The loop that most games write: move along one axis, look at one tile, and turn round if it is solid. It has no sweep,
//! no corners and no friction.

use circle_rect::{Collider, Response};

pub const TILE: f32 = 16.0;

/// A byte a tile, from the origin.
pub struct TileMap {
    pub size: [usize; 2],
    pub solid: Vec<bool>,
}

impl TileMap {
    /// It knows nothing of the `colliders` that are not tiles.
    pub fn new(colliders: &[Collider]) -> Self {
        let tiles = colliders.iter().filter(|collider| is_tile(collider));
        let corners = Vec::from_iter(tiles.map(|tile| tile.bounds().min().map(line)));
        let size = [0, 1].map(|axis| corners.iter().map(|corner| corner[axis] + 1).max().unwrap_or(0));
        let mut solid = vec![false; size[0] * size[1]];
        corners.iter().for_each(|[column, row]| solid[row * size[0] + column] = true);
        Self { size, solid }
    }

    #[inline(always)]
    pub fn place(&self, column: usize, row: usize) -> Option<usize> {
        (column < self.size[0] && row < self.size[1]).then(|| row * self.size[0] + column)
    }

    #[inline(always)]
    fn is_solid(&self, x: f32, y: f32) -> bool {
        self.place(line(x), line(y)).is_some_and(|at| self.solid[at])
    }

    /// With branches if `BRANCHES`, which wins when few particles hit, and else with arithmetic on the outcome.
    pub fn step<const BRANCHES: bool>(&self, [x, y, vx, vy, radius]: [&mut Vec<f32>; 5], dt: f32, response: Response) {
        let (fall, turn) = (response.gravity()[1] * dt, -response.restitution());
        let advance = |at: &mut f32, speed: &mut f32, is_blocked: bool| match (BRANCHES, is_blocked) {
            (true, true) => *speed *= turn,
            (true, false) => *at += *speed * dt,
            (false, _) => {
                (*at, *speed) =
                    (*at + *speed * [dt, 0.0][usize::from(is_blocked)], *speed * [1.0, turn][usize::from(is_blocked)])
            }
        };
        for ((((x, y), vx), vy), radius) in x.iter_mut().zip(y).zip(vx).zip(vy).zip(radius) {
            *vy += fall;
            advance(x, vx, self.is_solid(*x + *vx * dt + radius.copysign(*vx), *y));
            advance(y, vy, self.is_solid(*x, *y + *vy * dt + radius.copysign(*vy)));
        }
    }

    /// Moves bullets, and lists the rows of those that end in a tile.
    pub fn shoot(&self, [x, y, vx, vy, _]: [&mut Vec<f32>; 5], dt: f32, spent: &mut Vec<u32>) {
        spent.clear();
        for (row, (((x, y), vx), vy)) in (0..).zip(x.iter_mut().zip(y).zip(vx).zip(vy)) {
            (*x, *y) = (*x + *vx * dt, *y + *vy * dt);
            if self.is_solid(*x, *y) {
                spent.push(row);
            }
        }
    }
}

pub fn is_tile(collider: &Collider) -> bool {
    collider.bounds().half() == [TILE / 2.0; 2] && *collider == Collider::new(collider.bounds())
}

/// A negative line becomes one far past the map.
#[inline(always)]
pub fn line(coordinate: f32) -> usize {
    // SAFETY: callers keep the coordinates finite, and within a billion units. A checked conversion takes more
    // instructions, and a rival is to be timed at its best.
    unsafe { (coordinate * (1.0 / TILE)).to_int_unchecked::<i32>() as usize }
}
