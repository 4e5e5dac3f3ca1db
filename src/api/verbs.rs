//! The batch calls, as free functions and as methods of a [`Backend`].

use alloc::vec::Vec;

use super::call::Call;
use super::{CircleBatch, HitOutput, ImpactOutput, ParticleBatch, SendParticleBatch, Step, StepTarget, Target};
use crate::{Backend, Contact, Error, Impact, Pair, Response};

/// Writes a yes or no for each row: whether the circle touches its rectangle or, against a level, any rectangle.
///
/// `out` is replaced. Once it has its size, the call allocates nothing. See [`Target`] for what each circle is tested
/// against.
///
/// ```
/// use circle_rect as cr;
///
/// let circles: cr::Circles = [[0.0, 0.0], [9.0, 9.0]].map(|at| cr::Circle::new(at, 1.0)).into_iter().collect();
/// let rects: cr::Rects = [cr::Rect::from_xywh(1.0, 0.0, 2.0, 2.0); 2].into_iter().collect();
/// let mut out = cr::HitMask::new();
/// cr::batch_intersect(&circles, &rects, &mut out)?;
/// assert!(out.get(0) && !out.get(1));
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// [`Error::LengthMismatch`], [`Error::OutputLength`], [`Error::TooManyRows`], [`Error::InvalidCollider`] or
/// [`Error::OutOfMemory`]. `out` is untouched.
#[inline]
pub fn batch_intersect(
    circles: &impl CircleBatch,
    target: &impl Target,
    out: &mut (impl HitOutput + ?Sized),
) -> Result<(), Error> {
    Backend::detect().intersect(circles, target, out)
}

/// Lists every circle and rectangle that touch: each pair once, ordered by circle and then by rectangle.
///
/// `pairs` is replaced. The call allocates only to grow it.
///
/// ```
/// use circle_rect as cr;
///
/// let tiles = cr::RectIndex::new((0..100).map(|i| cr::Rect::from_xywh(i as f32 * 16.0, 0.0, 16.0, 16.0)))?;
/// let blast = cr::Circle::new([40.0, 20.0], 10.0);
/// let mut pairs = Vec::new();
/// cr::batch_pairs(&blast, &tiles, &mut pairs)?;
/// assert!(pairs.iter().map(|pair| pair.rect).eq([1, 2, 3]));
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// [`Error::LengthMismatch`], [`Error::TooManyRows`] or [`Error::InvalidCollider`], with `pairs` untouched.
/// [`Error::OutOfMemory`], with `pairs` empty.
pub fn batch_pairs(circles: &impl CircleBatch, target: &impl Target, pairs: &mut Vec<Pair>) -> Result<(), Error> {
    Backend::detect().pairs(circles, target, pairs)
}

/// Lists the same pairs as [`batch_pairs`], each with its normal, point and depth.
///
/// ```
/// use circle_rect as cr;
///
/// let sunk = cr::CircleSlices::uniform(&[1.0, 2.0], &[0.25, 3.0], 0.5)?;
/// let mut contacts = Vec::new();
/// cr::batch_contacts(&sunk, &cr::Rect::from_xywh(0.0, -1.0, 10.0, 1.0), &mut contacts)?;
/// assert_eq!(contacts.len(), 1);
/// assert_eq!((contacts[0].normal, contacts[0].point, contacts[0].depth), ([0.0, 1.0], [1.0, 0.0], 0.25));
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// As [`batch_pairs`].
pub fn batch_contacts(
    circles: &impl CircleBatch,
    target: &impl Target,
    contacts: &mut Vec<Contact>,
) -> Result<(), Error> {
    Backend::detect().contacts(circles, target, contacts)
}

/// Lists the first impact of each circle that has one while it moves at its `velocity`, `[vx, vy]`, for `dt`.
///
/// Nothing is moved. Ties go to the lowest id. A circle that starts in contact has an impact at time 0 if it moves
/// inward, and none with that rectangle if it slides or leaves. A graze, which has speed 0, is reported only if there
/// is no other impact. Colliders move and spin meanwhile. `impacts` is replaced, and the call allocates only to grow
/// it.
///
/// ```
/// use circle_rect as cr;
///
/// let bullet = cr::Circle::new([0.0, 0.0], 0.25);
/// let foil = cr::Rect::from_xywh(500.25, -5.0, 0.0, 10.0);
/// let mut impacts = Vec::new();
/// cr::batch_sweep(&bullet, [&[1000.0], &[0.0]], 1.0, &foil, &mut impacts)?;
/// assert_eq!((impacts[0].time, impacts[0].normal), (0.5, [-1.0, 0.0]));
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// [`Error::RaggedColumns`], [`Error::InvalidTimeStep`], [`Error::InvalidVelocity`], [`Error::InvalidCollider`],
/// [`Error::LengthMismatch`] or [`Error::TooManyRows`], with `impacts` untouched. [`Error::OutOfMemory`], with
/// `impacts` empty.
pub fn batch_sweep(
    circles: &impl CircleBatch,
    velocity: [&[f32]; 2],
    dt: f32,
    target: &impl Target,
    impacts: &mut Vec<Impact>,
) -> Result<(), Error> {
    Backend::detect().sweep(circles, velocity, dt, target, impacts)
}

/// Lists every collider in each circle's way, for bullets and beams that pierce. Each pair comes once, with the impact
/// that [`batch_sweep`] would give it alone, ordered by circle, then by time, then by id.
///
/// ```
/// use circle_rect as cr;
///
/// let enemies = cr::RectIndex::new([30.0, 10.0, 20.0].map(|x| cr::Collider::circle([x, 0.0], 2.0)))?;
/// let mut impacts = Vec::new();
/// cr::batch_sweep_all(&cr::Circle::new([0.0, 0.0], 0.0), [&[25.0], &[0.0]], 1.0, &enemies, &mut impacts)?;
/// assert!(impacts.iter().map(|impact| impact.rect).eq([1, 2]));
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// As [`batch_sweep`].
pub fn batch_sweep_all(
    circles: &impl CircleBatch,
    velocity: [&[f32]; 2],
    dt: f32,
    target: &impl Target,
    impacts: &mut Vec<Impact>,
) -> Result<(), Error> {
    Backend::detect().sweep_all(circles, velocity, dt, target, impacts)
}

/// Lists each circle's nearest collider, if the gap to it is at most `max_gap`, which may be infinite.
///
/// The *gap* is the distance from the circle's rim. It is given as a negative `depth`, so of the colliders that a circle
/// overlaps the deepest counts. Ties go to the lowest id. `contacts` is replaced, and the call allocates only to grow it.
///
/// ```
/// use circle_rect as cr;
///
/// let enemies = cr::RectIndex::new([30.0, 10.0, 20.0].map(|x| cr::Collider::circle([x, 0.0], 2.0)))?;
/// let mut nearest = Vec::new();
/// cr::batch_nearest(&cr::Circle::new([0.0, 0.0], 1.0), f32::INFINITY, &enemies, &mut nearest)?;
/// assert_eq!((nearest[0].rect, nearest[0].point, nearest[0].depth), (1, [8.0, 0.0], -7.0));
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// [`Error::NanMaxGap`], with `contacts` untouched, and those of [`batch_pairs`].
pub fn batch_nearest(
    circles: &impl CircleBatch,
    max_gap: f32,
    target: &impl Target,
    contacts: &mut Vec<Contact>,
) -> Result<(), Error> {
    Backend::detect().nearest(circles, max_gap, target, contacts)
}

/// Moves particles in place for `dt`: pushes them out of what they overlap, sweeps, bounces, and goes on for the time
/// that is left.
///
/// A particle that starts outside the fixed walls never ends inside or beyond them, at any speed. A contact leaves it
/// a few ulps of its position clear. Invalid particles, which include those whose velocity is not finite, are left as
/// they are. Give gravity to the [`Response`]. [`Step`] is the long form of this call, which also takes other forces,
/// lets particles sleep, and lists resting contacts.
///
/// `impacts` is replaced with every impact, ordered by particle and then as they happen. Pass `&mut ()` to record
/// none. The call allocates only to grow it.
///
/// ```
/// use circle_rect as cr;
///
/// let room = cr::RectIndex::new([cr::Rect::from_xywh(-1.0, 0.0, 1.0, 9.0), cr::Rect::from_xywh(0.0, -1.0, 9.0, 1.0)])?;
/// let (mut x, mut y, mut vx, mut vy) = ([2.0], [3.0], [-4.0], [-4.0]);
/// let mut ball = cr::Particles::uniform([&mut x, &mut y], [&mut vx, &mut vy], 0.5)?;
/// let mut impacts = Vec::new();
/// cr::batch_step(&mut ball, 1.0, &room, cr::Response::new(1.0, 0.0), &mut impacts)?;
/// assert!(impacts.iter().map(|impact| impact.rect).eq([0, 1]));
/// assert_eq!((vx, vy), ([4.0], [4.0]));
/// # Ok::<(), cr::Error>(())
/// ```
///
/// # Errors
/// [`Error::InvalidTimeStep`], [`Error::InvalidResponse`], [`Error::InvalidVelocity`], [`Error::InvalidCollider`] or
/// [`Error::TooManyRows`], with nothing moved and `impacts` untouched. After [`Error::OutOfMemory`] every particle has
/// made its whole step, and `impacts` is empty.
pub fn batch_step(
    particles: &mut (impl ParticleBatch + ?Sized),
    dt: f32,
    target: &impl StepTarget,
    response: Response,
    impacts: &mut impl ImpactOutput,
) -> Result<(), Error> {
    let mut step = listing(Step::new(dt, response), impacts);
    step.on_this_thread(particles.rows(), &mut |step| particles.each_run(step), &target.level(&mut None))
}

#[inline]
fn listing<'a>(mut step: Step<'a>, impacts: &'a mut impl ImpactOutput) -> Step<'a> {
    step.lists.impacts = impacts.list();
    step
}

impl Backend {
    /// [`batch_intersect`] on this backend.
    ///
    /// # Errors
    /// As [`batch_intersect`].
    #[inline(always)]
    pub fn intersect(
        self,
        circles: &impl CircleBatch,
        target: &impl Target,
        out: &mut (impl HitOutput + ?Sized),
    ) -> Result<(), Error> {
        Call::new(self, circles, target, &mut None)?.intersect(out)
    }

    /// [`batch_pairs`] on this backend.
    ///
    /// # Errors
    /// As [`batch_pairs`].
    pub fn pairs(self, circles: &impl CircleBatch, target: &impl Target, pairs: &mut Vec<Pair>) -> Result<(), Error> {
        Call::new(self, circles, target, &mut None)?.pairs(pairs)
    }

    /// [`batch_contacts`] on this backend.
    ///
    /// # Errors
    /// As [`batch_contacts`].
    pub fn contacts(
        self,
        circles: &impl CircleBatch,
        target: &impl Target,
        contacts: &mut Vec<Contact>,
    ) -> Result<(), Error> {
        Call::new(self, circles, target, &mut None)?.contacts(contacts)
    }

    /// [`batch_sweep`] on this backend.
    ///
    /// # Errors
    /// As [`batch_sweep`].
    pub fn sweep(
        self,
        circles: &impl CircleBatch,
        velocity: [&[f32]; 2],
        dt: f32,
        target: &impl Target,
        impacts: &mut Vec<Impact>,
    ) -> Result<(), Error> {
        Call::new(self, circles, target, &mut None)?.sweep(velocity, dt, impacts)
    }

    /// [`batch_sweep_all`] on this backend.
    ///
    /// # Errors
    /// As [`batch_sweep`].
    pub fn sweep_all(
        self,
        circles: &impl CircleBatch,
        velocity: [&[f32]; 2],
        dt: f32,
        target: &impl Target,
        impacts: &mut Vec<Impact>,
    ) -> Result<(), Error> {
        Call::new(self, circles, target, &mut None)?.sweep_all(velocity, dt, impacts)
    }

    /// [`batch_nearest`] on this backend.
    ///
    /// # Errors
    /// As [`batch_nearest`].
    pub fn nearest(
        self,
        circles: &impl CircleBatch,
        max_gap: f32,
        target: &impl Target,
        contacts: &mut Vec<Contact>,
    ) -> Result<(), Error> {
        Call::new(self, circles, target, &mut None)?.nearest(max_gap, contacts)
    }

    /// [`batch_step`] on this backend.
    ///
    /// # Errors
    /// As [`batch_step`].
    pub fn step(
        self,
        particles: &mut (impl SendParticleBatch + ?Sized),
        dt: f32,
        target: &impl StepTarget,
        response: Response,
        impacts: &mut impl ImpactOutput,
    ) -> Result<(), Error> {
        listing(Step::new(dt, response), impacts).with_backend(self).run(particles, target)
    }
}
