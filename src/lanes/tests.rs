//! Gathers and scatters at the ends of their tables, on every backend.
//!
//! The x86 backends check a vector of rows once, and then use unchecked reads and writes. Each table here is a heap
//! block of exactly its size, so that valgrind sees any access past either end.

use alloc::boxed::Box;
use core::array;
use std::panic::catch_unwind;

use super::{Backend, Indices, Ints, Kernel, Lanes, Listed, MAX_WIDTH, Quad, vector_at, vector_at_mut};

/// The numbers of rows that the tables have.
const LENGTHS: [u32; 3] = [1, 5, 37];
/// By how many bits the numbers of a [`Source::ShiftedList`] are shifted.
const SHIFT: usize = 5;

/// Where a gather finds its rows.
#[derive(Clone, Copy, Debug)]
enum Source {
    Vector,
    List,
    ShiftedList,
}

#[derive(Clone, Copy, Debug)]
enum Operation {
    GatherQuads(Source),
    GatherPairs(Source),
    GatherColumns(Source),
    GatherInts(Source),
    ScatterColumns,
}

fn operations() -> impl Iterator<Item = Operation> {
    [Source::Vector, Source::List, Source::ShiftedList]
        .into_iter()
        .flat_map(|source| {
            [Operation::GatherQuads, Operation::GatherPairs, Operation::GatherColumns, Operation::GatherInts]
                .map(|operation| operation(source))
        })
        .chain([Operation::ScatterColumns])
}

/// What a table holds in one field of a row. It is never zero, and differs for each row and field.
fn value(row: u32, field: usize) -> f32 {
    row as f32 * 4.0 + field as f32 + 1.0
}

/// One operation on a table of `len` rows.
#[derive(Clone, Copy, Debug)]
struct Access {
    operation: Operation,
    len: u32,
    rows: [u32; MAX_WIDTH],
}

impl Kernel for Access {
    /// Whether the values were right. A wrong one does not panic, or it would pass for a bounds check.
    type Output = bool;

    fn run<L: Lanes>(self) -> bool {
        let rows = &self.rows[..L::WIDTH];
        match self.operation {
            Operation::GatherQuads(source)
            | Operation::GatherPairs(source)
            | Operation::GatherColumns(source)
            | Operation::GatherInts(source) => match source {
                Source::Vector => self.gather::<L>(L::Ints::load(rows)),
                Source::List => self.gather::<L>(Listed::new(&Box::<[u32]>::from(rows))),
                Source::ShiftedList => {
                    let numbers: Box<[u32]> = rows.iter().map(|row| (row << SHIFT) | ((1 << SHIFT) - 1)).collect();
                    self.gather::<L>(Listed::new(&numbers) >> SHIFT)
                }
            },
            Operation::ScatterColumns => {
                let mut columns: [Box<[f32]>; 4] = array::from_fn(|_| (0..self.len).map(|_| 0.0).collect());
                let fields = array::from_fn(|field| L::load(&self.rows.map(|row| value(row, field))));
                L::scatter_columns(fields, columns.each_mut().map(|column| &mut **column), L::Ints::load(rows));
                let expected = |row, field| if rows.contains(&row) { value(row, field) } else { 0.0 };
                (0..4).all(|field| (0..self.len).all(|row| columns[field][row as usize] == expected(row, field)))
            }
        }
    }
}

impl Access {
    fn gather<L: Lanes>(&self, rows: impl Indices<L::Ints>) -> bool {
        let columns: [Box<[f32]>; 4] = array::from_fn(|field| (0..self.len).map(|row| value(row, field)).collect());
        match self.operation {
            Operation::GatherQuads(_) => {
                let table: Box<[Quad]> = (0..self.len).map(|row| array::from_fn(|field| value(row, field))).collect();
                self.matches(&L::gather_quads(&table, rows), value)
            }
            Operation::GatherPairs(_) => {
                let table: Box<[[f32; 2]]> =
                    (0..self.len).map(|row| array::from_fn(|field| value(row, field))).collect();
                self.matches(&L::gather_pairs(&table, rows), value)
            }
            Operation::GatherColumns(_) => {
                self.matches(&L::gather_columns(columns.each_ref().map(|column| &**column), rows), value)
            }
            _ => self.matches(&[L::from_bits(rows.gather(bytemuck::cast_slice(&columns[0])))], value),
        }
    }

    /// Whether each lane of each field is what is `expected` for its row.
    fn matches<L: Lanes>(&self, fields: &[L], expected: impl Fn(u32, usize) -> f32) -> bool {
        fields.iter().enumerate().all(|(field, vector)| {
            vector.spill().into_iter().zip(self.rows).take(L::WIDTH).all(|(found, row)| found == expected(row, field))
        })
    }
}

/// Asks a backend how many lanes it has.
struct Width;

impl Kernel for Width {
    type Output = usize;

    fn run<L: Lanes>(self) -> usize {
        L::WIDTH
    }
}

/// The lanes of a backend, or the four that only some targets use.
#[derive(Clone, Copy, Debug)]
enum Tested {
    Of(Backend),
    Four,
}

impl Tested {
    fn all() -> impl Iterator<Item = Self> {
        Backend::available().map(Self::Of).chain([Self::Four])
    }

    fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Of(backend) => backend.dispatch(kernel),
            Self::Four => kernel.run::<wide::f32x4>(),
        }
    }
}

/// Calls `check` with every access that has one of the `odd_rows` of a length in one lane, and a valid row in the
/// others.
fn each_access(odd_rows: fn(u32) -> [u32; 2], check: impl Fn(Tested, Access)) {
    // Read at run time, so that the same binary can run again under valgrind.
    if let Ok(expected) = std::env::var("CIRCLE_RECT_EXPECTED_BACKEND") {
        assert_eq!(Backend::detect().name(), expected);
    }
    for lanes in Tested::all() {
        for (operation, len) in operations().flat_map(|operation| LENGTHS.map(|len| (operation, len))) {
            for (lane, row) in (0..lanes.dispatch(Width)).flat_map(|lane| odd_rows(len).map(|row| (lane, row))) {
                let mut rows = array::from_fn(|lane| lane as u32 % len);
                rows[lane] = row;
                check(lanes, Access { operation, len, rows });
            }
        }
    }
}

#[test]
fn gathers_and_scatters_reach_the_first_and_the_last_row() {
    each_access(|len| [0, len - 1], |lanes, access| assert!(lanes.dispatch(access), "{lanes:?}: {access:?}"));
}

#[test]
fn gathers_and_scatters_panic_past_the_end() {
    each_access(
        |len| [len, u32::MAX],
        |lanes, access| assert!(catch_unwind(|| lanes.dispatch(access)).is_err(), "{lanes:?}: {access:?}"),
    );
}

/// Spreads the numbers from 1 on over some places, in a block of exactly one vector.
struct Expand(u32);

impl Kernel for Expand {
    type Output = Box<[f32]>;

    fn run<L: Lanes>(self) -> Box<[f32]> {
        let mut values: Box<[f32]> = (0..L::WIDTH).map(|_| -1.0).collect();
        L::from_ints(L::Ints::ramp(1)).expand_store(self.0, &mut values);
        values
    }
}

#[test]
fn an_expanding_store_fills_any_set_of_places_in_order() {
    for lanes in Tested::all() {
        for places in 0..1_u32 << lanes.dispatch(Width) {
            let rank = |place: usize| (places & ((2 << place) - 1)).count_ones() as f32;
            let is_right = |(place, &value)| value == if places >> place & 1 == 1 { rank(place) } else { -1.0 };
            assert!(lanes.dispatch(Expand(places)).iter().enumerate().all(is_right), "{lanes:?}: {places:#b}");
        }
    }
}

/// Takes a vector from a block of exactly `len` values, both to read and to write. The output is its first row.
#[derive(Clone, Copy)]
struct VectorAt {
    len: usize,
    at: usize,
}

impl Kernel for VectorAt {
    type Output = usize;

    fn run<L: Lanes>(self) -> usize {
        let mut rows: Box<[usize]> = (0..self.len).collect();
        vector_at_mut::<L, _>(&mut rows, self.at).iter_mut().for_each(|row| *row += 100);
        vector_at::<L, _>(&rows, self.at).iter().min().unwrap() - 100
    }
}

#[test]
fn a_vector_of_a_slice_never_passes_its_end() {
    for lanes in Tested::all() {
        let width = lanes.dispatch(Width);
        for (at, first) in [(0, 0), (2, 2), (3, 3), (4, 3), (usize::MAX, 3)] {
            assert_eq!(lanes.dispatch(VectorAt { len: width + 3, at }), first, "{lanes:?}");
        }
        assert!(catch_unwind(|| lanes.dispatch(VectorAt { len: width - 1, at: 0 })).is_err(), "{lanes:?}");
    }
}
