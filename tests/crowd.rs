//! A crowd among the other parts of a step: its options, its lists, its history, and bad input.

mod common;

use circle_rect::*;
use common::arena::{Arena, Furniture, HALF};
use common::crowds::{EQUAL, MIXED, SAND, Vessel, scatter};
use common::options::{LAYOUTS, Listed, Options};
use common::oracle::{dot, length, minus, wide};
use common::random::Random;
use common::scenes::DT;
use common::swarm::{Spark, Swarm, spark};
use common::{assert_near, edges, index};

/// One substep in the void, in `f64` and over all pairs.
#[test]
fn a_substep_equals_the_conventions() {
    let random = &mut Random::new(1);
    let mut swarm = scatter(300, 1.2, [0.3, 0.9], 1);
    swarm
        .vx
        .iter_mut()
        .chain(&mut swarm.vy)
        .for_each(|speed| *speed = random.range(-1.0, 7.0) * random.pick(&[0.2, 1.0]));
    let (start, h, gravity) = (swarm.clone(), 0.01_f32, [3.0, -4.0]);
    let options = Options::new(h, Response::default().with_gravity(gravity));
    options.step_in(&mut Crowd::new(1), &mut swarm, &RectIndex::default());

    let (h, gravity) = (f64::from(h), wide(gravity));
    let ahead = |one: Spark| [0, 1].map(|axis| wide(one.position)[axis] + wide(one.velocity)[axis] * h);
    let mut limited = 0;
    for (row, own) in start.sparks().enumerate() {
        let way_out = |other: Spark| {
            let way = minus(ahead(own), ahead(other));
            let depth = f64::from(own.radius + other.radius) - length(way);
            (depth > 0.0).then(|| (other, way.map(|part| part * depth / length(way))))
        };
        let touched = Vec::from_iter(start.sparks().filter(|&other| other != own).filter_map(way_out));
        let all = || touched.iter().map(|&(other, _)| other).chain([own]);
        let least_radius = f64::from(all().map(|one| one.radius).fold(f32::MAX, f32::min));
        let share = if touched.iter().any(|&(_, way_out)| length(way_out) > 0.4 * least_radius) { 0.25 } else { 1.0 };
        let gentle = 15.0 * least_radius;
        let is_dragged = !touched.is_empty() && length(wide(own.velocity)).powi(2) < 5.0 * f64::from(own.radius);
        let drag = if is_dragged { 0.1 * 5.0 * h } else { 0.0 };
        let falling = [0, 1].map(|axis| wide(own.velocity)[axis] + gravity[axis] * h);
        let wanted = [0, 1].map(|axis| {
            let overlap = touched.iter().map(|(_, way_out)| way_out[axis]).sum::<f64>();
            let pushed = falling[axis] + overlap * 0.3 * 6.0 / touched.len().max(6) as f64 / h;
            pushed - pushed.clamp(-drag, drag)
        });

        let [x, y] = wide(own.velocity).map(|part| part / length(wide(own.velocity)));
        let axes = [[x, y], [-y, x]];
        let ranges = axes.map(|axis| {
            let speeds = all().map(|one| dot(wide(one.velocity), axis));
            [speeds.clone().fold(f64::MAX, f64::min), speeds.fold(f64::MIN, f64::max)]
        });
        let middle = ranges.map(|[least, greatest]| (least + greatest) / 2.0);
        let [along, across] = [0, 1].map(|axis| {
            let half = ((ranges[axis][1] - middle[axis]) * share).max(gentle - length(middle));
            let free = dot(falling, axes[axis]);
            dot(wanted, axes[axis]).clamp(free.min(middle[axis] - half), free.max(middle[axis] + half))
        });
        let top_speed = all().map(|one| length(wide(one.velocity))).fold(gentle.max(length(falling)), f64::max);
        let allowed = [along * x - across * y, along * y + across * x];
        if length(allowed) > top_speed {
            // Which of the velocities of that speed it gets is left open.
            assert!(length(wide([swarm.vx[row], swarm.vy[row]])) < top_speed + 2e-3, "row {row}");
            continue;
        }
        limited += usize::from(length(minus(allowed, wanted)) > 1e-9);
        let expected = allowed.map(|part| part as f32);
        // A forecast is rounded by 1e-6. That turns the way out of a neighbour 0.05 away by 4e-5, at up to 50 units a
        // second.
        assert_near([swarm.vx[row], swarm.vy[row]], expected, 2e-3);
    }
    assert!((50..290).contains(&limited), "{limited}");
}

/// Most of the pile lies still, which spares some work that depends on the width of the lanes.
#[test]
fn no_backend_changes_a_bit_of_a_pile_that_is_stirred_in_one_place() {
    let mut pile = Vessel::pile([60, 8], EQUAL, 5);
    pile.play(150, &mut Crowd::new(6), Backend::detect());
    pile.level.insert(Collider::circle([-9.0, 20.0], 6.0).with_velocity([30.0, 0.0])).unwrap();
    let play = |backend| {
        let mut pile = pile.clone();
        pile.play(60, &mut Crowd::new(6), backend);
        assert!((100..470).contains(&pile.swarm.vx.iter().filter(|&&vx| vx == 0.0).count()));
        pile.swarm.motion_bits()
    };
    let expected = play(Backend::SCALAR);
    assert!(Backend::available().all(|backend| play(backend) == expected));
}

#[test]
fn no_backend_layout_sleep_or_history_changes_a_bit_and_nothing_leaks() {
    for seed in 0..24 {
        let random = &mut Random::new(seed);
        let Arena { pose, mut level, mut swarm, response, dt } = Arena::new(seed, Furniture::Movers, 400);
        let response = if seed % 8 == 7 { Response::STOP.with_gravity(response.gravity()) } else { response };
        let options = Options::new(dt, response).with_any_columns(swarm.len(), random);
        let substeps = random.pick(&[1, 3, 8]);
        let (kept, other, sleep) = (&mut Crowd::new(substeps), &mut Crowd::new(substeps), &mut Sleep::new());
        let backends = Vec::from_iter(Backend::available());
        for frame in 0..40 {
            let (before, mut again, mut listed) = (swarm.clone(), swarm.clone(), Listed::default());
            let expected = options.step_in(kept, &mut swarm, &level);
            let changed = Options { backend: random.pick(&backends), layout: random.pick(&LAYOUTS), ..options.clone() };
            if random.one_in(4) {
                let elsewhere = &mut Vessel::drum(5, MIXED, 3.0, seed);
                elsewhere.play(1, other, changed.backend);
            }
            changed.try_step_in(other, &mut again, &level, Some(sleep), &mut listed).unwrap();
            assert!(
                again.motion_bits() == swarm.motion_bits() && listed.bits() == expected.bits(),
                "{seed}, frame {frame}"
            );
            assert_eq!(*sleep.mask(), swarm.still_since(&before));
            assert!(listed.impacts.is_sorted_by_key(|impact| (impact.circle, impact.time)));
            assert!(listed.impacts.iter().all(|impact| (0.0..=dt).contains(&impact.time)));
            assert!(listed.impulses.is_sorted_by_key(|impulse| impulse.circle));
            level.advance(dt).unwrap();
        }
        for row in 0..swarm.len() {
            let [x, y, ..] = pose.undo(swarm.state(row));
            assert!(x.abs().max(y.abs()) < HALF + pose.skin(HALF), "{seed}: row {row} is at {x}, {y}");
        }
    }
}

/// The times are sixty-fourths, which add up exactly.
#[test]
fn a_lone_particle_steps_as_through_so_many_short_frames() {
    for seed in 0..40 {
        let Arena { level, swarm, response, .. } = Arena::new(seed, Furniture::Movers, 30);
        for particle in swarm.sparks() {
            let [mut alone, mut in_crowd] = [(); 2].map(|()| Swarm::from_iter([particle]));
            let found = Options::new(0.125, response).step_in(&mut Crowd::new(8), &mut in_crowd, &level);
            let mut expected = Listed::default();
            for start in (0..8).map(|frame| frame as f32 / 64.0) {
                let mut later = level.clone();
                later.advance(start).unwrap();
                let Listed { impacts, impulses } = Options::new(1.0 / 64.0, response).step(&mut alone, &later, None);
                expected.impacts.extend(impacts.iter().map(|&impact| Impact { time: start + impact.time, ..impact }));
                expected.impulses.extend(impulses);
            }
            assert_eq!(in_crowd.state(0), alone.state(0), "{seed}: {particle:?}");
            assert_eq!((found.impacts, found.impulses), (expected.impacts, expected.impulses), "{seed}: {particle:?}");
        }
    }
}

#[test]
fn a_mover_hits_at_the_time_of_the_whole_step() {
    let bat = Collider::new(edges(-11.0, -9.0, -10.0, 9.0)).with_velocity([12.0, 0.0]);
    let mut balls = Swarm::from_iter([spark([50.0, 0.0], [0.0; 2], 1.0), spark([0.0; 2], [0.0; 2], 1.0)]);
    let Listed { impacts, .. } = Options::new(1.0, Response::default()).step_in(&mut Crowd::new(7), &mut balls, &bat);
    let [Impact { circle: 1, time, point, .. }] = impacts[..] else { panic!("{impacts:?}") };
    assert_near([time, point[0], balls.x[1], balls.vx[1]], [0.75, -1.0, 3.0, 12.0], 1e-4);
}

#[test]
fn a_particle_that_halts_stays_for_the_rest_of_the_step() {
    let wall = Collider::new(edges(10.0, -99.0, 11.0, 99.0));
    for (response, wall) in [(Response::STOP, wall), (Response::new(1.0, 0.0), wall.with_absorbing(true))] {
        let mut shots = Swarm::from_iter([spark([0.0, 40.0], [0.0; 2], 1.0), spark([0.0; 2], [90.0, 0.0], 1.0)]);
        let options = Options::new(1.0, response.with_gravity([0.0, -8.0]));
        let Listed { impacts, .. } = options.step_in(&mut Crowd::new(100), &mut shots, &index([wall]));
        assert!(matches!(impacts[..], [Impact { circle: 1, .. }]), "{impacts:?}");
        assert_near(shots.state(1), [9.0, -0.04, 0.0, 0.0], 1e-3);
        assert_near(shots.state(0), [0.0, 36.0, 0.0, -8.0], 1e-3);
    }
}

#[test]
fn a_pile_lies_still_and_a_sleep_goes_on_without_the_crowd() {
    let mut pile =
        Vessel { response: Response::new(0.2, 0.5).with_gravity(SAND.gravity()), ..Vessel::pile([12, 8], MIXED, 2) };
    let (options, crowd, sleep) = (Options::new(DT, pile.response), &mut Crowd::new(8), &mut Sleep::new());
    for _ in 0..2 {
        (0..240).for_each(|_| {
            options.try_step_in(crowd, &mut pile.swarm, &pile.level, Some(sleep), &mut Listed::default()).unwrap()
        });
        assert!(sleep.mask().count() == 96, "{sleep:?}");
        let mut expected = pile.swarm.clone();
        let options = Options { impulse_layers: None, ..options.clone() };
        for _ in 0..60 {
            options.step(&mut expected, &pile.level, None);
            options.step(&mut pile.swarm, &pile.level, Some(sleep));
            assert!(pile.swarm.motion_bits() == expected.motion_bits());
        }
    }
}

#[test]
fn an_invalid_or_distant_particle_changes_no_other_row() {
    let Vessel { level, swarm, .. } = Vessel::pile([8, 8], EQUAL, 3);
    let at = [30.0, 10.0];
    let invalid = [
        spark([f32::NAN, 10.0], [0.0; 2], 4.0),
        spark(at, [f32::INFINITY, 0.0], 4.0),
        spark(at, [f32::MAX; 2], 4.0),
        spark(at, [0.0; 2], -4.0),
        spark(at, [0.0; 2], f32::NAN),
        spark(at, [0.0; 2], 4.0),
        spark(at, [0.0; 2], 4.0),
    ];
    let distant = [spark([1e7, 0.0], [9e3, 0.0], 4.0), spark([-1e9, 0.0], [0.0; 2], 1e6)];
    let (mut plain, mut mixed) = (swarm.clone(), Swarm::from_iter(swarm.sparks().chain(invalid).chain(distant)));
    let options = Options::new(DT, SAND);
    let (mut friction, mut wind) = (vec![0.0; mixed.len()], vec![0.0; mixed.len()]);
    (friction[69], wind[70]) = (-1.0, f32::INFINITY);
    let with_columns =
        Options { friction: Some(friction), acceleration: Some([wind.clone(), wind]), ..options.clone() };
    let (first, second) = (&mut Crowd::new(6), &mut Crowd::new(6));
    for _ in 0..60 {
        options.step_in(first, &mut plain, &level);
        with_columns.step_in(second, &mut mixed, &level);
    }
    let expected = Swarm::from_iter(plain.sparks().chain(invalid));
    assert!(Swarm::from_iter(mixed.sparks().take(expected.len())).motion_bits() == expected.motion_bits());
}

#[test]
fn hostile_floats_give_one_finite_answer() {
    let random = &mut Random::new(4);
    for round in 0..300 {
        let (level, start) = (random.hostile_level(round % 12), random.hostile_swarm(round % 70));
        let options = Options::new(random.pick(&[0.0, 1e-42, 1e-30, 1.0, 1.0, 1e30]), random.hostile_response());
        let (crowd, mut expected) = (&mut Crowd::new(random.pick(&[1, 2, 5])), None);
        for backend in Backend::available() {
            let mut swarm = start.clone();
            Options { backend, ..options.clone() }.step_in(crowd, &mut swarm, &level);
            assert!(*expected.get_or_insert(swarm.motion_bits()) == swarm.motion_bits(), "round {round}, {backend:?}");
            for row in (0..swarm.len()).filter(|&row| start.state(row).iter().all(|value| value.is_finite())) {
                assert!(swarm.state(row).iter().all(|value| value.is_finite()), "round {round}, row {row}");
            }
        }
    }
}

#[test]
fn no_substeps_or_too_many_on_one_spot_is_an_error_that_changes_nothing() {
    let (void, options) = (&RectIndex::default(), Options::new(DT, SAND));
    let refusal = |crowd: &mut Crowd, count: usize| {
        let start = Swarm::from_iter(vec![spark([1.0, 2.0], [3.0, 4.0], 1.0); count]);
        let (mut swarm, mut sleep) = (start.clone(), Sleep::new());
        let mut listed = Listed { impacts: vec![Impact::default()], impulses: vec![Impulse::default()] };
        let error = options.try_step_in(crowd, &mut swarm, void, Some(&mut sleep), &mut listed).err()?;
        assert!(swarm.motion_bits() == start.motion_bits() && sleep.mask().is_empty());
        assert_eq!([listed.impacts.len(), listed.impulses.len()], [1, 1]);
        Some(error)
    };
    assert_eq!([0, 3].map(|count| refusal(&mut Crowd::new(0), count)), [Some(Error::NoSubsteps); 2]);
    let crowd = &mut Crowd::new(1);
    assert!(matches!(refusal(crowd, 1_000_000), Some(Error::Overcrowded { limit: 20_194_304, .. })));
    // 2,912 on a spot are 4,238,416 pairs of 4,240,896 allowed, and one more are 4,241,328 of 4,240,912.
    assert!(refusal(crowd, 2913).is_some_and(|error| error.to_string().contains("4240912 pairs")));
    assert_eq!([2912, 0].map(|count| refusal(crowd, count)), [None; 2]);
}

/// The two clumps are within each other's margins, which would be too many pairs, but they do not touch.
#[test]
fn only_pairs_that_touch_count_toward_the_limit() {
    let mut clumps: Swarm = (0..3600).map(|row| spark([(row % 2) as f32 * 2.2, 0.0], [0.0; 2], 1.0)).collect();
    Options::new(DT, SAND).step_in(&mut Crowd::new(1), &mut clumps, &RectIndex::default());
    assert!(clumps.vx.iter().filter(|&&vx| vx != 0.0).count() > 3500);
}
