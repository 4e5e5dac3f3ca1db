//! What the store keeps of a triangle, beside the rotated rectangle around it.

use bytemuck::{Pod, Zeroable};

use crate::geometry::{OrientedBox, Triangle, Triangles};
use crate::lanes::{Ints, Lanes, Quad};

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct TriangleRecord {
    /// The [quads](Triangle::quads) that the lanes fetch.
    faces: [Quad; 3],
    /// In the order that they were given.
    corners: [[f32; 2]; 3],
    pub residue: [[f32; 2]; 3],
}

const QUADS: usize = size_of::<TriangleRecord>() / size_of::<Quad>();

impl TriangleRecord {
    /// The record of some `corners`, and the rectangle around them.
    #[inline(never)]
    pub fn new(corners: [[f32; 2]; 3]) -> (Self, OrientedBox<f32>) {
        let triangle = Triangle::new(corners);
        (Self { faces: triangle.quads(), corners, residue: Default::default() }, triangle.bounding_box())
    }

    #[inline]
    pub fn corners(&self) -> [[f32; 2]; 3] {
        self.corners
    }

    #[inline]
    pub fn bits(self) -> [[u32; 4]; QUADS] {
        bytemuck::cast(self)
    }

    /// The triangles that some `ids` have in a `column`, in some `lanes`.
    #[inline(always)]
    pub fn in_lanes<L: Lanes>(column: &[Self], ids: L::Ints, lanes: L::Mask) -> Triangles<'_, L> {
        Triangles { table: bytemuck::cast_slice(column), rows: ids * L::Ints::splat(QUADS as u32), lanes }
    }
}
