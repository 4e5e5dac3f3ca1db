//! The step with all its options.

use alloc::vec::Vec;

use super::{SendParticleBatch, StepTarget};
use crate::step::{Lists, Settings};
use crate::{Backend, Crowd, Error, Impact, Impulse, Response, Sleep};

/// The long form of [`batch_step`](crate::batch_step): one frame's step, with any of its options.
///
/// With no options it is that call. Every option works with every other. Columns have a value for each row of the
/// batch, and ids count those rows.
///
/// ```
/// use circle_rect as cr;
///
/// let floor = cr::Rect::from_xywh(-9.0, -1.0, 18.0, 1.0);
/// let (mut x, mut y, mut vx, mut vy) = ([-2.0, 2.0], [1.0; 2], [0.0; 2], [-4.0; 2]);
/// let mut balls = cr::Particles::uniform([&mut x, &mut y], [&mut vx, &mut vy], 0.5)?;
/// let (mut sleep, mut impacts) = (cr::Sleep::new(), Vec::new());
/// cr::Step::new(0.25, cr::Response::default())
///     .with_restitution(&[0.25, 1.0])
///     .with_sleep(&mut sleep)
///     .with_impacts(&mut impacts)
///     .run(&mut balls, &floor)?;
/// assert_eq!((vy, impacts.len()), ([1.0, 4.0], 2));
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a step does nothing until it is run"]
pub struct Step<'a> {
    pub(super) settings: Settings<'a>,
    pub(super) backend: Option<Backend>,
    pub(super) sleep: Option<&'a mut Sleep>,
    pub(super) crowd: Option<&'a mut Crowd>,
    pub(super) lists: Lists<'a>,
}

impl<'a> Step<'a> {
    /// A step of `dt` that lists nothing, on the calling thread.
    #[inline]
    pub fn new(dt: f32, response: Response) -> Self {
        Self { settings: Settings::new(dt, response), backend: None, sleep: None, crowd: None, lists: Lists::default() }
    }

    /// Runs on this backend, which may use threads, in place of [`Backend::detect`].
    #[inline]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend: Some(backend), ..self }
    }

    /// Skips the particles that are known to stay as they are, which changes no result. See [`Sleep`].
    #[inline]
    pub fn with_sleep(self, sleep: &'a mut Sleep) -> Self {
        Self { sleep: Some(sleep), ..self }
    }

    /// Keeps the particles of this call out of each other, so that they pile up and flow. See [`Crowd`].
    ///
    /// The step is taken in the crowd's substeps. Movers, impacts and impulses keep the times of the whole step, but a
    /// resting contact has an impulse in each substep. A [`Sleep`] keeps its mask right, and skips no row.
    #[inline]
    pub fn with_crowd(self, crowd: &'a mut Crowd) -> Self {
        Self { crowd: Some(crowd), ..self }
    }

    /// Gives each particle its own restitution, in `0..=1`, in place of the response's. A collider's own still wins.
    ///
    /// A row whose value is NaN or out of range is left as it is, like any invalid particle.
    #[inline]
    pub fn with_restitution(mut self, restitution: &'a [f32]) -> Self {
        self.settings.own.restitution = Some(restitution);
        self
    }

    /// The same for the coefficient of friction, which is finite and not negative.
    #[inline]
    pub fn with_friction(mut self, friction: &'a [f32]) -> Self {
        self.settings.own.friction = Some(friction);
        self
    }

    /// Gives each particle an acceleration, from the columns `[ax, ay]`: wind, buoyancy or attraction.
    ///
    /// It is added to the response's gravity, and the sum is that particle's gravity in every way. So friction holds a
    /// particle against a light wind. A row whose sum is not finite is left as it is, like any invalid particle.
    #[inline]
    pub fn with_acceleration(mut self, acceleration: [&'a [f32]; 2]) -> Self {
        self.settings.own.acceleration = Some(acceleration);
        self
    }

    /// Replaces `impacts` with every impact, ordered by particle and then as they happen.
    #[inline]
    pub fn with_impacts(mut self, impacts: &'a mut Vec<Impact>) -> Self {
        self.lists.impacts = Some(impacts);
        self
    }

    /// Replaces `impulses` with what the colliders on some `layers` did to the particles, ordered by particle and then
    /// in time. Unlike the impacts, these include resting and sliding contacts.
    ///
    /// A particle's change of velocity is its gravity times `dt`, plus the impulses of all its colliders. One that
    /// rests on a listed collider has an impulse in every step, so it does not sleep. A collider is on every layer
    /// unless it has been [given](crate::Collider::with_layers) others.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// const SCALES: u32 = 2;
    /// let pan = cr::Collider::new(cr::Rect::from_xywh(-5.0, -1.0, 10.0, 1.0)).with_layers(SCALES);
    /// let (mut x, mut y, mut vx, mut vy) = ([0.0], [0.5], [0.0], [0.0]);
    /// let mut coin = cr::Particles::uniform([&mut x, &mut y], [&mut vx, &mut vy], 0.5)?;
    /// let (response, mut impulses) = (cr::Response::default().with_gravity([0.0, -8.0]), Vec::new());
    /// cr::Step::new(0.25, response).with_impulses(SCALES, &mut impulses).run(&mut coin, &pan)?;
    /// assert_eq!((impulses[0].point, impulses[0].impulse), ([0.0, 0.0], [0.0, 2.0]));
    /// # Ok::<(), cr::Error>(())
    /// ```
    #[inline]
    pub fn with_impulses(mut self, layers: u32, impulses: &'a mut Vec<Impulse>) -> Self {
        self.lists.impulses = Some(impulses);
        self.lists.layers = layers;
        self
    }

    /// Moves the particles in place, as [`batch_step`](crate::batch_step) does. It allocates only to grow the lists,
    /// the [`Sleep`] and the [`Crowd`].
    ///
    /// # Errors
    /// [`Error::RaggedColumns`] with the name of a column that is not as long as the batch, and those of
    /// [`batch_step`](crate::batch_step), with nothing changed.
    ///
    /// [`Error::OutOfMemory`] if the `Sleep` cannot grow, also with nothing changed. If it is a list that cannot grow,
    /// every particle has made its whole step, and both lists are empty.
    ///
    /// With a crowd, [`Error::NoSubsteps`] or [`Error::Overcrowded`], with nothing changed. After
    /// [`Error::OutOfMemory`] no particle has moved, and both lists are empty.
    #[inline]
    pub fn run(
        mut self,
        particles: &mut (impl SendParticleBatch + ?Sized),
        target: &impl StepTarget,
    ) -> Result<(), Error> {
        let slot = &mut None;
        let level = &target.level(slot);
        match self.crowd.take() {
            Some(crowd) => self.in_crowd(crowd, particles.rows(), &mut |step| particles.each_run(step), level),
            None => self.on_any_threads(particles, level),
        }
    }
}
