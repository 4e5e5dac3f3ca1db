//! Seeded levels with particles in them. Particles come in random order, as an emitter leaves them.

use circle_rect::{Collider, HitMask, Rect, RectIndex, RotatedRect, batch_intersect};

use super::random::Random;
use super::swarm::{Swarm, spark};

pub const DT: f32 = 1.0 / 60.0;
pub const MAX_RADIUS: f32 = 1.0;
/// The largest radius plus the longest move of one step.
pub const STEP_REACH: f32 = MAX_RADIUS + 1.5;
pub const TILE: f32 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Boxes of 2 to 16 units that cover 8% of a square world.
    Scatter,
    /// The same at random angles.
    Rotated,
    /// Rooms dug out of solid tiles, with the particles in the rooms.
    Tiles,
    /// Four scattered clumps a million units apart.
    Clumps,
    /// Scattered boxes around (-1e6, 1e6).
    FarAway,
    /// Scattered boxes over a floor two billion units wide.
    VastFloor,
    /// Clumps between endless walls.
    EndlessWalls,
    /// Sizes from 1 to 100.
    MixedSizes,
    /// Small boxes in the middle of a world of boxes a thousand times their size.
    TwoScales,
    /// Thin slanted planks, up to half as long as the world.
    Planks,
    /// Every rectangle in the same place.
    Identical,
    /// Edges and centres on whole numbers, so that many touch exactly and lie on cell borders.
    WholeNumbers,
    /// A row of tiles, with every particle about to land on it.
    Landing,
}

use Kind::*;

pub const KINDS: [Kind; 13] = [
    Scatter,
    Rotated,
    Tiles,
    Clumps,
    FarAway,
    VastFloor,
    EndlessWalls,
    MixedSizes,
    TwoScales,
    Planks,
    Identical,
    WholeNumbers,
    Landing,
];

#[derive(Clone)]
pub struct Scene {
    pub colliders: Vec<Collider>,
    pub swarm: Swarm,
    /// The width of the world, or of one clump.
    pub side: f32,
}

impl Scene {
    /// A level of about `rects` rectangles.
    pub fn new(kind: Kind, rects: usize, particles: usize, seed: u64) -> Self {
        let random = &mut Random::new(seed);
        let side = match kind {
            Clumps | EndlessWalls => (rects as f32).sqrt() * 16.0,
            MixedSizes => (rects as f32).sqrt() * 64.0,
            Landing => rects as f32 * TILE,
            _ => (rects as f32).sqrt() * 32.0,
        };
        let (walls, rooms) = if kind == Tiles { dig(rects, random) } else { Default::default() };
        let place = |random: &mut Random| {
            let [x, y] = random.point(0.0, side);
            match kind {
                Clumps | EndlessWalls => [x, y].map(|at| at + random.pick(&[0.0, 1e6])),
                FarAway => [x - 1e6, y + 1e6],
                WholeNumbers => [x, y].map(|at| (at - side / 2.0).round()),
                Tiles => random.pick(&rooms).map(|corner| corner + random.range(0.1, TILE - 0.1)),
                Landing => [x, TILE + MAX_RADIUS + 0.1],
                _ => [x, y],
            }
        };
        let collider = |id: usize, random: &mut Random| {
            let (center, half, endless) = (place(random), random.point(1.0, 8.0), f32::INFINITY);
            Collider::new(match (kind, id) {
                (Rotated, _) => return RotatedRect::new(center, half, random.angle()).into(),
                (Planks, _) => {
                    return RotatedRect::new(center, [random.scale(8.0, side / 4.0 + 8.0), 0.5], random.angle()).into();
                }
                (VastFloor, 3) => Rect::from_corners([-1e9, -1e9], [1e9, side / 50.0]),
                (EndlessWalls, 3) => Rect::from_corners([-endless, -endless], [endless, side / 50.0]),
                (EndlessWalls, 5) => Rect::from_corners([side / 2.0, -endless], [side / 2.0 + 1.0, endless]),
                (MixedSizes, _) => Rect::from_center_half(center, [random.scale(0.5, 50.0), random.scale(0.5, 50.0)]),
                (TwoScales, _) if id.is_multiple_of(4) => {
                    Rect::from_center_half(center.map(|at| (at - side / 2.0) * 500.0), half.map(|half| half * 1e3))
                }
                (Identical, _) => Rect::from_center_half([side / 2.0; 2], [side / 8.0; 2]),
                (WholeNumbers, _) => Rect::from_center_half(center, half.map(|half| (half - 1.0).round())),
                (Landing, _) => Rect::from_xywh(id as f32 * TILE, 0.0, TILE, TILE),
                _ => Rect::from_center_half(center, half),
            })
        };
        let colliders = if kind == Tiles { walls } else { (0..rects).map(|id| collider(id, random)).collect() };
        let particle = |_| {
            let (center, [vx, vy], radius) = (place(random), random.point(-60.0, 60.0), random.range(0.25, MAX_RADIUS));
            match kind {
                WholeNumbers => spark(center, [vx, vy].map(|speed| (speed / 60.0).round() * 60.0), radius.round()),
                Landing => spark(center, [vx, random.range(-60.0, -55.0)], radius),
                _ => spark(center, [vx, vy], radius),
            }
        };
        Self { swarm: (0..particles).map(particle).collect(), colliders, side }
    }

    pub fn index(&self, reach: f32) -> RectIndex {
        RectIndex::with_reach(&self.colliders, reach).unwrap()
    }

    /// Drops the particles that start in contact.
    pub fn in_flight(self) -> Self {
        let mut touching = HitMask::new();
        batch_intersect(&self.swarm.circles(), &self.index(MAX_RADIUS), &mut touching).unwrap();
        let free = self.swarm.sparks().enumerate().filter(|(row, _)| !touching.get(*row));
        Self { swarm: free.map(|(_, spark)| spark).collect(), ..self }
    }

    /// Gives `count` of the colliders a velocity.
    pub fn with_movers(mut self, count: usize, speed: f32) -> Self {
        let (mut random, step) = (Random::new(count as u64), (self.colliders.len() / count).max(1));
        for collider in self.colliders.iter_mut().step_by(step).take(count) {
            *collider = collider.with_velocity(random.vector(speed));
        }
        self
    }

    /// Makes some particles very large, very fast, far outside the level or invalid.
    pub fn with_outliers(mut self, seed: u64) -> Self {
        let (random, swarm) = (&mut Random::new(seed), &mut self.swarm);
        for row in 0..swarm.len() {
            match random.below(24) {
                0..3 => swarm.radius[row] = random.scale(1.0, 30.0),
                3 => swarm.radius[row] = random.scale(30.0, 3e3),
                4 => swarm.radius[row] = 0.0,
                5..9 => {
                    [swarm.vx[row], swarm.vy[row]] = {
                        let speed = random.scale(60.0, 1e7);
                        random.vector(speed)
                    }
                }
                9 => swarm.x[row] -= random.scale(1.0, 1e7),
                10 | 11 => {
                    let Swarm { x, y, vx, vy, radius } = swarm;
                    [x, y, vx, vy, radius][random.below(5)][row] = random.hostile();
                }
                _ => {}
            }
        }
        self
    }
}

/// Digs rooms until a third of a square of tiles is open, leaving its border. Returns the walls, and the lower corners
/// of the open tiles.
fn dig(walls: usize, random: &mut Random) -> (Vec<Collider>, Vec<[f32; 2]>) {
    let side = (walls * 3 / 2).isqrt().max(4);
    let (mut open, mut dug) = (vec![false; side * side], 0);
    while dug < (side - 2).pow(2) / 3 {
        let ([left, bottom], [width, height]) =
            ([(); 2].map(|()| 1 + random.below(side - 2)), [(); 2].map(|()| 1 + random.below(9)));
        for row in bottom..(bottom + height).min(side - 1) {
            for tile in &mut open[row * side..][left..(left + width).min(side - 1)] {
                dug += usize::from(!std::mem::replace(tile, true));
            }
        }
    }
    let open = &open;
    let corners = |wanted| {
        (0..open.len()).filter(move |&at| open[at] == wanted).map(|at| [at % side, at / side].map(|i| i as f32 * TILE))
    };
    (corners(false).map(|[x, y]| Rect::from_xywh(x, y, TILE, TILE).into()).collect(), corners(true).collect())
}
