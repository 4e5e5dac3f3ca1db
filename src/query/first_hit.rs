//! The first impact of each moving circle.
//!
//! The cull dismisses most circles, and nearly all the others [`walk`] to their hit. The few that are left take the
//! general path, a closest-hit query over all their candidates.

use alloc::vec::Vec;
use core::ops::Range;

use super::sweepers::{Sweepers, sweep};
use super::walk::walk;
use super::{CASTS, ClosestHitQuery, HitKey, Query, Rank};
use crate::geometry::{Cast, Hit, Obstacle};
use crate::index::{Cull, Scene};
use crate::lanes::{Indices, Ints, Kernel, Lanes, inlined};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{Candidates, Group, Log, RowList, STRIP, Scratch, runs};
use crate::{Error, Impact};

/// Appends the first impacts of circles that move at `velocity`.
pub(crate) struct FirstHits<'a> {
    pub query: Query<'a>,
    pub velocity: [&'a [f32]; 2],
    pub out: &'a mut Vec<Impact>,
}

impl Kernel for FirstHits<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        Scratch::with::<L, _>(self.query.rows.len(), |mut scratch, list| self.sweep::<L>(Cull::new(&mut scratch), list))
    }
}

impl FirstHits<'_> {
    /// The `list` is the space for the pending rows.
    #[inline(never)]
    fn sweep<L: Lanes>(self, mut cull: Cull<'_>, list: &mut [u32]) -> Result<(), Error> {
        let Query { circles, scene, rows } = self.query;
        let sweepers = Sweepers { circles, velocity: self.velocity };
        let mut pending = RowList::new(list);
        let mut log = Log::new(Some(self.out), 0);
        // The rows before this position in the list wait for the general path, and the others for the walk.
        let mut walked = 0;
        let mut memory = None;
        for strip in runs(rows.clone(), STRIP) {
            let allowed = if strip.end == rows.end { 0 } else { RowList::BACKLOG };
            let remainder = strip.end - strip.len() % L::WIDTH;
            list_survivors::<L>(sweepers, scene, &mut cull, strip.start..remainder, &mut pending);
            if remainder < strip.end {
                list_survivors::<f32>(sweepers, scene, &mut cull, remainder..strip.end, &mut pending);
            }
            if pending.len() - walked > allowed {
                work::count(Work::Survivor, pending.len() - walked);
                walk::<L::Rare>(&mut memory, sweepers, scene, &mut pending, walked, &mut log);
                walked = pending.len();
            }
            if walked > allowed {
                find_first_hits::<L::Rare>(sweepers, scene, pending.take(), &mut log);
                walked = 0;
            }
        }
        log.finish()
    }
}

/// Adds the rows of a `strip` that the cull cannot dismiss to a list. They fill whole vectors.
fn list_survivors<L: Lanes>(
    sweepers: Sweepers<'_>,
    scene: &Scene<'_>,
    cull: &mut Cull<'_>,
    strip: Range<usize>,
    pending: &mut RowList<'_>,
) {
    let steps = sweepers.steps(strip.clone(), scene.dt);
    cull.run::<L>(scene, &steps);
    L::enter(inlined!(|| {
        let mut verdicts = cull.verdicts(0..steps.len());
        let vectors = steps.vectors::<L>();
        pending.extend(
            vectors.map(inlined!(|at| (L::bits(!verdicts.take::<L>(at).is_clear), L::Ints::ramp(strip.start + at)))),
        );
    }));
}

/// The general path, which finds the first hit of any `rows` with a closest-hit query.
#[inline(never)]
fn find_first_hits<L: Lanes>(sweepers: Sweepers<'_>, scene: &Scene<'_>, rows: &[u32], log: &mut Log<'_>) {
    work::count(Work::General, rows.len());
    let mut query = ClosestHitQuery::new(scene.dt);
    let mut winners = Candidates::new();
    let mut rows_by_slot = [0; CASTS];
    log.start_late();
    for rows in rows.chunks(CASTS) {
        rows_by_slot[..rows.len()].copy_from_slice(rows);
        query.casts.len = rows.len();
        L::enter(inlined!(|| {
            for at in (0..rows.len()).step_by(L::WIDTH) {
                query.casts.set(at, &sweepers.gather::<L>(&rows_by_slot[at..]).checked());
            }
        }));
        query.run::<L>(scene, Earliest { dt: scene.dt });
        query.best.list_winners(rows.len(), &mut winners);
        record_sweeps::<L>(&query.casts, scene, &mut winners, &rows_by_slot, log);
    }
    log.end_late();
}

/// Records the impact of each of the `pairs` that has one. `rows` has the row of each cast.
pub(super) fn record_sweeps<L: Lanes>(
    casts: &super::Casts,
    scene: &Scene<'_>,
    pairs: &mut Candidates,
    rows: &[u32],
    log: &mut Log<'_>,
) {
    let colliders = &scene.colliders;
    L::enter(inlined!(|| {
        pairs.for_each::<L>(inlined!(|group, count| {
            let hit = sweep::<L>(&casts.gather(group.rows), &colliders.obstacles(group.items), scene.dt);
            log.record(L::bits(hit.found) & L::first_lanes(count), group.rows.gather(rows), group.items.vector(), &hit);
        }));
    }));
    pairs.len = 0;
}

/// The earliest impact comes first, but a graze only if there is no other.
#[inline(always)]
pub(super) fn rank_in_sweep<L: Lanes>(hit: &Hit<L>) -> Rank<L::Ints> {
    Rank::by_time(hit.time, hit.found, !hit.speed.positive())
}

#[derive(Clone, Copy)]
pub(super) struct Earliest {
    dt: f32,
}

impl HitKey for Earliest {
    #[inline(always)]
    fn rank<L: Lanes>(self, _: Group<'_, L::Ints>, cast: &Cast<L>, obstacle: &Obstacle<L>) -> Rank<L::Ints> {
        rank_in_sweep(&sweep(cast, obstacle, self.dt))
    }

    fn time_to_beat(rank: Rank<u32>) -> f32 {
        rank.time().unwrap_or(f32::INFINITY)
    }
}
