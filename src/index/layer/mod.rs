//! A broad-phase layer: the colliders of an index that have the same `layers` mask, and are all fixed or all move.
//!
//! A query pays only for the broad-phase layers that it sees, and moving colliders never disturb the fixed ones.
//!
//! A collider's *proxy* is its entry in the tree and its listing in a grid. The tree is always right. The grids in
//! front of it are only for speed: when one is out of budget or of memory, they are all dropped, and a
//! [`rebuild`](mod@rebuild) replaces them. So an edit cannot fail half way.
//!
//! The proxy of a moving collider has a *fat AABB*, a box somewhat larger than the collider. The proxy is moved only
//! when the collider leaves that box.

mod rebuild;

use alloc::vec::Vec;

use super::cells::{CellTable, Links, Source};
use super::footprint::Footprint;
use super::grid::Grid;
use super::plan;
use super::store::{Features, Motion, Store};
use super::tree::{Entry, Leaves, Tree};
use crate::Error;
use crate::geometry::{Aabb, Vec2};
use crate::lanes::{Lanes, set_bits};
use rebuild::RebuildState;

/// The most colliders that are in no grid and are tested against every circle. With more, the tree answers alone.
pub(super) const MAX_LOOSE: usize = 8;

/// How far a fat AABB reaches beyond its collider on every side, in motion margins.
const FAT_MARGIN_ALL_ROUND: f32 = 0.5;
/// How much further it reaches in the direction of travel, in motion margins.
const FAT_MARGIN_AHEAD: f32 = 1.5;
/// A mover's speed is this share of the speed in its new proxy, so it can speed up a little and keep the proxy.
const FRESH_SPEED_SHARE: f32 = 0.8;
/// A mover that slows to less than this share of the speed in its proxy gets a new proxy.
const MIN_SPEED_SHARE: f32 = 0.25;

/// Which colliders a broad-phase layer takes.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct LayerKey {
    /// The `layers` mask of the members. `None` takes any mask, for when there are too many broad-phase layers.
    pub layers: Option<u32>,
    pub moving: bool,
}

/// What the broad-phase layers of an index share.
pub(super) struct Shared<'a> {
    pub store: &'a Store,
    pub leaves: &'a mut Leaves,
    pub links: &'a mut Links,
    pub given_reach: Option<f32>,
}

impl Shared<'_> {
    fn source<'a>(&'a mut self, tree: &'a Tree) -> Source<'a> {
        Source { store: self.store, tree, links: self.links }
    }
}

#[derive(Clone, Default)]
pub(super) struct BroadPhaseLayer {
    pub key: LayerKey,
    pub len: usize,
    /// The union of the `layers` masks of the members. It may still have bits of former members.
    pub layers: u32,
    /// How many members have each feature.
    feature_counts: [usize; Features::COUNT],
    pub features: Features,
    pub tree: Tree,
    /// The bounds of the whole tree.
    pub bounds: Aabb,
    /// The greatest speed in the tree.
    pub top_speed: f32,
    /// Finest first. A collider is in the first that it is small enough for.
    pub grids: Vec<Grid>,
    /// Only for fixed colliders.
    pub table: Option<CellTable>,
    /// The members that are in no grid.
    loose: [u32; MAX_LOOSE],
    loose_len: usize,
    /// Whether some member is neither in a grid nor loose, so that only the tree can answer.
    pub incomplete: bool,
    rebuild_state: RebuildState,
}

impl BroadPhaseLayer {
    pub fn new(key: LayerKey) -> Self {
        Self { key, ..Self::default() }
    }

    #[inline]
    pub fn loose(&self) -> &[u32] {
        &self.loose[..self.loose_len]
    }

    /// Reserves the memory that [`link`](Self::link) needs.
    pub fn reserve(&mut self) -> Result<(), Error> {
        self.tree.reserve()
    }

    /// Adds a collider that is already in the store.
    pub fn link(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.count_in(id, shared.store);
        self.rebuild_state.arrivals += 1;
        self.insert_proxy(id, shared);
    }

    /// Removes a collider that is still in the store.
    pub fn unlink(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.remove_proxy(id, shared);
        self.count_out(id, shared.store);
    }

    /// Whether a moving member is still in its fat AABB, and has a speed that suits its proxy.
    pub fn is_in_fat_aabb(&self, id: u32, shared: &Shared<'_>) -> bool {
        is_still_valid(&self.tree.entry(id, shared.leaves), shared.store)
    }

    /// Gives a moving member a new proxy, if there is the memory for it.
    pub fn move_proxy(&mut self, id: u32, shared: &mut Shared<'_>) -> Result<(), Error> {
        self.reserve()?;
        self.remove_proxy(id, shared);
        self.insert_proxy(id, shared);
        self.rebuild_state.arrivals += 1;
        Ok(())
    }

    /// Updates the proxies after any number of moving members have changed in the store.
    pub fn catch_up(&mut self, shared: &mut Shared<'_>) {
        /// Moving one proxy costs about as much as building the grid anew for this many movers.
        const MOVE_PROXY_COST: usize = 16;
        let mut strays = [0; 256];
        let mut count = 0;
        let worthwhile = (self.len / MOVE_PROXY_COST).clamp(MAX_LOOSE, strays.len());
        for entry in self.tree.entries().filter(|entry| !is_still_valid(entry, shared.store)).take(worthwhile + 1) {
            strays[count % strays.len()] = entry.child;
            count += 1;
        }
        if count > worthwhile || strays[..count].iter().try_for_each(|&id| self.move_proxy(id, shared)).is_err() {
            self.refresh_all_proxies(shared);
        }
        self.maintain(shared);
    }

    /// Keeps a member that has changed in any way, for when there is no memory to insert its proxy properly. The layer
    /// then takes any collider, and a later rebuild makes it fast again.
    pub fn keep_anyway(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.key = LayerKey { layers: None, moving: self.key.moving || shared.store.features(id).has(Features::MOVES) };
        self.give_up_grids();
        self.tree.overwrite(id, self.entry(id, shared.store), shared.leaves);
    }

    pub fn count_in(&mut self, id: u32, store: &Store) {
        let features = store.features(id);
        set_bits(features.0).for_each(|feature| self.feature_counts[feature] += 1);
        self.len += 1;
        self.layers |= store.layers(id);
        self.features = self.features | features;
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

    fn insert_proxy(&mut self, id: u32, shared: &mut Shared<'_>) {
        self.tree.insert(self.entry(id, shared.store), shared.leaves);
        if let Some(table) = &mut self.table
            && table.insert(id, self.len, &mut shared.source(&self.tree)).is_err()
        {
            self.give_up_grids();
        }
        match self.grid_of(id, shared) {
            _ if self.incomplete => {}
            Some((tier, footprint)) => {
                if self.grids[tier].insert(id, &footprint, plan::GRID_BUDGET.bytes(self.len)).is_err() {
                    self.give_up_grids();
                }
            }
            None if self.loose_len < MAX_LOOSE => {
                self.loose[self.loose_len] = id;
                self.loose_len += 1;
            }
            None => self.give_up_grids(),
        }
    }

    fn remove_proxy(&mut self, id: u32, shared: &mut Shared<'_>) {
        let listing = self.grid_of(id, shared);
        self.tree.remove(id, shared.leaves);
        if let Some(table) = &mut self.table {
            table.remove(id, &mut shared.source(&self.tree));
        }
        if let Some((tier, footprint)) = listing {
            if self.grids[tier].remove(id, &footprint, plan::GRID_BUDGET.bytes(self.len)).is_err() {
                self.give_up_grids();
            }
        } else if let Some(at) = self.loose().iter().position(|&other| other == id) {
            self.loose_len -= 1;
            self.loose[at] = self.loose[self.loose_len];
        }
    }

    /// The index of the grid that a member belongs in, and its footprint there.
    fn grid_of(&self, id: u32, shared: &Shared<'_>) -> Option<(usize, Footprint)> {
        let footprints = self.grids.iter().map(|grid| (grid, self.footprint(id, grid.layout.margin(), shared)));
        footprints
            .enumerate()
            .find_map(|(tier, (grid, footprint))| grid.layout.takes(&footprint).then_some((tier, footprint)))
    }

    #[inline(always)]
    fn footprint(&self, id: u32, margin: f32, shared: &Shared<'_>) -> Footprint {
        if self.key.moving {
            Footprint::around(self.tree.entry(id, shared.leaves).bounds, margin)
        } else {
            shared.store.footprint(id, margin)
        }
    }

    #[inline]
    fn entry(&self, id: u32, store: &Store) -> Entry {
        entry(id, store, self.key.moving.then_some(self.rebuild_state.motion_margin))
    }

    fn give_up_grids(&mut self) {
        self.grids = Vec::new();
        self.table = None;
        self.loose_len = 0;
        self.incomplete = true;
        self.rebuild_state.is_due = true;
    }

    /// Panics unless the tree, the grids, the table and the counts all agree with the store about these members.
    #[cfg(test)]
    pub fn validate(&self, members: &[u32], shared: &Shared<'_>) {
        assert_eq!([self.tree.validate(shared.leaves), self.len], [members.len(); 2]);
        let mut recount = Self::default();
        let store = shared.store;
        for &id in members {
            recount.count_in(id, store);
            let entry = self.tree.entry(id, shared.leaves);
            assert!(entry.bounds.contains(&store.bounds(id)) && entry.speed >= store.motion(id).speed);
            assert!(self.bounds.contains(&entry.bounds) && self.top_speed >= entry.speed);
            assert!(self.key.layers.is_none_or(|layers| layers == store.layers(id)));
            assert!(self.incomplete || self.grid_of(id, shared).is_some() != self.loose().contains(&id));
        }
        assert_eq!(
            (recount.feature_counts, recount.features, recount.layers & !self.layers),
            (self.feature_counts, self.features, 0)
        );
        for (tier, grid) in self.grids.iter().enumerate() {
            let listings = members
                .iter()
                .filter_map(|&id| self.grid_of(id, shared).map(|(tier, footprint)| (id, tier, footprint)));
            let footprints: Vec<_> =
                listings.filter(|&(_, other, _)| other == tier).map(|(id, _, footprint)| (id, footprint)).collect();
            grid.validate(&footprints);
        }
        if let Some(table) = &self.table {
            table.validate(members, store, shared.links);
        }
    }
}

/// The tree's entry for a collider. A mover's fat AABB depends on the `motion_margin` of the grid, which is `None` for
/// a fixed collider.
#[inline]
fn entry(id: u32, store: &Store, motion_margin: Option<f32>) -> Entry {
    let bounds = store.bounds(id);
    let Some(motion_margin) = motion_margin else {
        return Entry { bounds: bounds.padded(0.0), speed: 0.0, child: id };
    };
    let Aabb { min, max } = bounds.padded(motion_margin * FAT_MARGIN_ALL_ROUND);
    let Motion { velocity, speed } = store.motion(id);
    let ahead = Vec2::from(velocity).over(speed.larger(f32::MIN_POSITIVE)) * (motion_margin * FAT_MARGIN_AHEAD);
    let bounds = Aabb { min: min + ahead.smaller(Vec2::zero()), max: max + ahead.larger(Vec2::zero()) };
    Entry { bounds, speed: (speed / FRESH_SPEED_SHARE).smaller(f32::MAX), child: id }
}

/// Whether a mover's entry still covers the bounds and suits the speed that it now has in the store.
#[inline(always)]
fn is_still_valid(entry: &Entry, store: &Store) -> bool {
    let bounds = store.bounds(entry.child).padded(0.0);
    let speed = store.motion(entry.child).speed;
    entry.bounds.contains(&bounds) & (speed <= entry.speed) & (speed >= entry.speed * MIN_SPEED_SHARE)
}
