//! A block of moving circles, and the search for what each hits first.

use core::marker::PhantomData;
use core::num::Wrapping;

use super::lowest::{Lowest, Rank};
use crate::geometry::{Cast, Disc, Obstacle, Skin, Vec2};
use crate::index::{Collector, Extent, Path, Scene, Search, Table};
use crate::lanes::{Indices, Lanes, Quad, inlined};
use crate::pipeline::{BLOCK, Boxes, Candidates, Group};

/// The most casts in a block. They take far more room than circles do, which a small call has to clear.
pub(crate) const CASTS: usize = BLOCK / 4;

/// Casts by slot, laid out for the search and for gathering.
#[repr(C, align(64))]
pub(crate) struct Casts {
    /// `[x, y, vx, vy]`
    motion: [Quad; CASTS],
    /// `[radius, elapsed, skin, stride]`
    extras: [Quad; CASTS],
    /// The columns `[x, y, half_x, half_y]` of the boxes around the stretches.
    boxes: [[f32; CASTS]; 4],
    /// `[min_x, min_y, max_x, max_y]` of the same.
    extents: [Quad; CASTS],
    pub len: usize,
    /// The time at which every stretch ends.
    end: f32,
}

impl Casts {
    #[inline]
    pub const fn new(end: f32) -> Self {
        Self { motion: [[0.0; 4]; _], extras: [[0.0; 4]; _], boxes: [[0.0; _]; 4], extents: [[0.0; 4]; _], len: 0, end }
    }

    /// Writes one vector of casts from slot `at` on.
    #[cfg_attr(optimised, inline(always))]
    pub fn set<L: Lanes>(&mut self, at: usize, cast: &Cast<L>) {
        let Cast { disc: Disc { center, radius }, velocity, elapsed, skin, stride } = *cast;
        L::store_quads([center.x, center.y, velocity.x, velocity.y], &mut self.motion[at..]);
        L::store_quads([radius, elapsed, skin.0, stride], &mut self.extras[at..]);
        let (middle, half) = cast.swept_box(self.end);
        for (column, values) in self.boxes.iter_mut().zip([middle.x, middle.y, half.x, half.y]) {
            values.store(&mut column[at..]);
        }
        let Extent { min, max } = Extent::of_box(middle, half);
        L::store_quads([min.x, min.y, max.x, max.y], &mut self.extents[at..]);
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, slots: impl Indices<L::Ints>) -> Cast<L> {
        let [x, y, vx, vy] = L::gather_quads(&self.motion, slots);
        let [radius, elapsed, skin, stride] = L::gather_quads(&self.extras, slots);
        Cast { disc: Disc::new(x, y, radius), velocity: Vec2::new(vx, vy), elapsed, skin: Skin(skin), stride }
    }

    pub fn get(&self, slot: usize) -> Cast<f32> {
        self.gather(Wrapping(slot as u32))
    }

    /// Leaves a cast out of the next search.
    pub fn pass_over(&mut self, slot: usize) {
        (self.boxes[2][slot], self.boxes[3][slot]) = (f32::NAN, f32::NAN);
    }

    pub fn boxes(&self) -> Boxes<'_> {
        let [x, y, half_x, half_y] = self.boxes.each_ref().map(|column| &column[..self.len]);
        Boxes { center: [x, y], half: [half_x, half_y] }
    }

    /// The path of one cast, for at most `duration`.
    pub fn path(&self, slot: usize, duration: f32) -> Option<Path> {
        let Cast { disc, velocity, elapsed, skin, .. } = self.get(slot);
        (disc.valid() && !self.boxes[3][slot].is_nan()).then(|| Path {
            start: disc.center.into(),
            velocity: velocity.into(),
            radius: skin.outer_radius(disc.radius),
            duration: duration.min(self.end - elapsed),
        })
    }

    /// Keeps the candidates whose visible bounds meet the box around their cast.
    #[inline(never)]
    pub fn keep_near<L: Lanes>(&self, scene: &Scene<'_>, candidates: &mut Candidates) {
        scene.keep_near::<L>(
            candidates,
            inlined!(|slots| {
                let [min_x, min_y, max_x, max_y] = L::gather_quads(&self.extents, slots);
                Extent { min: Vec2::new(min_x, min_y), max: Vec2::new(max_x, max_y) }
            }),
        );
    }
}

/// Says which of a cast's colliders comes first.
pub(crate) trait Judge: Copy {
    /// The `pairs` have the slot of the cast, and the id of the obstacle.
    fn rank<L: Lanes>(self, pairs: Group<'_, L::Ints>, cast: &Cast<L>, obstacle: &Obstacle<L>) -> Rank<L::Ints>;

    /// For how long a cast has to be followed to beat a rank.
    fn time_to_beat(rank: Rank<u32>) -> f32;
}

/// A block of casts, and for each the collider that a [`Judge`] has put first so far.
pub(crate) struct Race {
    pub casts: Casts,
    pub leaders: Lowest<CASTS>,
    search: Search,
}

impl Race {
    #[inline]
    pub const fn new(end: f32) -> Self {
        Self { casts: Casts::new(end), leaders: Lowest::new(), search: Search::new() }
    }

    /// Searches for every cast anew.
    pub fn run<L: Lanes>(&mut self, scene: &Scene<'_>, judge: impl Judge) {
        self.leaders.forget(0..self.casts.len);
        self.resume::<L>(scene, judge);
    }

    /// Searches for the casts that have not been passed over, and keeps the leaders unless it finds better ones.
    pub fn resume<L: Lanes>(&mut self, scene: &Scene<'_>, judge: impl Judge) {
        let Self { casts, leaders, search } = self;
        search.run::<L>(scene, casts.boxes(), &mut Judging { scene, casts, leaders, judge, lanes: PhantomData::<L> });
    }
}

struct Judging<'a, J, L> {
    scene: &'a Scene<'a>,
    casts: &'a Casts,
    leaders: &'a mut Lowest<CASTS>,
    judge: J,
    lanes: PhantomData<L>,
}

impl<J: Judge, L: Lanes> Collector for Judging<'_, J, L> {
    fn collect(&mut self, candidates: &mut Candidates) {
        let Self { scene, casts, judge, .. } = *self;
        casts.keep_near::<L>(scene, candidates);
        scene.table.enter::<L, _>(inlined!(|table: &Table<'_>| {
            candidates.for_each::<L>(inlined!(|group, _| {
                self.leaders.offer::<L>(
                    group,
                    judge.rank::<L>(group, &casts.gather(group.rows), &table.obstacles(group.items)),
                );
            }));
        }));
        candidates.len = 0;
    }

    fn path(&self, slot: usize) -> Option<Path> {
        self.casts.path(slot, self.leaders.rank(slot).map_or(f32::INFINITY, J::time_to_beat))
    }
}
