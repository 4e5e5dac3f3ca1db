//! Running emitters, with sleep and without, and what each option of a step costs.

use circle_rect::{Backend, HitMask, Sleep, Step};

use super::common::designs::Design;
use super::common::emitter::Emitter;
use super::common::frames::Frame;
use super::common::options::Options;
use super::common::random::Random;
use super::common::scenes::DT;

/// How many frames of an emitter are timed together.
const FRAMES: usize = 30;

/// What a game does in each frame, beside its step.
#[derive(Clone, Copy, PartialEq)]
pub enum Chore {
    None,
    /// It takes a tile out and puts it back.
    Digging,
    /// It removes one row in a hundred.
    Removal,
}

/// The name of each emitter's job, its level and its chore.
pub const EMITTERS: [(&str, Design, Chore); 7] = [
    ("tiles", Design::Tiles, Chore::None),
    ("merged", Design::Merged, Chore::None),
    ("two layers", Design::TwoLayers, Chore::None),
    ("furnished", Design::Furnished, Chore::None),
    ("movers", Design::Movers, Chore::None),
    ("tiles, digging", Design::Tiles, Chore::Digging),
    ("tiles, removing rows", Design::Tiles, Chore::Removal),
];

/// An emitter whose sleep has seen its last frames.
#[derive(Clone)]
pub struct Game {
    pub emitter: Emitter,
    chore: Chore,
    sleep: Sleep,
    spent: HitMask,
}

impl Game {
    pub fn new(design: Design, chore: Chore, particles: usize) -> Self {
        let (emitter, random) = (Emitter::new(&design.scene(10_000, particles, 1)), &mut Random::new(2));
        let spent = (0..particles).map(|_| random.one_in(100)).collect();
        let mut game = Self { emitter, chore: Chore::None, sleep: Sleep::new(), spent };
        game.play_ours(Backend::detect(), true);
        Self { chore, ..game }
    }

    /// Some frames of our step and of `advance`.
    pub fn play_ours(&mut self, backend: Backend, sleeps: bool) {
        self.play(|Self { emitter: Emitter { level, swarm, response, .. }, chore, sleep, spent }, frame| {
            if *chore == Chore::Digging {
                let tile = level.remove((frame * 7919 % level.len()) as u32).unwrap();
                level.insert(tile).unwrap();
            }
            if *chore == Chore::Removal && sleeps {
                sleep.remove_hits(spent);
            }
            let step = Step::new(DT, *response).with_backend(backend);
            if sleeps { step.with_sleep(sleep) } else { step }.run(&mut swarm.particles(), level).unwrap();
            level.advance(DT).unwrap();
        });
    }

    /// Some frames of any `step`, which is told the number of each.
    pub fn play(&mut self, step: impl Fn(&mut Self, usize)) {
        for frame in 0..FRAMES {
            self.emitter.emit();
            if self.chore == Chore::Removal {
                self.emitter.swarm.columns().into_iter().for_each(|column| self.spent.remove_from(column));
            }
            step(self, frame);
        }
    }

    /// The rows of all the frames of one play together.
    pub fn rows_played(&self) -> usize {
        let (mut game, rows) = (self.clone(), std::cell::Cell::new(0));
        game.play(|game, _| rows.set(rows.get() + game.emitter.swarm.len()));
        rows.get()
    }
}

/// The step of a `frame` with no options, and then by name with each. None changes what the particles do.
pub fn each_option(frame: &Frame) -> (Options, [(&'static str, Options); 3]) {
    let plain = Options { lists_impacts: false, impulse_layers: None, ..Options::new(DT, frame.response) };
    let column = |value| vec![value; frame.swarm.len()];
    let columns = Options {
        restitution: Some(column(frame.response.restitution())),
        friction: Some(column(frame.response.friction())),
        acceleration: Some([column(0.0), column(0.0)]),
        ..plain.clone()
    };
    let impacts = Options { lists_impacts: true, ..plain.clone() };
    let impulses = Options { impulse_layers: Some(u32::MAX), ..plain.clone() };
    (plain, [("its own bounce and wind for each particle", columns), ("impacts", impacts), ("every impulse", impulses)])
}
