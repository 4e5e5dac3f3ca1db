//! The stored formats, as docs/storage.md sets them out.
//!
//! Each type is stored through a plain twin and rebuilt by its constructors. So the invariants hold for any input, and
//! the private fields can change without changing the format.
//!
//! Format 1 has no version tag, and a binary reader would take an appended field for the next value. So a value with
//! nothing new is still written as format 1, and any other has a mark that format 1 refuses.

mod collider;
mod float;
mod index;
mod response;
mod shapes;
mod tail;
