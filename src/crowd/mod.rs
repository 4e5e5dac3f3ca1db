//! Circles against each other: the [pairs] that touch, and particles that keep apart.
//!
//! A crowd is a mass of soft springs, taken through a step in substeps. Each substep has these parts.
//!
//! 1. The [forecast] says where each particle is heading.
//! 2. The lists of [neighbours] are made again, if any particle has left the circle for which they hold.
//! 3. Each particle sums its [contacts], which give it a [push] within [limits]. Where nothing has moved, that
//!    is as it was.
//! 4. The ordinary step moves it against the level, with that push as its acceleration.
//!
//! Nothing but the last part moves a particle, so walls are as tight as they are without a crowd. And a wall bears a
//! pile as it bears gravity: with friction, with impulses, and with no bounce.
//!
//! All of it works on a copy of the particles in [slots], where neighbours are near each other in memory. No result
//! depends on that order or on the age of the lists, so both can last from step to step.

mod contacts;
mod forecast;
mod limits;
mod neighbours;
mod pairs;
mod push;
mod pushes;
mod records;
mod slots;
mod substeps;
mod towers;

use core::fmt;

use crate::index::Poses;
use forecast::Forecasts;
use neighbours::NeighbourLists;
pub use pairs::CirclePairs;
use pushes::Pushes;
use records::Records;
use slots::Slots;
pub(crate) use substeps::CrowdStep;

/// What a [`Step`](crate::Step::with_crowd) needs to keep its particles out of each other: a number of substeps, and
/// memory to work in.
///
/// A crowd is soft, and its particles weigh the same. They pile up, flow and come to rest, as sand or a horde does.
/// They are not rigid bodies or billiard balls. Every move is swept against the level, so no pressure pushes one
/// through a wall.
///
/// No result depends on what a `Crowd` has been used for, so there is nothing to save or to roll back. Keep one for
/// each batch of particles, as it is fastest with those that it saw last.
///
/// ```
/// use circle_rect as cr;
///
/// let walls = [[-1.0, 0.0, 1.0, 99.0], [9.0, 0.0, 1.0, 99.0], [-1.0, -1.0, 11.0, 1.0]];
/// let tube = cr::RectIndex::new(walls.map(|[x, y, w, h]| cr::Rect::from_xywh(x, y, w, h)))?;
/// let (mut x, mut y, mut vx, mut vy) = ([4.5; 3], [10.0, 30.0, 50.0], [0.0; 3], [0.0; 3]);
/// let mut balls = cr::Particles::uniform([&mut x, &mut y], [&mut vx, &mut vy], 4.0)?;
/// let response = cr::Response::default().with_gravity([0.0, -900.0]);
/// let mut crowd = cr::Crowd::new(8);
/// for _ in 0..120 {
///     cr::Step::new(1.0 / 60.0, response).with_crowd(&mut crowd).run(&mut balls, &tube)?;
/// }
/// assert_eq!(y.map(f32::round), [4.0, 12.0, 20.0]);
/// # Ok::<(), cr::Error>(())
/// ```
pub struct Crowd {
    substeps: u8,
    slots: Slots,
    forecasts: Forecasts,
    neighbours: NeighbourLists,
    pushes: Pushes,
    poses: Poses,
    records: Records,
}

impl Crowd {
    /// A crowd that takes each step in so many `substeps`, which must be at least 1. It allocates in its first step.
    ///
    /// A step takes time in proportion to them, and twice as many hold a pile that is four times as deep.
    pub fn new(substeps: u8) -> Self {
        Self {
            substeps,
            slots: Slots::default(),
            forecasts: Forecasts::default(),
            neighbours: NeighbourLists::default(),
            pushes: Pushes::default(),
            poses: Poses::default(),
            records: Records::default(),
        }
    }
}

/// A clone has the substeps, and none of the memory to work in.
impl Clone for Crowd {
    fn clone(&self) -> Self {
        Self::new(self.substeps)
    }
}

impl fmt::Debug for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Crowd").field("substeps", &self.substeps).finish_non_exhaustive()
    }
}
