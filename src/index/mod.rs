//! The broad phase: which rectangles of a level each circle might meet.
//!
//! The index only proposes pairs, and errs on the side of too many; the kernels decide. A [`tree`] holds every
//! rectangle and can answer any query. [`grid`]s in front of it answer the common one, a small circle, at a small
//! fraction of the cost. [`search`] routes each circle to one or the other.

mod candidates;
mod grid;
mod lattice;
mod plan;
mod rect_index;
mod region;
mod search;
mod stages;
mod store;
mod tile;
mod traffic;
mod tree;

pub use rect_index::{LayerView, MAX_RECTS, RectIndex};

pub(crate) use candidates::{Candidates, Group};
pub(crate) use region::Region;
pub(crate) use search::{Drift, Path, Refine, Search};
use store::Store;
pub(crate) use tile::{Boxes, TILE};
pub(crate) use traffic::Traffic;
