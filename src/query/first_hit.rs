//! The first impact of each moving circle.
//!
//! A cheap sieve dismisses most circles. In a tiled level the rest walk from room to room to their wall. Those that are
//! left race all their candidates.

use alloc::vec::Vec;
use core::ops::Range;

use super::{CASTS, Judge, Others, Query, Race, Rank};
use crate::geometry::{Cast, Disc, Hit, Meeting, Obstacle, Skin, Vec2};
use crate::index::{Clearance, Rooms, Scene, Uncharted};
use crate::lanes::{Indices, Ints, Kernel, Lanes, Listed, inlined};
use crate::pipeline::work::{self, Work};
use crate::pipeline::{Candidates, Group, Log, RowList, STRIP, runs};
use crate::{CircleSlices, Error, Impact};

/// The most rooms that a circle walks through. That is some hundreds of tiles, over which the padding of the colliders
/// that are no walls still covers the rounding.
const MOST_HOPS: usize = 64;

/// Appends the first impacts of circles that move at `velocity`.
pub(crate) struct FirstHits<'a> {
    pub query: Query<'a>,
    pub velocity: [&'a [f32]; 2],
    pub out: &'a mut Vec<Impact>,
}

/// Circles with their velocities.
#[derive(Clone, Copy)]
pub(super) struct Sweepers<'a> {
    pub circles: &'a CircleSlices<'a>,
    pub velocity: [&'a [f32]; 2],
}

impl Sweepers<'_> {
    #[inline(always)]
    pub fn load<L: Lanes>(&self, at: usize) -> Cast<L> {
        let [x, y, vx, vy] = L::load_columns([self.circles.x, self.circles.y, self.velocity[0], self.velocity[1]], at);
        Cast::bare(Disc::new(x, y, self.circles.radii.load(at)), Vec2::new(vx, vy))
    }

    #[inline(always)]
    fn gather<L: Lanes>(&self, rows: L::Ints) -> Cast<L> {
        let [x, y, vx, vy] =
            L::gather_columns([self.circles.x, self.circles.y, self.velocity[0], self.velocity[1]], rows);
        Cast::bare(Disc::new(x, y, self.circles.radii.gather(rows)), Vec2::new(vx, vy))
    }
}

impl Kernel for FirstHits<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        let mut place = None;
        let uncharted = Uncharted::of(self.query.scene, self.query.rows.len(), &mut place);
        // A few circles do not repay clearing a table.
        if !uncharted.are_few && self.query.rows.len() <= CASTS {
            return self.in_strips::<L>(uncharted, None);
        }
        Others::with(uncharted, |others| self.in_strips::<L>(uncharted, Some(others)))
    }
}

impl FirstHits<'_> {
    /// With no `others` there is no sieve.
    fn in_strips<L: Lanes>(self, uncharted: &Uncharted, mut others: Option<Others<'_>>) -> Result<(), Error> {
        let Query { circles, scene, rows } = self.query;
        let (sweepers, end) = (Sweepers { circles, velocity: self.velocity }, rows.end);
        let (mut left, mut log) = (RowList::new(), Log::new(Some(self.out), 0));
        for strip in runs(rows, STRIP) {
            let (waiting, is_last) = (left.len(), strip.end == end);
            match &mut others {
                Some(others) => sieve::<L>(sweepers, scene, others, strip, &mut left),
                None => left.push_all(strip),
            }
            if let Some(rooms) = scene.rooms() {
                walk::<L>(sweepers, scene, rooms, uncharted, &mut left, waiting, &mut log);
            }
            if left.len() > RowList::BACKLOG || (is_last && left.len() > 0) {
                race::<L>(sweepers, scene, left.take(), &mut log);
            }
        }
        log.finish()
    }
}

/// Lists the circles of a strip that may leave their room, or come near any other collider's bounds.
fn sieve<L: Lanes>(
    sweepers: Sweepers<'_>,
    scene: &Scene<'_>,
    others: &mut Others<'_>,
    strip: Range<usize>,
    left: &mut RowList,
) {
    let (first, len, dt, mut cells) = (strip.start, strip.len(), scene.dt, [0; STRIP]);
    if others.need_search() {
        L::enter(inlined!(|| {
            for at in (0..len).step_by(L::WIDTH) {
                others.set_boxes(at, sweepers.load::<L>(first + at).swept_box(dt));
            }
        }));
        others.search::<L>(scene, len);
    }
    let (rooms, buckets, others) = (scene.rooms(), scene.buckets(), &*others);
    if let Some(rooms) = rooms {
        rooms.locate::<L>([&sweepers.circles.x[strip.clone()], &sweepers.circles.y[strip]], &mut cells);
    }
    L::enter(inlined!(move || {
        for at in (0..len).step_by(L::WIDTH) {
            let Cast { disc, velocity, .. } = sweepers.load::<L>(first + at);
            let end = disc.center + velocity * L::splat(dt);
            let mut free = others.are_far(at, disc, end);
            if let Some(rooms) = rooms {
                free = free & rooms.sieve::<L>().look(Listed::new(&cells[at..]), disc, end).0;
            } else if let Some(buckets) = buckets {
                free = buckets.is_clear::<L>(buckets.prober().of_way(disc, end), free);
            }
            left.push_lanes(L::bits(!free) & L::first_lanes(len - at), L::Ints::ramp(first + at));
        }
    }));
}

/// Finishes the circles from the place `from` on whose way the rooms know.
fn walk<L: Lanes>(
    sweepers: Sweepers<'_>,
    scene: &Scene<'_>,
    rooms: &Rooms,
    uncharted: &Uncharted,
    left: &mut RowList,
    from: usize,
    log: &mut Log<'_>,
) {
    L::enter(inlined!(move || {
        left.drop_finished_from::<L>(
            from,
            inlined!(|rows, present| {
                let cast = sweepers.gather::<L>(rows);
                let (Cast { disc: Disc { center, radius }, velocity, .. }, duration) = (cast, L::splat(scene.dt));
                let skin = Skin::at(center.max_norm() + radius);
                let (push_radius, resting_radius, corners_yield) = (skin.push_radius(radius), None, false);
                let circle = Clearance {
                    center,
                    velocity,
                    duration,
                    impact_radius: radius,
                    resting_radius,
                    push_radius,
                    skin,
                    corners_yield,
                };
                let wall = rooms.first_wall(&circle, rooms.room_of(center), cast.disc.can_move(velocity), MOST_HOPS);
                let until = L::select(wall.found, wall.time, duration);
                let known = uncharted.clear_lanes(scene, &cast, until, wall.free | wall.found);
                log.record(L::bits(known & wall.found) & present, rows, rooms.owners::<L>(wall.cell), &wall.hit(skin));
                L::bits(known)
            }),
        );
    }));
}

/// Finishes any circles.
#[inline(never)]
fn race<L: Lanes>(sweepers: Sweepers<'_>, scene: &Scene<'_>, rows: &[u32], log: &mut Log<'_>) {
    work::count(Work::General, rows.len());
    let (mut race, mut winners, mut rows_by_slot) = (Race::new(scene.dt), Candidates::new(), [0; CASTS]);
    log.start_late();
    for rows in rows.chunks(CASTS) {
        rows_by_slot[..rows.len()].copy_from_slice(rows);
        race.casts.len = rows.len();
        L::enter(inlined!(|| {
            for at in (0..rows.len()).step_by(L::WIDTH) {
                race.casts.set(at, &sweepers.gather::<L>(L::Ints::load(&rows_by_slot[at..])).checked());
            }
        }));
        race.run::<L>(scene, Earliest { dt: scene.dt });
        race.leaders.list_winners(rows.len(), &mut winners);
        record_sweeps::<L>(&race.casts, scene, &mut winners, &rows_by_slot, log);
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
    let table = &scene.table;
    L::enter(inlined!(|| {
        pairs.for_each::<L>(inlined!(|group, count| {
            let hit = sweep::<L>(&casts.gather(group.rows), &table.obstacles(group.items), scene.dt);
            log.record(L::bits(hit.found) & L::first_lanes(count), group.rows.gather(rows), group.items.vector(), &hit);
        }));
    }));
    pairs.len = 0;
}

#[inline(always)]
fn sweep<L: Lanes>(cast: &Cast<L>, obstacle: &Obstacle<L>, dt: f32) -> Hit<L> {
    Meeting::in_sweep(&Cast::bare(cast.disc, cast.velocity), obstacle, dt).sweep()
}

/// The earliest impact comes first, but a graze only if there is no other.
#[derive(Clone, Copy)]
struct Earliest {
    dt: f32,
}

impl Judge for Earliest {
    #[inline(always)]
    fn rank<L: Lanes>(self, _: Group<'_, L::Ints>, cast: &Cast<L>, obstacle: &Obstacle<L>) -> Rank<L::Ints> {
        let hit = sweep(cast, obstacle, self.dt);
        Rank::by_time(hit.time, hit.found, !hit.speed.positive())
    }

    fn time_to_beat(rank: Rank<u32>) -> f32 {
        rank.time().unwrap_or(f32::INFINITY)
    }
}
