//! Triangles that share faces and corners are one solid: smooth, tight, and with a way out for what is born inside.

mod common;

use circle_rect::*;
use common::arena::{GRAVITY, POSES, Pose};
use common::oracle::{Outline, length, minus, wide};
use common::polygons::{fan, quadrangle, slope_tile, star};
use common::random::Random;
use common::scenes::DT;
use common::swarm::{Swarm, spark};
use common::{assert_near, edges, ground, index, plus, turned};

/// As the guide does it, which gives many slivers.
fn triangulated(outline: &[[f32; 2]]) -> Vec<Collider> {
    let mut corners = Vec::<usize>::new();
    earcut::Earcut::new().earcut(outline.iter().copied().map(wide), &[], &mut corners);
    corners.as_chunks().0.iter().map(|triangle| Collider::triangle(triangle.map(|at| outline[at]))).collect()
}

/// A concave polygon in any pose, which may turn about its middle.
struct Rock {
    pose: Pose,
    outline: Outline,
    corners: Vec<[f32; 2]>,
    level: RectIndex,
    rate: f32,
    frames: u16,
}

impl Rock {
    fn new(rate: f32, random: &mut Random) -> Self {
        let pose = Pose::random(random);
        let corners = star(pose.1, 60.0, random.pick(&[5, 12, 40]), random);
        let triangles = if random.one_in(4) { fan(pose.1, &corners) } else { triangulated(&corners) };
        let level = index(triangles.iter().map(|triangle| triangle.with_spin(rate, pose.1)));
        Self { pose, outline: Outline::new(&corners), corners, level, rate, frames: 0 }
    }

    fn step(&mut self, swarm: &mut Swarm, response: Response) {
        swarm.step(DT, &self.level, response);
        self.level.advance(DT).unwrap();
        self.frames += 1;
    }

    /// From the rock as it is now, and negative inside.
    fn distance(&self, point: [f32; 2]) -> f32 {
        let (sin, cos) = (-f64::from(self.rate) * f64::from(DT) * f64::from(self.frames)).sin_cos();
        let (middle, [x, y]) = (wide(self.pose.1), minus(wide(point), wide(self.pose.1)));
        self.outline.distance([middle[0] + x * cos - y * sin, middle[1] + x * sin + y * cos]) as f32
    }

    /// A point inside, which is often on a face between two triangles, or on a corner.
    fn point_inside(&self, random: &mut Random) -> [f32; 2] {
        loop {
            let [a, b, c] = self.level.get(random.below(self.level.len()) as u32).unwrap().corners().unwrap();
            let [first, second] = random.point(0.0, 0.5).map(|share| random.pick(&[0.0, share, share, share]));
            let point = [0, 1].map(|k| a[k] + (b[k] - a[k]) * first + (c[k] - a[k]) * second);
            if self.distance(point) <= 0.0 {
                return point;
            }
        }
    }
}

#[test]
fn nothing_leaks_into_a_concave_polygon_not_even_while_it_spins() {
    let random = &mut Random::new(620);
    for round in 0..60 {
        let mut rock = Rock::new(random.pick(&[0.0, 0.0, 1.0, -9.0]), random);
        let shot = |_| {
            let (start, speed) = (plus(rock.pose.1, random.vector(70.0)), random.scale(1.0, 300.0));
            let aim = random.pick(&rock.corners);
            spark(start, [0, 1].map(|k| (aim[k] - start[k]) * speed), random.pick(&[0.0, 0.0, 0.01, 2.0]))
        };
        let mut swarm: Swarm = (0..200).map(shot).collect();
        let response = random.response();
        for frame in 0..60 {
            rock.step(&mut swarm, response);
            for ball in swarm.sparks() {
                assert!(rock.distance(ball.position) >= ball.radius, "round {round}, frame {frame}: {ball:?}");
            }
        }
    }
}

#[test]
fn what_is_born_inside_leaves_by_the_shortest_way_also_while_it_spins() {
    let random = &mut Random::new(621);
    for round in 0..60 {
        let mut rock = Rock::new(random.pick(&[0.0, 0.0, 1e-3, 3.0]), random);
        let radius = random.pick(&[0.0, 0.0, 0.01, 1.0]);
        let born: Swarm = (0..100).map(|_| spark(rock.point_inside(random), [0.0; 2], radius)).collect();
        let depths = Vec::from_iter(born.sparks().map(|ball| -rock.distance(ball.position)));
        let mut swarm = born.clone();
        rock.step(&mut swarm, Response::default());
        for ((before, after), depth) in born.sparks().zip(swarm.sparks()).zip(depths) {
            assert!(rock.distance(after.position) >= radius, "round {round}: {before:?} became {after:?}");
            // A way out ends eight units of skin off a face. A point may then be carried, and a ball may have to go on
            // to where a notch is wide enough for it.
            let way = length(minus(wide(after.position), wide(before.position))) as f32;
            let is_short = way <= depth + radius * 30.0 + 100.0 * rock.pose.skin(120.0) + rock.rate * DT * 600.0;
            assert!(is_short, "round {round}: {before:?} became {after:?}, from a depth of {depth}");
        }
    }
}

#[test]
fn a_point_that_is_born_within_a_few_skins_of_a_corner_gets_out() {
    let random = &mut Random::new(639);
    for round in 0..40 {
        let mut rock = Rock::new(random.pick(&[0.0, 0.0, 1.0]), random);
        let skin = rock.pose.skin(120.0);
        let near_corner = |_| {
            let distance = skin * random.scale(0.01, 100.0);
            spark(plus(random.pick(&rock.corners), random.vector(distance)), [0.0; 2], 0.0)
        };
        let mut swarm: Swarm = (0..300).map(near_corner).collect();
        rock.step(&mut swarm, Response::default());
        for point in swarm.sparks() {
            assert!(rock.distance(point.position) > 0.0, "round {round}: {point:?}");
        }
    }
}

#[test]
fn a_centre_inside_has_one_contact_without_seams_which_leads_out() {
    let (random, mut contacts) = (&mut Random::new(622), Vec::new());
    for round in 0..40 {
        let rock = Rock::new(0.0, random);
        let circles: Circles = (0..100).map(|_| Circle::new(rock.point_inside(random), 0.5)).collect();
        batch_contacts(&circles, &rock.level.without_seams(), &mut contacts).unwrap();
        assert!(contacts.iter().map(|contact| contact.circle).eq(0..100), "round {round}");
        for (circle, contact) in circles.iter().zip(&contacts) {
            // In a notch the faces that are moved out by eight units of skin meet some way further out.
            let expected = [0.5 - rock.distance(circle.center()), 0.0];
            assert_near([contact.depth, rock.distance(contact.point)], expected, 200.0 * rock.pose.skin(120.0));
        }
    }
}

#[test]
fn a_way_out_crosses_a_thousand_slivers() {
    let rim = Vec::from_iter((0..1500).map(|at| turned([100.0, 0.0], at as f32 * std::f32::consts::TAU / 1500.0)));
    let disc = index(fan(rim[0], &rim[1..]).into_iter().take(1498));
    let mut swarm = Swarm::from_iter([[0.0, 1.0], [3.0, 60.0], [-97.0, 0.0]].map(|at| spark(at, [0.0; 2], 0.5)));
    swarm.step(DT, &disc, Response::default());
    assert!(swarm.sparks().all(|ball| (ball.position[0].hypot(ball.position[1]) - 100.5).abs() < 0.1), "{swarm:?}");
    assert_near(swarm.state(2), [-100.5, 0.0, 0.0, 0.0], 0.01);
}

#[test]
fn a_polygon_in_the_ground_is_left_by_its_open_face_or_not_at_all() {
    // A tunnel of triangles with a bend, whose end may stand above a bank. No straight line leads out of its far end.
    let outline = [[8.0, -40.0], [8.0, -56.0], [120.0, -56.0], [120.0, -4.0], [104.0, -4.0], [104.0, -40.0]];
    let [open, sealed] = [-20.0, 0.0].map(|bank| {
        let rock = [edges(-90.0, -99.0, 300.0, -56.0), edges(-90.0, -56.0, 8.0, 0.0), edges(120.0, -56.0, 300.0, bank)];
        let lid = [edges(8.0, -40.0, 104.0, 0.0), edges(104.0, -4.0, 120.0, 0.0)];
        let level = index(rock.into_iter().chain(lid).map(Collider::new).chain(triangulated(&outline)));
        let mut swarm = Swarm::from_iter([spark([20.0, -50.0], [5.0, 0.0], 1.0)]);
        swarm.step(0.0, &level, Response::default());
        swarm.state(0)
    });
    assert_near(open, [121.0, -19.0, 5.0, 0.0], 0.01);
    assert_eq!(sealed, [20.0, -50.0, 0.0, 0.0]);
}

#[test]
fn a_way_out_leads_through_no_floor() {
    let thin_floor = quadrangle([[-99.0, -1.0], [99.0, -1.0], [99.0, 0.0], [-99.0, 0.0]]).to_vec();
    let press = quadrangle([[-20.0, 0.0], [20.0, 0.0], [20.0, 30.0], [-20.0, 30.0]]).to_vec();
    let sinking = Vec::from_iter(press.iter().map(|half| half.with_velocity([0.0, -1.0])));
    let (box_floor, box_press) =
        (vec![edges(-99.0, -1.0, 99.0, 0.0).into()], vec![edges(-20.0, 0.0, 20.0, 30.0).into()]);
    for (floor, press, x) in [
        (&thin_floor, &box_press, 20.5),
        (&box_floor, &press, 20.5),
        (&thin_floor, &sinking, 3.0),
        (&box_floor, &sinking, 3.0),
    ] {
        let end = Pose(0.0, [0.0; 2]).play(
            ([3.0, 0.5, 0.0, 0.0], 0.5),
            [5, 60],
            &[&floor[..], press].concat(),
            Response::default(),
        );
        assert_near([end[0], end[1]], [x, 0.5], 0.01);
    }
}

#[test]
fn a_rectangle_that_is_cut_in_two_acts_as_the_rectangle() {
    let (random, mut contacts) = (&mut Random::new(623), Vec::new());
    for round in 0..60 {
        let (pose, rounding) = (Pose::random(random), random.pick(&[0.0, 0.0, 2.0]));
        let velocity = pose.vector([random.pick(&[0.0, 0.0, 20.0]), 0.0]);
        let rect = pose.block(edges(-40.0, -10.0, 40.0, 0.0));
        let halves = quadrangle([[-40.0, -10.0], [40.0, -10.0], [40.0, 0.0], [-40.0, 0.0]].map(|at| pose.point(at)));
        let levels = [&[rect][..], &halves]
            .map(|parts| index(parts.iter().map(|part| part.with_rounding(rounding).with_velocity(velocity))));
        let ball = |_| {
            let ([x, y], [vx, vy]) = (random.point(-1.0, 1.0), random.point(-200.0, 200.0));
            pose.spark(([x * 50.0, y * 20.0, vx, vy], random.pick(&[0.5, 3.0])))
        };
        let start: Swarm = (0..200).map(ball).collect();
        let response = pose.falling(random.pick(&[0.0, 0.5]), random.pick(&[0.0, 0.3]));
        let [whole, cut] = levels.map(|mut level| {
            let mut depths = vec![0.0; start.len()];
            if velocity == [0.0; 2] {
                batch_contacts(&start.circles(), &level.without_seams(), &mut contacts).unwrap();
                contacts.iter().for_each(|contact| depths[contact.circle as usize] += contact.depth);
            }
            let mut swarm = start.clone();
            swarm.run(10, &mut level, response);
            (depths, swarm)
        });
        // The two skins differ by a few units, which a corner of this radius turns into a far larger change of course.
        let differ = |row: &usize| {
            let (whole, cut) = ((whole.0[*row], whole.1.state(*row)), (cut.0[*row], cut.1.state(*row)));
            (whole.0 - cut.0).abs() > 0.01 || whole.1.iter().zip(cut.1).any(|(a, b)| (a - b).abs() > GRAVITY * DT * DT)
        };
        assert!((0..start.len()).filter(differ).count() <= 4, "round {round}");
    }
}

#[test]
fn slope_tiles_are_as_smooth_as_one_slope() {
    let joint = |tile: i8| [40.0, 30.0].map(|step| step * f32::from(tile));
    for (pose, radius) in POSES.into_iter().flat_map(|pose| [(pose, 0.0), (pose, 0.1), (pose, 5.0)]) {
        let tile = |tile| pose.triangle(slope_tile(joint(tile), joint(tile + 1)).corners().unwrap());
        let (hill, [x, y]) = (Vec::from_iter((-20..20).map(tile)), [-0.6 * radius, 0.8 * radius]);
        for speed in [0.0, 500.0] {
            // The slope takes 540 a second from the speed along it.
            let (gone, left) = (speed - 270.0, speed - 540.0);
            let start = ([x - 0.006, y + 0.008, 0.8 * speed, 0.6 * speed], radius);
            let end = pose.play(start, [60, 60], &hill, pose.falling(0.0, 0.0));
            assert_near(end, [x + 0.8 * gone, y + 0.6 * gone, 0.8 * left, 0.6 * left], 0.1);
        }
        let (near_seam, mut contacts) = (Circle::new(pose.point([-1.6, 3.8]), 5.0), Vec::new());
        batch_contacts(&near_seam, &index(&hill).without_seams(), &mut contacts).unwrap();
        assert_eq!(contacts.len(), 1);
        assert_near(contacts[0].normal, pose.vector([-0.6, 0.8]), 1e-4);
    }
}

/// Two triangles with a level top, which meet at a `joint`. The face between them leads to the offset `below` it.
fn jointed_floor(joint: [f32; 2], below: [f32; 2]) -> [Collider; 2] {
    [-100.0, 100.0].map(|end| Collider::triangle([[end, 0.0], [0.0, 0.0], below].map(|corner| plus(joint, corner))))
}

const INNER_FACES: [[f32; 2]; 6] =
    [[0.0, -16.0], [16.0, -16.0], [-16.0, -16.0], [100.0, -60.0], [-30.0, -100.0], [-200.0, -200.0]];

#[test]
fn a_slide_is_not_turned_by_the_faces_under_a_joint() {
    let response = Response::new(0.0, 0.0).with_gravity([0.0, -900.0]);
    for (at, radius) in [0.0, 1000.0, 20_000.0].into_iter().flat_map(|at| [0.0, 0.1, 0.5].map(|radius| (at, radius))) {
        for (below, drift) in INNER_FACES.into_iter().flat_map(|below| [(below, 0.0), (below, 20.0)]) {
            let mut level = index(jointed_floor([at; 2], below).map(|half| half.with_velocity([drift, 0.0])));
            // Each comes to rest on the floor, and in one step or another starts at every distance from the joint.
            let speed = |row: u16| if row.is_multiple_of(2) { 120.0f32 } else { -120.0 };
            let start = |row: u16| [at - speed(row).signum() * (10.0 + f32::from(row) / 1000.0), at + radius + 0.1];
            let mut swarm: Swarm = (0..2000).map(|row| spark(start(row), [drift + speed(row), 0.0], radius)).collect();
            swarm.run(10, &mut level, response);
            for (row, ball) in (0..).zip(swarm.sparks()) {
                let turn = length(minus(wide(ball.velocity), wide([drift + speed(row), 0.0])));
                assert!(turn < 0.01, "over {below:?} at {at}, row {row} became {ball:?}");
            }
        }
    }
}

#[test]
fn a_point_that_is_shot_at_a_joint_bounces_off_the_floor() {
    for (joint, below) in
        [[0.0; 2], [64.0, 32.0], [1000.0; 2]].into_iter().flat_map(|at| INNER_FACES.map(|to| (at, to)))
    {
        let offsets = Vec::from_iter((-20..=20i8).flat_map(|x| (1..=20).map(move |y| [x, y].map(f32::from))));
        let mut swarm: Swarm =
            offsets.iter().map(|&by| spark(plus(joint, by), by.map(|by| by * -120.0), 0.0)).collect();
        swarm.step(DT, &index(jointed_floor(joint, below)), Response::new(1.0, 0.0));
        for ([x, y], ball) in offsets.into_iter().zip(swarm.sparks()) {
            assert_near(ball.velocity, [x * -120.0, y * 120.0], 0.01);
        }
    }
}

#[test]
fn a_point_on_a_face_between_two_triangles_is_inside() {
    let mut contacts = Vec::new();
    for [width, height] in (1..=16u8).flat_map(|x| (1..=16).map(move |y| [x, y].map(|size| f32::from(size) * 8.0))) {
        let level = index(quadrangle([[0.0, 0.0], [width, 0.0], [width, height], [0.0, height]]));
        for eighths in 0..=8u8 {
            let [x, y] = [width, height].map(|size| size * f32::from(eighths) / 8.0);
            batch_contacts(&Circle::new([x, y], 0.0), &level, &mut contacts).unwrap();
            assert_eq!(contacts.len(), 2, "({x}, {y}) in {width} by {height}");
        }
    }
}

#[test]
fn a_particle_runs_from_tiles_over_triangles_and_back() {
    let halves = (4..8)
        .map(|tile| tile as f32 * 16.0)
        .flat_map(|x| quadrangle([[x, -16.0], [x + 16.0, -16.0], [x + 16.0, 0.0], [x, 0.0]]));
    let tiles = ground(12, 1).filter(|tile| !(64.0..128.0).contains(&tile.min()[0]));
    let (level, pose) = (Vec::from_iter(tiles.map(Collider::new).chain(halves)), POSES[0]);
    for (radius, [x, vx]) in
        [0.0, 1e-4, 0.5].into_iter().flat_map(|radius| [(radius, [6.0, 180.0]), (radius, [186.0, -180.0])])
    {
        let end = pose.play(([x, radius + 1e-3, vx, 0.0], radius), [60, 60], &level, pose.falling(0.0, 0.0));
        assert_near(end, [x + vx, radius, vx, 0.0], 0.01);
    }
}

#[test]
fn a_crowd_lies_in_a_bowl_of_triangles_and_on_one_that_rises() {
    for lift in [0.0, 10.0] {
        let outline = [[0.0, 0.0], [-70.0, 140.0], [-90.0, -9.0], [90.0, -9.0], [70.0, 140.0]];
        let mut level = index(triangulated(&outline).iter().map(|part| part.with_velocity([0.0, lift])));
        let grain = |at: u8| spark([f32::from(at % 8) * 6.1 - 21.0, f32::from(at / 8) * 6.1 + 60.0], [0.0; 2], 3.0);
        let (mut swarm, crowd) = (Swarm::from_iter((0..96).map(grain)), &mut Crowd::new(6));
        for frame in 1..=240 {
            let step = Step::new(DT, POSES[0].falling(0.0, 0.3));
            step.with_crowd(crowd).run(&mut swarm.particles(), &level).unwrap();
            level.advance(DT).unwrap();
            let bowl = Outline::new(&outline.map(|corner| plus(corner, [0.0, lift * DT * frame as f32])));
            assert!(swarm.sparks().all(|grain| bowl.distance(wide(grain.position)) > 2.999), "frame {frame}");
        }
        assert!(swarm.sparks().all(|grain| grain.velocity[0].hypot(grain.velocity[1] - lift) < 5.0), "{swarm:?}");
    }
}
