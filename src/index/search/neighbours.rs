//! The few colliders that each of a vector of casts can meet, where each lane looks up its own.

use super::Scene;
use super::scene::{BroadPhaseView, Unbaked};
use crate::geometry::{Aabb, Cast, Obstacle, Vec2};
use crate::index::cells::{Name, Tile};
use crate::index::grid::Grid;
use crate::index::margins::{padded, window_margin};
use crate::index::rect_index::LAYERS_PER_KIND;
use crate::index::{Features, StoreView};
use crate::lanes::{Ints, Lanes, inlined};
use crate::pipeline::Stage;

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
    /// Only these count.
    pub lanes: L::Mask,
}

impl<'a, L: Lanes> Ahead<'a, L> {
    #[inline(always)]
    pub fn whole(cast: &'a Cast<L>, duration: L, lanes: L::Mask) -> Self {
        Self { cast, from: None, until: duration, lanes }
    }

    #[inline(always)]
    fn start(&self) -> Vec2<L> {
        let Some(from) = self.from else { return self.cast.disc.center };
        self.cast.disc.center + self.cast.velocity * from
    }
}

/// The same in lengths.
#[derive(Clone, Copy)]
struct Segment<L> {
    start: Vec2<L>,
    displacement: Vec2<L>,
    /// How near to the centre a collider may matter.
    margin: L,
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    fn bounds(&self) -> Aabb<L> {
        let Self { start, displacement, margin } = *self;
        Aabb::of_points(start, start + displacement).grown(padded(margin, displacement.max_norm()))
    }
}

/// At most two neighbours a lane, which are all that can matter in the `known` lanes.
#[derive(Clone, Copy)]
pub(crate) struct Shortlist<L: Lanes> {
    pub names: [Name<L>; 2],
    pub known: L::Mask,
}

impl<L: Lanes> Neighbours<L> {
    #[inline(always)]
    pub fn new() -> Self {
        let window = Aabb::splat(Aabb::EVERYWHERE);
        Self {
            names: [Name::nothing(); _],
            len: 0,
            baked: 0,
            window,
            baked_window: window,
            known: L::everywhere(false),
        }
    }

    /// For each of the first `vectors`, finds what the casts can meet on their way `ahead`.
    #[inline(always)]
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

    /// The same for the casts that go on from a hit among these neighbours. What the tables have told holds for any path, but
    /// the other neighbours were found for the last one.
    #[inline(always)]
    pub fn follow(&mut self, scene: &Scene<'_>, ahead: Ahead<'_, L>) {
        if !scene.is_all_baked {
            self.complete(scene, Ahead { lanes: self.known & ahead.lanes, ..ahead });
        }
    }

    /// Adds all the rest to what the tables have told.
    #[inline(always)]
    fn complete(&mut self, scene: &Scene<'_>, ahead: Ahead<'_, L>) {
        let start = ahead.start();
        let margin = window_margin(ahead.cast, start);
        self.len = self.baked;
        self.known = ahead.lanes;
        let mut window = self.baked_window;
        if !scene.is_all_baked {
            self.window = window;
            let duration = ahead.until - ahead.from.unwrap_or(L::zero());
            self.add_unbaked(scene, &Segment { start, displacement: ahead.cast.velocity * duration, margin }, false);
            window = self.window;
        }
        self.window = window.grown(-margin);
        self.known = self.known & self.holds(start);
    }

    /// Finds the colliders whose bounds are within a `margin` of each `active` point, with no use of the tables.
    #[inline(always)]
    pub fn find_in_grids(&mut self, scene: &Scene<'_>, point: Vec2<L>, margin: L, active: L::Mask) {
        self.len = 0;
        self.baked = 0;
        self.window = Aabb::splat(Aabb::EVERYWHERE);
        self.known = active;
        self.add_unbaked(scene, &Segment { start: point, displacement: Vec2::zero(), margin }, true);
        self.known = self.known & self.window.contains(&Aabb::of_points(point, point).grown(margin));
    }

    #[inline(always)]
    pub fn names(&self) -> &[Name<L>] {
        &self.names[..self.len]
    }

    /// What the name at some `index` stands for. The `colliders` are those of the scene, perhaps with fewer features.
    #[inline(always)]
    pub fn obstacle(&self, index: usize, scene: &Scene<'_>, colliders: &StoreView<'_>) -> Obstacle<L> {
        let is_fixed = if index < self.baked { Features::MOVES } else { Features::NONE };
        scene.obstacles(&colliders.ignoring(is_fixed), self.names[index])
    }

    /// The neighbours whose bounds a cast comes near within a `duration`.
    #[inline(always)]
    pub fn shortlist(&self, scene: &Scene<'_>, cast: &Cast<L>, duration: L) -> Shortlist<L> {
        let start = cast.disc.center;
        let path =
            Segment { start, displacement: cast.velocity * duration, margin: window_margin(cast, start) }.bounds();
        let [mut first, mut second] = [Name::<L>::nothing(); 2];
        let mut known = self.known;
        for (index, &names) in self.names().iter().enumerate() {
            // The others were found for this very path.
            let mut near = names;
            if index < self.baked {
                near = Name::select(
                    names.extended(&scene.colliders.aabbs(names.ids())).meets(&path),
                    near,
                    Name::nothing(),
                );
            }
            known = known & !(second.is_present() & near.is_present());
            second = Name::select(first.is_present() & near.is_present(), near, second);
            first = Name::select(first.is_present(), first, near);
        }
        Shortlist { names: [first, second], known }
    }

    /// The same with no test, if there are only two. That is faster where the tests that follow are cheap.
    #[inline(always)]
    pub fn pair(&self) -> Option<Shortlist<L>> {
        (self.len == 2).then_some(Shortlist { names: [self.names[0], self.names[1]], known: self.known })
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

    /// Adds the colliders that are in no table, or all of them if `ignores_tables`. In a function of its own, it takes no
    /// registers from the levels that have none.
    #[inline(always)]
    fn add_unbaked(&mut self, scene: &Scene<'_>, segment: &Segment<L>, ignores_tables: bool) {
        L::enter(inlined!(move || {
            for name in &mut self.names[..self.len] {
                *name = Name::select(scene.colliders.visible::<L>(name.ids()), *name, Name::nothing());
            }
            let first = self.len;
            let path = segment.bounds();
            if let Some(map) = scene.complete_map() {
                let mut movers = L::select_ints(self.known, map.near(&path), L::Ints::splat(0));
                while L::any(!L::is_zero(movers)) {
                    let lanes = !L::is_zero(movers);
                    self.push(map.take_first::<L>(&mut movers), lanes, first);
                }
            }
            for view in scene.unmapped_views() {
                let Some(unbaked) = (if ignores_tables { Some(view.without_table()) } else { view.unbaked() }) else {
                    continue;
                };
                let near = self.known & path.intersection(&self.window).meets(&Aabb::splat(view.bounds));
                if L::any(near) {
                    self.add_view(scene, view, &unbaked, &Query { segment, path, lanes: near, first });
                }
            }
        }));
    }

    #[inline(always)]
    fn add_view(&mut self, scene: &Scene<'_>, view: &BroadPhaseView<'_>, unbaked: &Unbaked<'_>, query: &Query<'_, L>) {
        for grid in unbaked.grids {
            self.add_grid(scene, view, grid, query);
        }
        let bounds = query.path.intersection(&self.window);
        if unbaked.needs_tree {
            self.known = self.known & !(query.lanes & view.is_unsure(scene, &bounds));
        }
        if L::any(query.lanes & !Aabb::splat(unbaked.interior).contains(&bounds)) {
            for &id in unbaked.loose {
                self.push(
                    L::Ints::splat(id),
                    query.lanes & scene.colliders.one_may_meet(id, &bounds, view.dt),
                    query.first,
                );
            }
        }
    }

    /// A grid answers for a box of its reach. So the window shrinks to as much of a longer path as fits in one.
    #[inline(always)]
    fn add_grid(&mut self, scene: &Scene<'_>, view: &BroadPhaseView<'_>, grid: &Grid, query: &Query<'_, L>) {
        let Segment { start, margin, .. } = *query.segment;
        let mut bounds = query.path.intersection(&self.window);
        let (mut center, size) = center_and_half_size(&bounds);
        let is_too_long = query.lanes & !size.le(L::splat(view.reach(grid)));
        if L::any(is_too_long) {
            let limit = Aabb::of_points(start, start).grown(L::splat(view.reach(grid) * LIMIT_IN_REACHES) - margin);
            self.window = Aabb::select(is_too_long, &self.window.intersection(&limit), &self.window);
            bounds = query.path.intersection(&self.window);
            let size;
            (center, size) = center_and_half_size(&bounds);
            self.known = self.known & (!query.lanes | size.le(L::splat(view.reach(grid))));
        }
        let subcells = grid.locator().subcell(center);
        let marked = query.lanes & self.known & grid.is_marked::<L>(subcells);
        if !L::any(marked) {
            return;
        }
        let is_listed = grid.visit_lists::<L>(
            subcells,
            marked,
            inlined!(|ids, listed| self.push(
                ids,
                listed & scene.colliders.may_meet(ids, &bounds, view.dt),
                query.first
            )),
        );
        self.known = self.known & (is_listed | !marked);
    }

    /// Gives the colliders in some `lanes` the lowest name from the `first` on that each lane has free.
    #[inline(always)]
    fn push(&mut self, ids: L::Ints, mut lanes: L::Mask, first: usize) {
        for index in first..MAX_NAMES {
            if !L::any(lanes) {
                return;
            }
            let old = if index < self.len { self.names[index] } else { Name::nothing() };
            self.names[index] = Name::select(old.is_present(), old, Name::of_colliders(ids, lanes));
            self.len = self.len.max(index + 1);
            lanes = lanes & old.is_present();
        }
        self.known = self.known & !lanes;
    }
}

/// A little less than the whole width of a box of the reach, which leaves room for rounding.
const LIMIT_IN_REACHES: f32 = 1.95;

/// What is asked of the colliders that are in no table.
struct Query<'a, L: Lanes> {
    segment: &'a Segment<L>,
    /// The box around the segment, with its margin.
    path: Aabb<L>,
    lanes: L::Mask,
    /// The index of the first name that is not a table's.
    first: usize,
}

/// The centre of a box, and the larger of its half sizes.
#[inline(always)]
fn center_and_half_size<L: Lanes>(bounds: &Aabb<L>) -> (Vec2<L>, L) {
    let half = bounds.size() * L::splat(0.5);
    (bounds.min + half, half.x.larger(half.y))
}

impl Scene<'_> {
    /// What some names stand for. The `colliders` are those of the scene, perhaps with fewer features.
    #[inline(always)]
    pub fn obstacles<L: Lanes>(&self, colliders: &StoreView<'_>, names: Name<L>) -> Obstacle<L> {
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
        L::enter(inlined!(move || self.follow_runs(names, point, lanes)))
    }

    /// The same, inlined for a loop that nearly always has runs to follow.
    #[inline(always)]
    pub fn follow_runs<L: Lanes>(&self, names: Name<L>, point: Vec2<L>, lanes: L::Mask) -> Tile<L> {
        names.tile_at(point, lanes, self.links, &self.colliders)
    }
}
