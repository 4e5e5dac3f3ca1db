//! The tests that look inside the crate: they switch the fast paths off, count work, and validate the index. All others
//! are in the `tests` folder, whose scenes these share.

mod cliffs;
#[path = "../../tests/common/mod.rs"]
mod common;
mod crowds;
mod edits;
mod fast_paths;
mod shares;
mod sleepers;
