//! SIMD batch collision of circles against axis-aligned and rotated rectangles, and against triangles, for particle
//! systems and bullet-hell games.
//!
//! ```
//! use circle_rect as cr;
//!
//! let level = cr::RectIndex::new((0..100).map(|i| cr::Rect::from_xywh(i as f32 * 16.0, -16.0, 16.0, 16.0)))?;
//! let sparks: cr::Circles = (0..1000).map(|i| cr::Circle::new([i as f32, i as f32 * 0.125], 0.5)).collect();
//!
//! let mut hits = cr::HitMask::new();
//! cr::batch_intersect(&sparks, &level, &mut hits)?;
//! assert!(hits.iter_hits().eq(0..=4));
//! # Ok::<(), cr::Error>(())
//! ```
//!
//! # The verbs
//!
//! | call | answers |
//! | --- | --- |
//! | [`batch_intersect`] | does each circle touch anything? |
//! | [`batch_pairs`] | which rectangles does it touch? |
//! | [`batch_contacts`] | where, and how deeply? |
//! | [`batch_sweep`] | what does it hit first if it moves? |
//! | [`batch_sweep_all`] | what does it hit if it goes through everything? |
//! | [`batch_nearest`] | what is nearest to it? |
//! | [`batch_step`] | where is it after a frame of moving and bouncing? |
//! | [`Step`] | the same with [`Sleep`], wind, a particle's own bounce, its weight on the colliders, or a [`Crowd`] |
//! | [`batch_self_pairs`] | which other circles of its batch does it touch? |
//! | [`batch_cross_pairs`] | which circles of another batch? |
//!
//! The circles are a [`CircleBatch`] or a [`ParticleBatch`]. The type of the [`Target`] says what each is tested
//! against: a whole level in a [`RectIndex`], one rectangle, or its own row of [`Rects`].
//!
//! # Conventions
//!
//! - Shapes are solid and closed, so touching is a hit.
//! - Points are `[f32; 2]`. Angles are radians, and a positive one turns +x toward +y.
//! - Outputs are replaced, and ordered by circle and then by rectangle. Reuse them, and a call allocates nothing.
//! - An invalid circle hits nothing and changes no other row's answer.
//! - Results are accurate for magnitudes from 1e-18 to 1e18, and are the same bits on every [`Backend`], platform and
//!   number of threads.
//!
//! Game engines also have a `Rect`, a `Circle` and a `Collider`, so write `use circle_rect as cr` rather than a glob.
//! The `docs` folder of the package has a guide, the full conventions, and figures.
//!
//! # Features
//!
//! | feature | gives |
//! | --- | --- |
//! | `std` (default) | AVX2 and AVX-512 chosen at run time; without it the crate is `no_std` and needs `alloc` |
//! | `parallel` | `Backend::parallel`, which runs the verbs on a rayon pool |
//! | `serde` | `Serialize` and `Deserialize` for single shapes, [`Collider`], [`Response`] and [`RectIndex`] |

#![cfg_attr(not(test), no_std)]

extern crate alloc;
#[cfg(test)]
extern crate self as circle_rect;
#[cfg(feature = "std")]
extern crate std;

mod api;
mod crowd;
mod error;
mod geometry;
mod index;
mod lanes;
mod memory;
mod pipeline;
mod query;
mod shapes;
mod step;
#[cfg(feature = "serde")]
mod stored;
#[cfg(test)]
mod tests;

pub use api::{
    CircleBatch, HitOutput, ImpactOutput, ParticleBatch, SendParticleBatch, Step, StepTarget, Target, batch_contacts,
    batch_cross_pairs, batch_intersect, batch_nearest, batch_pairs, batch_self_pairs, batch_step, batch_sweep,
    batch_sweep_all,
};
pub use crowd::{CirclePairs, Crowd};
pub use error::Error;
pub use index::{LayerView, MAX_RECTS, RectIndex, SeamlessView};
pub use lanes::Backend;
pub use shapes::{
    AnyRect, Circle, CircleSlices, Circles, Collider, Contact, HitMask, Impact, Impulse, InterleavedParticles,
    MAX_ROWS, Pair, Particle, Particles, Rect, Rects, Response, RotatedRect, RotatedRects, Shape,
};
pub use step::Sleep;

/// Compiles and runs the Rust blocks of the manual.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/guide.md")]
#[doc = include_str!("../docs/storage.md")]
struct Manual;
