//! A strip of particles that fills whole vectors, and the sieve that moves those that meet nothing.

use core::ops::Range;

use super::Rules;
use super::flight::Flight;
use super::particles::{Columns, Motions, State};
use crate::geometry::{Disc, Vec2};
use crate::index::Scene;
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::{RowList, STRIP};
use crate::query::Others;
use crate::shapes::Radii;

/// At most [`STRIP`] particles.
pub(super) struct Strip<'a> {
    /// `[x, y, vx, vy]`
    motion: [&'a mut [f32]; 4],
    radii: Radii<'a>,
    /// The row of the first particle in its run.
    first: usize,
    /// The next strip, if the sieve is to fetch it.
    upcoming: Option<[*const f32; 5]>,
}

/// Where interleaved points are taken apart into columns.
#[repr(C, align(64))]
pub(super) struct Staging([[f32; STRIP]; 4]);

/// What a sieve makes of a vector of particles. It knows nothing of the other lanes.
#[derive(Clone, Copy)]
pub(super) struct Verdict<L: Lanes> {
    /// They meet nothing, and neither their place nor their velocity overflows.
    pub free: L::Mask,
    /// They are held still, and keep their bits. `None` if the sieve does not look for that.
    pub still: Option<L::Mask>,
}

/// The particles that a sieve has left untouched.
pub(super) struct Unfinished {
    /// For each vector, a bit for each lane.
    lanes: [u16; STRIP],
    /// How many of the others lay still.
    pub still: usize,
}

impl Strip<'_> {
    /// Runs `pass` on some `rows` of `particles`. The `staging` is made when it is first needed.
    #[inline(always)]
    pub fn with<L: Lanes>(
        particles: &mut Columns<'_>,
        rows: Range<usize>,
        fetches_ahead: bool,
        staging: &mut Option<Staging>,
        pass: impl FnOnce(&mut Strip<'_>),
    ) {
        debug_assert!(rows.len() <= STRIP && rows.len().is_multiple_of(L::WIDTH));
        let (first, len, radii) = (rows.start, rows.len(), particles.radii.slice(rows.clone()));
        let upcoming = fetches_ahead.then(|| particles.addresses(rows.end));
        match &mut particles.motions {
            Motions::Split([x, y, vx, vy]) => {
                let motion = [&mut x[rows.clone()], &mut y[rows.clone()], &mut vx[rows.clone()], &mut vy[rows]];
                pass(&mut Strip { motion, radii, first, upcoming });
            }
            Motions::Interleaved([positions, velocities]) => {
                let Staging([x, y, vx, vy]) = staging.get_or_insert_with(|| Staging([[0.0; _]; 4]));
                let (x, y, vx, vy) = (&mut x[..len], &mut y[..len], &mut vx[..len], &mut vy[..len]);
                let (positions, velocities) = (&mut positions[rows.clone()], &mut velocities[rows]);
                take_apart::<L>(positions, x, y);
                take_apart::<L>(velocities, vx, vy);
                pass(&mut Strip { motion: [x, y, vx, vy], radii, first, upcoming });
                put_together::<L>(positions, x, y);
                put_together::<L>(velocities, vx, vy);
            }
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.motion[0].len()
    }

    #[inline(always)]
    pub fn positions(&self) -> [&[f32]; 2] {
        [self.motion[0], self.motion[1]]
    }

    /// Searches among the `others` for each flight, unless they are few.
    pub fn search<L: Lanes>(&mut self, scene: &Scene<'_>, rules: Rules, others: &mut Others<'_>) {
        if !others.need_search() {
            return;
        }
        L::enter(inlined!(|| {
            self.each_vector::<L>(
                rules,
                inlined!(|at, flight, _| others.set_boxes(at, flight.cast.rough_box(rules.dt))),
            );
        }));
        others.search::<L>(scene, self.len());
    }

    /// Calls `visit` with the place of each vector, its flight, which has not been checked, and its part of the four columns.
    #[inline(always)]
    pub fn each_vector<L: Lanes>(&mut self, rules: Rules, mut visit: impl FnMut(usize, &Flight<L>, [&mut [f32]; 4])) {
        let (len, [x, y, vx, vy]) = (self.len().min(STRIP) / L::WIDTH * L::WIDTH, &mut self.motion);
        let (x, y, vx, vy, radii) =
            (&mut x[..len], &mut y[..len], &mut vx[..len], &mut vy[..len], self.radii.slice(0..len));
        for at in (0..len / L::WIDTH).map(|vector| vector * L::WIDTH) {
            let lanes = at..at + L::WIDTH;
            let (x, y, vx, vy) =
                (&mut x[lanes.clone()], &mut y[lanes.clone()], &mut vx[lanes.clone()], &mut vy[lanes.clone()]);
            let disc = Disc::new(L::load(x), L::load(y), radii.slice(lanes).load(0));
            let state = State { disc, velocity: Vec2::new(L::load(vx), L::load(vy)) };
            visit(at, &Flight::unchecked(state, &rules), [x, y, vx, vy]);
        }
    }

    /// Finishes the particles that `judge` knows about. It is given the place of a vector, its flight, and where that ends.
    #[inline(always)]
    pub fn sieve<L: Lanes>(
        &mut self,
        rules: Rules,
        unfinished: &mut Unfinished,
        mut judge: impl FnMut(usize, &Flight<L>, Vec2<L>) -> Verdict<L>,
    ) {
        let (mut lying_still, upcoming) = (0, self.upcoming);
        self.each_vector::<L>(
            rules,
            inlined!(|at, flight, [x, y, vx, vy]| {
                if let Some(upcoming) = &upcoming {
                    upcoming.iter().for_each(|values| L::prefetch(values.wrapping_add(at)));
                }
                let end = flight.unchecked_end(rules.dt);
                let Verdict { free, still } = judge(at, flight, end);
                end.x.store_where(free, x);
                end.y.store_where(free, y);
                if rules.falls {
                    flight.landing.x.store_where(free, vx);
                    flight.landing.y.store_where(free, vy);
                }
                let mut done = free;
                if let Some(still) = still {
                    done = free | still;
                    lying_still += L::bits(still).count_ones() as usize;
                }
                unfinished.lanes[at / L::WIDTH] = L::bits(!done) as u16;
            }),
        );
        unfinished.still = lying_still;
    }

    /// Adds the rows that the sieve has left to a list.
    #[inline(always)]
    pub fn list<L: Lanes>(&self, unfinished: &Unfinished, picks: &mut RowList) {
        let vectors = unfinished.lanes[..self.len() / L::WIDTH].iter().zip((self.first..).step_by(L::WIDTH));
        picks.extend(vectors.map(inlined!(|(&lanes, first)| (lanes.into(), L::Ints::ramp(first)))));
    }

    #[inline(always)]
    pub fn place_of(&self, row: u32) -> usize {
        row as usize - self.first
    }
}

impl Unfinished {
    #[inline]
    pub const fn new() -> Self {
        Self { lanes: [0; _], still: 0 }
    }
}

/// The compiler finds the shuffles, given the instructions of `L`.
fn take_apart<L: Lanes>(points: &[[f32; 2]], x: &mut [f32], y: &mut [f32]) {
    L::enter(inlined!(move || {
        for ((x, y), point) in x.iter_mut().zip(y).zip(points) {
            [*x, *y] = *point;
        }
    }));
}

fn put_together<L: Lanes>(points: &mut [[f32; 2]], x: &[f32], y: &[f32]) {
    L::enter(inlined!(move || {
        for ((x, y), point) in x.iter().zip(y).zip(points) {
            *point = [*x, *y];
        }
    }));
}
