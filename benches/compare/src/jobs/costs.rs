//! What a backend, an option or a kind of collider does to the time of a step.

use circle_rect::{Backend, Sleep};

use super::{PARTICLES, avx2, backend_named, designed, our_step};
use crate::common::designs::Design;
use crate::common::frames::{Frame, Phase};
use crate::common::options::{Listed, Options};
use crate::common::swarm::Swarm;
use crate::options::each_option;
use crate::race::{alone, race_steps};
use crate::table::Table;
use crate::{features, triangles};

const PHASES: [Phase; 3] = [Phase::Flying, Phase::Falling, Phase::Settled];

/// The speed of each, where the scalar path has 1.
pub fn backends() -> Table {
    let mut table = Table::new(&["gain over the scalar path", "AVX2", "AVX2 on two threads", "AVX-512", "SSE2"]);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    for phase in Phase::ALL {
        let frame = &Frame::new(&designed(Design::Tiles), phase);
        let backends = [
            Some(Backend::SCALAR),
            Some(avx2()),
            Some(avx2().parallel()),
            backend_named("avx512"),
            backend_named("wide-sse2"),
        ];
        let ([scalar, others @ ..], ends) =
            pool.install(|| race_steps([&frame.swarm; 5], backends.map(|backend| our_step(backend, frame))));
        assert!(ends.iter().all(|end| end.motion_bits() == ends[0].motion_bits()));
        table.add_ratios(&phase.name(), &others.map(|time| scalar / time));
    }
    table
}

pub fn features() -> Table {
    let mut table = Table::new(&["times as long with", "flying", "falling", "settled"]);
    let (tiles, sloped) = (designed(Design::Tiles), triangles::levels(PARTICLES));
    let [flying, falling, settled] = PHASES.map(|phase| {
        let mut costs = costs_of_options(&Frame::new(&tiles, phase));
        let mut levels = features::with_and_without(&tiles, phase);
        levels.extend(
            sloped.iter().map(|(name, scene, lines)| (*name, triangles::with_and_without(scene, lines, phase))),
        );
        for (name, frames) in &levels {
            let teams = frames.each_ref().map(|frame| our_step(Some(avx2()), frame));
            let ([with, without], _) = race_steps(frames.each_ref().map(|frame| &frame.swarm), teams);
            costs.push((name, with / without));
        }
        costs
    });
    for (at, (name, cost)) in flying.into_iter().enumerate() {
        table.add_ratios(name, &[cost, falling[at].1, settled[at].1]);
    }
    table
}

fn costs_of_options(frame: &Frame) -> Vec<(&'static str, f64)> {
    let step = |options: Options, mut sleep: Option<Sleep>| {
        let (options, mut listed) = (Options { backend: avx2(), ..options }, Listed::default());
        alone(move |swarm: &mut Swarm| options.try_step(swarm, &frame.level, sleep.as_mut(), &mut listed).unwrap())
    };
    let (plain, options) = each_option(frame);
    let others = options.into_iter().map(|(name, options)| (name, options, None));
    let cost = |(name, options, sleep)| {
        let ([with, without], ends) = race_steps([&frame.swarm; 2], [step(options, sleep), step(plain.clone(), None)]);
        assert!(ends[0].motion_bits() == ends[1].motion_bits(), "{name}");
        (name, with / without)
    };
    [("sleep", plain.clone(), Some(Sleep::new()))].into_iter().chain(others).map(cost).collect()
}
