//! The index as users see it: building and reading.

use alloc::vec::Vec;
use core::fmt;

use super::cells::Links;
use super::layer::{BroadPhaseLayer, LayerKey, Shared};
use super::store::{Features, Record, Store};
use crate::shapes::{Collider, Core, is_finite_and_not_negative};
use crate::{Error, memory};

/// The most rectangles that one [`RectIndex`] holds.
pub const MAX_RECTS: usize = 1 << 25;

/// The most broad-phase layers of fixed colliders, and the most of moving ones. The last of each kind takes every
/// `layers` mask that the others do not.
pub(super) const LAYERS_PER_KIND: usize = 6;

/// A level: colliders, arranged so that a batch of circles is tested against all of them.
///
/// There is nothing to tune. A collider's id is its position in the input, and stays valid when others are removed.
/// Queries take `&self`, so any number of threads can share an index.
///
/// An edit takes time in proportion to the edit, and the index stays as fast as a fresh one. Only a level that has
/// grown by a third, or changed its scale, makes one edit rebuild the index for it.
///
/// ```
/// use circle_rect as cr;
///
/// let floor = cr::Rect::from_xywh(0.0, -1.0, 100.0, 1.0);
/// let ramp = cr::RotatedRect::new([50.0, 5.0], [10.0, 0.5], 0.5);
/// let mut level = cr::RectIndex::new([cr::Collider::new(floor), cr::Collider::new(ramp)])?;
/// let door = level.insert(cr::Rect::from_xywh(20.0, 0.0, 1.0, 4.0))?;
///
/// let (ball, mut pairs) = (cr::Circle::new([19.5, 0.5], 0.5), Vec::new());
/// cr::batch_pairs(&ball, &level, &mut pairs)?;
/// assert!(pairs.iter().map(|pair| pair.rect).eq([0, door]));
///
/// level.set_shape(door, cr::Rect::from_xywh(20.0, 3.0, 1.0, 4.0))?;
/// cr::batch_pairs(&ball, &level, &mut pairs)?;
/// assert!(pairs.iter().map(|pair| pair.rect).eq([0]));
/// # Ok::<(), cr::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct RectIndex {
    pub(crate) store: Store,
    pub(super) broad_phase: Vec<BroadPhaseLayer>,
    /// For each id, the index of its broad-phase layer.
    pub(super) layer_of: Vec<u8>,
    /// For each id, its leaf in the tree of that layer.
    pub(super) leaves: Vec<u32>,
    pub(super) links: Links,
    pub(crate) given_reach: Option<f32>,
}

impl RectIndex {
    /// An index of rectangles or colliders.
    ///
    /// # Errors
    /// [`Error::NanRect`], [`Error::InvalidVelocity`] or [`Error::InvalidCollider`] with the item's position,
    /// [`Error::TooManyRects`] or [`Error::OutOfMemory`].
    pub fn new(items: impl IntoIterator<Item: Into<Collider>>) -> Result<Self, Error> {
        Self::with_store_only(items.into_iter().map(Into::into), None)?.with_broad_phase()
    }

    /// The same with a hint, the `reach`: the largest radius plus travel in one step that the circles will have. It
    /// changes no answer, and speed only a little, so [`new`](Self::new) is nearly always the one to use.
    ///
    /// # Errors
    /// [`Error::InvalidReach`] if `reach` is negative or not finite, and those of [`new`](Self::new).
    pub fn with_reach(items: impl IntoIterator<Item: Into<Collider>>, reach: f32) -> Result<Self, Error> {
        Self::with_store_only(items.into_iter().map(Into::into), Some(reach))?.with_broad_phase()
    }

    /// The number of colliders.
    pub fn len(&self) -> usize {
        self.store.len()
    }

    /// Whether there are no colliders.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The collider with this id, if there is one.
    pub fn get(&self, id: u32) -> Option<Collider> {
        self.store.holds(id).then(|| self.store.collider(id))
    }

    /// Each id with its collider, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Collider)> + Clone {
        self.store.ids().map(|id| (id, self.store.collider(id)))
    }

    /// Builds the index anew for the colliders that it has now. No id and no answer changes.
    ///
    /// Edits keep an index fast without this. Call it at a moment when a pause does no harm, such as after loading a
    /// very different part of the world, so that no later edit has to.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`]. The index keeps its colliders and its answers.
    pub fn rebuild(&mut self) -> Result<(), Error> {
        let keys = self.choose_keys();
        let mut drafts = Vec::new();
        memory::reserve_total(&mut drafts, keys.len())?;
        let layer_of = |id| index_among(keys.iter().map(|&(key, _)| key), key_of(&self.store, id));
        for (index, &(_, count)) in keys.iter().enumerate() {
            let members = self.store.ids().filter(|&id| keys.len() == 1 || layer_of(id) == Some(index));
            drafts.push(BroadPhaseLayer::draft(count, members, &self.store)?);
        }
        memory::reserve_total(&mut self.broad_phase, keys.len())?;
        memory::grow_to(&mut self.layer_of, self.store.slots(), 0)?;
        memory::grow_to(&mut self.leaves, self.store.slots(), 0)?;

        self.broad_phase.clear();
        let shared = &mut Shared {
            store: &self.store,
            leaves: &mut self.leaves,
            links: &mut self.links,
            given_reach: self.given_reach,
        };
        for (index, (&(key, _), draft)) in keys.iter().zip(drafts).enumerate() {
            draft.ids().for_each(|id| self.layer_of[id as usize] = index as u8);
            self.broad_phase.push(BroadPhaseLayer::from_draft(key, draft, shared));
        }
        self.broad_phase.iter_mut().map(|layer| layer.rebuild(shared)).fold(Ok(()), Result::and)
    }

    /// An index whose store is filled, and which has no broad-phase layers yet.
    pub(crate) fn with_store_only(
        mut colliders: impl Iterator<Item = Collider>,
        given_reach: Option<f32>,
    ) -> Result<Self, Error> {
        if let Some(reach) = given_reach.filter(|&reach| !is_finite_and_not_negative(reach)) {
            return Err(Error::InvalidReach { reach });
        }
        let (at_least, _) = colliders.size_hint();
        if at_least > MAX_RECTS {
            return Err(Error::TooManyRects);
        }
        let mut index = Self { given_reach, ..Self::default() };
        index.store.prepare(Features::NONE, at_least)?;
        colliders.try_for_each(|collider| index.add_to_store(&collider)).map(|()| index)
    }

    fn add_to_store(&mut self, collider: &Collider) -> Result<(), Error> {
        check(self.store.next_id(), collider)?;
        self.store.add(&Record::new_inlined(collider)).map(drop)
    }

    /// Completes an index from [`with_store_only`](Self::with_store_only).
    pub(crate) fn with_broad_phase(mut self) -> Result<Self, Error> {
        self.rebuild().map(|()| self)
    }

    /// The keys of the broad-phase layers to have, each with its number of members. The commonest `layers` masks get a
    /// broad-phase layer of their own.
    fn choose_keys(&self) -> KeyCounts {
        /// How many different keys are counted. Any further one is taken to be rare.
        const COUNTED: usize = 64;
        let mut counts = [(LayerKey::default(), 0_usize); COUNTED];
        let mut counted = 0;
        let mut totals = [0; 2];
        for key in self.store.ids().map(|id| key_of(&self.store, id)) {
            totals[usize::from(key.moving)] += 1;
            if let Some((_, count)) = counts[..counted].iter_mut().find(|(other, _)| *other == key) {
                *count += 1;
            } else if counted < COUNTED {
                counts[counted] = (key, 1);
                counted += 1;
            }
        }
        counts[..counted].sort_unstable_by_key(|&(_, count)| usize::MAX - count);
        let mut keys = KeyCounts::default();
        for (moving, mut remaining) in [false, true].into_iter().zip(totals) {
            for &(key, count) in
                counts[..counted].iter().filter(|(key, _)| key.moving == moving).take(LAYERS_PER_KIND - 1)
            {
                keys.push((key, count));
                remaining -= count;
            }
            if remaining > 0 {
                keys.push((LayerKey { layers: None, moving }, remaining));
            }
        }
        keys
    }

    /// Panics unless every part of the index agrees with the store.
    #[cfg(test)]
    pub(crate) fn validate(&self) {
        let shared = &Shared {
            store: &self.store,
            leaves: &mut self.leaves.clone(),
            links: &mut self.links.clone(),
            given_reach: self.given_reach,
        };
        for (index, layer) in self.broad_phase.iter().enumerate() {
            let members = self.store.ids().filter(|&id| usize::from(self.layer_of[id as usize]) == index);
            layer.validate(&Vec::from_iter(members), shared);
        }
        assert_eq!(self.broad_phase.iter().map(|layer| layer.len).sum::<usize>(), self.store.ids().count());
        assert_eq!(self.len(), self.store.ids().count());
    }
}

type KeyCounts = memory::ShortList<(LayerKey, usize), { 2 * LAYERS_PER_KIND }>;

#[inline]
pub(super) fn key_of(store: &Store, id: u32) -> LayerKey {
    LayerKey { layers: Some(store.layers(id)), moving: store.features(id).has(Features::MOVES) }
}

/// The index of the broad-phase layer that takes a collider: the one with its own key, or else the one for any `layers`
/// mask.
#[inline]
fn index_among(keys: impl Iterator<Item = LayerKey> + Clone, own: LayerKey) -> Option<usize> {
    [own, LayerKey { layers: None, ..own }].into_iter().find_map(|wanted| keys.clone().position(|key| key == wanted))
}

/// Whether a collider may be stored under an id.
#[inline]
pub(super) fn check(id: u32, collider: &Collider) -> Result<(), Error> {
    if id as usize >= MAX_RECTS {
        return Err(Error::TooManyRects);
    }
    if matches!(collider.core, Core::Rect(shape) if shape.is_nan()) {
        return Err(Error::NanRect { id });
    }
    collider.check_velocity(id)?;
    collider.check_properties(id)
}

impl fmt::Debug for RectIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RectIndex").field("len", &self.len()).finish_non_exhaustive()
    }
}

/// Indexes are equal if they give the same answers, now and after the same edits. So they have the same colliders under
/// the same ids, give out the same ids next, and have kept the same rounding errors from
/// [`advance`](RectIndex::advance). To compare only the colliders, use `a.iter().eq(b.iter())`.
impl PartialEq for RectIndex {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
            && self.store.ids_out_of_turn() == other.store.ids_out_of_turn()
            && self.store.ids().all(|id| self.store.residue(id) == other.store.residue(id))
    }
}
