//! Why a call was refused.

use core::fmt;

use crate::{MAX_RECTS, MAX_ROWS};

/// Why a call was refused. Every error but [`OutOfMemory`](Self::OutOfMemory) comes before anything is written.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A row-by-row call was given different numbers of circles and rectangles.
    LengthMismatch {
        /// The number of circles.
        circles: usize,
        /// The number of rectangles.
        rects: usize,
    },
    /// One column of a batch is not as long as its positions.
    RaggedColumns {
        /// The column's name, such as `"radius"` or `"vy"`.
        column: &'static str,
        /// Its length.
        len: usize,
        /// The number of positions.
        expected: usize,
    },
    /// A `[bool]` output does not have one place a row.
    OutputLength {
        /// The output's length.
        len: usize,
        /// The number of rows.
        expected: usize,
    },
    /// A batch has more than [`MAX_ROWS`] rows.
    TooManyRows {
        /// The number of rows.
        rows: usize,
    },
    /// An index would hold more than [`MAX_RECTS`] rectangles.
    TooManyRects,
    /// A rectangle for an index has a NaN.
    NanRect {
        /// Its position in the input, or the id that it was to have.
        id: u32,
    },
    /// An index holds no collider with this id.
    UnknownId {
        /// The id asked for.
        id: u32,
    },
    /// A collider's velocity is not finite.
    InvalidVelocity {
        /// The collider's position in the input, or the id that it was to have.
        id: u32,
        /// The velocity given.
        velocity: [f32; 2],
    },
    /// The hint that was given to [`RectIndex::with_reach`](crate::RectIndex::with_reach) is negative or not finite.
    InvalidReach {
        /// The reach given.
        reach: f32,
    },
    /// A time step is negative or not finite.
    InvalidTimeStep {
        /// The time step given.
        dt: f32,
    },
    /// A setting of a [`Response`](crate::Response) is out of its range.
    InvalidResponse {
        /// The setting's name, such as `"friction"`.
        setting: &'static str,
        /// The value given.
        value: f32,
        /// The range, in words.
        expected: &'static str,
    },
    /// An output, an index, a [`Sleep`](crate::Sleep) or a [`Crowd`](crate::Crowd) could not grow. Each call says what
    /// state that leaves.
    OutOfMemory,
    /// A property of a [`Collider`](crate::Collider) is out of its range.
    #[non_exhaustive]
    InvalidCollider {
        /// The collider's position in the input, or the id that it was to have.
        id: u32,
        /// The property's name, such as `"rounding"`.
        property: &'static str,
        /// The value given. Of a point or a direction, it is the coordinate at fault.
        value: f32,
        /// The range, in words.
        expected: &'static str,
    },
    /// [`RectIndex::advance`](crate::RectIndex::advance) would take a collider out of the range of `f32`.
    #[non_exhaustive]
    MotionOverflow {
        /// The collider's id.
        id: u32,
    },
    /// The `max_gap` of [`batch_nearest`](crate::batch_nearest) is NaN.
    NanMaxGap,
    /// A [`Crowd`](crate::Crowd) has no substeps.
    NoSubsteps,
    /// Too many particles of a [`Crowd`](crate::Crowd) overlap each other, as thousands on one spot do.
    #[non_exhaustive]
    Overcrowded {
        /// The most pairs that may touch in a batch of this size.
        limit: usize,
    },
}

impl Error {
    /// Refuses the first of the named column lengths that is not `expected`.
    pub(crate) fn unless_as_long_as(expected: usize, columns: &[(&'static str, usize)]) -> Result<(), Self> {
        let ragged = columns.iter().find(|(_, len)| *len != expected);
        ragged.map_or(Ok(()), |&(column, len)| Err(Self::RaggedColumns { column, len, expected }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::LengthMismatch { circles, rects } => write!(
                f,
                "a row-by-row test needs equal lengths, but there are {circles} circles and {rects} rectangles; \
                 to test every circle against a whole level, put the rectangles in a `RectIndex`"
            ),
            Self::RaggedColumns { column, len, expected } => {
                write!(f, "column `{column}` has length {len}, but the positions have length {expected}")
            }
            Self::OutputLength { len, expected } => {
                write!(f, "the output has length {len}, but the batch has {expected} rows")
            }
            Self::TooManyRows { rows } => write!(f, "the batch has {rows} rows, but the limit is {MAX_ROWS}"),
            Self::TooManyRects => write!(f, "too many rectangles: an index holds at most {MAX_RECTS}"),
            Self::NanRect { id } => write!(f, "rectangle {id} has a NaN, or is both rotated and infinite"),
            Self::UnknownId { id } => write!(f, "the index has no collider with id {id}"),
            Self::InvalidVelocity { id, velocity } => {
                write!(f, "the velocity of collider {id} must be finite, but is {velocity:?}")
            }
            Self::InvalidReach { reach } => write!(f, "the reach must be finite and not negative, but is {reach}"),
            Self::InvalidTimeStep { dt } => {
                write!(f, "the time step `dt` must be finite and not negative, but is {dt}")
            }
            Self::InvalidResponse { setting, value, expected } => {
                write!(f, "the response's {setting} must be {expected}, but is {value}")
            }
            Self::InvalidCollider { id, property, value, expected } => {
                write!(f, "the {property} of collider {id} must be {expected}, but has the value {value}")
            }
            Self::MotionOverflow { id } => write!(f, "collider {id} would move out of the range of f32"),
            Self::NanMaxGap => f.write_str("`max_gap` must be a number or infinite, but is NaN"),
            Self::NoSubsteps => f.write_str("a `Crowd` needs at least 1 substep, but has 0"),
            Self::Overcrowded { limit } => write!(
                f,
                "more than {limit} pairs of a crowd's particles touch; remove some or spread them out, and \
                 give a deep pile enough substeps that it does not collapse"
            ),
            Self::OutOfMemory => {
                f.write_str("out of memory: an output, an index, a `Sleep` or a `Crowd` could not grow")
            }
        }
    }
}

impl core::error::Error for Error {}
