//! Without seams, a level's contacts are those of the one solid that its tiles make up.

mod common;

use circle_rect::*;
use common::random::Random;
use common::{assert_near, circle, edges, ground, index, plus, turned};

fn contacts(case: Circle, target: &impl Target) -> Vec<Contact> {
    let mut contacts = Vec::new();
    batch_contacts(&case, target, &mut contacts).unwrap();
    contacts
}

/// Each as `[normal, depth]`.
#[track_caller]
fn check<const N: usize>(case: Circle, target: &impl Target, expected: [[f32; 3]; N]) {
    let found = contacts(case, target);
    assert_eq!(found.len(), N, "{case:?}: {found:?}");
    for (Contact { normal: [x, y], depth, .. }, expected) in found.into_iter().zip(expected) {
        assert_near([x, y, depth], expected, 1e-4);
    }
}

#[test]
fn a_flat_run_has_one_contact_and_real_corners_stay() {
    let level = index(ground(8, 2).chain([edges(0.0, 0.0, 16.0, 16.0)]));
    for [x, y] in [[30.0, 3.0], [32.0, 3.0], [31.5, -1.0], [64.0, -15.0]] {
        check(circle(x, y, 4.0), &level.without_seams(), [[0.0, 1.0, 4.0 - y]]);
    }
    check(circle(130.4, 1.8, 4.0), &level.without_seams(), [[0.8, 0.6, 1.0]]);
    check(circle(19.0, 2.0, 4.0), &level.without_seams(), [[0.0, 1.0, 2.0], [1.0, 0.0, 1.0]]);
    check(circle(64.0, -17.0, 1.0), &level.without_seams(), [[0.0, -1.0, 16.0]]);
}

#[test]
fn a_slab_cut_into_tiles_of_any_size_and_turned_has_the_contacts_of_the_whole() {
    let (random, mut touching) = (&mut Random::new(75), 0);
    for round in 0..60 {
        let (angle, origin) = (if round % 3 == 0 { 0.0 } else { random.angle() }, random.point(-300.0, 300.0));
        let place = |rect: Rect| -> Collider {
            let rect = Rect::from_center_half(plus(turned(rect.center(), angle), origin), rect.half());
            if angle == 0.0 { rect.into() } else { rect.rotated(angle).into() }
        };
        let (mut tiles, mut left) = (Vec::new(), 0.0);
        while left < 100.0 {
            let (right, split) =
                (f32::min(left + random.pick(&[1.0, 4.0, 16.0]), 100.0), random.pick(&[-1.0, -8.0, -20.0]));
            tiles.extend([edges(left, split, right, 0.0), edges(left, -24.0, right, split)].map(place));
            left = right;
        }
        let (cut, whole) = (index(tiles), place(edges(0.0, -24.0, 100.0, 0.0)));
        for _ in 0..200 {
            let center = plus(turned([random.range(-5.0, 105.0), random.range(-29.0, 5.0)], angle), origin);
            let case = Circle::new(center, random.range(0.5, 6.0));
            let (found, expected) = (contacts(case, &cut.without_seams()), contacts(case, &whole));
            assert_eq!(found.len(), expected.len(), "round {round}, {case:?}: {found:?}");
            for (found, expected) in found.iter().zip(&expected) {
                // Tiles are joined within two units of skin, of 1e-4 here. A way that is longer by so little can be
                // tilted by the root of twice its share.
                assert_near([found.depth], [expected.depth], 2e-4);
                assert_near(found.normal, expected.normal, (4e-4 / (case.radius() - expected.depth).abs()).sqrt());
                touching += 1;
            }
        }
    }
    assert!(touching > 8000);
}

#[test]
fn a_layer_view_joins_only_what_it_sees() {
    let level = index(ground(4, 1).zip([1, 1, 2, 1]).map(|(tile, layers)| Collider::new(tile).with_layers(layers)));
    check(circle(35.0, 4.0, 6.0), &level.without_seams(), [[0.0, 1.0, 2.0]]);
    check(circle(35.0, 4.0, 6.0), &level.on_layers(1).without_seams(), [[0.6, 0.8, 1.0]]);
}

#[test]
fn an_edit_opens_and_closes_a_seam() {
    let (mut level, hero) = (index(ground(4, 1)), circle(35.0, 4.0, 6.0));
    let tile = level.remove(2).unwrap();
    check(hero, &level.without_seams(), [[0.6, 0.8, 1.0]]);
    let id = level.insert(tile.with_velocity([0.0, 1.0])).unwrap();
    check(hero, &level.without_seams(), [[0.6, 0.8, 1.0], [0.0, 1.0, 2.0]]);
    level.set(id, tile).unwrap();
    check(hero, &level.without_seams(), [[0.0, 1.0, 2.0]]);
}

#[test]
fn a_chain_of_capsules_is_as_smooth_as_one() {
    let chain = index((0..9).map(|i| {
        Collider::capsule([i as f32 * 4.0, i as f32 * 3.0], [i as f32 * 4.0 + 4.0, i as f32 * 3.0 + 3.0], 0.5)
    }));
    for along in (10..80).map(|step| step as f32 * 0.5) {
        check(circle(0.8 * along - 1.2, 0.6 * along + 1.6, 2.5), &chain.without_seams(), [[-0.6, 0.8, 1.0]]);
    }
}

#[test]
fn only_contacts_differ() {
    let (level, hero, mut pairs) = (index(ground(8, 1)), circle(30.0, 3.0, 4.0), Vec::new());
    batch_pairs(&hero, &level.without_seams(), &mut pairs).unwrap();
    assert!(pairs.iter().map(|pair| pair.rect).eq([1, 2]));
}
