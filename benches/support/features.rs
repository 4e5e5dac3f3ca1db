//! Levels that use one feature each, beside the same levels without it.

use circle_rect::{Collider, Rect, RectIndex};

use super::common::frames::{Frame, Phase};
use super::common::scenes::{Kind, Scene};

/// The name of each feature, a frame with it, and one without. Those among `tiles` all start from the same particles.
pub fn with_and_without(tiles: &Scene, phase: Phase) -> Vec<(&'static str, [Frame; 2])> {
    let plain = Frame::new(tiles, phase);
    let edited = |edit: &dyn Fn(&mut RectIndex)| {
        let mut frame = plain.clone();
        edit(&mut frame.level);
        [frame, plain.clone()]
    };
    // The same values as the response has, so that the particles do the same.
    let surfaces = plain.level.iter().map(|(id, tile)| {
        let (rough, bouncy) =
            (tile.with_friction(plain.response.friction()), tile.with_restitution(plain.response.restitution()));
        (id, [tile, rough, bouncy][id as usize / 40 % 3])
    });
    let places = Vec::from_iter(plain.swarm.sparks().take(20).map(|spark| spark.position));
    let fan = Collider::new(Rect::from_center_half(places[0], [20.0, 1.0])).with_spin(6.0, places[0]);
    let lift = |&[x, y]: &[f32; 2]| {
        Collider::new(Rect::from_center_half([x, y + 6.0], [10.0, 2.0])).with_velocity([30.0, 0.0])
    };
    let scattered = |kind| Scene::new(kind, 1000, tiles.swarm.len(), 1);
    let pegs_and_boxes = [scattered(Kind::Scatter).into_pegs(), scattered(Kind::Rotated)];
    vec![
        ("tiles with their own bounce or friction", edited(&|level| level.set_many(surfaces.clone()).unwrap())),
        ("one spinner among tiles", edited(&|level| _ = level.insert(fan).unwrap())),
        (
            "20 movers among tiles",
            edited(&|level| places.iter().for_each(|place| _ = level.insert(lift(place)).unwrap())),
        ),
        (
            "round pegs in place of rotated boxes",
            pegs_and_boxes.map(|scene| Frame::new(&scene.walled().in_flight(), phase)),
        ),
    ]
}
