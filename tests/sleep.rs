//! Sleep changes no bit, whatever happens to the level, the rows and the settings. How many rows it skips is counted
//! in `src/tests/sleepers.rs`.

mod common;

use std::panic::{AssertUnwindSafe, catch_unwind};

use circle_rect::*;
use common::arena::{Arena, Furniture};
use common::designs::Design;
use common::options::{LAYOUTS, Listed, Options};
use common::random::Random;
use common::scenes::{DT, Scene};
use common::swarm::{Spark, Swarm, spark};
use common::{edges, ground, index, plus, shifted};

const DEBRIS: Response = Response::new(0.2, 0.6).with_gravity([0.0, -900.0]);

/// All that a user may change between two steps.
#[derive(Clone)]
struct World {
    level: RectIndex,
    seen_layers: Option<u32>,
    swarm: Swarm,
    options: Options,
}

/// A world that is stepped with sleep, and is checked in each frame against a step without.
struct Game {
    world: World,
    sleep: Sleep,
    saved: (World, Sleep),
    random: Random,
}

impl World {
    fn step(&mut self, sleep: Option<&mut Sleep>) -> Listed {
        match self.seen_layers {
            Some(layers) => self.options.step(&mut self.swarm, &self.level.on_layers(layers), sleep),
            None => self.options.step(&mut self.swarm, &self.level, sleep),
        }
    }

    fn columns(&mut self) -> impl Iterator<Item = &mut Vec<f32>> {
        self.swarm.columns().into_iter().chain(self.options.columns())
    }
}

impl Game {
    fn new(level: RectIndex, swarm: Swarm, dt: f32, response: Response, seed: u64) -> Self {
        let mut random = Random::new(seed);
        let mut options = Options { impulse_layers: None, ..Options::new(dt, response) };
        if random.one_in(3) {
            options = options.with_any_columns(swarm.len(), &mut random);
        }
        let world = World { level, seen_layers: None, swarm, options };
        Self { saved: (world.clone(), Sleep::new()), world, sleep: Sleep::new(), random }
    }

    /// Returns how many rows lay still, in all the frames together.
    fn play(&mut self, frames: usize, label: &str) -> usize {
        let backends = Vec::from_iter(Backend::available());
        let mut still = 0;
        for frame in 0..frames {
            // The first frames are quiet, so that many rows sleep when things begin to happen.
            let event = if frame > frames / 3 && self.random.one_in(2) { self.change_something() } else { "nothing" };
            let World { swarm, options, .. } = &mut self.world;
            let before = swarm.clone();
            (options.layout, options.backend) = (self.random.pick(&LAYOUTS), self.random.pick(&backends));
            let found = self.world.step(Some(&mut self.sleep));
            let after = std::mem::replace(&mut self.world.swarm, before.clone());
            self.world.options.backend = Backend::detect();
            let expected = self.world.step(None);

            let label = format!("{label}, frame {frame}, after {event}");
            assert!(after.motion_bits() == self.world.swarm.motion_bits(), "{label}");
            assert!(found.bits() == expected.bits(), "{label}");
            assert!(*self.sleep.mask() == after.still_since(&before), "{label}");
            still += self.sleep.mask().count();
            self.world.level.advance(self.world.options.dt).unwrap();
        }
        still
    }

    fn change_something(&mut self) -> &'static str {
        match self.random.below(8) {
            0..4 => self.edit_the_level(),
            4 | 5 => self.change_rows(),
            6 => self.go_back_or_save(),
            _ => self.change_a_setting(),
        }
    }

    /// A row that lay still, if there is one.
    fn any_sleeper(&mut self) -> usize {
        let rows = self.world.swarm.len();
        let from = self.random.below(rows);
        (from..rows).chain(0..from).find(|&row| self.sleep.mask().get(row)).unwrap_or(from)
    }

    fn edit_the_level(&mut self) -> &'static str {
        let row = self.any_sleeper();
        let (World { level, swarm, .. }, random) = (&mut self.world, &mut self.random);
        let circle = swarm.circles().get(row).unwrap();
        let mut nearest = Vec::new();
        batch_nearest(&circle, f32::INFINITY, level, &mut nearest).unwrap();
        let Some((id, old)) = nearest.first().map(|near| (near.rect, level.get(near.rect).unwrap())) else {
            return "nothing";
        };
        // It overlaps the sleeper, is in its skin, or only just misses it.
        let gap = random.pick(&[-0.3, 1e-5, 1e-4, 0.01, 0.4, 3.0]);
        let peg = Collider::circle(plus(circle.center(), random.vector(circle.radius() + 2.0 + gap)), 2.0);
        match random.below(10) {
            0 | 1 => level.remove(id).map(|_| "digging"),
            2 => level.insert(peg.with_layers(random.pick(&[1, 2]))).map(|_| "a new peg"),
            3 => level.insert(peg.with_velocity(random.vector(60.0))).map(|_| "a new mover"),
            4 => level.insert(peg.with_spin(3.0, plus(circle.center(), [5.0, 0.0]))).map(|_| "a new spinner"),
            5 => level.set(id, old.with_surface_speed(random.pick(&[0.0, 30.0]))).map(|()| "a belt"),
            6 => level.set(id, old.with_friction(0.0).with_absorbing(random.one_in(3))).map(|()| "a new surface"),
            7 => level.set(id, old.with_layers(random.pick(&[1, 2]))).map(|()| "a new layer"),
            8 => {
                let movers = Vec::from_iter(level.iter().filter(|(_, collider)| collider.velocity() != [0.0; 2]));
                level
                    .set_many(movers.into_iter().map(|(id, mover)| (id, mover.with_velocity([0.0; 2]))))
                    .map(|()| "a halt")
            }
            _ => {
                let (by, count) = (random.vector(0.01), random.pick(&[3, 1000]));
                let lifted = |(id, old): (u32, Collider)| (id, Collider::new(shifted(old.shape(), by)));
                let changes = Vec::from_iter(level.iter().skip_while(|&(other, _)| other < id).take(count).map(lifted));
                level.set_many(changes).and_then(|()| level.rebuild()).map(|()| "a quake")
            }
        }
        .unwrap()
    }

    fn change_rows(&mut self) -> &'static str {
        let row = self.any_sleeper();
        let (world, random) = (&mut self.world, &mut self.random);
        let hits: HitMask = (0..world.swarm.len()).map(|row| row > 0 && random.one_in(50)).collect();
        let is_told = !random.one_in(4);
        match random.below(8) {
            0 => {
                world.columns().for_each(|column| hits.remove_from(column));
                is_told.then(|| self.sleep.remove_hits(&hits));
                "a removal"
            }
            1 => {
                world.columns().for_each(|column| hits.swap_remove_from(column));
                is_told.then(|| self.sleep.swap_remove_hits(&hits));
                "a swap removal"
            }
            2 => {
                world.columns().for_each(|column| column.extend_from_within(row..column.len().min(row + 70)));
                "new rows"
            }
            3 => {
                world.swarm.vx[row] = random.pick(&[-0.0, 1e-3, 90.0]);
                "a kick"
            }
            4 => {
                world.swarm.radius.fill(random.pick(&[0.0, 0.5, 1.0]));
                "one radius for all"
            }
            _ => {
                let mut columns = Vec::from_iter(world.columns());
                let column = random.below(columns.len());
                let value = &mut columns[column][row];
                *value = random.pick(&[value.next_up(), *value * 0.5, (*value - 0.4).abs()]);
                "a new value"
            }
        }
    }

    fn go_back_or_save(&mut self) -> &'static str {
        let (world, sleep) = self.saved.clone();
        match self.random.below(6) {
            0 => self.world = world,
            1 => self.world.level = world.level,
            2 => self.sleep = sleep,
            #[cfg(feature = "serde")]
            3 => self.world.level = postcard::from_bytes(&postcard::to_allocvec(&self.world.level).unwrap()).unwrap(),
            _ => self.saved = (self.world.clone(), self.sleep.clone()),
        }
        "a rollback"
    }

    fn change_a_setting(&mut self) -> &'static str {
        let (World { options, seen_layers, swarm, .. }, random) = (&mut self.world, &mut self.random);
        let gravity = options.response.gravity();
        match random.below(8) {
            0 => options.dt = random.frame_time(),
            1 => options.response = random.response().with_gravity(gravity),
            2 => options.response = random.pick(&[Response::STOP, DEBRIS, DEBRIS]).with_gravity(gravity),
            3 => options.response = options.response.with_gravity(plus(gravity, random.vector(200.0))),
            4 => *seen_layers = random.pick(&[None, Some(1), Some(3)]),
            5 => options.lists_impacts = !options.lists_impacts,
            6 => options.impulse_layers = random.pick(&[None, Some(1), Some(2)]),
            _ => *options = options.clone().with_any_columns(swarm.len(), random),
        }
        "a new setting"
    }
}

#[test]
fn in_arenas_with_every_kind_of_collider() {
    let mut still = 0;
    for seed in 0..24 {
        let furniture = [Furniture::Passive, Furniture::BumpersAndBelts, Furniture::Movers][seed as usize % 3];
        let Arena { pose, level, swarm, dt, response } = Arena::new(seed, furniture, 400);
        let response = if seed % 4 == 0 { response } else { pose.falling(0.1, response.friction()) };
        still += Game::new(level, swarm, dt, response, seed).play(240, &format!("arena {seed}"));
    }
    assert!(still > 100_000, "{still}");
}

#[test]
fn in_the_levels_of_designers() {
    for (seed, design) in (0..).zip(Design::ALL) {
        let Scene { colliders, mut swarm, .. } = design.scene(300, 1300, seed);
        // Some are born in the walls.
        swarm.y.iter_mut().step_by(9).for_each(|y| *y -= 30.0);
        let label = format!("{design:?}, seed {seed}");
        let still = Game::new(index(colliders), swarm, DT, DEBRIS, seed).play(240, &label);
        assert!(still > 10_000, "{label}: {still}");
    }
}

#[test]
fn with_hostile_floats() {
    let random = &mut Random::new(1);
    for round in 0..300 {
        let (mut level, mut swarm) = (random.hostile_level(round % 20), random.hostile_swarm(150));
        swarm.vx[..120].fill(0.0);
        swarm.vy[..120].fill(0.0);
        let dt = random.pick(&[0.0, 1e-30, 0.1, 0.1, 1e30]);
        let options = Options { impulse_layers: None, ..Options::new(dt, random.hostile_response()) };
        let (mut sleep, mut plain) = (Sleep::new(), swarm.clone());
        for frame in 0..8 {
            let (found, expected) =
                (options.step(&mut swarm, &level, Some(&mut sleep)), options.step(&mut plain, &level, None));
            assert!(swarm.motion_bits() == plain.motion_bits(), "round {round}, frame {frame}");
            assert!(found.bits() == expected.bits(), "round {round}, frame {frame}");
            assert!(sleep.mask().iter_hits().all(|row| swarm.radius[row] >= 0.0 && swarm.x[row].is_finite()));
            if frame > 3 {
                _ = level.remove(random.below(20) as u32);
                _ = level.insert(random.hostile_rect());
            }
        }
    }
}

/// A row of balls that have come to rest on tiles.
fn settled(level: &impl StepTarget) -> (Swarm, Options, Sleep) {
    let mut swarm: Swarm = (0..200).map(|row| spark([row as f32 * 0.5 + 8.0, 1.5], [0.0; 2], 1.0)).collect();
    let (options, mut sleep) = (Options { impulse_layers: None, ..Options::new(DT, DEBRIS) }, Sleep::new());
    (0..30).for_each(|_| _ = options.step(&mut swarm, level, Some(&mut sleep)));
    assert_eq!(sleep.mask().count(), 200);
    (swarm, options, sleep)
}

#[test]
fn clones_that_have_had_as_many_edits_are_told_apart() {
    let mut level = index(ground(8, 1));
    let (mut swarm, options, mut sleep) = settled(&level);
    let mut twin = level.clone();
    level.insert(edges(500.0, 0.0, 510.0, 1.0)).unwrap();
    twin.remove(0).unwrap();
    options.step(&mut swarm, &level, Some(&mut sleep));
    options.step(&mut swarm, &twin, Some(&mut sleep));
    assert!(swarm.vy[0] < 0.0 && swarm.vy[199] == 0.0);
}

#[test]
fn an_edit_is_noticed_behind_any_number_of_others() {
    for others in [0, 254, 255, 256, 257, 1000] {
        let mut level = index(ground(8, 1));
        let (mut swarm, options, mut sleep) = settled(&level);
        level.remove(0).unwrap();
        (0..others).for_each(|number| _ = level.insert(edges(500.0, 0.0, 501.0, 1.0 + number as f32)).unwrap());
        options.step(&mut swarm, &level, Some(&mut sleep));
        assert!(swarm.vy[0] < 0.0, "{others}");
    }
}

#[test]
fn a_single_collider_is_a_level_too() {
    let floor = Collider::new(edges(0.0, -9.0, 200.0, 0.0));
    for changed in [floor.with_surface_speed(9.0), floor.with_velocity([0.0, 9.0]), edges(0.0, -9.0, 1.0, 0.0).into()] {
        let (mut swarm, options, mut sleep) = settled(&floor);
        options.step(&mut swarm, &changed, Some(&mut sleep));
        assert!(!sleep.mask().any(), "{changed:?}");
    }
}

#[test]
fn a_buried_particle_is_freed_by_digging_far_from_it() {
    let sides = [[-90.0, 0.0], [90.0, 0.0], [0.0, -90.0], [0.0, 90.0]];
    let block = |center| Rect::from_center_half(center, [50.0; 2]);
    let mut level = index([[0.0; 2]].into_iter().chain(sides).map(block));
    let (mut swarm, mut sleep) = (Swarm::from_iter([spark([0.0; 2], [0.0; 2], 1.0)]), Sleep::new());
    let options = Options { impulse_layers: None, ..Options::new(DT, DEBRIS) };
    (0..5).for_each(|_| _ = options.step(&mut swarm, &level, Some(&mut sleep)));
    assert!(sleep.mask().get(0));
    level.remove(4).unwrap();
    options.step(&mut swarm, &level, Some(&mut sleep));
    assert!(swarm.y[0] > 50.0);
}

#[test]
fn a_zero_of_either_sign_is_still() {
    let mut swarm: Swarm =
        [[-0.0, 0.0], [0.0, -0.0]].map(|[x, vx]| spark([x, 5.0], [vx, 0.0], 1.0)).into_iter().collect();
    let mut sleep = Sleep::new();
    Options::new(DT, Response::default()).step(&mut swarm, &index(ground(1, 1)), Some(&mut sleep));
    assert_eq!(sleep.mask().count(), 2);
}

#[test]
fn the_mask_follows_the_rows_that_are_removed() {
    let (level, random) = (index(ground(8, 1)), &mut Random::new(2));
    for len in [0, 70, 200, 260] {
        let (mut swarm, options, mut sleep) = settled(&level);
        swarm.vx.iter_mut().for_each(|vx| *vx = random.pick(&[0.0, 90.0]));
        options.step(&mut swarm, &level, Some(&mut sleep));
        let hits: HitMask = (0..len).map(|_| random.one_in(3)).collect();
        let [mut ordered, mut swapped] = [(); 2].map(|()| Vec::from_iter((0..200).map(|row| sleep.mask().get(row))));
        let mut twin = sleep.clone();
        hits.remove_from(&mut ordered);
        sleep.remove_hits(&hits);
        hits.swap_remove_from(&mut swapped);
        twin.swap_remove_hits(&hits);
        assert_eq!([sleep.mask(), twin.mask()], [&HitMask::from_iter(ordered), &HitMask::from_iter(swapped)]);
    }
}

/// A spark that panics when it is read, if it is told to.
struct Fuse(Spark, bool);

impl Particle for Fuse {
    fn circle(&self) -> Circle {
        assert!(!self.1, "a blown fuse");
        self.0.circle()
    }

    fn velocity(&self) -> [f32; 2] {
        self.0.velocity
    }

    fn set_motion(&mut self, position: [f32; 2], velocity: [f32; 2]) {
        self.0.set_motion(position, velocity);
    }
}

#[test]
fn an_edit_is_not_forgotten_in_a_step_that_panics() {
    let mut level = index(ground(8, 1));
    let (mut swarm, options, mut sleep) = settled(&level);
    level.remove(0).unwrap();
    let mut fuses = Vec::from_iter(swarm.sparks().map(|spark| Fuse(spark, true)));
    let step = Step::new(DT, DEBRIS).with_sleep(&mut sleep);
    assert!(catch_unwind(AssertUnwindSafe(|| step.with_impacts(&mut Vec::new()).run(&mut fuses, &level))).is_err());
    options.step(&mut swarm, &level, Some(&mut sleep));
    assert!(swarm.vy[0] < 0.0);
}
