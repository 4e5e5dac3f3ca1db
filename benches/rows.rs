//! `batch_intersect` with no index: each backend against the scalar path and against plain loops.

mod support;

use std::hint::black_box;

use circle_rect::*;
use criterion::{Criterion, criterion_group, criterion_main};
use support::{group, plain};

fn each_backend(criterion: &mut Criterion, name: &str, circles: &Circles, target: &impl Target) -> HitMask {
    let (mut group, mut expected, mut hits) = (group(criterion, name, circles.len()), HitMask::new(), HitMask::new());
    Backend::SCALAR.intersect(circles, target, &mut expected).unwrap();
    for backend in Backend::available() {
        let mut run = || backend.intersect(black_box(circles), target, &mut hits).unwrap();
        run();
        group.bench_function(backend.name(), |bencher| bencher.iter(&mut run));
        assert_eq!(hits, expected);
    }
    expected
}

fn row_by_row(criterion: &mut Criterion) {
    for len in [8, 15, 16, 64, 1 << 10, 1 << 14, 1 << 18, 1 << 22] {
        let ((circles, rects), name) = (plain::rows(len), format!("rows/{len}"));
        let expected = each_backend(criterion, &name, &circles, &rects);

        let (mut group, structs, mut flags) =
            (group(criterion, &name, len), plain::textbook_rows(&circles, &rects), vec![false; len]);
        let mut entrant = |name, run: &dyn Fn(&mut [bool])| {
            run(&mut flags);
            plain::assert_agree((0..len).map(|row| expected.get(row)), &flags);
            group.bench_function(name, |bencher| bencher.iter(|| run(black_box(&mut flags))));
        };
        entrant("early-out", &|flags| plain::early_out(&structs, flags));
        entrant("auto-vectorised", &|flags| plain::auto_vectorised(&circles, &rects, flags));
        group.bench_function("read-only", |bencher| bencher.iter(|| plain::read_only(black_box(&circles), &rects)));
    }
}

fn other_targets(criterion: &mut Criterion) {
    let ((circles, rects), wall) = (plain::rows(1 << 14), Rect::from_xywh(3.0, 4.0, 4.0, 2.0));
    let rotated: RotatedRects = rects.iter().map(|rect| rect.rotated(rect.min()[0])).collect();
    each_backend(criterion, "rotated rows", &circles, &rotated);
    each_backend(criterion, "one rectangle", &circles, &wall);
    each_backend(criterion, "one rotated rectangle", &circles, &wall.rotated(0.5));
}

criterion_group!(benches, row_by_row, other_targets);
criterion_main!(benches);
