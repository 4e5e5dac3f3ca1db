//! The loop that most games write: move along one axis, look at one tile, and turn round if it is solid. It has no sweep,
//! no corners and no friction.

use circle_rect::{Collider, Response};

use crate::common::scenes::{DT, TILE};
use crate::common::swarm::{Spark, Swarm};

/// A byte a tile, from the origin.
pub struct TileMap {
    size: [usize; 2],
    solid: Vec<bool>,
}

impl TileMap {
    pub fn new(tiles: &[Collider]) -> Self {
        let corners = Vec::from_iter(tiles.iter().map(|tile| tile.bounds().min().map(line)));
        let size = [0, 1].map(|axis| corners.iter().map(|corner| corner[axis] + 1).max().unwrap_or(0));
        let mut solid = vec![false; size[0] * size[1]];
        corners.iter().for_each(|[column, row]| solid[row * size[0] + column] = true);
        Self { size, solid }
    }

    #[inline(always)]
    fn place(&self, column: usize, row: usize) -> Option<usize> {
        (column < self.size[0] && row < self.size[1]).then(|| row * self.size[0] + column)
    }

    #[inline(always)]
    fn is_solid(&self, x: f32, y: f32) -> bool {
        self.place(line(x), line(y)).is_some_and(|at| self.solid[at])
    }

    /// With branches if `BRANCHES`, which wins when few particles hit, and else with arithmetic on the outcome.
    pub fn step<const BRANCHES: bool>(&self, swarm: &mut Swarm, response: Response) {
        let (Swarm { x, y, vx, vy, radius }, fall, turn) = (swarm, response.gravity()[1] * DT, -response.restitution());
        let advance = |at: &mut f32, speed: &mut f32, is_blocked: bool| match (BRANCHES, is_blocked) {
            (true, true) => *speed *= turn,
            (true, false) => *at += *speed * DT,
            (false, _) => {
                (*at, *speed) =
                    (*at + *speed * [DT, 0.0][usize::from(is_blocked)], *speed * [1.0, turn][usize::from(is_blocked)])
            }
        };
        for ((((x, y), vx), vy), radius) in x.iter_mut().zip(y).zip(vx).zip(vy).zip(radius) {
            *vy += fall;
            advance(x, vx, self.is_solid(*x + *vx * DT + radius.copysign(*vx), *y));
            advance(y, vy, self.is_solid(*x, *y + *vy * DT + radius.copysign(*vy)));
        }
    }

    /// Walks a ray from tile to tile, and gives the share of its velocity at which it enters a solid one.
    #[inline(always)]
    pub fn ray(&self, Spark { position, velocity, .. }: Spark) -> Option<f32> {
        let (mut tile, paces) = (position.map(line), velocity.map(|speed| speed.abs().recip()));
        let border = |axis: usize| (tile[axis] + usize::from(velocity[axis] > 0.0)) as f32 * TILE;
        let (mut next, steps) = (
            [0, 1].map(|axis| (border(axis) - position[axis]).abs() * paces[axis]),
            velocity.map(|speed| speed.signum() as isize),
        );
        loop {
            let time;
            if next[0] < next[1] {
                (time, tile[0], next[0]) = (next[0], tile[0].wrapping_add_signed(steps[0]), next[0] + TILE * paces[0]);
            } else {
                (time, tile[1], next[1]) = (next[1], tile[1].wrapping_add_signed(steps[1]), next[1] + TILE * paces[1]);
            }
            if self.solid[self.place(tile[0], tile[1]).filter(|_| time <= 1.0)?] {
                return Some(time);
            }
        }
    }

    /// A function that gives the same number to points that a way through open tiles connects, and none to one in a wall
    /// or off the map.
    pub fn caves(&self) -> impl Fn([f32; 2]) -> Option<usize> {
        let mut caves = vec![None; self.solid.len()];
        for seed in 0..caves.len() {
            let mut reached = vec![seed];
            while let Some(at) = reached.pop() {
                // The level's border is solid, so an open tile has four neighbours.
                if !self.solid[at] && caves[at].is_none() {
                    caves[at] = Some(seed);
                    reached.extend([at - 1, at + 1, at - self.size[0], at + self.size[0]]);
                }
            }
        }
        move |[x, y]| caves[self.place(line(x), line(y))?]
    }
}

/// A negative line becomes one far past the map.
#[inline(always)]
fn line(coordinate: f32) -> usize {
    // SAFETY: the scenes' coordinates are finite, and no particle gets a million units away. A checked conversion takes
    // more instructions, and a rival is to be timed at its best.
    unsafe { (coordinate * (1.0 / TILE)).to_int_unchecked::<i32>() as usize }
}
