//! Choosing the size of a table's cells.
//!
//! A window names two colliders, so it ends at the third. Cells should be about as large as the way from an open
//! surface to that third one. In larger cells many circles start outside their window, and in smaller ones fast circles
//! leave it.

use core::cell::Cell;

use crate::geometry::{Aabb, Disc, Vec2};
use crate::index::grid::Layout;
use crate::index::store::{Features, Store};
use crate::index::tree::Tree;
use crate::lanes::Lanes;
use crate::memory::ShortList;

/// How many points on open surfaces are measured, and how many are tried to find those.
const SAMPLES: usize = 32;
const MAX_TRIES: usize = 256;
/// The search for the third collider goes no further than so many times the usual spacing.
const MAX_SPACINGS: f32 = 1.0;
/// A sample is taken this share of the spacing off its surface. Other colliders as near as that cover the surface.
const OFF_SURFACE: f32 = 1.0 / 1024.0;

/// A table that is over its budget may have larger cells, up to so many times the thickness of its colliders. With
/// still larger ones a grid is as fast.
const MAX_THICKNESSES: f32 = 2.0;
/// The slivers of a polygon crowd the lists of a grid, so among triangles cells of so many spacings are still faster.
const MAX_SPACINGS_OF_TRIANGLES: f32 = 4.0;

/// A level of a few colliders still gets about so many cells each way, as the size of a tick decides how near to a wall
/// the cull can free a circle.
const MIN_CELLS_ACROSS: f32 = 8.0;

/// Colliders that are at least this share of their spacing thick are tiles. The third nearest is then mostly in the
/// same run as the first, so a cell can be as large as a tile.
const MIN_TILE_THICKNESS: f32 = 0.5;

/// The sizes to try, the best first. They are powers of two.
pub(super) fn choices(
    members: &[u32],
    layout: &Layout,
    store: &Store,
    tree: &Tree,
) -> impl Iterator<Item = f32> + use<> {
    let mut distance = usual_distance(members, layout.spacing, store, tree).unwrap_or(0.0);
    if layout.thickness >= layout.spacing * MIN_TILE_THICKNESS {
        distance = distance.max(layout.thickness.min(layout.spacing));
    }
    let finest = distance.min(layout.spacing * libm::sqrtf(members.len() as f32) / MIN_CELLS_ACROSS);
    let best = finest.is_normal().then(|| f32::from_bits(finest.to_bits() & f32::INFINITY.to_bits()));
    let mut largest = distance.max(layout.thickness * MAX_THICKNESSES);
    if members.iter().any(|&id| store.features(id).has(Features::TRIANGLE)) {
        largest = largest.max(layout.spacing * MAX_SPACINGS_OF_TRIANGLES);
    }
    core::iter::successors(best, move |size| Some(size * 2.0).filter(|&larger| larger <= largest))
}

/// The lower quartile of the distance to the third collider. `None` if no open surface was found.
fn usual_distance(members: &[u32], spacing: f32, store: &Store, tree: &Tree) -> Option<f32> {
    let mut distances = ShortList::<u32, SAMPLES>::default();
    // Multiples of the golden section spread evenly, however few are taken.
    let shares = (0..MAX_TRIES).map(|attempt| (attempt as u32).wrapping_mul(0x9E37_79B9) as f32 / (1_u64 << 32) as f32);
    let points = shares.enumerate().map(|(attempt, share)| {
        let id = members[((share * members.len() as f32) as usize).min(members.len() - 1)];
        beside_face(id, attempt % 4, (attempt % 7) as f32 / 7.0 + 1.0 / 14.0, spacing * OFF_SURFACE, store)
    });
    let found = points.filter_map(|point| third_nearest(point, spacing, store, tree));
    // No distance is negative, so their bits sort in the same order as their values.
    found.take(SAMPLES).for_each(|distance| distances.push(distance.to_bits()));
    let quartile = distances.len() / 4;
    (!distances.is_empty()).then(|| f32::from_bits(*distances.select_nth_unstable(quartile).1))
}

/// The point that is `gap` off one `side` of a collider, at some `share` of the way along it.
fn beside_face(id: u32, side: usize, share: f32, gap: f32, store: &Store) -> Vec2<f32> {
    let obstacle = store.shape(id);
    // The outer side of a triangle's face is its upper one.
    let (part, side) = obstacle.triangle().map_or((obstacle.core, side), |triangle| (triangle.face(side % 3), 3));
    let core = Aabb { min: part.min, max: part.max };
    let mut point: [f32; 2] = (core.min + core.size() * share).into();
    point[side % 2] = core.grown(obstacle.grown(gap)).edges()[side];
    part.world_point(point.into())
}

/// The distance from a point to the third nearest collider. `None` if the point is covered.
fn third_nearest(point: Vec2<f32>, spacing: f32, store: &Store, tree: &Tree) -> Option<f32> {
    let nearest = Cell::new([spacing * MAX_SPACINGS; 3]);
    let is_open = || nearest.get()[0] > 0.0 && nearest.get()[2] > 2.0 * spacing * OFF_SURFACE;
    tree.visit(
        |entry| is_open() && entry.bounds.meets(&Aabb::of_points(point, point).grown(nearest.get()[2])),
        |entry| {
            let distance = store.shape(entry.child).proximity(Disc { center: point, radius: 0.0 }).distance;
            let [first, second, third] = nearest.get();
            nearest.set([distance.smaller(first), distance.within(first, second), distance.within(second, third)]);
        },
    );
    (point.finite() && is_open()).then(|| nearest.get()[2])
}
