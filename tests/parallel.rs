//! Any number of threads gives the bits and the order of one.

mod common;

use std::collections::HashSet;
use std::sync::{Condvar, Mutex};
use std::thread::{self, ThreadId};
use std::time::Duration;

use circle_rect::*;
use common::bits;
use common::crowds::{MIXED, Vessel, scatter};
use common::designs::Design;
use common::options::{LAYOUTS, Options};
use common::random::Random;
use common::scenes::{DT, Kind, Scene};
use common::swarm::Swarm;
use rayon::ThreadPoolBuilder;

fn queries(backend: Backend, swarm: &Swarm, target: &impl Target) -> (HitMask, Vec<bool>, Vec<Pair>, [Vec<u32>; 2]) {
    let (mut mask, mut flags, mut pairs, mut contacts, mut impacts) = (HitMask::new(), vec![], vec![], vec![], vec![]);
    backend.intersect(&swarm.circles(), target, &mut mask).unwrap();
    backend.intersect(&swarm.circles(), target, &mut flags).unwrap();
    backend.pairs(&swarm.circles(), target, &mut pairs).unwrap();
    backend.contacts(&swarm.circles(), target, &mut contacts).unwrap();
    backend.sweep(&swarm.circles(), swarm.velocity(), DT, target, &mut impacts).unwrap();
    assert!(mask.any() && !impacts.is_empty());
    let first = [bits(&contacts), bits(&impacts)].concat();
    backend.nearest(&swarm.circles(), 5.0, target, &mut contacts).unwrap();
    backend.sweep_all(&swarm.circles(), swarm.velocity(), DT, target, &mut impacts).unwrap();
    (mask, flags, pairs, [first, [bits(&contacts), bits(&impacts)].concat()])
}

#[test]
fn circles_against_each_other() {
    let [mut first, second] = [(70_001, 92), (20_000, 93)].map(|(count, seed)| scatter(count, 1.0, MIXED, seed));
    first.radius.iter_mut().step_by(999).for_each(|radius| *radius = 70.0);
    let Vessel { level, mut swarm, response, .. } = Vessel::drum(260, MIXED, 0.5, 94);
    swarm.vx.iter_mut().zip(&swarm.y).for_each(|(vx, y)| *vx = 900.0 * y.signum());
    swarm.radius.iter_mut().for_each(|radius| *radius *= 1.6);
    swarm.x.iter_mut().for_each(|x| *x *= 1.5);
    let everything = |backend: Backend| {
        let [mut within, mut between] = [(); 2].map(|()| CirclePairs::new());
        backend.self_pairs(&first.circles(), &mut within).unwrap();
        backend.cross_pairs(&first.circles(), &second.circles(), &mut between).unwrap();
        let (options, crowd, mut swarm) =
            (Options { backend, ..Options::new(DT, response) }, &mut Crowd::new(3), swarm.clone());
        let listed = options.step_in(crowd, &mut swarm, &level);
        assert!(listed.impacts.len() > 20);
        (within, between, swarm.motion_bits(), listed.bits().concat())
    };
    let expected = everything(Backend::SCALAR);
    for (backend, threads) in Backend::available().cycle().zip([3, 7, 2, 1]) {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| everything(backend.parallel())) == expected, "{backend:?}, {threads} threads");
    }
}

#[test]
fn every_verb() {
    let scene = Scene::new(Kind::Tiles, 100, 40_001, 90)
        .with_crates(20)
        .dressed(90)
        .with_movers(5, 900.0)
        .with_spinners(3, 9.0)
        .with_outliers(90);
    let many = Scene::new(Kind::Scatter, 4, 270_003, 91);
    let (level, rows) =
        (scene.index(2.5), Rects::from_iter(many.colliders.iter().map(|c| c.shape().bounds()).cycle().take(270_003)));
    let everything = |backend: Backend| {
        let (mut columns, mut structs, response) = (
            scene.swarm.clone(),
            Vec::from_iter(scene.swarm.sparks()),
            Response::new(0.5, 0.1).with_gravity([0.0, -900.0]),
        );
        let impacts = columns.step_on(backend, DT, &level, response);
        backend.step(&mut structs, DT, &level, response, &mut ()).unwrap();
        let stepped = (bits(&impacts).to_vec(), columns.motion_bits(), Swarm::from_iter(structs).motion_bits());
        (queries(backend, &scene.swarm, &level.without_seams()), queries(backend, &many.swarm, &rows), stepped)
    };
    let expected = everything(Backend::SCALAR);
    for (backend, threads) in Backend::available().cycle().zip([3, 7, 2, 1]) {
        let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| everything(backend.parallel())) == expected, "{backend:?}, {threads} threads");
    }
}

#[test]
fn a_step_with_every_option() {
    let Scene { colliders, swarm: start, .. } = Design::TwoLayers.scene(200, 25_001, 92).with_movers(2, 20.0);
    let debris = Response::new(0.0, 0.9).with_gravity([0.0, -9000.0]);
    let mut options = Options::new(DT, debris).with_any_columns(start.len(), &mut Random::new(92));
    options.impulse_layers = Some(2);
    let (mut level, mut plain, mut swarm, mut sleep) =
        (RectIndex::new(colliders).unwrap(), start.clone(), start, Sleep::new());
    let pools = [2, 3, 5, 1].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap());
    for (frame, backend) in (0..24).zip(Backend::available().cycle()) {
        let threaded = Options { backend: backend.parallel(), layout: LAYOUTS[frame / 4 % 3], ..options.clone() };
        let found = pools[frame % 4].install(|| threaded.step(&mut swarm, &level, Some(&mut sleep)));
        let before = plain.clone();
        assert!(found.bits() == options.step(&mut plain, &level, None).bits(), "frame {frame}");
        assert!(swarm.motion_bits() == plain.motion_bits() && *sleep.mask() == plain.still_since(&before));
        level.advance(DT).unwrap();
        level.remove(frame as u32 * 5).unwrap();
    }
    assert!(sleep.mask().count() > 5000);
}

/// A particle that notes which threads move it.
struct Witness<'a> {
    seen: &'a Mutex<HashSet<ThreadId>>,
    joined: &'a Condvar,
    /// It holds up its thread until so many have been seen, or one thread could finish before the next has woken.
    awaits: usize,
}

impl Particle for Witness<'_> {
    fn circle(&self) -> Circle {
        Circle::default()
    }

    fn velocity(&self) -> [f32; 2] {
        [0.0; 2]
    }

    fn set_motion(&mut self, _: [f32; 2], _: [f32; 2]) {
        let mut seen = self.seen.lock().unwrap();
        seen.insert(thread::current().id());
        self.joined.notify_all();
        drop(self.joined.wait_timeout_while(seen, Duration::from_secs(30), |seen| seen.len() < self.awaits).unwrap());
    }
}

#[test]
fn only_large_batches_on_a_parallel_backend_leave_the_calling_thread() {
    let pool = ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    let threads = |backend: Backend, rows, expected| {
        let (seen, joined) = (Mutex::default(), Condvar::new());
        let mut particles = Vec::from_iter((0..rows).map(|row| Witness {
            seen: &seen,
            joined: &joined,
            awaits: if row == 0 { expected } else { 0 },
        }));
        pool.install(|| backend.step(&mut particles, DT, &RectIndex::default(), Response::STOP, &mut ())).unwrap();
        seen.lock().unwrap().len()
    };
    let (single, parallel) = (Backend::detect(), Backend::detect().parallel());
    assert_eq!([threads(single, 100_000, 1), threads(parallel, 1000, 1), threads(parallel, 100_000, 2)], [1, 1, 2]);
}
