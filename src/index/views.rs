//! Targets that show an index in another way.

use super::RectIndex;

/// The colliders of a [`RectIndex`] that are on some layers, as a target. Made by [`RectIndex::on_layers`].
#[derive(Clone, Copy, Debug)]
pub struct LayerView<'a> {
    pub(crate) index: &'a RectIndex,
    pub(crate) layers: u32,
}

/// A level whose fixed colliders count as one solid, as a target. Made by [`RectIndex::without_seams`] and
/// [`LayerView::without_seams`].
#[derive(Clone, Copy, Debug)]
pub struct SeamlessView<'a> {
    pub(crate) index: &'a RectIndex,
    pub(crate) layers: Option<u32>,
}

impl RectIndex {
    /// A target that has only the colliders whose layers share a bit with `mask`. Ids stay the same. The index itself
    /// as a target has every collider, also one on no layer.
    pub fn on_layers(&self, mask: u32) -> LayerView<'_> {
        LayerView { index: self, layers: mask }
    }

    /// A target whose contacts are those of the union of the fixed colliders, for a character that must not catch on
    /// the seams between tiles. Only [`batch_contacts`](crate::batch_contacts) differs from the plain target.
    ///
    /// A circle over a flat run of tiles has one contact, and a corner that lies on such a run has none. A centre
    /// inside the union has one that leads out. Moving colliders keep their own contacts.
    ///
    /// ```
    /// use circle_rect as cr;
    ///
    /// let floor = cr::RectIndex::new((0..8).map(|i| cr::Rect::from_xywh(i as f32 * 16.0, -16.0, 16.0, 16.0)))?;
    /// let (hero, mut contacts) = (cr::Circle::new([30.0, 3.0], 4.0), Vec::new());
    /// cr::batch_contacts(&hero, &floor, &mut contacts)?;
    /// assert_eq!(contacts.len(), 2);
    /// cr::batch_contacts(&hero, &floor.without_seams(), &mut contacts)?;
    /// assert!(contacts.iter().map(|contact| (contact.normal, contact.depth)).eq([([0.0, 1.0], 1.0)]));
    /// # Ok::<(), cr::Error>(())
    /// ```
    pub fn without_seams(&self) -> SeamlessView<'_> {
        SeamlessView { index: self, layers: None }
    }
}

impl<'a> LayerView<'a> {
    /// [`RectIndex::without_seams`] for the colliders on these layers.
    pub fn without_seams(&self) -> SeamlessView<'a> {
        SeamlessView { index: self.index, layers: Some(self.layers) }
    }
}
