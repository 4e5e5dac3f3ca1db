//! The column buffers and the hit mask behave as the `Vec`s that they stand for.

mod common;

use circle_rect::*;
use common::circle;
use common::random::Random;

fn random_flags(random: &mut Random) -> Vec<bool> {
    let (len, rarity) = (random.pick(&[0, 1, 63, 64, 65, 128, 300]), random.pick(&[1, 2, 90]));
    (0..len).map(|_| random.one_in(rarity)).collect()
}

fn mask(flags: &[bool]) -> HitMask {
    flags.iter().copied().collect()
}

#[test]
fn a_buffer_follows_a_vec() {
    let (random, mut buffer, mut model) = (&mut Random::new(70), Circles::with_capacity(4), Vec::new());
    for step in 0..3000 {
        let (new, row) = (circle(step as f32, -1.0, 0.5), random.below(model.len() + 1));
        match random.below(if row < model.len() { 6 } else { 3 }) {
            0 => {
                buffer.push(new);
                model.push(new);
            }
            1 => {
                let more: Vec<_> = (0..random.pick(&[0, 3, 64, 130])).map(|i| circle(0.0, i as f32, 2.0)).collect();
                buffer.extend(&more);
                model.extend(more);
            }
            2 => assert_eq!(buffer.pop(), model.pop()),
            3 => assert_eq!(buffer.swap_remove(row), model.swap_remove(row)),
            4 => {
                buffer.set(row, new);
                model[row] = new;
            }
            _ => {
                buffer.truncate(row);
                model.truncate(row);
            }
        }
        assert!(buffer.iter().eq(model.iter().copied()) && buffer.get(model.len()).is_none());
    }
    buffer.refill([circle(1.0, 2.0, 3.0), circle(4.0, 5.0, 6.0)]);
    buffer.remove_hits(&mask(&[true]));
    assert_eq!(buffer.columns(), [[4.0], [5.0], [6.0]]);
}

#[test]
fn rectangle_columns_are_in_the_documented_order() {
    let rect = Rect::from_corners([1.0, 2.0], [3.0, 8.0]);
    assert_eq!(Rects::from_iter([rect]).columns(), [[1.0], [2.0], [3.0], [8.0]]);
    assert_eq!(RotatedRects::from_iter([rect.rotated(0.0)]).columns(), [[2.0], [5.0], [1.0], [3.0], [1.0], [0.0]]);
}

#[test]
fn a_mask_reads_as_its_flags() {
    let random = &mut Random::new(71);
    for _ in 0..200 {
        let flags = random_flags(random);
        let (hits, rows) = (mask(&flags), Vec::from_iter((0..flags.len()).filter(|&row| flags[row])));
        assert_eq!((hits.len(), hits.count(), hits.any()), (flags.len(), rows.len(), !rows.is_empty()));
        assert!(hits.iter_hits().eq(rows) && !hits.get(flags.len()) && !hits.get(usize::MAX));
        assert_eq!(!&hits, flags.iter().map(|flag| !flag).collect());
    }
    assert_eq!(HitMask::from_iter((0..66).map(|row| row == 1 || row == 65)).words(), [2, 2]);
}

#[test]
fn masks_of_unequal_length_combine_as_if_padded_with_misses() {
    let random = &mut Random::new(72);
    for _ in 0..200 {
        let (a, b) = (mask(&random_flags(random)), mask(&random_flags(random)));
        let expected =
            |rule: fn(bool, bool) -> bool| (0..a.len().max(b.len())).map(|row| rule(a.get(row), b.get(row))).collect();
        let mut entered = HitMask::new();
        entered.clone_from(&a);
        entered.and_not(&b);
        assert_eq!(entered, expected(|a, b| a && !b));
        assert_eq!(
            [&a & &b, &a | &b, &a ^ &b],
            [expected(|a, b| a & b), expected(|a, b| a | b), expected(|a, b| a ^ b)]
        );
    }
}

#[test]
fn marked_rows_drop_from_a_column_of_any_length() {
    let random = &mut Random::new(73);
    for _ in 0..300 {
        let (hits, len) = (mask(&random_flags(random)), random_flags(random).len());
        let (mut in_order, mut swapped) = (Vec::from_iter(0..len), Vec::from_iter(0..len));
        hits.remove_from(&mut in_order);
        hits.swap_remove_from(&mut swapped);
        swapped.sort_unstable();
        assert!(in_order.iter().copied().eq((0..len).filter(|&row| !hits.get(row))) && swapped == in_order);
    }
}

#[test]
fn marked_rows_drop_from_another_mask_as_from_a_column() {
    let random = &mut Random::new(74);
    for _ in 0..500 {
        let (hits, mut flags) = (mask(&random_flags(random)), random_flags(random));
        let mut other = mask(&flags);
        other.remove_hits(&hits);
        hits.remove_from(&mut flags);
        assert_eq!(other, mask(&flags));
    }
}

#[test]
fn a_mask_from_impacts_marks_each_circle_once() {
    let mut hits = mask(&[true; 200]);
    hits.set_from_impacts(&[2, 2, 70].map(|circle| Impact { circle, ..Impact::default() }));
    assert!(hits.iter_hits().eq([2, 70]));
}

#[test]
fn a_reused_mask_keeps_a_zero_tail() {
    let (mut hits, everywhere) = (HitMask::new(), Rect::from_xywh(-9.0, -9.0, 18.0, 18.0));
    for len in [700, 3, 0, 130] {
        let circles = Circles::from_iter(vec![circle(0.0, 0.0, 1.0); len]);
        batch_intersect(&circles, &everywhere, &mut hits).unwrap();
        assert_eq!(hits, mask(&vec![true; len]));
        batch_intersect(&circles, &RectIndex::new([everywhere]).unwrap(), &mut hits).unwrap();
        assert_eq!(hits, mask(&vec![true; len]));
    }
}
