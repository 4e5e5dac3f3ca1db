//! What one call sees of a level, and for how long its colliders move.

use core::num::Wrapping;

use super::fast_movers::FastMovers;
use super::mover_map::{MoverMap, Movers};
use crate::geometry::Aabb;
use crate::index::cells::{CellTable, Links};
use crate::index::grid::Grid;
use crate::index::layer::BroadPhaseLayer;
use crate::index::margins::drift;
use crate::index::rect_index::LAYERS_PER_KIND;
use crate::index::store::Record;
use crate::index::tree::Tree;
use crate::index::{Features, RectIndex, Stamp, StoreView};
use crate::lanes::Lanes;
use crate::memory;
use crate::shapes::Collider;

/// One for each broad-phase layer that an index can have.
pub(super) const MAX_VIEWS: usize = 2 * LAYERS_PER_KIND;

static NO_LINKS: Links = Links::new();

/// A target whose colliders are all tested against every circle.
#[derive(Clone, Copy, Debug)]
pub enum Level<'a> {
    /// A single collider, which has the id 0.
    One(&'a Collider),
    Index {
        index: &'a RectIndex,
        layers: Option<u32>,
    },
}

impl<'a> Level<'a> {
    /// That of the fixed colliders.
    pub(crate) fn stamp(&self) -> Stamp {
        match self {
            Self::One(collider) if collider.moves() => Stamp::default(),
            Self::One(collider) => Stamp::default().after(0, &Record::new(collider)),
            Self::Index { index, .. } => index.store.journal().stamp,
        }
    }

    /// The bounds of the fixed colliders that have come or gone since the level had a `stamp`, if those are known.
    pub(crate) fn edits_since(&self, stamp: Stamp) -> Option<impl Iterator<Item = Aabb> + Clone + use<'a>> {
        let edits = match *self {
            Self::One(_) => (stamp == self.stamp()).then_some(None)?,
            Self::Index { index, .. } => Some(index.store.journal().since(stamp)?),
        };
        Some(edits.into_iter().flatten())
    }
}

/// A broad-phase layer as one call sees it, or the call's single collider.
#[derive(Clone, Copy, Default)]
pub(super) struct BroadPhaseView<'a> {
    pub table: Option<&'a CellTable>,
    pub grids: &'a [Grid],
    /// The colliders that are in no grid.
    pub loose: &'a [u32],
    pub tree: Option<&'a Tree>,
    /// How many colliders the tree has.
    pub len: usize,
    /// Whether only the tree knows of every collider.
    pub incomplete: bool,
    /// The swept AABB of all the colliders during the call.
    pub bounds: Aabb,
    /// For how long they move, if they do.
    pub dt: Option<f32>,
    /// What a box must be grown by, because they move further than the grids allow for.
    pub extra_margin: f32,
    /// Set if an extra margin would take too much of the reach. Colliders above this speed are then looked for in the
    /// tree.
    pub too_fast: Option<f32>,
}

/// The colliders of a view that a moving circle cannot look up in a table.
pub(super) struct Unbaked<'a> {
    pub grids: &'a [Grid],
    pub loose: &'a [u32],
    /// No loose collider reaches into this box.
    pub interior: Aabb,
    /// Whether there may be others, of which only the tree knows.
    pub needs_tree: bool,
}

pub(crate) struct Scene<'a> {
    pub colliders: StoreView<'a>,
    /// For how long the colliders move.
    pub dt: f32,
    pub(super) views: &'a [BroadPhaseView<'a>],
    /// The features of the fixed colliders alone.
    pub fixed_features: Features,
    pub(super) mover_map: Option<&'a MoverMap>,
    /// Only if there is no mover map.
    pub(super) fast_movers: Option<&'a FastMovers>,
    /// Whether the tables know of every collider, and the call sees all of those.
    pub is_all_baked: bool,
    /// Whether that takes just one table, so that a circle has two neighbours.
    pub is_one_table: bool,
    /// If the tables have runs of tiles, a length that no tile has less of along its run.
    pub shortest_tile: Option<f32>,
    pub(super) links: &'a Links,
}

impl<'a> Scene<'a> {
    /// Calls `work` with the scene of a call of `rows` circles, during which the colliders move for `dt`.
    #[inline]
    pub fn with<R>(level: &Level<'_>, dt: f32, rows: usize, work: impl FnOnce(&Scene<'_>) -> R) -> R {
        // Initialising a view for every possible broad-phase layer would take a small call longer than its work.
        let record;
        let (mut few, mut many);
        let scene = match *level {
            Level::One(collider) => {
                record = Record::new(collider);
                few = [BroadPhaseView::default(); 2];
                Scene::of_one(&record, dt, &mut few[0])
            }
            Level::Index { index, layers } if index.broad_phase.len() <= 2 => {
                few = [BroadPhaseView::default(); 2];
                Scene::of_index(index, layers, dt, &mut few)
            }
            Level::Index { index, layers } => {
                many = [BroadPhaseView::default(); MAX_VIEWS];
                Scene::of_index(index, layers, dt, &mut many)
            }
        };
        if !scene.has_movers() {
            return work(&scene);
        }
        if let Some(movers) = Movers::worth_a_map(&scene, rows) {
            return memory::on_stack(|| MoverMap::new(&movers), |map| work(&Scene { mover_map: Some(map), ..scene }));
        }
        if scene.views.iter().all(|view| view.too_fast.is_none()) {
            return work(&scene);
        }
        memory::on_stack(
            || FastMovers::new(&scene, rows),
            |bitmap| work(&Scene { fast_movers: bitmap.as_ref(), ..scene }),
        )
    }

    #[inline]
    fn of_one(record: &'a Record, dt: f32, view: &'a mut BroadPhaseView<'a>) -> Self {
        let moves = record.features.has(Features::MOVES);
        *view = BroadPhaseView {
            loose: &[0],
            bounds: Aabb::EVERYWHERE,
            dt: moves.then_some(dt),
            ..BroadPhaseView::default()
        };
        let fixed_features = if moves { Features::NONE } else { record.features };
        Self {
            dt,
            colliders: record.view(),
            views: core::slice::from_ref(view),
            fixed_features,
            mover_map: None,
            fast_movers: None,
            is_all_baked: false,
            is_one_table: false,
            shortest_tile: None,
            links: &NO_LINKS,
        }
    }

    #[inline]
    fn of_index(index: &'a RectIndex, layers: Option<u32>, dt: f32, views: &'a mut [BroadPhaseView<'a>]) -> Self {
        let mut seen = 0;
        let mut features = Features::NONE;
        let mut fixed_features = Features::NONE;
        let mut filter = None;
        let mut has_unbaked = false;
        let mut shortest_tile = None;
        let is_seen = |layer: &&BroadPhaseLayer| layer.len > 0 && layers.is_none_or(|mask| layer.layers & mask != 0);
        for layer in index.broad_phase.iter().filter(is_seen) {
            let partly_seen = layers.filter(|_| layer.key.layers.is_none());
            let view = BroadPhaseView::new(layer, dt);
            if view.dt.is_none() {
                fixed_features = fixed_features | layer.features;
            }
            features = features | layer.features;
            filter = filter.or(partly_seen);
            has_unbaked |= view.unbaked().is_some();
            if let Some(tile) = view.table.filter(|table| table.has_runs).map(CellTable::shortest_tile) {
                shortest_tile = Some(tile.smaller(shortest_tile.unwrap_or(tile)));
            }
            views[seen] = view;
            seen += 1;
        }
        let is_all_baked = filter.is_none() && !has_unbaked;
        Self {
            is_all_baked,
            is_one_table: is_all_baked && seen == 1,
            shortest_tile,
            links: &index.links,
            dt,
            colliders: index.store.view(features, filter),
            views: &views[..seen],
            fixed_features,
            mover_map: None,
            fast_movers: None,
        }
    }

    #[inline(always)]
    pub fn has_movers(&self) -> bool {
        self.colliders.has(Features::MOVES)
    }

    /// No fewer than there are [`movers`](Self::movers).
    #[inline]
    pub(super) fn mover_count(&self) -> usize {
        self.views.iter().filter(|view| view.dt.is_some()).map(|view| view.len).sum()
    }

    /// The id and the swept AABB of each visible mover.
    #[inline]
    pub(super) fn movers(&self) -> impl Iterator<Item = (u32, Aabb)> + Clone {
        self.mover_ids().map(|id| (id, self.colliders.swept_aabb(id, Some(self.dt))))
    }

    #[inline]
    pub(in crate::index) fn mover_ids(&self) -> impl Iterator<Item = u32> + Clone {
        let ids = self.views.iter().filter(|view| view.dt.is_some()).flat_map(|view| {
            let single = if view.tree.is_none() { view.loose } else { &[] };
            view.tree.into_iter().flat_map(Tree::entries).map(|entry| entry.child).chain(single.iter().copied())
        });
        ids.filter(|&id| self.colliders.visible::<f32>(Wrapping(id)))
    }

    #[inline]
    pub(in crate::index) fn with_colliders(&self, colliders: StoreView<'a>) -> Self {
        Self { colliders, ..*self }
    }

    #[inline(always)]
    pub(super) fn tables(&self) -> impl Iterator<Item = &'a CellTable> {
        self.views.iter().filter_map(|view| view.table)
    }

    /// The same scene, for circles that the cull has found no mover near. `None` if that is no faster to search.
    #[inline]
    pub fn away_from_movers(&self) -> Option<Self> {
        let mut fixed = self.views.iter().filter(|view| view.dt.is_none());
        if self.is_all_baked || !self.colliders.sees_all() || fixed.any(|view| view.unbaked().is_some()) {
            return None;
        }
        Some(Self {
            colliders: self.colliders.with_features(self.fixed_features),
            is_all_baked: true,
            is_one_table: self.tables().count() == 1,
            ..*self
        })
    }

    /// The views that the cull and the lanes have to ask, beside the mover map.
    #[inline(always)]
    pub(super) fn unmapped_views(&self) -> impl Iterator<Item = &'a BroadPhaseView<'a>> {
        let has_map = self.mover_map.is_some();
        self.views.iter().filter(move |view| !(has_map && view.dt.is_some()))
    }

    #[inline]
    pub fn has_table(&self) -> bool {
        self.tables().next().is_some()
    }
}

impl<'a> BroadPhaseView<'a> {
    /// `None` if the table has every collider.
    #[inline(always)]
    pub fn unbaked(&self) -> Option<Unbaked<'a>> {
        let Some(table) = self.table else { return Some(self.without_table()) };
        let oversized = Unbaked { grids: &[], loose: &table.oversized, interior: table.interior, needs_tree: false };
        (!table.oversized.is_empty()).then_some(oversized)
    }

    /// Every collider, as if there were no table.
    #[inline(always)]
    pub fn without_table(&self) -> Unbaked<'a> {
        let needs_tree = self.incomplete || self.too_fast.is_some();
        Unbaked { grids: self.grids, loose: self.loose, interior: Aabb::EMPTY, needs_tree }
    }

    #[inline]
    fn new(layer: &'a BroadPhaseLayer, dt: f32) -> Self {
        let BroadPhaseLayer { grids, tree, incomplete, bounds, top_speed, .. } = layer;
        let view = Self {
            table: layer.table.as_ref(),
            grids,
            loose: layer.loose(),
            tree: Some(tree),
            len: layer.len,
            incomplete: *incomplete,
            bounds: *bounds,
            ..Self::default()
        };
        if !layer.features.has(Features::MOVES) {
            return view;
        }
        let displacement = drift(*top_speed, dt);
        let view = Self { dt: Some(dt), bounds: bounds.grown(displacement), ..view };
        let Some(layout) = grids.first().map(|grid| grid.layout) else { return view };
        // Half the reach is kept for the circles themselves.
        let extra_margin = displacement - layout.motion_margin;
        if extra_margin <= layout.reach / 2.0 {
            Self { extra_margin: extra_margin.max(0.0), ..view }
        } else {
            Self { too_fast: Some(layout.motion_margin / drift(1.0, dt)), ..view }
        }
    }
}
