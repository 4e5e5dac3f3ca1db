//! The five verbs, and the loops that run the formulas over batches.
//!
//! [`call`] checks the arguments and turns the target into a [`scene`]. From there on nothing is generic over the caller's
//! types, so the loops are compiled once, in this crate.

mod arguments;
mod bounces;
mod call;
mod encounter;
mod findings;
mod flights;
mod hit_bits;
mod log;
mod order;
mod outputs;
mod overlaps;
mod particle_batch;
mod push_out;
mod scan;
mod scene;
mod schedule;
mod step;
mod sweep;
#[cfg(feature = "parallel")]
mod threads;
mod tiles;
mod verbs;

pub use arguments::{CircleBatch, StepTarget, Target};
pub use outputs::{HitOutput, ImpactOutput};
pub use particle_batch::{ParticleBatch, SendParticleBatch};
pub use verbs::{batch_contacts, batch_intersect, batch_pairs, batch_step, batch_sweep};
