//! Where the colliders are that the scene's chart does not know of.

use super::ground_map::GroundMap;
use super::{NearList, Part, Scene, Skip};
use crate::geometry::{Cast, Disc, Vec2};
use crate::index::family::Chart;
use crate::index::grid::Grid;
use crate::index::margins::{EVERYWHERE, tamed, union};
use crate::index::{Extent, Features};
use crate::lanes::{Lanes, Quad, splats};
use crate::memory::ShortList;

/// So many bounds are cheaper to test one by one than their colliders are to search for: for a circle that may hit
/// something, and for all those of a strip.
const MOST_BOUNDS: usize = 32;
const MOST_SIEVED: usize = 10;
/// A family that covers less than this share of the chart's ground is near few circles, and can count as one collider.
const SMALL_SHARE: f32 = 1.0 / 16.0;
/// From so many colliders on, a look at a map is cheaper than their bounds.
const FEWEST_MAPPED: usize = 5;
/// More would mark too much of it.
const MOST_MAPPED: usize = 256;
/// So many circles repay marking one collider.
const ROWS_PER_MAPPED: usize = 128;
/// A circle on marked ground costs about twelve times what the map saves any other.
const MOST_MARKED: f32 = 1.0 / 12.0;

/// Bounds around all that those colliders cover during the call: one for each if they are few, and else for each family.
pub(crate) struct Uncharted {
    bounds: ShortList<Quad, MOST_BOUNDS>,
    /// Whether the bounds are few and tight enough to sieve by.
    pub are_few: bool,
    /// A faster way to sieve, if there is one.
    pub map: Option<GroundMap>,
}

impl Uncharted {
    /// Not a constant, which would be copied with all the unused room of its map.
    #[inline(always)]
    const fn none() -> Self {
        Self { bounds: ShortList::empty([0.0; 4]), are_few: true, map: None }
    }

    /// For a call of `rows` circles. It is made in `place`, unless there are none: that would slow a small call.
    #[inline(always)]
    pub fn of<'a>(scene: &Scene<'_>, rows: usize, place: &'a mut Option<Self>) -> &'a Self {
        if let [Part { chart: Some(_), grids: [_], loose: [], .. }] = scene.parts {
            &const { Self::none() }
        } else {
            Self::make(scene, rows, place)
        }
    }

    #[inline(never)]
    fn make<'a>(scene: &Scene<'_>, rows: usize, place: &'a mut Option<Self>) -> &'a Self {
        let all = place.insert(Self::none());
        let Some(charted) = scene.charted_part.map(|place| &scene.parts[place]) else {
            all.add(EVERYWHERE);
            all.are_few = false;
            return all;
        };
        let mut count = 0;
        for (part, grids) in scene.parts_and_grids(Skip::Charted) {
            let len = part.uncharted_len(grids);
            if len <= rows.clamp(MOST_SIEVED, MOST_BOUNDS) {
                part.each_uncharted_ground(scene, grids, &mut |ground| all.add(ground));
            } else {
                all.add(part.bounds);
                all.are_few &= area(part.bounds) < area(charted.bounds) * SMALL_SHARE;
            }
            count += len;
        }
        all.are_few &= all.bounds.len() <= MOST_SIEVED;
        if (all.bounds.len() >= FEWEST_MAPPED || !all.are_few) && count <= MOST_MAPPED.min(rows / ROWS_PER_MAPPED) {
            all.draw_map(scene, charted);
        }
        all
    }

    /// Keeps the map only if it is mostly clear.
    fn draw_map(&mut self, scene: &Scene<'_>, charted: &Part<'_>) {
        self.map = charted.chart.map(Chart::usual_reach).and_then(|reach| GroundMap::new(reach, reach));
        let Some(map) = &mut self.map else { return };
        for (part, grids) in scene.parts_and_grids(Skip::Charted) {
            part.each_uncharted_ground(scene, grids, &mut |ground| map.mark(ground));
        }
        if map.marked_share(area(charted.bounds)) >= MOST_MARKED {
            self.map = None;
        }
    }

    #[inline]
    fn add(&mut self, bounds: Quad) {
        if self.bounds.len() < MOST_BOUNDS {
            return self.bounds.push(bounds);
        }
        (self.bounds[0], self.are_few) = (union(self.bounds[0], bounds), false);
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.bounds.is_empty()
    }

    /// Where the step of a circle to `end` misses all the bounds.
    #[inline(always)]
    pub fn misses_way<L: Lanes>(&self, circle: Disc<L>, end: Vec2<L>) -> L::Mask {
        if self.is_empty() {
            return L::everywhere(true);
        }
        !self.meets(&Extent::of_way(circle, end))
    }

    /// Those of some `lanes` that come near the bounds of no such collider in the first `duration` of their cast.
    #[inline(always)]
    pub fn clear_lanes<L: Lanes>(&self, scene: &Scene<'_>, cast: &Cast<L>, duration: L, lanes: L::Mask) -> L::Mask {
        if self.is_empty() {
            return lanes;
        }
        let (center, half) = cast.box_until(duration);
        let near = lanes & self.meets(&Extent::of_box(center, half));
        if !L::any(near) {
            return lanes;
        }
        (lanes & !near) | NearList::search(scene, cast, duration, near, Skip::Charted, Features::NONE).is_empty()
    }

    /// Where a box meets any of the bounds.
    #[inline(always)]
    pub fn meets<L: Lanes>(&self, extent: &Extent<L>) -> L::Mask {
        let mut met = L::everywhere(false);
        for &bounds in self.bounds.iter() {
            met = met | extent.meets(splats(bounds));
        }
        met
    }
}

/// `grids` are those of the part that the chart does not cover.
impl Part<'_> {
    fn are_uncharted_all_loose(&self, grids: &[Grid]) -> bool {
        grids.is_empty() && !self.incomplete
    }

    fn uncharted_len(&self, grids: &[Grid]) -> usize {
        if self.are_uncharted_all_loose(grids) { self.loose.len() } else { self.len }
    }

    /// It may visit the charted colliders too.
    fn each_uncharted_ground(&self, scene: &Scene<'_>, grids: &[Grid], visit: &mut dyn FnMut(Quad)) {
        let mut visit = |id| visit(scene.table.ground(id, self.dt));
        match self.tree {
            Some(tree) if !self.are_uncharted_all_loose(grids) => tree.entries().for_each(|entry| visit(entry.child)),
            _ => self.loose.iter().copied().for_each(visit),
        }
    }
}

fn area(bounds: Quad) -> f32 {
    let [min_x, min_y, max_x, max_y] = tamed(bounds);
    (max_x - min_x) * (max_y - min_y)
}
