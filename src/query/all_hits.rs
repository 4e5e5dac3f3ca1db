//! Every collider in each moving circle's path.

use alloc::vec::Vec;
use core::marker::PhantomData;

use super::first_hit::record_sweeps;
use super::sweepers::Sweepers;
use super::{CASTS, Casts, Query};
use crate::index::{Collector, Path, Scene, Search};
use crate::lanes::{Kernel, Lanes, inlined};
use crate::pipeline::{Candidates, Log, put_in_order, runs};
use crate::{Error, Impact};

/// Appends the impacts of circles that move at `velocity` and go through what they hit.
pub(crate) struct AllHits<'a> {
    pub query: Query<'a>,
    pub velocity: [&'a [f32]; 2],
    pub out: &'a mut Vec<Impact>,
}

impl Kernel for AllHits<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let Query { circles, scene, rows } = self.query;
        let sweepers = Sweepers { circles, velocity: self.velocity };
        let mut casts = Casts::new(scene.dt);
        let mut search = Search::new();
        let slots: [u32; CASTS] = core::array::from_fn(|slot| slot as u32);
        for block in runs(rows, CASTS) {
            casts.len = block.len();
            L::enter(inlined!(|| {
                for at in (0..block.len()).step_by(L::WIDTH) {
                    casts.set(at, &sweepers.load::<L>(block.start + at).checked());
                }
            }));
            let start = self.out.len();
            let log = Log::new(Some(self.out), block.start);
            let mut every = EveryHit { scene, casts: &casts, slots: &slots, log, lanes: PhantomData::<L> };
            search.run::<L>(scene, casts.boxes(), &mut every);
            every.log.finish()?;
            put_in_order(self.out, start);
        }
        Ok(())
    }
}

struct EveryHit<'a, L> {
    scene: &'a Scene<'a>,
    casts: &'a Casts,
    slots: &'a [u32],
    log: Log<'a>,
    lanes: PhantomData<L>,
}

impl<L: Lanes> Collector for EveryHit<'_, L> {
    fn collect(&mut self, candidates: &mut Candidates) {
        self.casts.keep_near::<L>(self.scene, candidates);
        record_sweeps::<L::Rare>(self.casts, self.scene, candidates, self.slots, &mut self.log);
    }

    fn path(&self, slot: usize) -> Option<Path> {
        self.casts.path(slot, f32::INFINITY).filter(|_| self.log.is_wanted())
    }
}
