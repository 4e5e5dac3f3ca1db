//! Moving a level with `advance`: rounding never adds up.

mod common;

use circle_rect::*;
use common::oracle::{along, length, minus, wide};
use common::random::Random;
use common::scenes::DT;
use common::{edges, index, plus};

/// The corners of an axis-aligned shape or the centre of a rotated one, and the pivot if there is one.
fn landmarks(collider: &Collider) -> Vec<[f32; 2]> {
    let shape = match collider.shape() {
        Shape::Aligned(rect) => vec![rect.min(), rect.max()],
        Shape::Rotated(rect) => vec![rect.center()],
    };
    shape.into_iter().chain(collider.spin().map(|(_, pivot)| pivot)).collect()
}

#[test]
fn every_mover_is_where_its_velocity_says_however_it_is_steered() {
    let random = &mut Random::new(400);
    for round in 0..24 {
        let (distance, speed) = (random.pick(&[0.0, 900.0, 20_000.0]), random.scale(0.01, 100.0));
        let (place, cruising) = (random.vector(distance), random.vector(speed));
        let far_end = plus(place, random.point(1.0, 30.0));
        let start = [
            Collider::new(Rect::from_corners(place, far_end)),
            Collider::capsule(place, far_end, 0.0),
            Collider::new(RotatedRect::new(place, [4.0, 1.0], 0.0)).with_spin(3.0, place),
        ];
        let mut level = index(start.map(|mover| mover.with_velocity(cruising)));
        let mut way = [0.0; 2];
        for frame in 0..2000 {
            let mut velocity = cruising;
            if round % 2 == 1 {
                velocity = cruising.map(|speed| speed * (frame % 3) as f32);
                let steered = Vec::from_iter(level.iter().map(|(id, mover)| (id, mover.with_velocity(velocity))));
                level.set_many(steered).unwrap();
            }
            level.advance(DT).unwrap();
            way = along(way, wide(velocity), DT.into());
        }
        for ((_, mover), start) in level.iter().zip(&start) {
            for (found, from) in landmarks(&mover).into_iter().zip(landmarks(start)) {
                // Each coordinate is rounded once, by at most half an epsilon of itself.
                let exact = along(wide(from), way, 1.0);
                let error = length(minus(wide(found), exact));
                assert!(error <= length(exact) * f64::from(f32::EPSILON) / 2.0, "{mover:?} is {error} astray");
            }
        }
    }
}

#[test]
fn equal_indexes_have_the_same_future() {
    let lift = Collider::new(edges(20_000.0, 0.0, 20_016.0, 4.0)).with_velocity([0.05, 0.0]);
    let mut advanced = index([lift]);
    advanced.advance(DT).unwrap();
    assert!(advanced.get(0) == Some(lift) && advanced != index([lift]) && advanced == advanced.clone());

    let without = |ids: &[u32]| {
        let mut level = index([lift; 4]);
        ids.iter().for_each(|&id| _ = level.remove(id).unwrap());
        level
    };
    assert_ne!(without(&[1, 2]), without(&[2, 1]));
    assert_ne!(without(&[2, 3]), index([lift; 2]));
    assert_eq!(without(&[3, 2]), index([lift; 2]));
}
