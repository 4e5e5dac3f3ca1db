//! The checks that the entrants of a race have found the same. Every circle counts.

use circle_rect::{CircleSlices, HitMask, Impact, Pair, RectIndex, batch_intersect, batch_sweep};

use crate::common::swarm::Swarm;

/// The libraries iterate until they are near enough. Box2D lets a circle sink in by 0.005, give or take a quarter of
/// that. parry2d is off by up to about a ten-thousandth of a collider's length, which is at most 200 in these races.
const TOLERANCE: f32 = 0.025;

/// The first answer is ours. The others may be in any order, as sorting them is off the clock.
#[track_caller]
pub fn assert_same_pairs(scene: &str, mut answers: Vec<Vec<Pair>>) {
    answers[1..].iter_mut().for_each(|pairs| pairs.sort_unstable());
    for (entrant, pairs) in answers.iter().enumerate() {
        assert!(*pairs == answers[0], "{scene}: entrant {entrant} has other pairs");
    }
}

/// Each first impact must be no earlier than ours for a circle that is larger by the tolerance, and no later than for
/// one that is smaller. A miss counts as infinitely late.
#[track_caller]
pub fn assert_same_impacts(scene: &str, swarm: &Swarm, dt: f32, level: &RectIndex, answers: &[Vec<Impact>]) {
    let sweep = |circles: CircleSlices<'_>| {
        let mut impacts = Vec::new();
        batch_sweep(&circles, swarm.velocity(), dt, level, &mut impacts).unwrap();
        times_by_row(&impacts, swarm.len())
    };
    let resized = |by: f32| Vec::from_iter(swarm.radius.iter().map(|radius| (radius + by).max(0.0)));
    let (larger, smaller) = (resized(TOLERANCE), resized(-2.0 * TOLERANCE));
    let larger = CircleSlices::new(&swarm.x, &swarm.y, &larger).unwrap();
    let (mut earliest, mut touching) = (sweep(larger), HitMask::new());
    batch_intersect(&larger, level, &mut touching).unwrap();
    touching.iter_hits().for_each(|row| earliest[row] = 0.0);
    // A ray cannot shrink, so each also moves back, and is tried a little to either side.
    let latest = [-1.0, 0.0, 1.0].map(|side| {
        let (x, y): (Vec<_>, Vec<_>) = (swarm.sparks())
            .map(|spark| {
                let ([x, y], [vx, vy]) = (spark.position, spark.velocity);
                let scale = TOLERANCE / 2.0 / vx.hypot(vy).max(f32::MIN_POSITIVE);
                (x - (vx + side * vy) * scale, y - (vy - side * vx) * scale)
            })
            .unzip();
        sweep(CircleSlices::new(&x, &y, &smaller).unwrap())
    });

    assert!(answers.iter().all(|impacts| !impacts.is_empty()), "{scene}: an entrant has no impacts");
    for (entrant, impacts) in answers.iter().enumerate() {
        for (row, time) in times_by_row(impacts, swarm.len()).into_iter().enumerate() {
            let allowed = earliest[row]..=latest.iter().fold(0.0, |last, times| times[row].max(last));
            assert!(allowed.contains(&time), "{scene}: entrant {entrant} has {time} for row {row}, not {allowed:?}");
        }
    }
}

/// The time of each row's first impact.
fn times_by_row(impacts: &[Impact], rows: usize) -> Vec<f32> {
    let mut times = vec![f32::INFINITY; rows];
    impacts.iter().rev().for_each(|impact| times[impact.circle as usize] = impact.time);
    times
}

/// Of equally near colliders each entrant picks its own, so only the distances are compared.
#[track_caller]
pub fn assert_same_distances(scene: &str, answers: &[Vec<f32>]) {
    for (entrant, theirs) in answers.iter().enumerate() {
        let agree = theirs.iter().zip(&answers[0]).all(|(theirs, ours)| (theirs - ours).abs() <= TOLERANCE);
        assert!(agree && theirs.len() == answers[0].len(), "{scene}: entrant {entrant} has other distances");
    }
}
