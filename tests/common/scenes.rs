//! Seeded levels with particles in them. Particles come in random order, as an emitter leaves them.

use circle_rect::{Collider, HitMask, Rect, RectIndex, RotatedRect, batch_intersect};

use super::plus;
use super::polygons::quadrangle;
use super::random::Random;
use super::swarm::{Spark, Swarm, spark};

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

    /// Sets `count` of the colliders turning about a point near each.
    pub fn with_spinners(mut self, count: usize, rate: f32) -> Self {
        let (mut random, step) = (Random::new(count as u64), (self.colliders.len() / count).max(1));
        for collider in self.colliders.iter_mut().rev().step_by(step).take(count) {
            let pivot = plus(collider.bounds().center(), random.point(-5.0, 5.0));
            if pivot.iter().all(|at| at.is_finite()) && collider.bounds().half().iter().all(|half| half.is_finite()) {
                *collider = collider.with_spin(random.range(-rate, rate), pivot);
            }
        }
        self
    }

    /// Gives some colliders each kind of surface.
    pub fn with_surfaces(mut self, seed: u64) -> Self {
        let mut random = Random::new(seed);
        for collider in &mut self.colliders {
            *collider = match random.below(12) {
                0 | 1 => collider.with_restitution(random.range(0.0, 1.3)),
                2 | 3 => collider.with_friction(random.range(0.0, 1.0)),
                4 => collider.with_surface_speed(random.range(-90.0, 90.0)).with_friction(0.5),
                5 => collider.with_absorbing(true),
                _ => *collider,
            };
        }
        self
    }

    /// The same, and makes some colliders round and some one-way.
    pub fn dressed(mut self, seed: u64) -> Self {
        let mut random = Random::new(!seed);
        for collider in &mut self.colliders {
            *collider = match random.below(6) {
                0 | 1 => collider.with_rounding(random.range(0.0, 3.0)),
                2 => collider.with_one_way(random.vector(3.0)),
                _ => *collider,
            };
        }
        self.with_surfaces(seed)
    }

    /// Scales each axis, and then moves the scene. The colliders must be axis-aligned.
    pub fn stretched(self, scale: [f32; 2], origin: [f32; 2]) -> Self {
        let place = |[x, y]: [f32; 2]| plus([x * scale[0], y * scale[1]], origin);
        let rect = |old: &Collider| Rect::from_corners(place(old.bounds().min()), place(old.bounds().max()));
        let least = scale[0].min(scale[1]);
        let particle = |old: Spark| spark(place(old.position), old.velocity.map(|v| v * least), old.radius * least);
        let (colliders, swarm) = (self.colliders.iter().map(rect).map(Into::into), self.swarm.sparks().map(particle));
        Self { colliders: colliders.collect(), swarm: swarm.collect(), side: self.side * scale[0].max(scale[1]) }
    }

    /// Adds `count` small boxes, every other one tilted, where particles are.
    pub fn with_crates(mut self, count: usize) -> Self {
        let mut random = Random::new(count as u64);
        for (number, spark) in self.swarm.sparks().take(count).enumerate() {
            let rect = Rect::from_center_half(spark.position, random.point(2.0, 6.0));
            self.colliders.push(if number % 2 == 0 { rect.into() } else { rect.rotated(random.angle()).into() });
        }
        self
    }

    /// Puts four walls around the world, with the lowest ids.
    pub fn walled(mut self) -> Self {
        let (side, far) = (self.side, self.side + 20.0);
        let walls =
            [[-20.0, -20.0, 0.0, far], [side, -20.0, far, far], [0.0, -20.0, side, 0.0], [0.0, side, side, far]];
        self.colliders.splice(..0, walls.map(|[a, b, c, d]| Rect::from_corners([a, b], [c, d]).into()));
        self
    }

    /// Replaces each box with a disc that is as wide on average, so that as many particles hit it.
    pub fn into_pegs(mut self) -> Self {
        for collider in &mut self.colliders {
            let ([half_x, half_y], center) = (collider.bounds().half(), collider.bounds().center());
            *collider = Collider::circle(center, (half_x + half_y) * std::f32::consts::FRAC_2_PI);
        }
        self
    }

    /// Replaces each finite rectangle with two triangles.
    pub fn cut_in_two(self) -> Self {
        let halves = |collider: &Collider| match <[[f32; 2]; 4]>::try_from(Vec::from_iter(collider.outline())) {
            Ok(corners) if corners.as_flattened().iter().all(|at| at.is_finite()) => quadrangle(corners).to_vec(),
            _ => vec![*collider],
        };
        Self { colliders: self.colliders.iter().flat_map(halves).collect(), ..self }
    }

    pub fn hastened(mut self, times: f32) -> Self {
        self.swarm.vx.iter_mut().chain(&mut self.swarm.vy).for_each(|speed| *speed *= times);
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
