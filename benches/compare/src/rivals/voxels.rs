//! parry2d's own shape for a level of equal tiles.

use parry2d::bounding_volume::Aabb;
use parry2d::math::{IVector, Vector};
use parry2d::query::{PointQuery, Ray, RayCast};
use parry2d::shape::Voxels;

use super::Level;
use super::parry::BoxSearch;
use super::tile_loop::{TILE, TileMap, is_tile, line};
use crate::common::swarm::Spark;

pub struct TileVoxels {
    voxels: Voxels,
    map: TileMap,
    /// By place on the map.
    ids: Vec<u32>,
}

impl TileVoxels {
    /// `None` if the level has anything but tiles.
    pub fn new(level: &Level) -> Option<Self> {
        if !level.colliders.iter().all(is_tile) {
            return None;
        }
        let map = TileMap::new(&level.colliders);
        let (mut ids, mut cells) = (vec![0; map.solid.len()], Vec::new());
        for (id, &[x, y, ..]) in (0..).zip(&level.bounds) {
            ids[map.place(line(x), line(y))?] = id;
            cells.push(IVector::new(line(x) as _, line(y) as _));
        }
        Some(Self { voxels: Voxels::new(Vector::splat(TILE), &cells), map, ids })
    }

    /// It does not tell which tile is hit.
    #[inline(always)]
    pub fn ray(&self, spark: Spark) -> Option<(u32, f32)> {
        Some((0, self.voxels.cast_local_ray(&Ray::new(spark.position.into(), spark.velocity.into()), 1.0, true)?))
    }

    #[inline(always)]
    pub fn distance(&self, point: [f32; 2]) -> f32 {
        self.voxels.distance_to_local_point(point.into(), true)
    }
}

/// A cast against the whole shape would be simpler than one against each tile in a box, but that misses about one impact
/// in a hundred in parry2d 0.31.
impl BoxSearch for TileVoxels {
    #[inline(always)]
    fn each_in_box(&self, Aabb { mins, maxs }: Aabb, mut found: impl FnMut(u32)) {
        // The range of voxels is half open, and a circle that just touches a tile counts.
        for voxel in self.voxels.voxels_intersecting_local_aabb(&Aabb::new(mins.map(f32::next_down), maxs)) {
            if let Some(place) = self.map.place(voxel.grid_coords.x as usize, voxel.grid_coords.y as usize)
                && !voxel.state.is_empty()
            {
                found(self.ids[place]);
            }
        }
    }
}
