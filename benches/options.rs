//! The options of a step: sleep in running emitters, a particle's own values, and impulses.

mod support;

use circle_rect::*;
use criterion::{Criterion, criterion_group, criterion_main};
use support::common::designs::Design;
use support::common::frames::{Frame, Phase};
use support::common::options::{Listed, Options};
use support::options::{EMITTERS, Game, each_option};
use support::{from_the_start, group};

const PARTICLES: usize = 1 << 16;

fn emitters(criterion: &mut Criterion) {
    for (name, design, chore) in EMITTERS {
        let start = Game::new(design, chore, PARTICLES);
        let mut group = group(criterion, &format!("emitter/{name}"), start.rows_played());
        let mut expected = start.clone();
        expected.play_ours(Backend::detect(), false);
        for (name, sleeps) in [("with sleep", true), ("without", false)] {
            group.bench_function(name, |bencher| {
                let mut game = start.clone();
                from_the_start(
                    bencher,
                    &mut game,
                    |game| game.clone_from(&start),
                    |game| game.play_ours(Backend::detect(), sleeps),
                );
                assert!(game.emitter.swarm.motion_bits() == expected.emitter.swarm.motion_bits());
            });
        }
    }
}

/// Each option beside the plain step, and on the scalar path.
fn options(criterion: &mut Criterion) {
    for phase in [Phase::Flying, Phase::Falling, Phase::Settled] {
        let frame @ Frame { level, swarm: start, .. } = &Frame::new(&Design::Tiles.scene(10_000, PARTICLES, 1), phase);
        let (plain, options) = each_option(frame);
        let mut expected = start.clone();
        plain.step(&mut expected, level, None);
        let jobs = options.into_iter().map(|(name, options)| (name, options, false));
        for (name, options, sleeps) in [("none", plain.clone(), false), ("sleep", plain, true)].into_iter().chain(jobs)
        {
            let mut group = group(criterion, &format!("options/{}/{name}", phase.name()), PARTICLES);
            for backend in [Backend::detect(), Backend::SCALAR] {
                let options = Options { backend, ..options.clone() };
                let (mut swarm, mut sleep, mut listed) = (start.clone(), Sleep::new(), Listed::default());
                group.bench_function(backend.name(), |bencher| {
                    from_the_start(
                        bencher,
                        &mut swarm,
                        |swarm| swarm.reset_to(start),
                        |swarm| options.try_step(swarm, level, sleeps.then_some(&mut sleep), &mut listed).unwrap(),
                    );
                    assert!(swarm.motion_bits() == expected.motion_bits());
                });
            }
        }
    }
}

criterion_group!(benches, emitters, options);
criterion_main!(benches);
