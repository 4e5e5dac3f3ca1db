//! The options of a `Step`, as data that a test can draw at random and change.

use circle_rect::{
    Backend, Crowd, Error, HitMask, Impact, Impulse, InterleavedParticles, Particles, Response, Sleep, Step, StepTarget,
};

use super::bits;
use super::random::Random;
use super::swarm::{Spark, Swarm};

/// How a user stores the particles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Layout {
    /// With one radius for all, if they have the same.
    Columns,
    Pairs,
    Structs,
}

pub const LAYOUTS: [Layout; 3] = [Layout::Columns, Layout::Pairs, Layout::Structs];

#[derive(Clone, Debug)]
pub struct Options {
    pub dt: f32,
    pub response: Response,
    pub restitution: Option<Vec<f32>>,
    pub friction: Option<Vec<f32>>,
    pub acceleration: Option<[Vec<f32>; 2]>,
    pub lists_impacts: bool,
    pub impulse_layers: Option<u32>,
    pub layout: Layout,
    pub backend: Backend,
}

/// What a step has listed.
#[derive(Debug, Default)]
pub struct Listed {
    pub impacts: Vec<Impact>,
    pub impulses: Vec<Impulse>,
}

impl Listed {
    pub fn bits(&self) -> [&[u32]; 2] {
        [bits(&self.impacts), bits(&self.impulses)]
    }
}

impl Options {
    /// No columns, and both lists in full.
    pub fn new(dt: f32, response: Response) -> Self {
        Self {
            dt,
            response,
            restitution: None,
            friction: None,
            acceleration: None,
            lists_impacts: true,
            impulse_layers: Some(u32::MAX),
            layout: Layout::Columns,
            backend: Backend::detect(),
        }
    }

    /// With any of the three columns, for so many `rows`. Some accelerations cancel the gravity.
    pub fn with_any_columns(self, rows: usize, random: &mut Random) -> Self {
        let mut column = |values: &[f32]| Vec::from_iter((0..rows).map(|_| random.pick(values)));
        let (restitution, friction) = (column(&[0.0, 0.2, 0.5, 0.9]), column(&[0.0, 0.3, 0.6, 2.0]));
        let winds = [[0.0; 2], [0.0; 2], [60.0, 0.0], [-400.0, -100.0], self.response.gravity().map(|pull| -pull)];
        let (ax, ay) = (0..rows).map(|_| random.pick(&winds).into()).unzip();
        Self {
            restitution: (!random.one_in(3)).then_some(restitution),
            friction: (!random.one_in(3)).then_some(friction),
            acceleration: (!random.one_in(3)).then_some([ax, ay]),
            ..self
        }
    }

    pub fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        self.restitution.iter_mut().chain(&mut self.friction).chain(self.acceleration.iter_mut().flatten())
    }

    /// The response's gravity plus the acceleration of a row.
    pub fn gravity(&self, row: usize) -> [f32; 2] {
        let [x, y] = self.response.gravity();
        self.acceleration.as_ref().map_or([x, y], |[ax, ay]| [x + ax[row], y + ay[row]])
    }

    #[track_caller]
    pub fn step(&self, swarm: &mut Swarm, target: &impl StepTarget, sleep: Option<&mut Sleep>) -> Listed {
        let mut listed = Listed::default();
        self.try_step(swarm, target, sleep, &mut listed).unwrap();
        listed
    }

    pub fn try_step(
        &self,
        swarm: &mut Swarm,
        target: &impl StepTarget,
        sleep: Option<&mut Sleep>,
        listed: &mut Listed,
    ) -> Result<(), Error> {
        run(self.to_step(sleep, listed), self.layout, swarm, target)
    }

    #[track_caller]
    pub fn step_in(&self, crowd: &mut Crowd, swarm: &mut Swarm, target: &impl StepTarget) -> Listed {
        let mut listed = Listed::default();
        self.try_step_in(crowd, swarm, target, None, &mut listed).unwrap();
        listed
    }

    pub fn try_step_in(
        &self,
        crowd: &mut Crowd,
        swarm: &mut Swarm,
        target: &impl StepTarget,
        sleep: Option<&mut Sleep>,
        listed: &mut Listed,
    ) -> Result<(), Error> {
        run(self.to_step(sleep, listed).with_crowd(crowd), self.layout, swarm, target)
    }

    fn to_step<'a>(&'a self, sleep: Option<&'a mut Sleep>, Listed { impacts, impulses }: &'a mut Listed) -> Step<'a> {
        let mut step = Step::new(self.dt, self.response).with_backend(self.backend);
        if let Some(column) = &self.restitution {
            step = step.with_restitution(column);
        }
        if let Some(column) = &self.friction {
            step = step.with_friction(column);
        }
        if let Some([ax, ay]) = &self.acceleration {
            step = step.with_acceleration([ax, ay]);
        }
        if let Some(sleep) = sleep {
            step = step.with_sleep(sleep);
        }
        if self.lists_impacts {
            step = step.with_impacts(impacts);
        }
        if let Some(layers) = self.impulse_layers {
            step = step.with_impulses(layers, impulses);
        }
        step
    }
}

fn run(step: Step<'_>, layout: Layout, swarm: &mut Swarm, target: &impl StepTarget) -> Result<(), Error> {
    let Swarm { x, y, vx, vy, radius } = swarm;
    match (layout, &radius[..]) {
        (Layout::Columns, &[first, ..]) if radius.iter().all(|other| other.to_bits() == first.to_bits()) => {
            step.run(&mut Particles::uniform([x, y], [vx, vy], first)?, target)
        }
        (Layout::Columns, _) => step.run(&mut swarm.particles(), target),
        (Layout::Pairs, _) => {
            let (mut positions, mut velocities): (Vec<_>, Vec<_>) =
                swarm.sparks().map(|Spark { position, velocity, .. }| (position, velocity)).unzip();
            let result =
                step.run(&mut InterleavedParticles::new(&mut positions, &mut velocities, &swarm.radius)?, target);
            (swarm.x, swarm.y) = positions.into_iter().map(Into::into).unzip();
            (swarm.vx, swarm.vy) = velocities.into_iter().map(Into::into).unzip();
            result
        }
        (Layout::Structs, _) => {
            let mut sparks = Vec::from_iter(swarm.sparks());
            let result = step.run(&mut sparks, target);
            *swarm = sparks.into_iter().collect();
            result
        }
    }
}

impl Swarm {
    pub fn columns(&mut self) -> [&mut Vec<f32>; 5] {
        [&mut self.x, &mut self.y, &mut self.vx, &mut self.vy, &mut self.radius]
    }

    /// The rows that have had no velocity since they were as `before`, and have not moved.
    pub fn still_since(&self, before: &Self) -> HitMask {
        let lay_still = |(now, before): (Spark, Spark)| {
            [now.velocity, before.velocity] == [[0.0; 2]; 2] && now.position == before.position
        };
        self.sparks().zip(before.sparks()).map(lay_still).collect()
    }
}
