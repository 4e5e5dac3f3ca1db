//! Particles in columns, as a user would keep them.

use circle_rect::{Backend, Circle, CircleSlices, Impact, Particle, Particles, RectIndex, Response, StepTarget};

#[derive(Clone, Debug, Default)]
pub struct Swarm {
    pub x: Vec<f32>,
    pub y: Vec<f32>,
    pub vx: Vec<f32>,
    pub vy: Vec<f32>,
    pub radius: Vec<f32>,
}

/// One particle as a struct.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spark {
    pub position: [f32; 2],
    pub velocity: [f32; 2],
    pub radius: f32,
}

#[inline]
pub fn spark(position: [f32; 2], velocity: [f32; 2], radius: f32) -> Spark {
    Spark { position, velocity, radius }
}

/// The state of one particle after some frames in a level.
pub fn after(frames: usize, particle: Spark, level: &RectIndex, response: Response) -> [f32; 4] {
    let mut swarm = Swarm::from_iter([particle]);
    swarm.run(frames, &mut level.clone(), response);
    swarm.state(0)
}

impl Particle for Spark {
    fn circle(&self) -> Circle {
        Circle::new(self.position, self.radius)
    }

    fn velocity(&self) -> [f32; 2] {
        self.velocity
    }

    fn set_motion(&mut self, position: [f32; 2], velocity: [f32; 2]) {
        (self.position, self.velocity) = (position, velocity);
    }
}

impl Swarm {
    pub fn len(&self) -> usize {
        self.x.len()
    }

    #[inline]
    pub fn sparks(&self) -> impl Iterator<Item = Spark> + Clone {
        let (positions, velocities) = (self.x.iter().zip(&self.y), self.vx.iter().zip(&self.vy));
        positions.zip(velocities).zip(&self.radius).map(|(((&x, &y), (&vx, &vy)), &r)| spark([x, y], [vx, vy], r))
    }

    pub fn circles(&self) -> CircleSlices<'_> {
        CircleSlices::new(&self.x, &self.y, &self.radius).unwrap()
    }

    pub fn velocity(&self) -> [&[f32]; 2] {
        [&self.vx, &self.vy]
    }

    pub fn particles(&mut self) -> Particles<'_> {
        Particles::new([&mut self.x, &mut self.y], [&mut self.vx, &mut self.vy], &self.radius).unwrap()
    }

    pub fn accelerate(&mut self, [dvx, dvy]: [f32; 2]) {
        self.vx.iter_mut().for_each(|vx| *vx += dvx);
        self.vy.iter_mut().for_each(|vy| *vy += dvy);
    }

    pub fn step(&mut self, dt: f32, target: &impl StepTarget, response: Response) -> Vec<Impact> {
        self.step_on(Backend::detect(), dt, target, response)
    }

    pub fn step_on(&mut self, backend: Backend, dt: f32, target: &impl StepTarget, response: Response) -> Vec<Impact> {
        let mut impacts = Vec::new();
        backend.step(&mut self.particles(), dt, target, response, &mut impacts).unwrap();
        impacts
    }

    /// Steps for some frames, and moves the level's colliders after each. Returns how many impacts there were.
    pub fn run(&mut self, frames: usize, level: &mut RectIndex, response: Response) -> usize {
        self.run_at(60, frames, level, response)
    }

    /// The same at some `rate` of frames a second.
    pub fn run_at(&mut self, rate: usize, frames: usize, level: &mut RectIndex, response: Response) -> usize {
        let dt = 1.0 / rate as f32;
        let frame = |_| {
            let impacts = self.step(dt, level, response).len();
            level.advance(dt).unwrap();
            impacts
        };
        (0..frames).map(frame).sum()
    }

    /// `[x, y, vx, vy]`
    pub fn state(&self, row: usize) -> [f32; 4] {
        [self.x[row], self.y[row], self.vx[row], self.vy[row]]
    }

    /// The bits of every position and velocity.
    pub fn motion_bits(&self) -> Vec<u32> {
        [&self.x, &self.y, &self.vx, &self.vy].into_iter().flatten().map(|value| value.to_bits()).collect()
    }

    /// Takes on the positions and velocities of a swarm of the same size.
    pub fn reset_to(&mut self, other: &Self) {
        self.x.copy_from_slice(&other.x);
        self.y.copy_from_slice(&other.y);
        self.vx.copy_from_slice(&other.vx);
        self.vy.copy_from_slice(&other.vy);
    }
}

impl FromIterator<Spark> for Swarm {
    fn from_iter<I: IntoIterator<Item = Spark>>(sparks: I) -> Self {
        let mut swarm = Self::default();
        for Spark { position: [x, y], velocity: [vx, vy], radius } in sparks {
            swarm.x.push(x);
            swarm.y.push(y);
            swarm.vx.push(vx);
            swarm.vy.push(vy);
            swarm.radius.push(radius);
        }
        swarm
    }
}
