//! The first impact of each moving circle.

use alloc::vec::Vec;
use core::ops::Range;

use super::encounter::Rule;
use super::flights::Flight;
use super::scan::Scanner;
use super::scene::Scene;
use super::tiles::{RadiusColumn, runs};
use crate::index::{Candidates, Drift, TILE};
use crate::lanes::{Kernel, Lanes};
use crate::{CircleSlices, Error, Impact, memory};

/// Appends the first impacts of some `rows` of a call.
pub(super) struct Sweep<'a> {
    pub circles: &'a CircleSlices<'a>,
    pub velocity: [&'a [f32]; 2],
    pub scene: &'a Scene<'a>,
    pub drift: Drift<'a>,
    pub rows: Range<usize>,
    pub out: &'a mut Vec<Impact>,
}

impl Kernel for Sweep<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let mut scanner = Scanner::new(self.scene, self.drift);
        let (mut hits, mut radii, dt) = (Candidates::new(), RadiusColumn::new(), self.drift.dt);
        for rows in runs(self.rows, TILE) {
            let (tile, [vx, vy]) =
                (self.circles.slice(rows.clone()), self.velocity.map(|column| &column[rows.clone()]));
            let (columns, flights) = ([tile.x, tile.y, vx, vy, radii.of(tile.radii, tile.len())], &mut scanner.flights);
            (flights.len, flights.end) = (tile.len(), dt);
            L::enter(
                #[inline(always)]
                move || {
                    for at in (0..columns[0].len()).step_by(L::WIDTH) {
                        // So that the next tile is in the cache by the time that this one has been scanned.
                        for column in columns {
                            L::prefetch(column.as_ptr().wrapping_add(at + TILE));
                        }
                        flights.set(at, Flight::<L>::starting(L::load_columns(columns, at), dt).bare());
                    }
                },
            );

            scanner.findings.bound_for(Some(self.out));
            scanner.scan::<L>(Rule::Sweep, rows.start);
            scanner.findings.list::<L>(tile.len(), [0.0, f32::INFINITY], &mut hits);
            memory::reserve(self.out, hits.len)?;
            let (findings, first) = (&scanner.findings, rows.start as u32);
            self.out.extend(hits.take().map(move |(slot, place)| findings.impact(place, first + slot)));
        }
        Ok(())
    }
}
