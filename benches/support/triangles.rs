//! Levels with triangles, beside the same surfaces as segments.

use circle_rect::Collider;

use super::common::designs::Design;
use super::common::frames::{Frame, Phase};
use super::common::index;
use super::common::scenes::Scene;

/// The name of each level, its scene with triangles, and its colliders with segments in their place.
pub fn levels(particles: usize) -> [(&'static str, Scene, Vec<Collider>); 3] {
    let scene = |design: Design| design.scene(10_000, particles, 1);
    [
        (Design::SlopeTiles, Design::Furnished),
        (Design::SlopedHills, Design::Hills),
        (Design::FilledHills, Design::Hills),
    ]
    .map(|(filled, hollow)| (filled.name(), scene(filled), scene(hollow).colliders))
}

/// A frame among the triangles of a `scene`, and one of the same particles among `segments`.
pub fn with_and_without(scene: &Scene, segments: &[Collider], phase: Phase) -> [Frame; 2] {
    let frame = Frame::new(scene, phase);
    [frame.clone(), Frame { level: index(segments), ..frame }]
}
