//! The stored format. Its fixtures are what users have on disk: add to them, and never change them.

mod common;

use circle_rect::*;
use common::edges;
use common::random::Random;
use common::scenes::{Kind, Scene};
use common::swarm::{Swarm, spark};
use serde::{Deserialize, Serialize};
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

type Saved2 = ([Collider; 3], [Response; 3], RectIndex, u8);

fn saved_2() -> Saved2 {
    let surface =
        Collider::new(edges(0.0, 0.0, 4.0, 2.0)).with_restitution(1.25).with_friction(0.5).with_surface_speed(-4.0);
    let dressed = surface
        .with_rounding(1.0)
        .with_one_way([0.0, 2.0])
        .with_absorbing(true)
        .with_layers(6)
        .with_velocity([3.0, -0.5]);
    let colliders =
        [dressed, edges(0.0, 0.0, 1.0, 1.0).into(), Collider::circle([1.0, 2.0], 3.0).with_spin(0.5, [7.0, 0.0])];
    let mut level = RectIndex::with_reach([colliders[1], dressed, colliders[1], colliders[2], dressed], 2.5).unwrap();
    level.advance(0.25).unwrap();
    [4, 0].iter().for_each(|&id| _ = level.remove(id).unwrap());
    let falling = Response::new(0.5, 0.125).with_max_bounces(3).with_gravity([1.0, -600.0]);
    (colliders, [falling, Response::STOP, Response::STOP.with_gravity([0.0, 1.0])], level, 7)
}

#[test]
fn format_2_as_json() {
    let fixture = include_str!("fixtures/format_2.json");
    let loaded = from_str::<Saved2>(fixture).unwrap();
    assert_eq!(loaded, saved_2());
    for written in [to_string(&saved_2()), to_string(&loaded)] {
        assert_eq!(from_str::<Value>(&written.unwrap()).unwrap(), from_str::<Value>(fixture).unwrap());
    }
}

#[test]
fn format_2_as_bytes() {
    let fixture = include_bytes!("fixtures/format_2.postcard");
    let loaded = postcard::from_bytes::<Saved2>(fixture).unwrap();
    assert_eq!(loaded, saved_2());
    assert!([saved_2(), loaded].iter().all(|saved| postcard::to_allocvec(saved).unwrap() == fixture));
}

/// Movers whose places `f32` cannot hold, and a number after them that shows whether too much or too little was read.
fn saved_3() -> (RectIndex, u8) {
    let lift = Collider::new(edges(1000.0, 0.0, 1016.0, f32::INFINITY));
    let wheel = Collider::circle([700.0, 9.0], 3.0).with_spin(2.0, [701.0, 9.0]);
    let movers = [lift, Collider::capsule([0.0, 50.0], [30.0, 90.0], 1.0), wheel];
    let mut level = RectIndex::new(movers.map(|mover| mover.with_velocity([0.05, -7.0]))).unwrap();
    level.advance(0.1).unwrap();
    (level, 7)
}

#[test]
fn format_3_as_json_and_as_bytes() {
    let text = include_str!("fixtures/format_3_movers.json");
    assert_eq!(from_str::<(RectIndex, u8)>(text).unwrap(), saved_3());
    assert_eq!(from_str::<Value>(&to_string(&saved_3()).unwrap()).unwrap(), from_str::<Value>(text).unwrap());
    let bytes = include_bytes!("fixtures/format_3_movers.postcard");
    assert_eq!(postcard::from_bytes::<(RectIndex, u8)>(bytes).unwrap(), saved_3());
    assert_eq!(postcard::to_allocvec(&saved_3()).unwrap(), bytes);
}

type SavedTriangles = ([Collider; 2], RectIndex, u8);

/// A triangle with only the properties of format 1 and one with more, which have then advanced in a level.
fn saved_triangles() -> SavedTriangles {
    let slope = Collider::triangle([[1000.0, 0.0], [1016.0, 0.0], [1016.0, 8.0]]);
    let blade =
        Collider::triangle([[0.0, 9.0], [0.0, -9.0], [40.0, 0.0]]).with_rounding(0.5).with_spin(2.0, [1.0, 0.0]);
    let colliders = [slope.with_layers(6).with_velocity([0.05, -7.0]), blade];
    let mut level = RectIndex::new([slope, colliders[0], edges(0.0, 0.0, 1.0, 1.0).into(), blade]).unwrap();
    level.advance(0.1).unwrap();
    (colliders, level, 7)
}

#[test]
fn triangles_in_format_3() {
    let (text, saved) = (include_str!("fixtures/format_3_triangles.json"), saved_triangles());
    assert_eq!(from_str::<SavedTriangles>(text).unwrap(), saved);
    assert_eq!(from_str::<Value>(&to_string(&saved).unwrap()).unwrap(), from_str::<Value>(text).unwrap());
    let bytes = include_bytes!("fixtures/format_3_triangles.postcard");
    assert_eq!(postcard::from_bytes::<SavedTriangles>(bytes).unwrap(), saved);
    assert_eq!(postcard::to_allocvec(&saved).unwrap(), bytes);
    assert!((0..bytes.len()).all(|len| postcard::from_bytes::<SavedTriangles>(&bytes[..len]).is_err()));

    // A level in which nothing has moved is of format 3 too, and none of these reads too much.
    let fixed = (RectIndex::new([saved.0[1]]).unwrap(), 7_u8);
    assert!(to_string(&fixed).unwrap().contains(r#""format":3"#));
    assert_eq!(postcard::from_bytes::<(RectIndex, u8)>(&postcard::to_allocvec(&fixed).unwrap()).unwrap(), fixed);
    for collider in saved.0 {
        let nested = (vec![Tagged::Peg { collider }, Tagged::Bare(collider)], Untagged::Peg(collider), saved.1.clone());
        let mut cbor = Vec::new();
        ciborium::into_writer(&nested, &mut cbor).unwrap();
        assert_eq!(nested, ciborium::from_reader(&cbor[..]).unwrap());
        assert_eq!(nested, rmp_serde::from_slice(&rmp_serde::to_vec(&nested).unwrap()).unwrap());
    }
}

#[test]
fn a_lift_that_has_stopped_is_stored_with_its_residue() {
    let (mut level, _) = saved_3();
    let stopped = Vec::from_iter(level.iter().map(|(id, mover)| (id, mover.with_velocity([0.0; 2]))));
    level.set_many(stopped).unwrap();
    level.remove(2).unwrap();
    assert_eq!(from_str::<RectIndex>(&to_string(&level).unwrap()).unwrap(), level);
}

/// The ways to nest a value that make serde buffer it.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Nested {
    tagged: Vec<Tagged>,
    untagged: Untagged,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Peg { collider: Collider },
    Bare(Collider),
    All { saved: Box<Saved2> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Untagged {
    Peg(Collider),
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Rest {
    saved: (Saved, Saved2),
    #[serde(flatten)]
    collider: Collider,
}

fn nested() -> Nested {
    let ([collider, ..], ..) = saved_2();
    Nested {
        tagged: vec![Tagged::Peg { collider }, Tagged::Bare(collider), Tagged::All { saved: Box::new(saved_2()) }],
        untagged: Untagged::Peg(collider),
        rest: Rest { saved: (saved(), saved_2()), collider },
    }
}

#[test]
fn format_2_nested_in_cbor_and_messagepack() {
    let cbor = include_bytes!("fixtures/format_2_nested.cbor");
    assert_eq!(ciborium::from_reader::<Nested, _>(&cbor[..]).unwrap(), nested());
    let arrays = include_bytes!("fixtures/format_2_nested.msgpack");
    let maps = include_bytes!("fixtures/format_2_nested_named.msgpack");
    assert_eq!(rmp_serde::from_slice::<Nested>(arrays).unwrap(), nested());
    assert_eq!(rmp_serde::from_slice::<Nested>(maps).unwrap(), nested());
    assert_eq!(rmp_serde::to_vec(&nested()).unwrap(), arrays);
}

#[test]
fn an_unknown_field_is_refused_by_name() {
    fn refusal<T: serde::de::DeserializeOwned>(text: &str) -> String {
        from_str::<T>(text).err().expect(text).to_string()
    }
    let shape = r#""shape": {"aligned": {"min": [0, 0], "max": [4, 2]}}"#;
    for (error, name) in [
        (refusal::<Collider>(&format!(r#"{{{shape}, "fricton": 0}}"#)), "fricton"),
        (refusal::<Collider>(&format!(r#"{{{shape}, "spin": {{"rate": 1, "pivot": [0, 0], "arm": 2}}}}"#)), "arm"),
        (refusal::<Collider>(&format!(r#"{{"shape": {{"full": {{{shape}}}}}, "friction": 0}}"#)), "full"),
        (refusal::<Response>(r#"{"gravty": [0, -900]}"#), "gravty"),
        (refusal::<Circle>(r#"{"center": [0, 0], "radius": 1, "mass": 2}"#), "mass"),
        (refusal::<Rect>(r#"{"min": [0, 0], "max": [4, 2], "angle": 1}"#), "angle"),
        (refusal::<RotatedRect>(r#"{"center": [0, 0], "half": [1, 1], "axis": [1, 0], "angle": 1}"#), "angle"),
        (refusal::<RectIndex>(r#"{"colliders": [], "rech": 1}"#), "rech"),
    ] {
        assert!(error.contains(name), "{error}");
    }
}

#[test]
fn a_typed_bounce_limit_counts_under_either_name() {
    for text in [r#"{"bounces": 3}"#, r#"{"max_bounces": 3, "gravity": [0, 1]}"#, r#"{"max_bounces": 3, "bounces": 3}"#]
    {
        assert_eq!(from_str::<Response>(text).unwrap().max_bounces(), 3);
    }
    for text in [r#"{"bounces": 0}"#, r#"{"max_bounces": 0}"#, r#"{"max_bounces": 8, "bounces": 3}"#] {
        assert!(from_str::<Response>(text).unwrap_err().to_string().contains("bounce"));
    }
}

#[test]
fn a_loaded_level_goes_on_with_the_same_bits_and_ids() {
    let scene =
        Scene::new(Kind::Tiles, 200, 400, 61).with_crates(30).dressed(61).with_movers(9, 40.0).with_spinners(9, 7.0);
    let (mut saved, mut swarm, response) =
        (scene.index(2.0), scene.swarm, Response::new(0.5, 0.1).with_gravity([0.0, -300.0]));
    [7, 90, 3].iter().for_each(|&id| _ = saved.remove(id).unwrap());
    swarm.run(20, &mut saved, response);
    let go_on = |mut level: RectIndex| {
        let (mut swarm, ids) = (swarm.clone(), [(); 4].map(|()| level.insert(edges(0.0, 0.0, 1.0, 1.0)).unwrap()));
        swarm.run(100, &mut level, response);
        (ids, swarm.motion_bits(), level)
    };
    let from_json = from_str(&to_string(&saved).unwrap()).unwrap();
    let from_bytes = postcard::from_bytes(&postcard::to_allocvec(&saved).unwrap()).unwrap();
    let expected = go_on(saved);
    assert!(expected.0[..3] == [3, 90, 7] && go_on(from_json) == expected && go_on(from_bytes) == expected);
}

#[test]
fn what_has_a_default_may_be_left_out() {
    let shape = r#""shape": {"aligned": {"min": [0, 0], "max": [4, 2]}}"#;
    let plain = Collider::new(edges(0.0, 0.0, 4.0, 2.0));
    assert_eq!(from_str::<Collider>(&format!("{{{shape}}}")).unwrap(), plain);
    assert_eq!(from_str::<Collider>(&format!(r#"{{{shape}, "friction": 1}}"#)).unwrap(), plain.with_friction(1.0));
    let level: RectIndex = from_str(&format!(r#"{{"colliders": [{{"id": 0, "collider": {{{shape}}}}}]}}"#)).unwrap();
    assert_eq!(level.get(0), Some(plain));
    assert_eq!(from_str::<Response>("{}").unwrap(), Response::default());
    let typed: Response = from_str(r#"{"restitution": 0.5, "gravity": [0, -9]}"#).unwrap();
    assert_eq!(typed, Response::new(0.5, 0.0).with_gravity([0.0, -9.0]));
}

/// Read as an `f64`, the shortest digits of this `f32` fall exactly between it and the next. CI also runs this file
/// with serde_json's `float_roundtrip` and `arbitrary_precision`, which any crate in a build can turn on.
#[test]
fn a_float_is_rounded_once() {
    let tricky = Circle::new([7.038531e-26, -7.038531e-26], 7.038531e-26);
    assert_eq!(from_str::<Circle>(&to_string(&tricky).unwrap()).unwrap(), tricky);
}

#[test]
fn a_bad_level_is_refused_with_its_cause() {
    let member = |id: u32, x| {
        format!(r#"{{"id": {id}, "collider": {{"shape": {{"aligned": {{"min": [{x}, 0], "max": [4, 2]}}}}}}}}"#)
    };
    let triangle = |last| format!(r#"{{"id": 0, "collider": {{"shape": {{"triangle": [[0, 0], [1, 0], {last}]}}}}}}"#);
    let (first, second) = (member(0, "0"), member(1, "0"));
    for (colliders, rest, cause) in [
        (format!("{first}, {}", member(1, r#""nan""#)), "", "rectangle 1 has a NaN"),
        (format!("{first}, {first}"), "", "id 0 is repeated"),
        (format!("{first}, {second}"), r#", "free": [1]"#, "also in use"),
        (first.clone(), r#", "free": [1, 1]"#, "free list twice"),
        (member(4_000_000_000, "0"), "", "id 4000000000 leaves a gap"),
        (first.clone(), r#", "reach": -1"#, "reach"),
        (first.clone(), r#", "format": 99"#, "format 99"),
        (first.clone(), r#", "pivots": [{"id": 0, "residue": [1e-9, 0]}]"#, "residue of collider 0"),
        (first.clone(), r#", "pivots": [{"id": 5, "residue": [0, 0]}]"#, "residue of collider 5"),
        (first.clone(), r#", "corners": [{"id": 0, "residue": [[1e-9, 0], [0, 0], [0, 0]]}]"#, "residue of collider 0"),
        (triangle(r#"[0, "inf"]"#), "", "corner of collider 0"),
        (triangle("[0, 1], [1, 1]"), "", "line 1"),
        (
            triangle("[0, 1]"),
            r#", "corners": [{"id": 0, "residue": [[0, 0], [0.1, 0], [0, 0]]}]"#,
            "residue of collider 0",
        ),
        (first.replace("}}}", r#"}}, "rounding": -1}"#), "", "rounding of collider 0"),
        (first.replace("}}}", r#"}}}, "residue": [9, 0, 0, 0]"#), "", "residue of collider 0"),
    ] {
        let error = from_str::<RectIndex>(&format!(r#"{{"colliders": [{colliders}]{rest}}}"#)).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    // Format 2, and a count of 2^60 colliders.
    assert!(postcard::from_bytes::<RectIndex>(&postcard::to_allocvec(&(2_u32, 1_u64 << 60)).unwrap()).is_err());
}

#[test]
fn truncated_bytes_are_refused_and_altered_ones_never_panic() {
    let (bytes, mut opened) = (postcard::to_allocvec(&saved_2()).unwrap(), 0);
    for at in 0..bytes.len() {
        assert!(postcard::from_bytes::<Saved2>(&bytes[..at]).is_err());
        for byte in [0, 1, 2, 0x7F, 0x80, 0xFF, !bytes[at]] {
            let altered = [&bytes[..at], &[byte], &bytes[at + 1..]].concat();
            if let Ok((_, [response, ..], mut level, _)) = postcard::from_bytes::<Saved2>(&altered) {
                Swarm::from_iter([spark([2.0, 4.0], [0.0, -300.0], 0.5)]).step(0.1, &level, response);
                _ = level.advance(0.1);
                opened += 1;
            }
        }
    }
    assert!(opened > bytes.len());
}
