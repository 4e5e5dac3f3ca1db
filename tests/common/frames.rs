//! Frames as games have them: speeds in the hundreds, gravity, and an index with no settings.

use circle_rect::{RectIndex, Response};

use super::index;
use super::scenes::Scene;
use super::swarm::Swarm;

pub const GRAVITY: f32 = 900.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Elastic particles with no gravity, at up to 300 units a second along each axis.
    Flying,
    /// The same at up to 1,200, which is more than a tile a frame.
    Fast,
    /// Debris under gravity, half a second after a burst.
    Falling,
    /// The same after five seconds, when nearly all of it lies still.
    Settled,
}

impl Phase {
    pub const ALL: [Self; 4] = [Self::Flying, Self::Fast, Self::Falling, Self::Settled];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What a scene's speeds are multiplied by, the frames that have passed, and the response.
    pub fn setting(self) -> (f32, usize, Response) {
        let (elastic, debris) = (Response::new(1.0, 0.0), Response::new(0.4, 0.3).with_gravity([0.0, -GRAVITY]));
        match self {
            Self::Flying => (5.0, 10, elastic),
            Self::Fast => (20.0, 10, elastic),
            Self::Falling => (4.0, 30, debris),
            Self::Settled => (4.0, 300, debris),
        }
    }
}

/// A scene at one moment of its life.
#[derive(Clone)]
pub struct Frame {
    pub level: RectIndex,
    pub swarm: Swarm,
    pub response: Response,
}

impl Frame {
    pub fn new(scene: &Scene, phase: Phase) -> Self {
        let (haste, frames, response) = phase.setting();
        let (mut level, mut swarm) = (index(&scene.colliders), scene.clone().hastened(haste).swarm);
        swarm.run(frames, &mut level, response);
        Self { level, swarm, response }
    }
}
