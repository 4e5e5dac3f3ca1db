//! A scene that runs, and that a visitor changes.

use circle_rect as cr;
use rand::{RngExt, SeedableRng};

use crate::scenes::cavern::{self, Cavern};
use crate::scenes::hourglass::{self, Hourglass};
use crate::scenes::pinball::{self, Pinball};
use crate::scenes::{DT, Random, Row, Scene, Swarm, is_wall};
use crate::tile_loop::{TileMap, is_tile};

/// A grain that a wall has covered is back within so many frames.
const REFILL_FRAMES: usize = 300;
/// Pouring moves every particle once in so many frames.
const POURING_FRAMES: usize = 400;
/// A particle that is out of bounds stays there for a while, so each is looked at once in so many frames.
const FRAMES_BETWEEN_LOOKS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
#[expect(dead_code, reason = "the page gives these by number")]
pub enum Kind {
    Sparks,
    Pinball,
    Hourglass,
}

pub struct World {
    kind: Kind,
    pub scene: Box<dyn Scene>,
    pub level: cr::RectIndex,
    /// The colliders with lower ids cannot be dug.
    pub essential: u32,
    pub swarm: Swarm,
    pub max_count: usize,
    pub response: cr::Response,
    pub sleep: cr::Sleep,
    /// The rows that have leaked since they were born, and how many ever have.
    pub leaked: cr::HitMask,
    pub leaks: usize,
    pairs: Vec<cr::Pair>,
    crowd: cr::Crowd,
    impacts: Vec<cr::Impact>,
    /// Only while the tile loop has the particles.
    pub tiles: Option<TileMap>,
    /// The row that was born or poured longest ago.
    oldest: usize,
    frame: u32,
    random: Random,
}

impl World {
    pub fn new(kind: Kind) -> Result<Self, cr::Error> {
        let (scene, count, max_count): (Box<dyn Scene>, _, _) = match kind {
            Kind::Sparks => (Box::new(Cavern::new()), 60_000, 1_000_000),
            Kind::Pinball => (Box::new(Pinball::new()), 30_000, 200_000),
            Kind::Hourglass => {
                let scene = Hourglass::new();
                let capacity = scene.capacity();
                (Box::new(scene), capacity, capacity)
            }
        };
        let colliders = scene.colliders();
        let mut world = Self {
            kind,
            level: colliders.index()?,
            essential: colliders.essential.len() as u32,
            swarm: Swarm::default(),
            max_count,
            response: scene.response(),
            scene,
            sleep: cr::Sleep::new(),
            leaked: cr::HitMask::new(),
            leaks: 0,
            pairs: Vec::new(),
            crowd: cr::Crowd::new(hourglass::SUBSTEPS),
            impacts: Vec::new(),
            tiles: None,
            oldest: 0,
            frame: 0,
            random: Random::seed_from_u64(1),
        };
        world.set_count(count).map(|()| world)
    }

    /// The part of a frame that a game would have.
    pub fn step(&mut self) -> Result<(), cr::Error> {
        if let Some(tiles) = &self.tiles {
            tiles.step::<true>(self.swarm.columns(), DT, self.response);
        } else {
            let step = cr::Step::new(DT, self.response).with_sleep(&mut self.sleep);
            let step = match self.kind {
                Kind::Sparks => step,
                Kind::Pinball => step.with_impacts(&mut self.impacts),
                Kind::Hourglass => step.with_crowd(&mut self.crowd),
            };
            step.run(&mut self.swarm.particles()?, &self.level)?;
        }
        self.level.advance(DT)
    }

    pub fn start_frame(&mut self) -> Result<(), cr::Error> {
        for drained in self.impacts.drain(..).filter(|impact| impact.rect == pinball::DRAIN) {
            self.swarm.set(drained.circle as usize, Row::SPARE);
        }
        let len = self.swarm.len();
        let spares = (0..len).filter(|&row| self.swarm.is_spare(row));
        match self.kind {
            Kind::Sparks => self.take_oldest(cavern::LIFE),
            Kind::Pinball => spares.take(len.div_ceil(pinball::LAUNCH_FRAMES)).collect(),
            Kind::Hourglass => {
                self.take_oldest(REFILL_FRAMES).into_iter().filter(|&row| self.swarm.is_spare(row)).collect()
            }
        }
        .into_iter()
        .try_for_each(|row| self.give_birth(row))?;
        self.scene.animate(self.frame, &mut self.level)?;
        self.frame += 1;
        Ok(())
    }

    /// A leak is a centre that is out of bounds or in a wall. The tile loop answers only for the tiles.
    pub fn count_leaks(&mut self) -> Result<(), cr::Error> {
        let Self { swarm, level, scene, pairs, .. } = self;
        cr::batch_pairs(&cr::CircleSlices::uniform(&swarm.x, &swarm.y, 0.0)?, level, pairs)?;
        let counts = if self.tiles.is_some() { is_tile } else { is_wall };
        let in_walls = pairs.iter().filter(|pair| level.get(pair.rect).is_some_and(|collider| counts(&collider)));
        let looked_at = (self.frame as usize % FRAMES_BETWEEN_LOOKS..swarm.len()).step_by(FRAMES_BETWEEN_LOOKS);
        let outside = looked_at.filter(|&row| !swarm.is_spare(row) && scene.is_out_of_bounds(swarm.position(row)));
        for row in in_walls.map(|pair| pair.circle as usize).chain(outside) {
            self.leaks += usize::from(!self.leaked.get(row));
            self.leaked.set(row, true);
        }
        Ok(())
    }

    /// Either starts with no leaks, and with no particle in a wall.
    pub fn use_tile_loop(&mut self, is_on: bool) -> Result<(), cr::Error> {
        self.tiles = is_on.then(|| self.tile_map());
        (self.leaks, self.leaked, self.sleep) = Default::default();
        for row in 0..self.swarm.len() {
            if !self.has_room(self.swarm.position(row), self.swarm.radius[row])? {
                self.swarm.set(row, Row::SPARE);
            }
        }
        Ok(())
    }

    pub fn set_count(&mut self, count: usize) -> Result<(), cr::Error> {
        let (old, new) = (self.swarm.len(), count.clamp(1, self.max_count));
        self.swarm.resize(new);
        self.impacts.retain(|impact| (impact.circle as usize) < new);
        // The plunger takes its balls a few at a time.
        if self.kind == Kind::Pinball { Ok(()) } else { (old..new).try_for_each(|row| self.give_birth(row)) }
    }

    pub fn pour(&mut self, [x, y]: [f32; 2]) -> Result<(), cr::Error> {
        for row in self.take_oldest(POURING_FRAMES) {
            let (sin, cos) = self.random.random_range(0.0..std::f32::consts::TAU).sin_cos();
            let spread = self.random.random::<f32>().sqrt() * 10.0;
            let (dx, dy, radius) = (cos * spread, sin * spread, self.scene.newborn(row, &mut self.random).radius);
            self.place(row, Row { position: [x + dx, y + dy], velocity: [5.0 * dx, 5.0 * dy], radius })?;
        }
        Ok(())
    }

    /// The particles that it covers become spare.
    pub fn add(&mut self, collider: cr::Collider) -> Result<(), cr::Error> {
        cr::batch_pairs(&self.swarm.circles()?, &collider, &mut self.pairs)?;
        self.pairs.iter().for_each(|covered| self.swarm.set(covered.circle as usize, Row::SPARE));
        self.level.insert(collider).map(drop)
    }

    pub fn dig(&mut self, spade: cr::Circle) -> Result<(), cr::Error> {
        cr::batch_pairs(&spade, &self.level, &mut self.pairs)?;
        self.pairs.retain(|pair| pair.rect >= self.essential);
        for pair in &self.pairs {
            self.level.remove(pair.rect)?;
        }
        if self.tiles.is_some() && !self.pairs.is_empty() {
            self.tiles = Some(self.tile_map());
        }
        Ok(())
    }

    /// So many rows that each has a turn within some `frames`.
    fn take_oldest(&mut self, frames: usize) -> Vec<usize> {
        let (first, len) = (self.oldest, self.swarm.len());
        self.oldest = first % len + len.div_ceil(frames);
        (first % len..self.oldest).map(|row| row % len).collect()
    }

    fn give_birth(&mut self, row: usize) -> Result<(), cr::Error> {
        let newborn = self.scene.newborn(row, &mut self.random);
        self.swarm.set(row, Row::SPARE);
        self.place(row, newborn)
    }

    /// The row stays as it is if there is no room for the `particle`.
    fn place(&mut self, row: usize, particle: Row) -> Result<(), cr::Error> {
        if self.has_room(particle.position, particle.radius)? {
            self.swarm.set(row, particle);
            self.leaked.set(row, false);
        }
        Ok(())
    }

    fn has_room(&mut self, position: [f32; 2], radius: f32) -> Result<bool, cr::Error> {
        cr::batch_pairs(&cr::Circle::new(position, radius), &self.level, &mut self.pairs)?;
        Ok(self.pairs.is_empty() && !self.scene.is_out_of_bounds(position))
    }

    fn tile_map(&self) -> TileMap {
        TileMap::new(&Vec::from_iter(self.level.iter().map(|(_, collider)| collider)))
    }
}
