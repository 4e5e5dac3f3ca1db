//! An effect that runs all the time, so that young particles fly while old ones lie still, in random order.

use circle_rect::{RectIndex, Response};

use super::frames::Phase;
use super::random::Random;
use super::scenes::{DT, Scene};
use super::swarm::Swarm;

/// For how many frames a particle lives.
const LIFE: usize = 300;

#[derive(Clone)]
pub struct Emitter {
    pub level: RectIndex,
    pub swarm: Swarm,
    pub response: Response,
    newborn: Swarm,
    /// The rows that are born in each frame of a life.
    births: Vec<Vec<usize>>,
    frame: usize,
}

impl Emitter {
    /// With falling debris of every age, in a level whose movers have stayed where they start.
    pub fn new(scene: &Scene) -> Self {
        let (speed, _, response) = Phase::Falling.setting();
        let (newborn, random) = (scene.clone().hastened(speed).swarm, &mut Random::new(1));
        let mut births = vec![Vec::new(); LIFE];
        (0..newborn.len()).for_each(|row| births[random.below(LIFE)].push(row));
        let level = super::index(&scene.colliders);
        let mut emitter = Self { level, swarm: newborn.clone(), response, newborn, births, frame: 0 };
        for _ in 0..LIFE {
            emitter.emit();
            emitter.swarm.step(DT, &emitter.level, response);
        }
        emitter
    }

    /// Starts a frame, in which the oldest particles are born again.
    pub fn emit(&mut self) {
        let Swarm { x, y, vx, vy, .. } = &mut self.swarm;
        let rows = x.len();
        for &row in self.births[self.frame % LIFE].iter().filter(|&&row| row < rows) {
            [x[row], y[row], vx[row], vy[row]] = self.newborn.state(row);
        }
        self.frame += 1;
    }
}
