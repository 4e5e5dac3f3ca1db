//! Circles against each other, on each backend: the pairs, and a crowd that rests, flows or turns.

mod support;

use circle_rect::*;
use criterion::{Criterion, criterion_group, criterion_main};
use support::common::crowds::{EQUAL, MIXED, SCATTERS, Vessel, scatter};
use support::{from_the_start, group};

const SUBSTEPS: u8 = 12;
/// A turn is so many frames, as the lists of neighbours last from one to the next.
const FRAMES: usize = 4;

/// The scalar path first, with a name for each.
fn backends() -> Vec<(&'static str, Backend)> {
    let all = Backend::available().map(|backend| (backend.name(), backend));
    #[cfg(feature = "parallel")]
    let all = all.chain([("threads", Backend::detect().parallel())]);
    all.collect()
}

fn race(
    criterion: &mut Criterion,
    name: &str,
    circles: usize,
    find: impl Fn(Backend, &mut CirclePairs) -> Result<(), Error>,
) {
    let (mut group, mut expected) = (group(criterion, name, circles), CirclePairs::new());
    find(Backend::SCALAR, &mut expected).unwrap();
    for (name, backend) in backends() {
        let mut pairs = CirclePairs::new();
        group.bench_function(name, |bencher| {
            bencher.iter(|| find(backend, &mut pairs).unwrap());
            assert!(pairs == expected);
        });
    }
}

fn pairs(criterion: &mut Criterion) {
    for count in [100_000, 1_000_000] {
        for (name, cover, radii) in SCATTERS {
            let swarm = scatter(count, cover, radii, 1);
            race(criterion, &format!("self pairs/{count}/{name}"), count, |backend, out| {
                backend.self_pairs(&swarm.circles(), out)
            });
        }
    }

    let count = 100_000;
    let bullets = scatter(count, 0.1, EQUAL, 2);
    let mut odd = bullets.clone();
    (odd.radius[0], odd.x[1]) = (120.0, 1e7);
    race(criterion, "self pairs/a giant and a stray", count, |backend, out| backend.self_pairs(&odd.circles(), out));
    for others in [10, 1000, count] {
        let all = scatter(count, 0.1, MIXED, 3);
        let enemies = all.circles().chunks(others).next().unwrap();
        race(criterion, &format!("cross pairs/against {others}"), count, |backend, out| {
            backend.cross_pairs(&bullets.circles(), &enemies, out)
        });
    }
}

fn crowds(criterion: &mut Criterion) {
    // The name, the frames that are played first, and the scene. Those are made only if they are asked for.
    type Job = (&'static str, usize, fn() -> Vessel);
    let jobs: [Job; 7] = [
        ("a pile that lands", 40, || Vessel::pile([200, 50], EQUAL, 4)),
        ("a pile at rest", 300, || Vessel::pile([200, 50], EQUAL, 4)),
        ("a mixed pile at rest", 300, || Vessel::pile([200, 50], MIXED, 4)),
        ("an hourglass", 180, || Vessel::hourglass([100, 100], EQUAL, 5)),
        ("a drum", 180, || Vessel::drum(100, EQUAL, 0.5, 6)),
        ("a pile of 100,000 that lands", 40, || Vessel::pile([2000, 50], EQUAL, 7)),
        ("a pile of a million that lands", 40, || Vessel::pile([20_000, 50], EQUAL, 8)),
    ];
    for (name, frames_before, make) in jobs {
        let start = std::cell::LazyCell::new(|| {
            let mut vessel = make();
            vessel.play(frames_before, &mut Crowd::new(SUBSTEPS), Backend::detect());
            vessel
        });
        let (rows, mut expected) = (make().swarm.len(), None);
        let mut group = group(criterion, &format!("crowd/{name}"), FRAMES * rows);
        // The slow backends would take minutes over a million.
        for (name, backend) in
            backends().into_iter().filter(|(_, backend)| rows < 500_000 || backend.name() == Backend::detect().name())
        {
            let crowd = &mut Crowd::new(SUBSTEPS);
            group.bench_function(name, |bencher| {
                let mut vessel = start.clone();
                from_the_start(
                    bencher,
                    &mut vessel,
                    |vessel| vessel.clone_from(&start),
                    |vessel| vessel.play(FRAMES, crowd, backend),
                );
                assert!(*expected.get_or_insert(vessel.swarm.motion_bits()) == vessel.swarm.motion_bits());
            });
        }
    }
}

criterion_group!(benches, pairs, crowds);
criterion_main!(benches);
