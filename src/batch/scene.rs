//! A target as the loops see it: something that proposes pairs and gives the rectangles for ids.

use crate::geometry::{Body, Vec2};
use crate::index::{Boxes, Drift, Refine, Region, Search, Traffic};
use crate::lanes::{Lanes, Quad};
use crate::{Collider, RectIndex};

#[derive(Clone, Copy, Debug)]
pub enum RectRows<'a> {
    Aligned([&'a [f32]; 4]),
    Rotated([&'a [f32]; 6]),
}

impl RectRows<'_> {
    #[inline]
    pub(super) fn len(&self) -> usize {
        let (Self::Aligned([first, ..]) | Self::Rotated([first, ..])) = self;
        first.len()
    }

    #[inline(always)]
    fn bodies<L: Lanes>(&self, rows: &[u32]) -> Body<L> {
        match self {
            Self::Aligned(columns) => Body::aligned(L::gather_columns(*columns, rows)),
            Self::Rotated(columns) => Body::rotated(L::gather_columns(*columns, rows)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Scene<'a> {
    /// Circle *i* meets rectangle *i*.
    RowByRow(RectRows<'a>),
    /// The only circle meets every rectangle.
    EveryRow(RectRows<'a>),
    One(Collider),
    Level {
        index: &'a RectIndex,
        layers: Option<u32>,
    },
}

impl Scene<'_> {
    /// Calls `work` with the drift of a step of `dt`, for a batch of `rows` circles.
    pub(super) fn drifting<R>(&self, dt: f32, rows: usize, work: impl FnOnce(Drift<'_>) -> R) -> R {
        match self {
            Self::Level { index, .. } => Traffic::with(index, dt, rows, |traffic| work(Drift { dt, traffic })),
            _ => work(Drift { dt, traffic: None }),
        }
    }

    /// Has `sink` refine the candidates of a tile whose first row is row `first` of the batch.
    pub(super) fn search<L: Lanes>(
        &self,
        search: &mut Search,
        first: usize,
        boxes: Boxes<'_>,
        drift: Drift<'_>,
        sink: &mut dyn Refine,
    ) {
        match self {
            Self::RowByRow(_) => search.propose((0..boxes.len()).map(|row| (row, first + row)), sink),
            Self::EveryRow(rects) => search.propose((0..rects.len()).map(|id| (0, id)), sink),
            Self::One(one) => {
                search.around::<L>(&Region::swept(&one.shape(), 0.0, one.velocity(), drift.dt), boxes, sink)
            }
            Self::Level { index, .. } => search.through::<L>(index, drift, boxes, sink),
        }
    }

    /// Whether any collider has a velocity.
    #[inline(always)]
    pub(super) fn moves(&self) -> bool {
        match self {
            Self::RowByRow(_) | Self::EveryRow(_) => false,
            Self::One(collider) => collider.moves(),
            Self::Level { index, .. } => !index.store.movers().is_empty(),
        }
    }

    /// [`Lanes::enter`] for work that gathers colliders. `work` is compiled twice, because most levels need a small
    /// part of the general code, and then run it with far fewer spills.
    #[inline(always)]
    pub(super) fn enter<L: Lanes, R>(&self, work: impl FnOnce(Colliders<'_>) -> R) -> R {
        if let Self::Level { index, layers } = *self
            && let Some(edges) = index.store.aligned_edges()
        {
            return L::enter(
                #[inline(always)]
                move || work(Colliders { scene: Self::Level { index, layers }, aligned: Some(edges) }),
            );
        }
        L::enter(
            #[inline(always)]
            move || work(Colliders { scene: *self, aligned: None }),
        )
    }
}

/// The colliders of a scene, by id.
#[derive(Clone, Copy)]
pub(super) struct Colliders<'a> {
    scene: Scene<'a>,
    /// The edges of a level in which nothing is rotated.
    aligned: Option<&'a [Quad]>,
}

impl Colliders<'_> {
    #[inline(always)]
    pub fn bodies<L: Lanes>(&self, ids: &[u32]) -> Body<L> {
        match (self.aligned, &self.scene) {
            (Some(edges), _) => Body::aligned(L::gather_quads(edges, ids)),
            (None, Scene::RowByRow(rects) | Scene::EveryRow(rects)) => rects.bodies(ids),
            (None, Scene::One(collider)) => Body::splat(&collider.shape().body()),
            (None, Scene::Level { index, .. }) => index.store.framed_bodies(ids),
        }
    }

    /// `None` if none of these colliders moves.
    #[inline(always)]
    pub fn velocities<L: Lanes>(&self, ids: &[u32]) -> Option<Vec2<L>> {
        match &self.scene {
            Scene::One(collider) if collider.moves() => Some(Vec2::splat(collider.velocity())),
            Scene::Level { index, .. } => index.store.velocities(ids),
            _ => None,
        }
    }

    /// A bit for each of the ids whose collider is on the layers asked for.
    #[inline(always)]
    pub fn visible(&self, ids: &[u32]) -> u32 {
        match self.scene {
            Scene::Level { index, layers: Some(layers) } => index.store.on_layers(ids, layers),
            _ => u32::MAX,
        }
    }
}
