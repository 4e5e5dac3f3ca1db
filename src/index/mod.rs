//! The broad phase: which colliders of a level each circle might meet.
//!
//! The index only proposes pairs, and errs on the side of too many; the formulas decide. The [`store`] holds the
//! colliders. Those that have the same `layers` mask, and are all fixed or all move, form a broad-phase [`layer`]. A
//! query looks only at the broad-phase layers that it sees. Each has a [`tree`], which can answer anything. The
//! [`grid`]s in front of the tree answer for a small circle at a fraction of the cost. A call asks all of them through
//! a [`Scene`].

mod bounds;
mod cells;
mod edits;
mod footprint;
mod grid;
mod layer;
mod margins;
mod pages;
mod plan;
mod rect_index;
mod search;
mod store;
mod tree;
mod views;

pub use rect_index::{MAX_RECTS, RectIndex};
pub use views::{LayerView, SeamlessView};

pub(crate) use cells::{Name, Tile};
pub use search::Level;
pub(crate) use search::{
    Ahead, Collector, Cull, FirstBounds, Neighbours, Order, Path, Scene, Search, Shortlist, Steps, Then, WakeMap,
};
#[cfg(feature = "serde")]
pub(crate) use store::Residue;
pub(crate) use store::{Features, Poses, Stamp, StoreView};
