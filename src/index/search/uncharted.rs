//! Where the colliders are that the scene's chart does not know of.

use super::{NearList, Part, Scene, Skip};
use crate::geometry::{Cast, Disc, Vec2};
use crate::index::margins::{EVERYWHERE, tamed, union};
use crate::index::{Extent, Features};
use crate::lanes::{Lanes, Quad, splats};
use crate::memory::ShortList;

/// So many bounds are cheaper to test one by one than their colliders are to search for.
const MOST_BOUNDS: usize = 10;
/// A family that covers less than this share of the chart's ground is near few circles, and can count as one collider.
const SMALL_SHARE: f32 = 1.0 / 16.0;

/// Bounds around all that those colliders cover during the call: one for each if they are few, and else for each family.
pub(crate) struct Uncharted {
    bounds: ShortList<Quad, MOST_BOUNDS>,
    /// Whether the bounds are tight enough to sieve by.
    pub are_few: bool,
}

impl Uncharted {
    const NONE: Self = Self { bounds: ShortList::empty([0.0; 4]), are_few: true };

    /// It is made in `place`, unless there are none: that would slow a small call.
    #[inline(always)]
    pub fn of<'a>(scene: &Scene<'_>, place: &'a mut Option<Self>) -> &'a Self {
        if let [Part { chart: Some(_), grids: [_], loose: [], .. }] = scene.parts {
            &Self::NONE
        } else {
            place.insert(Self::new(scene))
        }
    }

    fn new(scene: &Scene<'_>) -> Self {
        let mut all = Self::NONE;
        let Some(charted) = scene.charted_part.map(|place| &scene.parts[place]) else {
            all.add(EVERYWHERE);
            return Self { are_few: false, ..all };
        };
        for (part, grids) in scene.parts_and_grids(Skip::Charted) {
            let ground = |id| scene.table.ground(id, part.dt);
            match part.tree {
                _ if grids.is_empty() && !part.incomplete => part.loose.iter().for_each(|&id| all.add(ground(id))),
                Some(tree) if part.len <= MOST_BOUNDS => tree.entries().for_each(|entry| all.add(ground(entry.child))),
                _ => {
                    all.add(part.bounds);
                    all.are_few &= area(part.bounds) < area(charted.bounds) * SMALL_SHARE;
                }
            }
        }
        all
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

    #[inline(always)]
    fn meets<L: Lanes>(&self, extent: &Extent<L>) -> L::Mask {
        let mut met = L::everywhere(false);
        for &bounds in self.bounds.iter() {
            met = met | extent.meets(splats(bounds));
        }
        met
    }
}

fn area(bounds: Quad) -> f32 {
    let [min_x, min_y, max_x, max_y] = tamed(bounds);
    (max_x - min_x) * (max_y - min_y)
}
