//! Row-by-row data, and the loops that one would write without this crate.

use circle_rect::{Circle, Circles, Rect, Rects};

use super::common::random::Random;

/// Rows of which about a third hit, so that a branch on the answer is hard to predict.
pub fn rows(len: usize) -> (Circles, Rects) {
    let mut random = Random::new(len as u64);
    let circles = (0..len).map(|_| Circle::new(random.point(0.0, 10.0), random.range(0.5, 3.0))).collect();
    (circles, (0..len).map(|_| Rect::from_center_half(random.point(0.0, 10.0), random.point(0.4, 3.0))).collect())
}

/// One instruction, which `f32::max` is not.
#[inline(always)]
pub fn at_least(value: f32, low: f32) -> f32 {
    if value > low { value } else { low }
}

#[inline(always)]
pub fn at_most(value: f32, high: f32) -> f32 {
    if value < high { value } else { high }
}

/// The clamp test, in a form that the compiler vectorises.
#[inline(always)]
pub fn touches([x, y, radius]: [f32; 3], [min_x, min_y, max_x, max_y]: [f32; 4]) -> bool {
    let (dx, dy) = (x - at_most(at_least(x, min_x), max_x), y - at_most(at_least(y, min_y), max_y));
    dx * dx + dy * dy <= radius * radius
}

/// Runs `work` compiled for the widest vectors that this processor has, as `target-cpu=native` would.
#[allow(unsafe_code)]
#[inline(never)]
fn widest<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx512f,avx512bw,avx512vl")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        if is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vl") {
            // SAFETY: the processor has both, and so the foundation that they extend.
            return unsafe { with_avx512(work) };
        }
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has it.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

pub fn auto_vectorised(circles: &Circles, rects: &Rects, out: &mut [bool]) {
    widest(
        #[inline(always)]
        || {
            let ([x, y, radius], [min_x, min_y, max_x, max_y]) =
                (cut(circles.columns(), out.len()), cut(rects.columns(), out.len()));
            for row in 0..out.len() {
                out[row] = touches([x[row], y[row], radius[row]], [min_x[row], min_y[row], max_x[row], max_y[row]]);
            }
        },
    );
}

/// A circle, and a rectangle's centre and half size: what the textbook test wants.
pub type TextbookRow = (Circle, [f32; 2], [f32; 2]);

pub fn textbook_rows(circles: &Circles, rects: &Rects) -> Vec<TextbookRow> {
    circles.iter().zip(rects.iter()).map(|(circle, rect)| (circle, rect.center(), rect.half())).collect()
}

/// The textbook test, which leaves as soon as it knows.
#[inline(never)]
pub fn early_out(rows: &[TextbookRow], out: &mut [bool]) {
    for (hit, (circle, center, half)) in out.iter_mut().zip(rows) {
        let ([x, y], radius) = (circle.center(), circle.radius());
        let (beyond_x, beyond_y) = ((x - center[0]).abs() - half[0], (y - center[1]).abs() - half[1]);
        *hit = beyond_x <= radius
            && beyond_y <= radius
            && (beyond_x <= 0.0 || beyond_y <= 0.0 || beyond_x * beyond_x + beyond_y * beyond_y <= radius * radius);
    }
}

/// The limit that memory sets: each input is read once, and nothing is tested.
pub fn read_only(circles: &Circles, rects: &Rects) -> u32 {
    widest(
        #[inline(always)]
        || {
            let ([a, b, c], [d, e, f, g]) =
                (cut(circles.columns(), circles.len()), cut(rects.columns(), circles.len()));
            let mut all = 0;
            for row in 0..circles.len() {
                all ^= a[row].to_bits() ^ b[row].to_bits() ^ c[row].to_bits() ^ d[row].to_bits();
                all ^= e[row].to_bits() ^ f[row].to_bits() ^ g[row].to_bits();
            }
            all
        },
    )
}

/// Columns whose length the compiler can see, so that it drops the bounds checks.
#[inline(always)]
fn cut<const N: usize>(mut columns: [&[f32]; N], len: usize) -> [&[f32]; N] {
    for column in &mut columns {
        *column = &column[..len];
    }
    columns
}

/// Other formulas round differently, so a few rows that only just touch may differ.
#[track_caller]
pub fn assert_agree(ours: impl Iterator<Item = bool>, theirs: &[bool]) {
    let differing = ours.zip(theirs).filter(|(ours, theirs)| ours != *theirs).count();
    assert!(differing <= theirs.len() / 100_000, "{differing} of {} rows differ", theirs.len());
}
