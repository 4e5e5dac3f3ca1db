//! The pairs among circles equal those of brute force, whatever their sizes and places.

mod common;

use circle_rect::*;
use common::circle;
use common::crowds::{EQUAL, SCATTERS, every_pair, every_pair_within, scatter};
use common::random::Random;

/// One output serves every call, so nothing may be left over from the last.
#[track_caller]
fn check(first: CircleSlices<'_>, second: CircleSlices<'_>, out: &mut CirclePairs, label: &str) {
    let (within, between) = (every_pair_within(first), every_pair(first, second));
    let mut reversed = Vec::from_iter(between.iter().map(|&[a, b]| [b, a]));
    reversed.sort_unstable();
    for backend in Backend::available() {
        backend.self_pairs(&first, out).unwrap();
        assert!(out[..] == within, "{label}, {backend:?}: {} pairs within, not {}", out.len(), within.len());
        backend.cross_pairs(&first, &second, out).unwrap();
        assert!(out[..] == between, "{label}, {backend:?}: {} pairs between, not {}", out.len(), between.len());
        backend.cross_pairs(&second, &first, out).unwrap();
        assert!(out[..] == reversed, "{label}, {backend:?}: {} pairs in reverse, not {}", out.len(), between.len());
    }
}

#[test]
fn touching_counts_and_invalid_circles_do_not() {
    let invalid = [circle(f32::NAN, 0.0, 9.0), circle(0.0, f32::INFINITY, f32::INFINITY), circle(0.0, 0.0, -1.0)];
    let valid = [circle(0.0, 0.0, 2.0), circle(3.0, 4.0, 3.0), circle(0.0, -2.0, 0.0), circle(0.0, -2.0, -0.0)];
    let (circles, mut out) = (Circles::from_iter(invalid.into_iter().chain(valid)), CirclePairs::new());
    batch_self_pairs(&circles, &mut out).unwrap();
    assert_eq!(out[..], [[3, 4], [3, 5], [3, 6], [5, 6]]);
    batch_cross_pairs(&circle(3.0, 7.5, 0.5), &circles, &mut out).unwrap();
    assert_eq!(out[..], [[0, 4]]);
    batch_cross_pairs(&circles, &Circles::new(), &mut out).unwrap();
    assert!(out.is_empty());
}

/// The oracle here is in integers.
#[test]
fn whole_numbers_with_many_ties() {
    let (random, out) = (&mut Random::new(1), &mut CirclePairs::new());
    for origin in [0, -100, 1 << 22, -(1 << 23)] {
        let some = |row| {
            let [x, y] = [(); 2].map(|()| origin + random.below(200) as i64);
            [x, y, if row % 300 == 0 { 60 } else { random.below(4) as i64 }]
        };
        let all = Vec::from_iter((0..1500).map(some));
        let touch = |&[a, b]: &[u32; 2]| {
            let ([ax, ay, ar], [bx, by, br]) = (all[a as usize], all[b as usize]);
            (ax - bx).pow(2) + (ay - by).pow(2) <= (ar + br).pow(2)
        };
        let expected = Vec::from_iter((0..1500).flat_map(|a| (a + 1..1500).map(move |b| [a, b])).filter(touch));
        let circles: Circles = all.iter().map(|&[x, y, radius]| circle(x as f32, y as f32, radius as f32)).collect();
        for backend in Backend::available() {
            backend.self_pairs(&circles, out).unwrap();
            assert!(out[..] == expected, "{backend:?} at {origin}");
        }
    }
}

#[test]
fn every_small_length_with_hostile_floats() {
    let (random, out) = (&mut Random::new(2), &mut CirclePairs::new());
    for len in (0..140).chain([700]) {
        let other_len = random.below(150);
        let (first, second) = (random.hostile_swarm(len), random.hostile_swarm(other_len));
        let uniform = CircleSlices::uniform(&first.x, &first.y, random.hostile()).unwrap();
        check(first.circles(), second.circles(), out, &format!("{len} rows"));
        check(uniform, second.circles(), out, &format!("{len} rows of one radius"));
    }
}

#[test]
fn any_scale_origin_shape_and_mix_of_radii() {
    let (random, out) = (&mut Random::new(3), &mut CirclePairs::new());
    for round in 0..150 {
        let unit = if round % 3 == 0 { random.scale(1e-25, 1e20) } else { random.scale(0.01, 100.0) };
        let origins = [(); 3].map(|()| {
            let distance = unit * random.scale(1.0, 1e9) * random.pick(&[0.0, 1.0]);
            random.vector(distance)
        });
        let [width, height] = [(); 2].map(|()| unit * random.pick(&[0.0, 20.0, 100.0, 100.0, 3000.0]) + unit);
        let mut batch = || -> Circles {
            let (spread, giants) = (random.pick(&[1.0, 1.0, 3.0, 30.0, 1e6]), random.pick(&[30, 1000]));
            let one = |_| {
                let [x, y] = random.pick(&origins);
                let size = if random.one_in(giants) { random.scale(3.0, 1e4) } else { random.scale(1.0 / spread, 1.0) };
                circle(x + random.range(0.0, width), y + random.range(0.0, height), unit * size)
            };
            (0..[40, 300, 900][round % 5 % 3]).map(one).collect()
        };
        check(batch().as_slices(), batch().as_slices(), out, &format!("round {round}"));
    }
}

#[test]
fn the_scenes_of_the_benchmarks() {
    for (name, cover, radii) in SCATTERS {
        let [first, second] = [4, 5].map(|seed| scatter(3000, cover, radii, seed));
        check(first.circles(), second.circles(), &mut CirclePairs::new(), name);
    }
}

/// These are more pairs than a search lists before it has counted them.
#[test]
fn thousands_on_one_spot() {
    let (circles, mut out) = (Circles::from_iter([circle(7.0, 7.0, 1.0); 2000]), CirclePairs::new());
    batch_self_pairs(&circles, &mut out).unwrap();
    assert!(out.iter().copied().eq((0..2000).flat_map(|a| (a + 1..2000).map(move |b| [a, b]))));
    batch_self_pairs(&scatter(1, 1.0, EQUAL, 6).circles(), &mut out).unwrap();
    assert!(out.is_empty());
}

/// A row that high does not fit in the keys with which short groups are sorted.
#[test]
fn rows_above_sixteen_million() {
    let mut x = vec![f32::NAN; (1 << 24) + 9];
    let rows = [3, 1 << 24, (1 << 24) + 1, (1 << 24) + 8];
    rows.into_iter().for_each(|row| x[row as usize] = 0.0);
    let mut out = CirclePairs::new();
    batch_cross_pairs(&circle(0.0, 0.0, 1.0), &CircleSlices::uniform(&x, &x, 1.0).unwrap(), &mut out).unwrap();
    assert_eq!(out[..], rows.map(|row| [0, row]));
}
