//! A block of moving circles, and the search for what each hits first.

use core::marker::PhantomData;
use core::num::Wrapping;

use super::best::{Best, Rank};
use crate::geometry::{Aabb, Cast, Disc, Obstacle, Skin, Vec2};
use crate::index::{Collector, Path, Scene, Search};
use crate::lanes::{Indices, Lanes, Quad, inlined};
use crate::pipeline::{BLOCK, Boxes, Candidates, Group};

/// The most casts in a block. A cast takes far more memory than a circle, and even a small call has to clear the whole
/// block.
pub(crate) const CASTS: usize = BLOCK / 4;

/// Casts by slot, laid out for the search and for gathering.
#[repr(C, align(64))]
pub(crate) struct Casts {
    /// `[x, y, vx, vy]`
    motion: [Quad; CASTS],
    /// `[radius, elapsed, skin, step_length]`
    extras: [Quad; CASTS],
    /// The columns `[x, y, half_x, half_y]` of the boxes around the segments.
    boxes: [[f32; CASTS]; 4],
    /// `[min_x, min_y, max_x, max_y]` of the same.
    extents: [Quad; CASTS],
    pub len: usize,
    /// The time at which every segment ends.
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
        let Cast { disc: Disc { center, radius }, velocity, elapsed, skin, step_length } = *cast;
        L::store_quads([center.x, center.y, velocity.x, velocity.y], &mut self.motion[at..]);
        L::store_quads([radius, elapsed, skin.0, step_length], &mut self.extras[at..]);
        let (middle, half) = cast.swept_box(self.end);
        for (column, values) in self.boxes.iter_mut().zip([middle.x, middle.y, half.x, half.y]) {
            values.store(&mut column[at..]);
        }
        let Aabb { min, max } = Aabb::around_box(middle, half);
        L::store_quads([min.x, min.y, max.x, max.y], &mut self.extents[at..]);
    }

    #[inline(always)]
    pub fn gather<L: Lanes>(&self, slots: impl Indices<L::Ints>) -> Cast<L> {
        let [x, y, vx, vy] = L::gather_quads(&self.motion, slots);
        let [radius, elapsed, skin, step_length] = L::gather_quads(&self.extras, slots);
        Cast { disc: Disc::new(x, y, radius), velocity: Vec2::new(vx, vy), elapsed, skin: Skin(skin), step_length }
    }

    pub fn get(&self, slot: usize) -> Cast<f32> {
        self.gather(Wrapping(slot as u32))
    }

    /// Leaves a cast out of the next search.
    pub fn pass_over(&mut self, slot: usize) {
        let [_, _, half_x, half_y] = &mut self.boxes;
        (half_x[slot], half_y[slot]) = (f32::NAN, f32::NAN);
    }

    pub fn boxes(&self) -> Boxes<'_> {
        let [x, y, half_x, half_y] = self.boxes.each_ref().map(|column| &column[..self.len]);
        Boxes { center: [x, y], half: [half_x, half_y] }
    }

    /// The path of one cast, for at most `duration`.
    pub fn path(&self, slot: usize, duration: f32) -> Option<Path> {
        let cast = self.get(slot);
        let [.., half_y] = &self.boxes;
        Path::of_cast(&cast, duration.min(self.end - cast.elapsed)).filter(|_| !half_y[slot].is_nan())
    }

    /// Keeps the candidates whose visible bounds meet the box around their cast.
    #[inline]
    pub fn keep_near<L: Lanes>(&self, scene: &Scene<'_>, candidates: &mut Candidates) {
        scene.keep_near::<L>(candidates, &self.extents);
    }
}

/// Says which of a cast's colliders comes first.
pub(crate) trait HitKey: Copy {
    /// The `pairs` have the slot of the cast, and the id of the obstacle.
    fn rank<L: Lanes>(self, pairs: Group<'_, L::Ints>, cast: &Cast<L>, obstacle: &Obstacle<L>) -> Rank<L::Ints>;

    /// For how long a cast has to be followed to beat a rank.
    fn time_to_beat(rank: Rank<u32>) -> f32;

    /// The same for the `best` rank so far, or to tie with it.
    #[inline]
    fn time_to_search(best: Option<Rank<u32>>) -> f32 {
        // Times that underflow all tie, so the path must still reach every collider that has such a time.
        best.map_or(f32::INFINITY, Self::time_to_beat) + f32::MIN_POSITIVE
    }
}

/// A block of casts, and for each the collider that a [`HitKey`] has put first so far.
pub(crate) struct ClosestHitQuery {
    pub casts: Casts,
    pub best: Best<CASTS>,
    search: Search,
}

impl ClosestHitQuery {
    #[inline]
    pub const fn new(end: f32) -> Self {
        Self { casts: Casts::new(end), best: Best::new(), search: Search::new() }
    }

    /// Searches for every cast anew.
    pub fn run<L: Lanes>(&mut self, scene: &Scene<'_>, key: impl HitKey) {
        self.best.forget(0..self.casts.len);
        self.resume::<L>(scene, key);
    }

    /// Searches for the casts that have not been passed over, and keeps the best hits so far unless it finds better
    /// ones.
    pub fn resume<L: Lanes>(&mut self, scene: &Scene<'_>, key: impl HitKey) {
        let Self { casts, best, search } = self;
        search.run::<L>(
            scene,
            casts.boxes(),
            &mut BestHitCollector { scene, casts, best, key, lanes: PhantomData::<L> },
        );
    }
}

struct BestHitCollector<'a, K, L> {
    scene: &'a Scene<'a>,
    casts: &'a Casts,
    best: &'a mut Best<CASTS>,
    key: K,
    lanes: PhantomData<L>,
}

impl<K: HitKey, L: Lanes> Collector for BestHitCollector<'_, K, L> {
    fn collect(&mut self, candidates: &mut Candidates) {
        let Self { scene, casts, key, .. } = *self;
        casts.keep_near::<L>(scene, candidates);
        L::enter(inlined!(|| {
            candidates.for_each::<L>(inlined!(|group, _| {
                self.best.offer::<L>(
                    group,
                    key.rank::<L>(group, &casts.gather(group.rows), &scene.colliders.obstacles(group.items)),
                );
            }));
        }));
        candidates.len = 0;
    }

    fn path(&self, slot: usize) -> Option<Path> {
        self.casts.path(slot, K::time_to_search(self.best.rank(slot)))
    }
}
