//! The colliders of an index that have the same layers, and are all fixed or all move.
//!
//! A query pays only for the families that it sees, and moving colliders never disturb the fixed ones.
//!
//! The tree is always right. The grids and the chart in front of it are only for speed: when one is out of budget or of
//! memory, they are all dropped and then [`fit`] again. So an edit cannot fail half way.
//!
//! A moving collider is filed under a *berth*, a box somewhat larger than it is, and is filed again only when it leaves
//! that.

mod fit;

use alloc::vec::Vec;

use super::buckets::Buckets;
use super::grid::Grid;
use super::margins::{NOWHERE, Region, contains};
use super::pages::Full;
use super::plan;
use super::rooms::{Colliders, Rooms};
use super::store::{Features, Store};
use super::tree::{Entry, Leaves, Tree};
use crate::Error;
use crate::lanes::{Lanes, Quad, set_bits};
use fit::Fitted;

/// The most colliders that are in no grid and are tested against every circle. With more, the tree answers alone.
pub(super) const MOST_LOOSE: usize = 8;

/// How far a berth reaches beyond its collider, in leeways: all round, and on top of that in the direction of travel.
const BERTH: [f32; 2] = [0.5, 1.5];
/// A berth is good for speeds between these shares of the one that it is filed under.
const SPEED_RANGE: [f32; 2] = [0.25, 0.8];

/// Which colliders a family takes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Kin {
    /// `None` for the family that takes any layers, once there are too many families.
    pub layers: Option<u32>,
    pub moving: bool,
}

/// What the families of an index share.
pub(super) struct Shared<'a> {
    pub store: &'a Store,
    pub leaves: &'a mut Leaves,
    pub given_reach: Option<f32>,
}

/// What answers for the whole step of a circle with one fetch. It knows the colliders of a fixed family's first grid.
#[derive(Clone)]
pub(super) enum Chart {
    Rooms(Rooms),
    Buckets(Buckets),
}

impl Chart {
    /// Takes in a collider that `source`, which has `len` of them, now has. After an error the chart is of no use.
    fn insert(&mut self, id: u32, len: usize, source: &Colliders<'_>) -> Result<(), Full> {
        match self {
            Self::Rooms(rooms) => rooms.insert(id, len, source),
            Self::Buckets(buckets) => {
                buckets.insert(id, source.store);
                Ok(())
            }
        }
    }

    /// Lets go of a collider that the store still has, and `source` no longer lists.
    fn remove(&mut self, id: u32, source: &Colliders<'_>) {
        match self {
            Self::Rooms(rooms) => rooms.remove(id, source),
            Self::Buckets(buckets) => buckets.remove(id, source.store),
        }
    }

    /// How far from its centre a circle can reach, in a step that the chart answers for.
    #[inline]
    pub fn furthest(&self) -> f32 {
        match self {
            Self::Rooms(rooms) => rooms.furthest(),
            Self::Buckets(buckets) => buckets.prober().furthest(),
        }
    }

    /// A half size that the box around most of those steps stays within.
    pub fn usual_reach(&self) -> f32 {
        match self {
            Self::Rooms(rooms) => rooms.longer_side(),
            Self::Buckets(buckets) => buckets.prober().surest_half(),
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Family {
    pub kin: Kin,
    pub len: usize,
    /// Every layer that a member is on, and perhaps some that one was.
    pub layers: u32,
    /// How many members have each feature.
    feature_counts: [usize; Features::COUNT],
    pub features: Features,
    pub tree: Tree,
    /// The bounds and the top speed of the whole tree.
    pub overall: (Quad, f32),
    /// Finest first. A collider is in the first that it is small enough for.
    pub grids: Vec<Grid>,
    pub chart: Option<Chart>,
    /// Those that are in no grid.
    loose: [u32; MOST_LOOSE],
    loose_len: usize,
    /// Whether some member is neither in a grid nor loose, so that only the tree can answer.
    pub incomplete: bool,
    fitted: Fitted,
}

impl Family {
    pub fn new(kin: Kin) -> Self {
        Self { kin, overall: (NOWHERE, 0.0), ..Self::default() }
    }

    #[inline]
    pub fn loose(&self) -> &[u32] {
        &self.loose[..self.loose_len]
    }

    /// Makes room for [`link`](Self::link).
    pub fn reserve(&mut self) -> Result<(), Error> {
        self.tree.reserve()
    }

    /// Takes in a collider that the store has.
    pub fn link(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.count_in(id, shared.store);
        self.fitted.arrivals += 1;
        self.file(id, shared);
    }

    /// Lets go of a collider that the store still has.
    pub fn unlink(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.unfile(id, shared);
        self.count_out(id, shared.store);
    }

    /// Whether a moving member is still in its berth.
    pub fn is_in_berth(&self, id: u32, shared: &Shared<'_>) -> bool {
        holds(&self.tree.entry(id, shared.leaves), shared.store)
    }

    /// Files a moving member again, if there is the memory for it.
    pub fn rebook(&mut self, id: u32, shared: &mut Shared<'_>) -> Result<(), Error> {
        self.reserve()?;
        self.unfile(id, shared);
        self.file(id, shared);
        self.fitted.arrivals += 1;
        Ok(())
    }

    /// Follows the store after any number of moving members have changed there.
    pub fn catch_up(&mut self, shared: &mut Shared<'_>) {
        /// Filing one mover again costs about as much as making the grid anew for this many.
        const REBOOKING_COST: usize = 16;
        let (mut strays, mut count) = ([0; 256], 0);
        let worthwhile = (self.len / REBOOKING_COST).clamp(MOST_LOOSE, strays.len());
        for entry in self.tree.entries().filter(|entry| !holds(entry, shared.store)).take(worthwhile + 1) {
            strays[count % strays.len()] = entry.child;
            count += 1;
        }
        if count > worthwhile || strays[..count].iter().try_for_each(|&id| self.rebook(id, shared)).is_err() {
            self.refile_all(shared);
        }
        self.tidy(shared);
    }

    /// Keeps a member that the store has changed in any way, for when there is no memory to file it properly. The
    /// family then takes any collider, and a later fit makes it fast again.
    pub fn keep_anyway(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.kin = Kin { layers: None, moving: self.kin.moving || shared.store.features(id).has(Features::MOVES) };
        self.give_up_grids();
        self.tree.overwrite(id, self.entry(id, shared.store), shared.leaves);
    }

    pub fn count_in(&mut self, id: u32, store: &Store) {
        let features = store.features(id);
        set_bits(features.0).for_each(|feature| self.feature_counts[feature] += 1);
        (self.len, self.layers, self.features) =
            (self.len + 1, self.layers | store.layers(id), self.features | features);
    }

    pub fn count_out(&mut self, id: u32, store: &Store) {
        for feature in set_bits(store.features(id).0) {
            self.feature_counts[feature] -= 1;
            self.features.0 &= !(u32::from(self.feature_counts[feature] == 0) << feature);
        }
        self.len -= 1;
    }

    /// Notes that so many axis-aligned members have become rotated ones.
    pub fn count_as_rotated(&mut self, members: usize) {
        if members > 0 {
            self.feature_counts[Features::ROTATED.0.trailing_zeros() as usize] += members;
            self.features = self.features | Features::ROTATED;
        }
    }

    fn file(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.tree.insert(self.entry(id, shared.store), shared.leaves);
        match self.place_of(id, shared) {
            _ if self.incomplete => {}
            Some((tier, region)) => {
                let (bytes, len) = (plan::GRID_BUDGET.bytes(self.len), self.len);
                let filed = self.grids[tier].insert(id, &region, bytes).is_ok()
                    && (tier > 0 || self.with_chart(shared, |chart, source| chart.insert(id, len, source).is_ok()));
                if !filed {
                    self.give_up_grids();
                }
            }
            None if self.loose_len < MOST_LOOSE => {
                self.loose[self.loose_len] = id;
                self.loose_len += 1;
            }
            None => self.give_up_grids(),
        }
    }

    fn unfile(&mut self, id: u32, shared: &mut Shared<'_>) {
        let place = self.place_of(id, shared);
        self.tree.remove(id, shared.leaves);
        if let Some((tier, region)) = place {
            if tier == 0 {
                self.with_chart(shared, |chart, source| {
                    chart.remove(id, source);
                    true
                });
            }
            if self.grids[tier].remove(id, &region, plan::GRID_BUDGET.bytes(self.len)).is_err() {
                self.give_up_grids();
            }
        } else if let Some(at) = self.loose().iter().position(|&other| other == id) {
            self.loose_len -= 1;
            self.loose[at] = self.loose[self.loose_len];
        }
    }

    /// Runs `edit` on the chart, if there is one.
    fn with_chart(&mut self, shared: &Shared<'_>, edit: impl FnOnce(&mut Chart, &Colliders<'_>) -> bool) -> bool {
        let Some(mut chart) = self.chart.take() else { return true };
        let succeeded = self.with_first_grid(shared, |source| edit(&mut chart, source));
        self.chart = Some(chart);
        succeeded
    }

    /// Runs `work` on the colliders of the first grid.
    fn with_first_grid<R>(&self, shared: &Shared<'_>, work: impl FnOnce(&Colliders<'_>) -> R) -> R {
        let in_first = |id| matches!(self.place_of(id, shared), Some((0, _)));
        let has_others = self.grids.len() > 1 || self.loose_len > 0;
        work(&Colliders { store: shared.store, tree: &self.tree, counts: has_others.then_some(&in_first) })
    }

    /// The grid that a member belongs in, and its region there.
    fn place_of(&self, id: u32, shared: &Shared<'_>) -> Option<(usize, Region)> {
        let regions = self.grids.iter().map(|grid| (grid, self.region(id, grid.layout.margin(), shared)));
        regions.enumerate().find_map(|(tier, (grid, region))| grid.layout.takes(&region).then_some((tier, region)))
    }

    #[inline(always)]
    fn region(&self, id: u32, margin: f32, shared: &Shared<'_>) -> Region {
        if self.kin.moving {
            Region::around(self.tree.entry(id, shared.leaves).bounds, margin)
        } else {
            shared.store.region(id, margin)
        }
    }

    #[inline]
    fn entry(&self, id: u32, store: &Store) -> Entry {
        entry(id, store, self.kin.moving.then_some(self.fitted.leeway))
    }

    fn give_up_grids(&mut self) {
        (self.grids, self.chart, self.loose_len) = (Vec::new(), None, 0);
        (self.incomplete, self.fitted.is_due) = (true, true);
    }

    /// Panics unless the tree, the grids, the chart and the counts all agree with the store about these members.
    #[cfg(test)]
    pub fn validate(&self, members: &[u32], shared: &Shared<'_>) {
        assert_eq!([self.tree.validate(shared.leaves), self.len], [members.len(); 2]);
        let (mut recount, store) = (Self::default(), shared.store);
        for &id in members {
            recount.count_in(id, store);
            let entry = self.tree.entry(id, shared.leaves);
            assert!(contains(entry.bounds, store.bounds(id)) && entry.speed >= store.motion(id).1);
            assert!(contains(self.overall.0, entry.bounds) && self.overall.1 >= entry.speed);
            assert!(self.kin.layers.is_none_or(|layers| layers == store.layers(id)));
            assert!(self.incomplete || self.place_of(id, shared).is_some() != self.loose().contains(&id));
        }
        assert_eq!(
            (recount.feature_counts, recount.features, recount.layers & !self.layers),
            (self.feature_counts, self.features, 0)
        );
        for (tier, grid) in self.grids.iter().enumerate() {
            let places =
                members.iter().filter_map(|&id| self.place_of(id, shared).map(|(tier, region)| (id, tier, region)));
            let regions: Vec<_> = places.filter(|place| place.1 == tier).map(|(id, _, region)| (id, region)).collect();
            grid.validate(&regions);
            let ids = Vec::from_iter(regions.iter().map(|&(id, _)| id));
            match self.chart.as_ref().filter(|_| tier == 0) {
                Some(Chart::Rooms(rooms)) => rooms.validate(&ids, store),
                Some(Chart::Buckets(buckets)) => buckets.validate(&ids, store),
                None => {}
            }
        }
    }
}

/// What the tree has for a collider. A mover's berth depends on the `leeway` of the grid.
#[inline]
fn entry(id: u32, store: &Store, leeway: Option<f32>) -> Entry {
    let bounds = store.bounds(id);
    let Some(leeway) = leeway else {
        return Entry { bounds: Region::around(bounds, 0.0).bounds, speed: 0.0, child: id };
    };
    let ([min_x, min_y, max_x, max_y], (velocity, speed)) =
        (Region::around(bounds, leeway * BERTH[0]).bounds, store.motion(id));
    let [dx, dy] = velocity.map(|part| part / speed.larger(f32::MIN_POSITIVE) * (leeway * BERTH[1]));
    let bounds = [min_x + dx.smaller(0.0), min_y + dy.smaller(0.0), max_x + dx.larger(0.0), max_y + dy.larger(0.0)];
    Entry { bounds, speed: (speed / SPEED_RANGE[1]).smaller(f32::MAX), child: id }
}

/// Whether a mover's entry still serves for what the store now has.
#[inline(always)]
fn holds(entry: &Entry, store: &Store) -> bool {
    let (bounds, (_, speed)) = (Region::around(store.bounds(entry.child), 0.0).bounds, store.motion(entry.child));
    contains(entry.bounds, bounds) & (speed <= entry.speed) & (speed >= entry.speed * SPEED_RANGE[0])
}
