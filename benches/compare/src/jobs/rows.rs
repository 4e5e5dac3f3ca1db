//! Circle *i* against rectangle *i*.

use std::hint::black_box;

use bevy_shape::{Aabb2d, BoundingCircle, IntersectsVolume};
use circle_rect::*;

use crate::plain;
use crate::race::{alone, race};
use crate::table::Table;

pub fn row_by_row() -> Table {
    let mut table = Table::new(&[
        "row by row",
        "circle-rect",
        "its scalar path",
        "auto-vectorised",
        "bevy_shape",
        "early-out",
        "read limit",
        "gain",
    ]);
    for len in [8, 64, 1 << 14, 1 << 22] {
        let (circles, rects) = plain::rows(len);
        let bounding = |(circle, rect): (Circle, Rect)| {
            (
                BoundingCircle::new(circle.center().into(), circle.radius()),
                Aabb2d { min: rect.min().into(), max: rect.max().into() },
            )
        };
        let (volumes, structs) =
            (Vec::from_iter(circles.iter().zip(rects.iter()).map(bounding)), plain::textbook_rows(&circles, &rects));
        let ([mut hits, mut reference], [mut auto, mut bevy, mut textbook]) =
            ([const { HitMask::new() }; 2], [(); 3].map(|()| vec![false; len]));
        let teams = [
            alone(|(): &mut ()| batch_intersect(&circles, &rects, &mut hits).unwrap()),
            alone(|()| Backend::SCALAR.intersect(&circles, &rects, &mut reference).unwrap()),
            alone(|()| plain::auto_vectorised(&circles, &rects, &mut auto)),
            alone(|()| bevy.iter_mut().zip(&volumes).for_each(|(hit, (circle, rect))| *hit = rect.intersects(circle))),
            alone(|()| plain::early_out(&structs, &mut textbook)),
            alone(|()| _ = black_box(plain::read_only(&circles, &rects))),
        ];
        let (times, _) = race(len, teams);
        assert_eq!(hits, reference);
        for theirs in [auto, bevy, textbook] {
            plain::assert_agree((0..len).map(|row| hits.get(row)), &theirs);
        }
        table.add(&format!("{len} rows"), &times, 2..5);
    }
    table
}
