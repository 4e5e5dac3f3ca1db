//! The broad phase: which colliders of a level each circle might meet.
//!
//! The index only proposes pairs, and errs on the side of too many; the formulas decide. The [`store`] holds the
//! colliders. Those with the same layers that are all fixed, or all move, are a [`family`], and a query looks only at
//! the families that it sees. Each has a [`tree`], which can answer anything. [`grid`]s in front of it answer for a
//! small circle at a fraction of the cost, and a fixed family has a *chart* of its first grid that answers for a moving
//! one with a single fetch: [`rooms`] if it is tiled, and else [`buckets`]. A call asks all of them through a [`Scene`].

mod buckets;
mod edits;
mod family;
mod grid;
mod margins;
mod pages;
mod plan;
mod rect_index;
mod rooms;
mod search;
mod store;
mod tree;
mod views;

pub use rect_index::{MAX_RECTS, RectIndex};
pub use views::{LayerView, SeamlessView};

pub(crate) use buckets::{Buckets, Probe};
pub(crate) use margins::Extent;
pub(crate) use rooms::{Beyond, Clearance, Leg, Room, Rooms, Wall};
pub use search::Level;
pub(crate) use search::{
    Collector, GroundMap, MOST_NEAR, NearList, NearLists, Path, Scene, Search, Skip, TOO_MANY, Uncharted,
};
#[cfg(feature = "serde")]
pub(crate) use store::Residue;
pub(crate) use store::{Features, Table};
