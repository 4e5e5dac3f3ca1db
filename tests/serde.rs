//! The stored format. Its fixtures are what users have on disk: add to them, and never change them.

mod common;

use circle_rect::*;
use common::edges;
use common::random::Random;
use serde_json::{Value, from_str, to_string};

type Saved = (Circle, Rect, RotatedRect, [Collider; 2], [Response; 2]);

fn saved() -> Saved {
    let plank = RotatedRect::from_axis([10.0, 20.0], [5.0, 1.0], [0.8, 0.6]);
    (
        Circle::new([1.5, -2.0], 0.25),
        Rect::from_corners([f32::NEG_INFINITY; 2], [f32::INFINITY, 0.0]),
        plank,
        [edges(0.0, 0.0, 4.0, 2.0).into(), Collider::new(plank).with_layers(6).with_velocity([3.0, -0.5])],
        [Response::new(0.5, 0.125).with_rest_speed(2.0).with_max_bounces(3), Response::STOP],
    )
}

#[test]
fn format_1_as_json() {
    let fixture = include_str!("fixtures/format_1.json");
    assert_eq!(from_str::<Saved>(fixture).unwrap(), saved());
    assert_eq!(from_str::<Value>(&to_string(&saved()).unwrap()).unwrap(), from_str::<Value>(fixture).unwrap());
}

#[test]
fn format_1_as_bytes() {
    let fixture = include_bytes!("fixtures/format_1.postcard");
    assert_eq!(postcard::from_bytes::<Saved>(fixture).unwrap(), saved());
    assert_eq!(postcard::to_allocvec(&saved()).unwrap(), fixture);
}

#[test]
fn every_shape_comes_back_to_the_bit() {
    let random = &mut Random::new(60);
    for _ in 0..20_000 {
        let from_axis = RotatedRect::from_axis([0.0; 2], [1.0; 2], random.point(-3.0, 3.0));
        let shapes =
            (random.hostile_circle(), random.hostile_rect(), random.hostile_rotated(), random.shape(1e3), from_axis);
        let back: (Circle, Rect, RotatedRect, Shape, RotatedRect) = from_str(&to_string(&shapes).unwrap()).unwrap();
        assert_eq!(format!("{back:?}"), format!("{shapes:?}"));
    }
}

#[test]
fn reading_keeps_the_invariants() {
    assert_eq!(from_str::<Rect>(r#"{"min": [4, 2], "max": [-1, 0]}"#).unwrap(), edges(-1.0, 0.0, 4.0, 2.0));
    assert!(from_str::<Rect>(r#"{"min": ["nan", 0], "max": [1, 1]}"#).unwrap().max()[1].is_nan());
    let rotated: RotatedRect = from_str(r#"{"center": [0, 0], "half": [-2, 1], "axis": [0, 5]}"#).unwrap();
    assert_eq!((rotated.half(), rotated.axis()), ([2.0, 1.0], [0.0, 1.0]));
}

#[test]
fn bad_values_are_refused_by_name() {
    let response = r#"{"restitution": 0.5, "friction": -1, "rest_speed": 0, "max_bounces": 8, "stops": false}"#;
    assert!(from_str::<Response>(response).unwrap_err().to_string().contains("friction"));
    for (radius, named) in [(r#""wide""#, "wide"), ("1e99", "range of f32"), ("null", "null")] {
        let error = from_str::<Circle>(&format!(r#"{{"center": [0, 0], "radius": {radius}}}"#)).unwrap_err();
        assert!(error.to_string().contains(named), "{error}");
    }
}
