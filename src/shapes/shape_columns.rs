//! The storage and the `Vec`-like methods that the three column buffers share.

use super::HitMask;
use super::column::AlignedColumns;

/// `N` columns of equal length.
#[derive(Clone, PartialEq)]
pub(super) struct ShapeColumns<const N: usize>(AlignedColumns<N>);

impl<const N: usize> ShapeColumns<N> {
    pub const fn new() -> Self {
        Self(AlignedColumns::new())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn columns(&self) -> [&[f32]; N] {
        self.0.get()
    }

    #[inline]
    pub fn columns_mut(&mut self) -> [&mut [f32]; N] {
        self.0.get_mut()
    }

    #[inline]
    pub fn get(&self, row: usize) -> [f32; N] {
        self.columns().map(|column| column[row])
    }

    #[inline]
    pub fn set(&mut self, row: usize, fields: [f32; N]) {
        self.columns_mut().into_iter().zip(fields).for_each(|(column, field)| column[row] = field);
    }

    #[inline]
    pub fn push(&mut self, fields: [f32; N]) {
        self.0.extend(&fields.map(|field| [field]), 1);
    }

    #[inline]
    pub fn swap_remove(&mut self, row: usize) -> [f32; N] {
        let removed = self.get(row);
        let last = self.len() - 1;
        self.set(row, self.get(last));
        self.truncate(last);
        removed
    }

    pub fn reserve(&mut self, rows: usize) {
        self.0.reserve(rows);
    }

    pub fn truncate(&mut self, rows: usize) {
        self.0.truncate(rows);
    }

    pub fn remove_hits(&mut self, hits: &HitMask) {
        let kept = self.columns_mut().map(|column| hits.close_up(column));
        self.truncate(kept[0]);
    }

    /// Transposes a block at a time on the stack, which spares a capacity check a field.
    #[inline]
    pub fn extend(&mut self, mut rows: impl Iterator<Item = [f32; N]>) {
        const BLOCK: usize = 64;
        self.reserve(rows.size_hint().0);
        let mut block = [[0.0; BLOCK]; N];
        let mut filled = BLOCK;
        while filled == BLOCK {
            filled = 0;
            for (index, fields) in (0..BLOCK).zip(&mut rows) {
                block.iter_mut().zip(fields).for_each(|(column, field)| column[index] = field);
                filled = index + 1;
            }
            self.0.extend(&block, filled);
        }
    }
}

/// Gives `$buffer`, a tuple struct around a [`ShapeColumns`], the interface of a `Vec<$item>`.
macro_rules! vec_like {
    ($buffer:ident of $item:ident, $to_fields:expr, $from_fields:expr) => {
        impl $buffer {
            /// An empty buffer.
            pub const fn new() -> Self {
                Self(ShapeColumns::new())
            }

            /// An empty buffer with room for `rows` rows.
            pub fn with_capacity(rows: usize) -> Self {
                let mut buffer = Self::new();
                buffer.reserve(rows);
                buffer
            }

            /// The number of rows.
            #[inline]
            pub fn len(&self) -> usize {
                self.0.len()
            }

            /// Whether there are no rows.
            #[inline]
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The shape in `row`, or `None` past the end.
            #[inline]
            pub fn get(&self, row: usize) -> Option<$item> {
                (row < self.len()).then(|| $from_fields(self.0.get(row)))
            }

            /// The shapes, in order.
            pub fn iter(&self) -> impl DoubleEndedIterator<Item = $item> + ExactSizeIterator + Clone {
                (0..self.len()).map(|row| $from_fields(self.0.get(row)))
            }

            /// Adds a row at the end.
            #[inline]
            pub fn push(&mut self, shape: $item) {
                self.0.push($to_fields(&shape));
            }

            /// Removes the last row and returns it.
            pub fn pop(&mut self) -> Option<$item> {
                self.len().checked_sub(1).map(|last| self.swap_remove(last))
            }

            /// Replaces the shape in `row`.
            ///
            /// # Panics
            /// If `row` is past the end, as indexing a `Vec` does.
            #[inline]
            pub fn set(&mut self, row: usize, shape: $item) {
                self.0.set(row, $to_fields(&shape));
            }

            /// Removes `row` and returns it. The last row takes its place.
            ///
            /// # Panics
            /// If `row` is past the end, as [`Vec::swap_remove`](alloc::vec::Vec::swap_remove) does.
            #[inline]
            pub fn swap_remove(&mut self, row: usize) -> $item {
                $from_fields(self.0.swap_remove(row))
            }

            /// Removes the rows that `hits` marks, and keeps the others in order.
            pub fn remove_hits(&mut self, hits: &$crate::HitMask) {
                self.0.remove_hits(hits);
            }

            /// Keeps the first `rows` rows.
            pub fn truncate(&mut self, rows: usize) {
                self.0.truncate(rows);
            }

            /// Removes every row, and keeps the memory.
            pub fn clear(&mut self) {
                self.truncate(0);
            }

            /// Makes room for `rows` more rows.
            pub fn reserve(&mut self, rows: usize) {
                self.0.reserve(rows);
            }

            /// Replaces the contents with `shapes`. It allocates only to grow.
            #[inline]
            pub fn refill(&mut self, shapes: impl IntoIterator<Item = $item>) {
                self.clear();
                self.extend(shapes);
            }
        }

        impl Default for $buffer {
            fn default() -> Self {
                Self::new()
            }
        }

        impl core::fmt::Debug for $buffer {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.debug_list().entries(self.iter()).finish()
            }
        }

        impl Extend<$item> for $buffer {
            #[inline]
            fn extend<I: IntoIterator<Item = $item>>(&mut self, shapes: I) {
                self.0.extend(shapes.into_iter().map(|shape| $to_fields(&shape)));
            }
        }

        impl<'a> Extend<&'a $item> for $buffer {
            fn extend<I: IntoIterator<Item = &'a $item>>(&mut self, shapes: I) {
                self.extend(shapes.into_iter().copied());
            }
        }

        impl FromIterator<$item> for $buffer {
            fn from_iter<I: IntoIterator<Item = $item>>(shapes: I) -> Self {
                let mut buffer = Self::new();
                buffer.extend(shapes);
                buffer
            }
        }
    };
}

pub(super) use vec_like;
