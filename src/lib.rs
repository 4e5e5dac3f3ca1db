//! SIMD batch collision of circles against axis-aligned and rotated rectangles.

#![no_std]

extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

mod batch;
mod error;
mod geometry;
mod index;
mod lanes;
mod memory;
#[cfg(feature = "serde")]
mod serde_format;
mod shapes;

pub use batch::{
    CircleBatch, HitOutput, ImpactOutput, ParticleBatch, SendParticleBatch, StepTarget, Target, batch_contacts,
    batch_intersect, batch_pairs, batch_step, batch_sweep,
};
pub use error::Error;
pub use index::{LayerView, MAX_RECTS, RectIndex};
pub use lanes::Backend;
pub use shapes::{
    AnyRect, Circle, CircleSlices, Circles, Collider, Contact, HitMask, Impact, MAX_ROWS, Pair, Particle, Particles,
    Rect, Rects, Response, RotatedRect, RotatedRects, Shape,
};
