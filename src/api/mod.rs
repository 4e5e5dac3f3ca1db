//! The verbs, with their arguments and outputs.
//!
//! [`call`] checks the arguments. From there on nothing is generic over the caller's types, so the loops are compiled
//! once, in this crate.

mod arguments;
mod call;
mod circle_pairs;
mod outputs;
mod particle_batch;
mod step;
mod step_call;
mod verbs;

pub use arguments::{CircleBatch, StepTarget, Target};
pub use circle_pairs::{batch_cross_pairs, batch_self_pairs};
pub use outputs::{HitOutput, ImpactOutput};
pub use particle_batch::{ParticleBatch, SendParticleBatch};
pub use step::Step;
pub use verbs::{
    batch_contacts, batch_intersect, batch_nearest, batch_pairs, batch_step, batch_sweep, batch_sweep_all,
};
