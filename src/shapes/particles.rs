//! Moving circles that a step changes in place: the caller's columns, or the caller's structs.

use super::{Circle, CircleSlices, Radii};
use crate::Error;

/// Particles in the caller's own columns, for [`batch_step`](crate::batch_step) to move in place.
///
/// ```
/// use circle_rect as cr;
///
/// let (mut x, mut y, mut vx, mut vy) = (vec![0.0; 4], vec![5.0; 4], vec![2.0; 4], vec![0.0; 4]);
/// let mut particles = cr::Particles::uniform([&mut x, &mut y], [&mut vx, &mut vy], 0.5)?;
/// let floor = cr::Rect::from_xywh(-10.0, -1.0, 20.0, 1.0);
/// cr::batch_step(&mut particles, 0.5, &floor, cr::Response::new(0.5, 0.0), &mut ())?;
/// assert_eq!(x, [1.0; 4]);
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Debug)]
pub struct Particles<'a> {
    /// `[x, y, vx, vy]`
    pub(crate) motion: [&'a mut [f32]; 4],
    pub(crate) radii: Radii<'a>,
}

impl<'a> Particles<'a> {
    /// Particles with a radius each, from the columns `[x, y]` and `[vx, vy]`.
    ///
    /// # Errors
    /// [`Error::RaggedColumns`] if the lengths differ.
    pub fn new(position: [&'a mut [f32]; 2], velocity: [&'a mut [f32]; 2], radius: &'a [f32]) -> Result<Self, Error> {
        let particles = Self::uniform(position, velocity, 0.0)?;
        Error::unless_as_long_as(particles.len(), &[("radius", radius.len())])?;
        Ok(Self { radii: Radii::Each(radius), ..particles })
    }

    /// Particles that share one radius, from the columns `[x, y]` and `[vx, vy]`.
    ///
    /// # Errors
    /// [`Error::RaggedColumns`] if the lengths differ.
    pub fn uniform(position: [&'a mut [f32]; 2], velocity: [&'a mut [f32]; 2], radius: f32) -> Result<Self, Error> {
        let ([x, y], [vx, vy]) = (position, velocity);
        Error::unless_as_long_as(x.len(), &[("y", y.len()), ("vx", vx.len()), ("vy", vy.len())])?;
        Ok(Self { motion: [x, y, vx, vy], radii: Radii::Uniform(radius) })
    }

    /// The number of particles.
    pub const fn len(&self) -> usize {
        self.motion[0].len()
    }

    /// Whether there are no particles.
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The particles as they are now, for the other batch calls.
    pub const fn circles(&self) -> CircleSlices<'_> {
        CircleSlices { x: self.motion[0], y: self.motion[1], radii: self.radii }
    }

    /// Views of `rows` rows each, the last perhaps shorter, to hand to a job system. Ids in the results for a chunk
    /// count from the start of that chunk.
    ///
    /// # Panics
    /// If `rows` is 0, as [`slice::chunks_mut`] does.
    pub fn chunks_mut(&mut self, rows: usize) -> impl ExactSizeIterator<Item = Particles<'_>> {
        let radii = self.radii;
        let [x, y, vx, vy] = self.motion.each_mut().map(|column| column.chunks_mut(rows));
        x.zip(y).zip(vx.zip(vy)).enumerate().map(move |(chunk, ((x, y), (vx, vy)))| {
            let first = chunk * rows;
            Particles { radii: radii.slice(first..first + x.len()), motion: [x, y, vx, vy] }
        })
    }
}

/// Particles in a column of positions and one of velocities, each of them `[x, y]` pairs. Nothing is copied.
///
/// ```
/// use circle_rect as cr;
///
/// let (mut positions, mut velocities) = (vec![[0.0, 5.0]; 4], vec![[2.0, 0.0]; 4]);
/// let mut particles = cr::InterleavedParticles::uniform(&mut positions, &mut velocities, 0.5)?;
/// let floor = cr::Rect::from_xywh(-10.0, -1.0, 20.0, 1.0);
/// cr::batch_step(&mut particles, 0.5, &floor, cr::Response::new(0.5, 0.0), &mut ())?;
/// assert_eq!(positions, [[1.0, 5.0]; 4]);
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Debug)]
pub struct InterleavedParticles<'a> {
    pub(crate) positions: &'a mut [[f32; 2]],
    pub(crate) velocities: &'a mut [[f32; 2]],
    pub(crate) radii: Radii<'a>,
}

impl<'a> InterleavedParticles<'a> {
    /// Particles with a radius each.
    ///
    /// # Errors
    /// [`Error::RaggedColumns`] if the lengths differ.
    pub fn new(
        positions: &'a mut [[f32; 2]],
        velocities: &'a mut [[f32; 2]],
        radius: &'a [f32],
    ) -> Result<Self, Error> {
        Error::unless_as_long_as(positions.len(), &[("radius", radius.len())])?;
        Ok(Self { radii: Radii::Each(radius), ..Self::uniform(positions, velocities, 0.0)? })
    }

    /// Particles that share one radius.
    ///
    /// # Errors
    /// [`Error::RaggedColumns`] if the lengths differ.
    pub fn uniform(positions: &'a mut [[f32; 2]], velocities: &'a mut [[f32; 2]], radius: f32) -> Result<Self, Error> {
        Error::unless_as_long_as(positions.len(), &[("velocities", velocities.len())])?;
        Ok(Self { positions, velocities, radii: Radii::Uniform(radius) })
    }

    /// The number of particles.
    pub const fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no particles.
    pub const fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Views of `rows` rows each, as [`Particles::chunks_mut`] gives.
    ///
    /// # Panics
    /// If `rows` is 0, as [`slice::chunks_mut`] does.
    pub fn chunks_mut(&mut self, rows: usize) -> impl ExactSizeIterator<Item = InterleavedParticles<'_>> {
        let radii = self.radii;
        let chunks = self.positions.chunks_mut(rows).zip(self.velocities.chunks_mut(rows));
        chunks.enumerate().map(move |(chunk, (positions, velocities))| {
            let radii = radii.slice(chunk * rows..chunk * rows + positions.len());
            InterleavedParticles { positions, velocities, radii }
        })
    }
}

/// The caller's own particle struct, so that [`batch_step`](crate::batch_step) can take a slice of them.
///
/// ```
/// use circle_rect as cr;
///
/// struct Spark {
///     position: [f32; 2],
///     velocity: [f32; 2],
/// }
///
/// impl cr::Particle for Spark {
///     fn circle(&self) -> cr::Circle {
///         cr::Circle::new(self.position, 0.5)
///     }
///
///     fn velocity(&self) -> [f32; 2] {
///         self.velocity
///     }
///
///     fn set_motion(&mut self, position: [f32; 2], velocity: [f32; 2]) {
///         (self.position, self.velocity) = (position, velocity);
///     }
/// }
///
/// let mut sparks = vec![Spark { position: [0.0, 1.0], velocity: [0.0, -4.0] }];
/// let floor = cr::Rect::from_xywh(-10.0, -1.0, 20.0, 1.0);
/// cr::batch_step(&mut sparks, 0.5, &floor, cr::Response::new(0.5, 0.0), &mut ())?;
/// assert_eq!(sparks[0].velocity, [0.0, 2.0]);
/// # Ok::<(), cr::Error>(())
/// ```
pub trait Particle {
    /// The position and radius.
    fn circle(&self) -> Circle;

    /// The velocity, in units of distance for each unit of `dt`.
    fn velocity(&self) -> [f32; 2];

    /// Stores the result of a step. It is called once a step; an invalid particle gets its own values back.
    fn set_motion(&mut self, position: [f32; 2], velocity: [f32; 2]);
}
