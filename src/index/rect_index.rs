//! The index as users see it: building, reading and editing.

use alloc::vec::Vec;
use core::fmt;

use super::grid::{Grid, fits};
use super::region::Margins;
use super::tree::Tree;
use super::{Region, Store, plan};
use crate::Error;
use crate::shapes::{AnyRect, Collider, is_amount};

/// The most rectangles that one [`RectIndex`] holds.
pub const MAX_RECTS: usize = 1 << 25;

/// A level: axis-aligned and rotated rectangles, arranged so that a batch of circles is tested against all of them.
///
/// There is no cell size to tune. A rectangle's id is its position in the input, and stays valid when others are
/// removed. Queries take `&self`, so any number of threads can share an index. It takes at most 256 bytes for each
/// rectangle of its peak count, plus 1 MiB.
///
/// An edit takes amortised time in proportion to the edit. Once the edits add up to about the size of the level, one
/// of them rebuilds the index, so that queries stay as fast as on a fresh one.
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
    pub(super) tree: Tree,
    /// Finest first. With none, the tree answers alone.
    pub(super) grids: Vec<Grid>,
    pub(super) margins: Margins,
    given_reach: Option<f32>,
    /// How far edits have taken the level from the one that the grids and the tree were made for.
    wear: usize,
}

/// The colliders of a [`RectIndex`] that are on some layers, as a target. Made by [`RectIndex::on_layers`].
#[derive(Clone, Copy, Debug)]
pub struct LayerView<'a> {
    pub(crate) index: &'a RectIndex,
    pub(crate) layers: u32,
}

/// The wear of an edit that makes the level larger or the tree looser. Any other edit counts 1.
const GROWTH_WEAR: usize = 8;

impl RectIndex {
    /// An index of rectangles or colliders, with a reach that suits their size and spacing.
    ///
    /// # Errors
    /// [`Error::NanRect`] or [`Error::InvalidVelocity`] with the item's position, [`Error::TooManyRects`] or
    /// [`Error::OutOfMemory`].
    pub fn new(items: impl IntoIterator<Item: Into<Collider>>) -> Result<Self, Error> {
        Self::build(items.into_iter().map(Into::into), None)
    }

    /// An index that is tuned for circles whose radius plus travel in one step is at most `reach`. The reach changes
    /// only speed: larger and faster circles get the same answers, more slowly.
    ///
    /// # Errors
    /// [`Error::InvalidReach`] if `reach` is negative or not finite, and those of [`new`](Self::new).
    pub fn with_reach(items: impl IntoIterator<Item: Into<Collider>>, reach: f32) -> Result<Self, Error> {
        if !is_amount(reach) {
            return Err(Error::InvalidReach { reach });
        }
        Self::build(items.into_iter().map(Into::into), Some(reach))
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
        self.store.get(id)
    }

    /// Each id with its collider, in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = (u32, Collider)> + Clone {
        self.store.ids().map(|id| (id, self.store.collider(id)))
    }

    /// A target that has only the colliders whose layers share a bit with `mask`. Ids stay the same. The index itself
    /// as a target has every collider, also one on no layer.
    pub fn on_layers(&self, mask: u32) -> LayerView<'_> {
        LayerView { index: self, layers: mask }
    }

    /// Adds a rectangle or collider, and returns its id: that of the one removed last if any is free, else a new one.
    ///
    /// # Errors
    /// Those of [`new`](Self::new). The index stays as it was.
    pub fn insert(&mut self, item: impl Into<Collider>) -> Result<u32, Error> {
        let (id, collider) = (self.store.next_id(), item.into());
        check(id, &collider)?;
        self.tree.reserve(id)?;
        self.store.add(&collider)?;
        self.wear += GROWTH_WEAR;
        self.relink(id, None, Some(&collider));
        Ok(id)
    }

    /// Replaces a collider: its shape, layers and velocity.
    ///
    /// # Errors
    /// [`Error::UnknownId`], [`Error::NanRect`], [`Error::InvalidVelocity`] or [`Error::OutOfMemory`]. The index stays
    /// as it was.
    pub fn set(&mut self, id: u32, collider: impl Into<Collider>) -> Result<(), Error> {
        let (old, new) = (self.existing(id)?, collider.into());
        check(id, &new)?;
        self.tree.reserve(id)?;
        self.store.replace(id, &new)?;
        self.relink(id, Some(&old), Some(&new));
        Ok(())
    }

    /// Moves or reshapes a collider. It keeps its layers and velocity.
    ///
    /// # Errors
    /// [`Error::UnknownId`], [`Error::NanRect`] or [`Error::OutOfMemory`]. The index stays as it was.
    pub fn set_shape(&mut self, id: u32, rect: impl AnyRect) -> Result<(), Error> {
        let old = self.existing(id)?;
        self.set(id, Collider::new(rect).with_layers(old.layers()).with_velocity(old.velocity()))
    }

    /// Removes a collider and returns it. The other ids stay valid.
    ///
    /// # Errors
    /// [`Error::UnknownId`] or [`Error::OutOfMemory`]. The index stays as it was.
    pub fn remove(&mut self, id: u32) -> Result<Collider, Error> {
        let old = self.existing(id)?;
        self.store.remove(id)?;
        self.relink(id, Some(&old), None);
        Ok(old)
    }

    fn build(colliders: impl Iterator<Item = Collider>, given_reach: Option<f32>) -> Result<Self, Error> {
        let (at_least, _) = colliders.size_hint();
        if at_least > MAX_RECTS {
            return Err(Error::TooManyRects);
        }
        let mut index = Self { given_reach, ..Self::default() };
        index.store.reserve_slots(at_least)?;
        for collider in colliders {
            check(index.store.next_id(), &collider)?;
            index.store.add(&collider)?;
        }
        index.rebuild()?;
        Ok(index)
    }

    /// If this fails, the index is left with a tree and no grids: slower, and still right.
    fn rebuild(&mut self) -> Result<(), Error> {
        // Dropping the grids first keeps the peak within the bound on memory.
        (self.grids, self.wear) = (Vec::new(), 0);
        self.tree = Tree::new(&self.store)?;
        let spacing = self.tree.spacing();
        self.margins = plan::margins(&self.store, spacing, self.given_reach);
        self.grids = plan::grids(&self.store, &self.tree, self.margins, spacing)?;
        Ok(())
    }

    fn existing(&self, id: u32) -> Result<Collider, Error> {
        self.get(id).ok_or(Error::UnknownId { id })
    }

    /// Tells the tree and the grids of a change that the store already has.
    fn relink(&mut self, id: u32, old: Option<&Collider>, new: Option<&Collider>) {
        let nodes = self.tree.nodes();
        if let Some(old) = old {
            self.tree.remove(id);
            self.in_its_grid(old, |grid, region| grid.remove(id, region));
        }
        if let Some(new) = new {
            self.tree.insert(id, new);
            self.in_its_grid(new, |grid, region| grid.insert(id, region));
        }
        self.wear += 1 + (self.tree.nodes() - nodes) * GROWTH_WEAR;
        if self.wear > 2 * self.store.slots() + GROWTH_WEAR {
            // The edit has succeeded, and the index is right without the rebuild.
            let _ = self.rebuild();
        }
    }

    fn in_its_grid(&mut self, collider: &Collider, edit: impl FnOnce(&mut Grid, &Region)) {
        let region = self.margins.region(collider);
        if let Some((last, fitted)) = self.grids.split_last_mut() {
            edit(fitted.iter_mut().find(|grid| fits(&grid.lattice, &region)).unwrap_or(last), &region);
        }
    }
}

#[inline]
fn check(id: u32, collider: &Collider) -> Result<(), Error> {
    if id as usize >= MAX_RECTS {
        return Err(Error::TooManyRects);
    }
    if collider.shape().is_nan() {
        return Err(Error::NanRect { id });
    }
    collider.check_velocity(id)
}

impl fmt::Debug for RectIndex {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RectIndex")
            .field("len", &self.len())
            .field("reach", &self.margins.reach)
            .finish_non_exhaustive()
    }
}

/// Indexes are equal if they have the same colliders under the same ids, and so give the same answers.
impl PartialEq for RectIndex {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}
