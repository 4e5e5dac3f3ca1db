//! The few colliders that each of a vector of casts can meet, where each lane looks up its own.

mod shortlist;
mod unbaked;

use super::Scene;
use crate::geometry::{Aabb, Cast, Obstacle, OrientedBox, Vec2};
use crate::index::cells::{Name, Tile};
use crate::index::margins::{padded, window_margin};
use crate::index::rect_index::LAYERS_PER_KIND;
use crate::index::{Features, StoreView};
use crate::lanes::{Lanes, inlined};
use crate::pipeline::Stage;

pub(crate) use shortlist::{FirstBounds, Shortlist};

/// The most names that a vector has: two for each table that a call can see. Lanes that need more are not known.
const MAX_NAMES: usize = 2 * LAYERS_PER_KIND;

/// For each lane, some colliders, and a box within which its centre can come near no other.
///
/// The names are not beside any padding, with which the compiler would copy them into place by a call.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Neighbours<L: Lanes> {
    window: Aabb<L>,
    names: [Name<L>; MAX_NAMES],
    /// The window of the tables alone, with no margin.
    baked_window: Aabb<L>,
    /// How near to the centre a collider may matter.
    margin: L,
    /// Where the window holds the point that was looked up. The other lanes mean nothing.
    pub known: L::Mask,
    len: usize,
    /// How many of the names are from tables. Those come first, and none of them moves.
    baked: usize,
}

/// The part of the path of a cast a lane that is still to be searched.
#[derive(Clone, Copy)]
pub(crate) struct Ahead<'a, L: Lanes> {
    pub cast: &'a Cast<L>,
    /// The time at which the cast leaves its last window, if it has had one.
    pub from: Option<L>,
    pub until: L,
    /// Whether a bounce may follow, for which the same neighbours will be [asked](Neighbours::follow).
    pub may_bounce: bool,
    /// Only these count.
    pub lanes: L::Mask,
}

impl<'a, L: Lanes> Ahead<'a, L> {
    #[inline(always)]
    pub fn whole(cast: &'a Cast<L>, duration: L, lanes: L::Mask) -> Self {
        Self { cast, from: None, until: duration, may_bounce: false, lanes }
    }

    #[inline(always)]
    fn start(&self) -> Vec2<L> {
        let Some(from) = self.from else { return self.cast.disc.center };
        self.cast.disc.center + self.cast.velocity * from
    }

    /// The bounds of all that the casts can come near.
    #[inline(always)]
    pub fn path(&self) -> Aabb<L> {
        self.segment().bounds()
    }

    #[inline(always)]
    fn segment(&self) -> Segment<L> {
        let start = self.start();
        let duration = self.until - self.from.unwrap_or(L::zero());
        Segment {
            start,
            displacement: self.cast.velocity * duration,
            margin: window_margin(self.cast, start),
            may_bounce: self.may_bounce,
        }
    }
}

/// A straight part of the path of a centre a lane.
#[derive(Clone, Copy)]
struct Segment<L> {
    start: Vec2<L>,
    displacement: Vec2<L>,
    /// How near to the centre a collider may matter.
    margin: L,
    may_bounce: bool,
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    fn bounds(&self) -> Aabb<L> {
        let Self { start, displacement, margin, .. } = *self;
        Aabb::of_points(start, start + displacement).grown(padded(margin, displacement.max_norm()))
    }
}

impl<L: Lanes> Neighbours<L> {
    #[inline(always)]
    fn new() -> Self {
        let window = Aabb::splat(Aabb::EVERYWHERE);
        Self {
            names: [Name::nothing(); _],
            len: 0,
            baked: 0,
            window,
            baked_window: window,
            margin: L::zero(),
            known: L::everywhere(false),
        }
    }

    /// For each of the first `vectors`, finds what the casts can meet on their way `ahead`.
    #[cfg_attr(optimised, inline(always))]
    pub fn find<'a, const VECTORS: usize>(
        all: &mut Stage<Self, VECTORS>,
        vectors: usize,
        scene: &Scene<'_>,
        ahead: impl Fn(usize) -> Ahead<'a, L>,
    ) where
        L: 'a,
    {
        let mut baked = 0;
        for table in scene.tables() {
            let reader = table.reader();
            for vector in 0..vectors.min(VECTORS) {
                let (this, ahead) = (all.get_or_insert_with(vector, inlined!(|| Self::new())), ahead(vector));
                let found = reader.windows(ahead.start(), ahead.from.and(Some(ahead.cast.velocity)));
                this.baked_window =
                    if baked == 0 { found.bounds } else { this.baked_window.intersection(&found.bounds) };
                this.names[baked..][..2].copy_from_slice(&found.names);
            }
            baked += 2;
        }
        for vector in 0..vectors.min(VECTORS) {
            let this = all.get_or_insert_with(vector, inlined!(|| Self::new()));
            this.baked = baked;
            this.complete(scene, ahead(vector));
        }
    }

    /// The same for the casts that go on from a hit among these neighbours, which were found for a cast that
    /// [may bounce](Ahead::may_bounce). What the tables and the mover map have told holds for any path in the window,
    /// but the other neighbours were found for the last path.
    #[inline(always)]
    pub fn follow(&mut self, scene: &Scene<'_>, ahead: Ahead<'_, L>) {
        if !scene.is_all_baked && scene.unmapped_views().any(|view| view.unbaked().is_some()) {
            self.complete(scene, Ahead { lanes: self.known & ahead.lanes, ..ahead });
        }
    }

    /// Adds all the rest to what the tables have told.
    #[inline(always)]
    fn complete(&mut self, scene: &Scene<'_>, ahead: Ahead<'_, L>) {
        let segment = ahead.segment();
        self.len = self.baked;
        self.known = ahead.lanes;
        let mut window = self.baked_window;
        if !scene.is_all_baked {
            self.window = window;
            self.add_unbaked(scene, &segment, false);
            window = self.window;
        }
        self.enclose(&segment, window);
    }

    /// The same as [`find`](Self::find) for one vector, but with no use of the tables. That is slower, and the window
    /// is only as large as the reach of a grid.
    #[inline(always)]
    pub fn in_grids(scene: &Scene<'_>, ahead: Ahead<'_, L>) -> Self {
        let segment = ahead.segment();
        let mut found = Self { known: ahead.lanes, ..Self::new() };
        found.add_unbaked(scene, &segment, true);
        found.enclose(&segment, found.window);
        found
    }

    /// Takes the `bounds` that have been searched for a segment as the window of its centre.
    #[inline(always)]
    fn enclose(&mut self, segment: &Segment<L>, bounds: Aabb<L>) {
        self.margin = segment.margin;
        self.window = bounds.grown(-segment.margin);
        self.known = self.known & self.holds(segment.start);
    }

    #[inline(always)]
    pub fn names(&self) -> &[Name<L>] {
        &self.names[..self.len]
    }

    /// What the name at some `index` stands for. The `colliders` are those of the scene, perhaps with fewer features.
    #[inline(always)]
    pub fn obstacle<'a>(&self, index: usize, scene: &Scene<'_>, colliders: &StoreView<'a>) -> Obstacle<'a, L> {
        let is_fixed = if index < self.baked { Features::MOVES } else { Features::NONE };
        scene.obstacles(&colliders.ignoring(is_fixed), self.names[index])
    }

    /// The bounds of all that a circle is near at the `center` that was looked up.
    #[inline(always)]
    pub fn surroundings(&self, center: Vec2<L>) -> Aabb<L> {
        Aabb { min: center, max: center }.grown(self.margin)
    }

    /// Where a centre at this point is in its window.
    #[inline(always)]
    pub fn holds(&self, point: Vec2<L>) -> L::Mask {
        self.window.contains(&Aabb { min: point, max: point })
    }

    /// When each cast leaves its window.
    #[inline(always)]
    pub fn exit_time(&self, cast: &Cast<L>) -> L {
        let (center, velocity) = (cast.disc.center, cast.velocity);
        let (behind, ahead) = (center - self.window.min, self.window.max - center);
        let x = L::select(velocity.x.negative(), behind.x, ahead.x) / velocity.x.abs();
        let y = L::select(velocity.y.negative(), behind.y, ahead.y) / velocity.y.abs();
        // A centre that rests on the edge gives a NaN, and never leaves.
        x.smaller(y.smaller(L::splat(f32::INFINITY)))
    }
}

impl Scene<'_> {
    /// What some names stand for. The `colliders` are those of the scene, perhaps with fewer features.
    #[inline(always)]
    pub fn obstacles<'a, L: Lanes>(&self, colliders: &StoreView<'a>, names: Name<L>) -> Obstacle<'a, L> {
        let mut obstacle = colliders.obstacles(names.ids());
        if self.shortest_tile.is_some() {
            names.extend(&mut obstacle);
        }
        obstacle
    }

    /// The colliders that some names stand for beside a `point`. Only those `lanes` count.
    #[inline(always)]
    pub fn tiles_at<L: Lanes>(&self, names: Name<L>, point: Vec2<L>, lanes: L::Mask) -> Tile<L> {
        if !L::any(lanes & names.is_run()) {
            return Tile { ids: names.ids(), from_seam: L::splat(f32::INFINITY) };
        }
        L::enter(inlined!(move || self.follow_runs(names, point, lanes).0))
    }

    /// The same with their cores, inlined for a loop that nearly always has runs to follow.
    #[inline(always)]
    pub fn follow_runs<L: Lanes>(&self, names: Name<L>, point: Vec2<L>, lanes: L::Mask) -> (Tile<L>, OrientedBox<L>) {
        names.tile_at(point, lanes, self.links, &self.colliders)
    }
}
