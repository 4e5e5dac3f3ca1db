//! The store as the lanes read it: obstacles and materials, gathered by id.

use alloc::vec::Vec;
use core::num::Wrapping;
use core::slice;

use super::{Features, Field, Record, Store, TriangleRecord};
use crate::geometry::{Aabb, Material, Obstacle, OrientedBox, Spin, Vec2};
use crate::lanes::{Indices, Lanes, Quad, inlined, unlikely};

/// The features that a plain box may have.
const SHAPELESS: u32 = Features::MATERIAL.0 | Features::HAS_PIVOT.0;

#[derive(Clone, Copy)]
pub(crate) struct StoreView<'a> {
    pub(super) columns: [&'a [Quad]; Field::ALL.len()],
    pub(super) triangles: &'a [TriangleRecord],
    features_by_id: &'a [u32],
    layers: &'a [u32],
    /// The features of the colliders that will be asked for.
    pub features: Features,
    /// The mask of the `layers` that the call sees. `None` if every collider that will be asked for is visible.
    filter: Option<u32>,
}

impl Store {
    #[inline]
    pub(in crate::index) fn view(&self, features: Features, filter: Option<u32>) -> StoreView<'_> {
        let columns = self.columns.each_ref().map(Vec::as_slice);
        let triangles = &self.triangles;
        StoreView { columns, triangles, features_by_id: &self.features, layers: &self.layers, features, filter }
    }
}

impl Record {
    /// A view in which this collider has the id 0.
    #[inline]
    pub fn view(&self) -> StoreView<'_> {
        let columns = self.quads.each_ref().map(slice::from_ref);
        let features = self.features;
        let layers = slice::from_ref(&self.layers);
        let features_by_id = slice::from_ref(&self.features.0);
        StoreView { columns, triangles: self.triangle.as_slice(), features_by_id, layers, features, filter: None }
    }
}

impl<'a> StoreView<'a> {
    #[inline(always)]
    pub fn has(&self, features: Features) -> bool {
        self.features.has(features)
    }

    /// Whether all are fixed, sharp, axis-aligned and solid boxes.
    #[inline(always)]
    pub fn are_plain(&self) -> bool {
        self.features.0 & !SHAPELESS == 0
    }

    /// The view for a caller that asks for no collider with these features, or does not care.
    #[inline(always)]
    pub fn ignoring(self, features: Features) -> Self {
        Self { features: self.features.without(features), ..self }
    }

    #[inline(always)]
    pub fn with_features(self, features: Features) -> Self {
        Self { features, ..self }
    }

    /// [`Lanes::enter`] for a short loop that gathers obstacles. The loop is compiled twice: in general, and for plain
    /// boxes. Most levels need only the second, which runs with far fewer spills.
    #[inline(always)]
    pub fn enter<L: Lanes, R>(&self, work: impl FnOnce(&Self) -> R) -> R {
        self.enter_with::<L, R>(self.features, work)
    }

    /// The same for a loop that asks only for colliders with some of the `features`, or cares for no others.
    #[inline(always)]
    pub fn enter_with<L: Lanes, R>(&self, features: Features, work: impl FnOnce(&Self) -> R) -> R {
        let view = &self.with_features(features);
        if const { L::PREFERRED } && view.are_plain() {
            return L::enter(inlined!(move || work(&self.with_features(Features(features.0 & SHAPELESS)))));
        }
        L::enter(inlined!(move || work(view)))
    }

    #[cfg_attr(optimised, inline(always))]
    pub fn obstacles<L: Lanes>(&self, ids: impl Indices<L::Ints>) -> Obstacle<'a, L> {
        L::long(inlined!(|| self.with_cores(ids, self.plain_cores(ids))))
    }

    /// The same for a caller that has their [`plain_cores`](Self::plain_cores).
    #[cfg_attr(optimised, inline(always))]
    pub fn with_cores<L: Lanes>(&self, ids: impl Indices<L::Ints>, cores: OrientedBox<L>) -> Obstacle<'a, L> {
        let mut obstacle = Obstacle::plain(cores);
        if self.has(Features::ROTATED) {
            obstacle.core = obstacle.core.in_frame(self.gather(Field::Frame, ids));
        }
        if self.has(Features::ROUNDED | Features::ONE_WAY) {
            let [rounding, x, y, _] = self.gather::<L>(Field::Outline, ids);
            obstacle.rounding = Some(rounding);
            obstacle.one_way = if self.has(Features::ONE_WAY) { Some(Vec2::new(x, y)) } else { None };
        }
        if !self.has(Features::ABSORBS | Features::MOVES | Features::TRIANGLE) {
            return obstacle;
        }
        // Movers and triangles are usually few, and one small gather tells whether any is here.
        let features = ids.gather(self.features_by_id);
        if self.has(Features::TRIANGLE) {
            let lanes = L::has_any(features, Features::TRIANGLE.0);
            if L::any(lanes) {
                unlikely();
                obstacle.triangles = Some(TriangleRecord::in_lanes(self.triangles, ids.vector(), lanes));
            }
        }
        if self.has(Features::ABSORBS) {
            obstacle.absorbs = Some(L::has_any(features, Features::ABSORBS.0));
        }
        if self.has(Features::MOVES) && L::any(L::has_any(features, Features::MOVES.0)) {
            let [vx, vy, rate, _] = self.gather::<L>(Field::Motion, ids);
            obstacle.velocity = Some(Vec2::new(vx, vy));
            if self.has(Features::SPINS) && L::any(rate.abs().positive()) {
                let [x, y, ..] = self.gather::<L>(Field::Pivot, ids);
                obstacle.spin = Some(Spin { rate, pivot: Vec2::new(x, y) });
            }
        }
        obstacle
    }

    /// The same obstacle, for one that was gathered from this view and then kept in memory. The compiler can see
    /// again which properties it cannot have.
    #[inline(always)]
    pub fn trimmed<L: Lanes>(&self, obstacle: &Obstacle<'a, L>) -> Obstacle<'a, L> {
        Obstacle {
            core: OrientedBox { frame: self.if_has(Features::ROTATED, obstacle.core.frame), ..obstacle.core },
            triangles: self.if_has(Features::TRIANGLE, obstacle.triangles),
            rounding: self.if_has(Features::ROUNDED | Features::ONE_WAY, obstacle.rounding),
            one_way: self.if_has(Features::ONE_WAY, obstacle.one_way),
            absorbs: self.if_has(Features::ABSORBS, obstacle.absorbs),
            velocity: self.if_has(Features::MOVES, obstacle.velocity),
            spin: self.if_has(Features::SPINS, obstacle.spin),
        }
    }

    #[inline(always)]
    fn if_has<T>(&self, features: Features, property: Option<T>) -> Option<T> {
        if self.has(features) { property } else { None }
    }

    /// Right only for the colliders that are not rotated.
    #[inline(always)]
    pub fn plain_cores<L: Lanes>(&self, ids: impl Indices<L::Ints>) -> OrientedBox<L> {
        OrientedBox::aligned(self.gather(Field::Edges, ids))
    }

    pub fn obstacle(&self, id: u32) -> Obstacle<'a, f32> {
        self.obstacles(Wrapping(id))
    }

    pub(super) fn record(&self, id: u32) -> Record {
        let features = Features(self.features_by_id[id as usize]);
        Record::read(&self.columns, self.triangles, id, features, self.layers[id as usize])
    }

    /// The colliders' own materials, with `default` for what they leave open.
    #[inline(always)]
    pub fn materials<L: Lanes>(&self, ids: impl Indices<L::Ints>, default: Material<L>) -> Material<L> {
        if !self.has(Features::MATERIAL) {
            return default;
        }
        let [restitution, friction, belt_speed, absorbs] = self.gather::<L>(Field::Material, ids);
        Material {
            restitution: L::select(restitution.ge(L::zero()), restitution, default.restitution),
            friction: L::select(friction.ge(L::zero()), friction, default.friction),
            belt_speed: Some(belt_speed),
            halts: default.halts | absorbs.positive(),
        }
    }

    #[inline(always)]
    pub fn sees_all(&self) -> bool {
        self.filter.is_none()
    }

    /// Where the colliders are on the layers that are seen.
    #[inline(always)]
    pub fn visible<L: Lanes>(&self, ids: impl Indices<L::Ints>) -> L::Mask {
        let Some(mask) = self.filter else { return L::everywhere(true) };
        self.are_on_layers::<L>(ids, mask)
    }

    #[inline(always)]
    pub fn are_on_layers<L: Lanes>(&self, ids: impl Indices<L::Ints>, mask: u32) -> L::Mask {
        L::has_any(ids.gather(self.layers), mask)
    }

    /// Where the colliders have any of these features.
    #[inline(always)]
    pub fn have<L: Lanes>(&self, ids: impl Indices<L::Ints>, features: Features) -> L::Mask {
        L::has_any(ids.gather(self.features_by_id), features.0)
    }

    /// The bounds at the time 0.
    #[inline(always)]
    pub fn aabbs<L: Lanes>(&self, ids: impl Indices<L::Ints>) -> Aabb<L> {
        Aabb::from_edges(L::gather_quads(self.bounds(), ids))
    }

    /// Where visible colliders may meet a box. `dt` is for how long they move, if any does.
    #[inline(always)]
    pub fn may_meet<L: Lanes>(&self, ids: impl Indices<L::Ints>, bounds: &Aabb<L>, dt: Option<f32>) -> L::Mask {
        let mut swept = self.aabbs(ids);
        if let Some(dt) = dt {
            swept = swept.swept(self.gather(Field::Motion, ids), dt);
        }
        bounds.meets(&swept) & self.visible::<L>(ids)
    }

    /// Where colliders are rotated and fixed, and miss a box that their bounds may meet.
    #[inline(always)]
    pub fn misses_rotated<L: Lanes>(&self, ids: impl Indices<L::Ints>, bounds: &Aabb<L>) -> L::Mask {
        let core = self.plain_cores(ids).in_frame(self.gather(Field::Frame, ids));
        let rounding = if self.has(Features::ROUNDED) { self.gather(Field::Outline, ids)[0] } else { L::zero() };
        let misses = bounds.misses_rotated(&core, rounding);
        if self.has(Features::MOVES) { misses & !self.have::<L>(ids, Features::MOVES) } else { misses }
    }

    /// [`may_meet`](Self::may_meet) for one collider in every lane.
    #[inline(always)]
    pub fn one_may_meet<L: Lanes>(&self, id: u32, bounds: &Aabb<L>, dt: Option<f32>) -> L::Mask {
        bounds.meets(&Aabb::splat(self.swept_aabb(id, dt))) & L::everywhere(self.visible::<f32>(Wrapping(id)))
    }

    /// The bounds of all that a collider covers. `dt` is for how long it moves, if it may.
    #[inline]
    pub(in crate::index) fn swept_aabb(&self, id: u32, dt: Option<f32>) -> Aabb {
        let bounds = Aabb::from_edges(self.bounds()[id as usize]);
        dt.map_or(bounds, |dt| bounds.swept(self.columns[Field::Motion as usize][id as usize], dt))
    }

    #[inline(always)]
    pub(super) fn bounds(&self) -> &'a [Quad] {
        let edges = self.columns[Field::Edges as usize];
        let bounds = self.columns[Field::Bounds as usize];
        if bounds.is_empty() { edges } else { bounds }
    }

    #[inline(always)]
    fn gather<L: Lanes>(&self, field: Field, ids: impl Indices<L::Ints>) -> [L; 4] {
        L::gather_quads(self.columns[field as usize], ids)
    }
}
