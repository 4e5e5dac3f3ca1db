//! The two neighbours a lane that the short passes test.

use super::Neighbours;
use crate::geometry::Aabb;
use crate::index::cells::Name;
use crate::index::search::Scene;
use crate::lanes::{Lanes, inlined};

/// At most two neighbours a lane, which are all that can matter in the `known` lanes.
#[derive(Clone, Copy)]
pub(crate) struct Shortlist<L: Lanes> {
    pub names: [Name<L>; 2],
    pub known: L::Mask,
}

/// The bounds of the two names that the first table has given. Most levels have no other neighbours, so these are
/// gathered once for all their tests.
#[derive(Clone, Copy)]
pub(crate) struct FirstBounds<L>([Aabb<L>; 2]);

impl<L: Lanes> Neighbours<L> {
    /// In a scene that [is one table](Scene::is_one_table), all the neighbours with no test.
    #[inline(always)]
    pub fn both(&self) -> Shortlist<L> {
        Shortlist { names: [self.names[0], self.names[1]], known: self.known }
    }

    #[inline(always)]
    pub fn first_bounds(&self, scene: &Scene<'_>) -> FirstBounds<L> {
        if self.baked == 0 {
            return FirstBounds::none();
        }
        FirstBounds([self.bounds(0, scene), self.bounds(1, scene)])
    }

    /// In a scene that is one table, the bounds of some `names` of a shortlist.
    #[inline(always)]
    pub fn bounds_of(&self, names: Name<L>, FirstBounds([first, second]): &FirstBounds<L>) -> Aabb<L> {
        Aabb::select(names.equals(self.names[0]), first, second)
    }

    /// The neighbours whose bounds meet a `path`.
    #[inline(always)]
    pub fn shortlist(&self, scene: &Scene<'_>, FirstBounds(bounds): &FirstBounds<L>, path: &Aabb<L>) -> Shortlist<L> {
        let mut list = Shortlist { names: [Name::nothing(); 2], known: self.known };
        list.push(self.names[0], bounds[0].meets(path));
        list.push(self.names[1], bounds[1].meets(path));
        for index in self.baked.min(2)..self.len {
            // Those that are in no table were found for this very path.
            let is_near = if index < self.baked { self.bounds(index, scene).meets(path) } else { L::everywhere(true) };
            list.push(self.names[index], is_near);
        }
        list
    }

    /// Those of a name that a table has given.
    #[inline(always)]
    fn bounds(&self, index: usize, scene: &Scene<'_>) -> Aabb<L> {
        self.names[index].extended(&scene.colliders.aabbs(self.names[index].ids()))
    }
}

impl<L: Lanes> FirstBounds<L> {
    /// These meet nothing.
    #[inline(always)]
    pub fn none() -> Self {
        Self([Aabb::splat(Aabb::from_quad([f32::NAN; 4])); 2])
    }
}

impl<L: Lanes> Shortlist<L> {
    /// Where this list has all that is known to matter to an `other`.
    #[inline(always)]
    pub fn covers(&self, other: &Self) -> L::Mask {
        other.known & self.has(other.names[0]) & self.has(other.names[1])
    }

    #[inline(always)]
    fn has(&self, name: Name<L>) -> L::Mask {
        !name.is_present() | name.equals(self.names[0]) | name.equals(self.names[1])
    }

    /// Adds the `names` of some `lanes`. One that already has two is no longer known.
    #[inline(always)]
    fn push(&mut self, names: Name<L>, lanes: L::Mask) {
        L::short(inlined!(|| {
            let [first, second] = self.names;
            let names = Name::select(lanes, names, Name::nothing());
            self.known = self.known & !(second.is_present() & names.is_present());
            self.names = [
                Name::select(first.is_present(), first, names),
                Name::select(first.is_present() & names.is_present(), names, second),
            ];
        }))
    }
}
