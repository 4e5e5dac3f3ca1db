//! The questions that move nothing, a type each: [`Overlaps`], [`FirstHits`], [`AllHits`] and [`Nearest`].
//!
//! Against a level, each has the index propose pairs to a small [`Collector`](crate::index::Collector) of its own,
//! which runs a formula on them and keeps what it wants. A row-by-row target needs no search, and is answered in
//! [`hit_bits`] and [`row_by_row`]. A call with only a few circles takes them [`one_by_one`].

mod all_hits;
mod best;
mod casts;
mod first_hit;
mod hit_bits;
mod nearest;
mod one_by_one;
mod overlaps;
mod records;
mod row_by_row;
mod seams;
mod solid;
mod sweepers;
mod walk;
mod walkers;

use core::ops::Range;

use crate::CircleSlices;
use crate::index::Scene;

pub(crate) use all_hits::AllHits;
pub(crate) use best::Rank;
pub(crate) use casts::{CASTS, Casts, ClosestHitQuery, HitKey};
pub(crate) use first_hit::FirstHits;
pub(crate) use hit_bits::{PlainOverlaps, PlainTarget};
pub(crate) use nearest::Nearest;
pub(crate) use one_by_one::OneByOne;
pub(crate) use overlaps::Overlaps;
pub use row_by_row::RectRows;
pub(crate) use row_by_row::{Pairing, RowQuestion, RowRecords};
pub(crate) use seams::join_seams;
pub(crate) use solid::{Route, Sealed, Solid};

/// Some `rows` of a batch of circles, against a level.
pub(crate) struct Query<'a> {
    pub circles: &'a CircleSlices<'a>,
    pub scene: &'a Scene<'a>,
    pub rows: Range<usize>,
}
