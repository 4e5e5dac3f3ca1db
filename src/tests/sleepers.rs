//! Sleep skips nearly every row that lies still. With the cache lost it would skip none.

use super::common::designs::Design;
use super::common::emitter::Emitter;
use super::common::options::{LAYOUTS, Options};
use super::common::random::Random;
use super::common::scenes::DT;
use super::common::swarm::{Swarm, spark};
use super::common::{edges, ground, index};
use crate::pipeline::work::{self, Work};
use crate::{Backend, Collider, HitMask, Response, Sleep, StepTarget};

const DEBRIS: Response = Response::new(0.2, 0.6).with_gravity([0.0, -900.0]);

struct Sleepers {
    swarm: Swarm,
    options: Options,
    sleep: Sleep,
}

impl Sleepers {
    fn new(swarm: Swarm, response: Response) -> Self {
        Self { swarm, options: Options { impulse_layers: None, ..Options::new(DT, response) }, sleep: Sleep::new() }
    }

    /// A ball for each unit of a floor of 2,000, once they have all settled.
    fn on_a_floor(level: &impl StepTarget) -> Self {
        let mut sleepers = Self::new((0..2000).map(|x| spark([x as f32 + 0.5, 1.0], [0.0; 2], 0.5)).collect(), DEBRIS);
        sleepers.settle(level);
        sleepers
    }

    fn settle(&mut self, level: &impl StepTarget) {
        (0..30).for_each(|_| _ = self.awake(level));
    }

    /// Makes a step, and returns how many rows it did not skip.
    fn awake(&mut self, level: &impl StepTarget) -> usize {
        let counts = work::measure(|| _ = self.options.step(&mut self.swarm, level, Some(&mut self.sleep)));
        self.swarm.len() - counts[Work::Asleep]
    }
}

#[test]
fn in_a_running_emitter() {
    for design in Design::ALL {
        let mut emitter = Emitter::new(&design.scene(2000, 3000, 1));
        let mut sleepers = Sleepers::new(Swarm::default(), emitter.response);
        for (frame, backend) in (0..12).zip(Backend::available().cycle()) {
            emitter.emit();
            (sleepers.options.backend, sleepers.options.layout) = (backend, LAYOUTS[frame / 4]);
            sleepers.swarm = emitter.swarm;
            let skipped = 3000 - sleepers.awake(&emitter.level);
            emitter.swarm = core::mem::take(&mut sleepers.swarm);
            emitter.level.advance(DT).unwrap();
            // A row that has just come to rest is awake for one more step, and one near a mover for as long as that is.
            let (still, share) = (sleepers.sleep.mask().count(), if design == Design::Movers { 0.85 } else { 0.98 });
            let is_enough = still > 900 && skipped as f32 >= still as f32 * share;
            assert!(frame < 2 || is_enough, "{design:?}, frame {frame}: {skipped} of {still}");
        }
    }
}

#[test]
fn a_skipped_row_goes_to_no_pass() {
    // Only the general path can hold a ball in a groove that has no friction.
    let level = index([[-9.0, 9.0], [9.0, 9.0]].map(|end| Collider::capsule([0.0; 2], end, 0.0)));
    for moving in [0, 30, 200, 900] {
        let ball =
            |row| if row < moving { spark([99.0, 0.0], [1.0, 0.0], 1.0) } else { spark([0.0, 2.0], [0.0; 2], 1.0) };
        let swarm = (0..1000).map(|row| ball(row * 7 % 1000)).collect();
        let mut sleepers = Sleepers::new(swarm, Response::default().with_gravity(DEBRIS.gravity()));
        sleepers.settle(&level);
        let Sleepers { swarm, options, sleep } = &mut sleepers;
        let counts = work::measure(|| _ = options.step(swarm, &level, Some(sleep)));
        assert_eq!([counts[Work::Asleep], counts[Work::Survivor], counts[Work::General]], [1000 - moving, 0, 0]);
    }
}

#[test]
fn an_edit_or_a_mover_wakes_only_those_near_it() {
    let mut level = index(ground(125, 2));
    let mut sleepers = Sleepers::on_a_floor(&level);
    assert_eq!(sleepers.awake(&level), 0);
    assert_eq!(sleepers.awake(&level.clone()), 0);
    level.rebuild().unwrap();
    level.set_many(level.clone().iter()).unwrap();
    assert_eq!(sleepers.awake(&level), 0);

    // The cells of the map are at most an eighth of the tile's 16 units here, and the reach is about 2.
    let tile = level.remove(50).unwrap();
    level.insert(tile).unwrap();
    assert!((16..=32).contains(&sleepers.awake(&level)));
    sleepers.settle(&level);

    // Neither many movers, nor one far away, blur the map much.
    let lift = |x: f32, y: f32| Collider::new(edges(x, y, x + 8.0, y + 2.0)).with_velocity([0.0, 0.1]);
    (0..100).for_each(|number| _ = level.insert(lift(number as f32 * 20.0, 40.0)).unwrap());
    level.insert(lift(-1e6, 90.0)).unwrap();
    level.insert(lift(300.0, 2.0)).unwrap();
    for _ in 0..3 {
        assert!((8..100).contains(&sleepers.awake(&level)));
        level.advance(DT).unwrap();
    }
}

/// Friction of 9 gives the ball a flight of over four times the pull, before the wall stops it.
#[test]
fn any_edit_wakes_a_row_whose_flights_are_longer_than_its_reach() {
    for (friction, awake) in [(1.0, 0), (9.0, 1)] {
        let belt = Collider::new(edges(-99.0, -9.0, 99.0, 0.0)).with_surface_speed(900.0).with_friction(friction);
        let mut level = index([belt, Collider::new(edges(2.0, 0.0, 9.0, 9.0)).with_friction(0.0)]);
        let mut sleepers = Sleepers::new(Swarm::from_iter([spark([0.0, 1.0], [0.0; 2], 1.0)]), DEBRIS);
        sleepers.settle(&level);
        assert_eq!(sleepers.awake(&level), 0);
        level.insert(edges(500.0, 0.0, 509.0, 9.0)).unwrap();
        assert_eq!(sleepers.awake(&level), awake);
    }
}

#[test]
fn a_boulder_does_not_keep_the_dust_awake() {
    let mut level = index(ground(125, 2));
    level.insert(Collider::circle([1000.0, 50.0], 4.0).with_velocity([0.1, 0.0])).unwrap();
    let mut sleepers = Sleepers::new(Swarm::from_iter([spark([100.0, 90.0], [0.0; 2], 90.0)]), DEBRIS);
    sleepers.settle(&level);
    let dust = Sleepers::on_a_floor(&level).swarm;
    sleepers.swarm = sleepers.swarm.sparks().chain(dust.sparks()).collect();
    sleepers.settle(&level);
    assert_eq!(sleepers.awake(&level), 1);
}

#[test]
fn rows_stay_asleep_if_it_follows_their_removal() {
    let (level, random) = (index(ground(125, 2)), &mut Random::new(1));
    let mut sleepers = Sleepers::on_a_floor(&level);
    sleepers.options.friction = Some(Vec::from_iter((0..2000).map(|_| random.range(0.1, 0.9))));
    sleepers.settle(&level);
    for frame in 0..20 {
        let hits: HitMask = (0..sleepers.swarm.len()).map(|_| random.one_in(100)).collect();
        let columns = sleepers.swarm.columns().into_iter().chain(sleepers.options.columns());
        if frame % 2 == 0 {
            columns.for_each(|column| hits.remove_from(column));
            sleepers.sleep.remove_hits(&hits);
        } else {
            columns.for_each(|column| hits.swap_remove_from(column));
            sleepers.sleep.swap_remove_hits(&hits);
        }
        assert_eq!(sleepers.awake(&level), 0);
    }
}

#[test]
fn only_those_whose_impulses_are_listed_stay_awake() {
    let level =
        index(ground(125, 2).zip(0..).map(|(tile, id)| Collider::new(tile).with_layers(if id == 9 { 2 } else { 1 })));
    let mut sleepers = Sleepers::on_a_floor(&level);
    sleepers.options.impulse_layers = Some(2);
    sleepers.settle(&level);
    assert_eq!(sleepers.awake(&level), 16);
}

#[test]
fn buried_and_weightless_particles_sleep_too() {
    let level = index(ground(9, 9));
    for (y, response) in [(-70.0, DEBRIS), (30.0, Response::default()), (0.5, Response::default())] {
        let mut sleepers =
            Sleepers::new((0..99).map(|x| spark([x as f32 + 20.0, y], [0.0; 2], 1.0)).collect(), response);
        sleepers.settle(&level);
        assert_eq!(sleepers.awake(&level), 0, "at {y}");
    }
}
