//! The impacts and the impulses of a step, on their way to the caller's lists.

use alloc::vec::Vec;

use super::exchange::Exchange;
use crate::geometry::Vec2;
use crate::index::StoreView;
use crate::lanes::{Ints, Lanes, inlined, set_bits};
use crate::pipeline::Log;
use crate::{Error, Impact, Impulse};

/// The lists that the caller has asked for.
#[derive(Debug, Default)]
pub(crate) struct Lists<'a> {
    pub impacts: Option<&'a mut Vec<Impact>>,
    pub impulses: Option<&'a mut Vec<Impulse>>,
    /// The layers whose impulses are listed.
    pub layers: u32,
}

impl Lists<'_> {
    #[inline]
    pub fn clear(&mut self) {
        self.impacts.iter_mut().for_each(|list| list.clear());
        self.impulses.iter_mut().for_each(|list| list.clear());
    }

    #[inline]
    pub fn reborrow(&mut self) -> Lists<'_> {
        Lists { impacts: self.impacts.as_deref_mut(), impulses: self.impulses.as_deref_mut(), layers: self.layers }
    }
}

pub(super) struct Reports<'a> {
    pub impacts: Log<'a, Impact>,
    pub impulses: Log<'a, Impulse>,
    layers: u32,
}

impl<'a> Reports<'a> {
    /// For circles whose ids count from `first_circle`.
    #[inline]
    pub fn new(Lists { impacts, impulses, layers }: Lists<'a>, first_circle: usize) -> Self {
        Self { impacts: Log::new(impacts, first_circle), impulses: Log::new(impulses, first_circle), layers }
    }

    /// Whether anything names the collider of a contact.
    #[inline(always)]
    pub fn are_wanted(&self) -> bool {
        self.impacts.is_wanted() | self.impulses.is_wanted()
    }

    /// Lists the `exchange` of some `lanes`, where its collider is on the layers that were asked for.
    #[inline(always)]
    pub fn record_impulses<L: Lanes>(
        &mut self,
        colliders: &StoreView<'_>,
        lanes: u32,
        rows: L::Ints,
        exchange: &Exchange<L>,
    ) {
        // As a call, this keeps the passes as short as they are with no impulses.
        L::enter(inlined!(move || {
            let Exchange { ids, normal, point, impulse } = *exchange;
            let lanes = lanes & L::bits(colliders.are_on_layers::<L>(ids, self.layers));
            self.impulses.record_fields(lanes, rows, ids, [normal.x, normal.y, point.x, point.y, impulse.x, impulse.y]);
        }));
    }

    /// Adds a `correction` to the last impulse of the rows in some `lanes`, which came from the colliders `ids` in an
    /// earlier run of this pass.
    #[inline(always)]
    pub fn correct_impulses<L: Lanes>(
        &mut self,
        colliders: &StoreView<'_>,
        lanes: u32,
        rows: L::Ints,
        ids: L::Ints,
        correction: Vec2<L>,
    ) {
        L::enter(inlined!(move || {
            let lanes = lanes & L::bits(correction.nonzero() & colliders.are_on_layers::<L>(ids, self.layers));
            let (rows, x, y) = (rows.spill(), correction.x.spill(), correction.y.spill());
            for lane in set_bits(lanes) {
                if let Some(Impulse { impulse, .. }) = self.impulses.last_late(rows[lane]) {
                    *impulse = [impulse[0] + x[lane], impulse[1] + y[lane]];
                }
            }
        }));
    }

    /// Says that the runs from now on go back to earlier circles.
    #[inline]
    pub fn start_late(&mut self) {
        self.impacts.start_late();
        self.impulses.start_late();
    }

    /// Ends an ascending run of late records.
    #[inline]
    pub fn end_run(&mut self) {
        self.impacts.end_run();
        self.impulses.end_run();
    }

    /// Merges the late records with all that came before.
    #[inline]
    pub fn end_late(&mut self) {
        self.impacts.end_late();
        self.end_late_impulses();
    }

    /// The same for the impulses alone. Those that have come to nothing are dropped.
    #[inline]
    pub fn end_late_impulses(&mut self) {
        self.impulses.retain_late(|record| record.impulse != [0.0; 2]);
        self.impulses.end_late();
    }

    /// The rows of this run of particles that have a record, perhaps more than once.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.impacts.rows().chain(self.impulses.rows())
    }

    #[inline]
    pub fn skip_rows(&mut self, rows: usize) {
        self.impacts.skip_rows(rows);
        self.impulses.skip_rows(rows);
    }

    #[inline]
    pub fn finish(self) -> Result<(), Error> {
        self.impacts.finish().and(self.impulses.finish())
    }
}
