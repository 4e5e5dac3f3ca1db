//! What one call sees of a level, and for how long its colliders move.

use super::fast_movers::FastMovers;
use crate::geometry::Vec2;
use crate::index::family::{Chart, Family};
use crate::index::grid::Grid;
use crate::index::margins::{EVERYWHERE, NOWHERE, drift, union};
use crate::index::rect_index::FAMILIES_PER_KIND;
use crate::index::store::Record;
use crate::index::tree::Tree;
use crate::index::{Buckets, Features, RectIndex, Rooms, Table};
use crate::lanes::Quad;
use crate::shapes::Collider;

/// One for each family that an index can have.
pub(super) const MOST_PARTS: usize = 2 * FAMILIES_PER_KIND;

/// A target that every circle meets all of.
#[derive(Clone, Copy, Debug)]
pub enum Level<'a> {
    /// With the id 0.
    One(Collider),
    Index {
        index: &'a RectIndex,
        layers: Option<u32>,
    },
}

/// A family that the call sees, or its one collider.
#[derive(Clone, Copy, Default)]
pub(super) struct Part<'a> {
    /// How many colliders it has.
    pub len: usize,
    pub grids: &'a [Grid],
    /// The colliders that are in no grid.
    pub loose: &'a [u32],
    pub tree: Option<&'a Tree>,
    /// Whether only the tree knows of every collider.
    pub incomplete: bool,
    /// Of the first grid, if its colliders are all seen.
    pub chart: Option<&'a Chart>,
    /// Of all that the colliders cover during the call.
    pub bounds: Quad,
    /// For how long they move, if they do.
    pub dt: Option<f32>,
    /// What a box must be grown by, because they move further than the grids allow for.
    pub widening: f32,
    /// The speed above which even that is not enough.
    pub too_fast: Option<f32>,
}

pub(crate) struct Scene<'a> {
    pub table: Table<'a>,
    /// For how long the colliders move.
    pub dt: f32,
    pub(super) parts: &'a [Part<'a>],
    /// The features of the fixed colliders alone.
    pub(super) fixed_features: Features,
    /// Whether more than a fifth of the colliders move.
    has_many_movers: bool,
    /// The place of the part whose chart is the scene's: the largest that has rooms, or else buckets.
    pub(super) charted_part: Option<usize>,
    pub(super) fast_movers: Option<&'a FastMovers>,
}

impl<'a> Scene<'a> {
    /// Calls `work` with the scene of a call of `rows` circles, during which the colliders move for `dt`.
    #[inline]
    pub fn with<R>(level: &Level<'_>, dt: f32, rows: usize, work: impl FnOnce(&Scene<'_>) -> R) -> R {
        // Clearing room for every family there could be would take a small call longer than its work.
        let (record, fast_movers, mut few, mut many);
        let mut scene = match *level {
            Level::One(collider) => {
                record = Record::new(&collider);
                few = [Part::default(); 2];
                Scene::of_one(&record, dt, &mut few[0])
            }
            Level::Index { index, layers } if index.families.len() <= 2 => {
                few = [Part::default(); 2];
                Scene::of_index(index, layers, dt, &mut few)
            }
            Level::Index { index, layers } => {
                many = [Part::default(); MOST_PARTS];
                Scene::of_index(index, layers, dt, &mut many)
            }
        };
        if scene.parts.iter().any(|part| part.too_fast.is_some()) {
            fast_movers = FastMovers::new(&scene, rows);
            scene.fast_movers = fast_movers.as_ref();
        }
        work(&scene)
    }

    #[inline]
    fn of_one(record: &'a Record, dt: f32, part: &'a mut Part<'a>) -> Self {
        let moves = record.features.has(Features::MOVES);
        *part = Part { len: 1, loose: &[0], bounds: EVERYWHERE, dt: moves.then_some(dt), ..Part::default() };
        let fixed_features = if moves { Features::NONE } else { record.features };
        Self {
            dt,
            has_many_movers: moves,
            table: record.table(),
            parts: core::slice::from_ref(part),
            fixed_features,
            charted_part: None,
            fast_movers: None,
        }
    }

    #[inline]
    fn of_index(index: &'a RectIndex, layers: Option<u32>, dt: f32, room: &'a mut [Part<'a>]) -> Self {
        let (mut seen, mut features, mut fixed_features) = (0, Features::NONE, Features::NONE);
        let (mut filter, mut charted) = (None, None);
        let (mut fixed, mut moving) = (0, 0);
        let is_seen = |family: &&Family| family.len > 0 && layers.is_none_or(|mask| family.layers & mask != 0);
        for family in index.families.iter().filter(is_seen) {
            let partly_seen = layers.filter(|_| family.kin.layers.is_none());
            let part = Part { chart: family.chart.as_ref().filter(|_| partly_seen.is_none()), ..Part::new(family, dt) };
            let size = part.chart.map(|chart| match chart {
                // By their ground and not their number, as a pile of spares can outnumber the level.
                Chart::Rooms(rooms) => (rooms.pages(), 0),
                Chart::Buckets(_) => (0, family.len),
            });
            if let Some(size) = size.filter(|&size| charted.is_none_or(|(_, largest)| size > largest)) {
                charted = Some((seen, size));
            }
            if part.dt.is_none() {
                (fixed, fixed_features) = (fixed + family.len, fixed_features | family.features);
            } else {
                moving += family.len;
            }
            (features, filter) = (features | family.features, filter.or(partly_seen));
            (room[seen], seen) = (part, seen + 1);
        }
        let (table, charted_part, parts) =
            (index.store.table(features, filter), charted.map(|(place, _)| place), &room[..seen]);
        Self { dt, has_many_movers: moving * 4 > fixed, table, parts, fixed_features, charted_part, fast_movers: None }
    }

    #[inline(always)]
    pub fn has_movers(&self) -> bool {
        self.table.has(Features::MOVES)
    }

    #[inline(always)]
    pub fn has_many_movers(&self) -> bool {
        self.has_many_movers
    }

    /// The table for work that gathers only the colliders of the families that are fixed.
    #[inline(always)]
    pub fn fixed_table(&self) -> Table<'a> {
        self.table.with_features(self.fixed_features)
    }

    #[inline(always)]
    fn chart(&self) -> Option<&'a Chart> {
        self.parts[self.charted_part?].chart
    }

    #[inline(always)]
    pub fn rooms(&self) -> Option<&'a Rooms> {
        if let Chart::Rooms(rooms) = self.chart()? { Some(rooms) } else { None }
    }

    #[inline(always)]
    pub fn buckets(&self) -> Option<&'a Buckets> {
        if let Chart::Buckets(buckets) = self.chart()? { Some(buckets) } else { None }
    }

    /// The bounds of all that the colliders cover during the call.
    #[inline]
    pub fn bounds(&self) -> Quad {
        self.parts.iter().fold(NOWHERE, |all, part| union(all, part.bounds))
    }

    /// Whether a box that needs a tree is small, and so probably only near the way of a fast mover.
    pub fn is_small(&self, half: Vec2<f32>) -> bool {
        self.fast_movers.is_some_and(|map| map.serves(half.max_norm()))
    }
}

impl<'a> Part<'a> {
    #[inline]
    fn new(family: &'a Family, dt: f32) -> Self {
        let Family { grids, tree, incomplete, overall: (bounds, top_speed), .. } = family;
        let part = Self {
            len: family.len,
            grids,
            loose: family.loose(),
            tree: Some(tree),
            incomplete: *incomplete,
            bounds: *bounds,
            ..Self::default()
        };
        if !family.features.has(Features::MOVES) {
            return part;
        }
        let way = drift(*top_speed, dt);
        let [min_x, min_y, max_x, max_y] = *bounds;
        let part = Self { dt: Some(dt), bounds: [min_x - way, min_y - way, max_x + way, max_y + way], ..part };
        let Some(layout) = grids.first().map(|grid| grid.layout) else { return part };
        // Half the reach is kept for the circles themselves.
        let widening = way - layout.leeway;
        if widening <= layout.reach / 2.0 {
            Self { widening: widening.max(0.0), ..part }
        } else {
            Self { too_fast: Some(layout.leeway / drift(1.0, dt)), ..part }
        }
    }
}
