//! A whole step for a tile of particles: push out, sweep, bounce, and go on.
//!
//! Every particle is first moved as if it met nothing. Those that do meet something are packed together and go round
//! again, so each round runs on full vectors however few or many collide. Those that start in overlap are set aside,
//! pushed out, and then fly as a tile of their own.

use alloc::vec::Vec;

use super::bounces::{Bounces, Motion};
use super::encounter::Rule;
use super::flights::Flight;
use super::log::Log;
use super::particle_batch::EachTile;
use super::push_out::PushOut;
use super::scan::Scanner;
use super::scene::Scene;
use super::tiles::RadiusColumn;
use crate::index::{Candidates, Drift, TILE};
use crate::lanes::{Kernel, Lanes};
use crate::{Error, Impact, Response};

/// Steps the tiles that `particles` gives, the first of which starts at row `first` of the call.
pub(super) struct Step<'a> {
    pub particles: &'a mut dyn FnMut(EachTile<'_>),
    pub first: usize,
    pub scene: &'a Scene<'a>,
    pub drift: Drift<'a>,
    pub response: Response,
    pub out: Option<&'a mut Vec<Impact>>,
}

impl Kernel for Step<'_> {
    type Output = Result<(), Error>;

    fn run<L: Lanes>(self) -> Self::Output {
        // Not in a tuple, through which an unoptimised build would copy them twice, each time to new stack.
        let mut scanner = Scanner::new(self.scene, self.drift);
        let mut bounces = Bounces::new(self.response);
        let (mut log, mut radii, mut first) = (Log::new(self.out), RadiusColumn::new(), self.first as u32);
        let rule = if self.response.stops() { Rule::Stop } else { Rule::BounceOrPush };
        (self.particles)(&mut |tile| {
            let len = tile.len();
            let (radius, mut motion) = (radii.of(tile.radii, len), tile.motion);
            log.start_tile();
            scanner.findings.bound_for(log.impacts());
            launch::<L>(&mut scanner, &mut motion, radius, rule);
            if scanner.findings.any_negative {
                with_push_out::<L>(&mut scanner, &mut bounces, &mut motion, &mut log, first);
            } else {
                bounces.play::<L>(&mut scanner, &mut motion, &mut log, |row| first + row);
            }
            first += len as u32;
        });
        log.finish()
    }
}

/// Moves a tile as if it met nothing, and scans what it does meet.
fn launch<L: Lanes>(scanner: &mut Scanner<'_>, motion: &mut Motion<'_>, radius: &[f32], rule: Rule) {
    let (flights, dt) = (&mut scanner.flights, scanner.drift.dt);
    (flights.len, flights.end) = (radius.len(), dt);
    let [x, y, vx, vy] = motion.each_mut().map(|column| &mut column[..radius.len()]);
    L::enter(
        #[inline(always)]
        move || {
            for at in (0..radius.len()).step_by(L::WIDTH) {
                let flight = Flight::starting(L::load_columns([x, y, vx, vy, radius], at), dt);
                flights.set(at, flight);
                let end = flight.after(L::splat(dt));
                end.x.store_clipped(x, at);
                end.y.store_clipped(y, at);
            }
        },
    );
    scanner.scan::<L>(rule, 0);
}

/// The rest of the step for a launched tile in which some particles start in overlap. A function of its own, so that
/// other tiles do not pay for its stack.
#[inline(never)]
fn with_push_out<L: Lanes>(
    scanner: &mut Scanner<'_>,
    bounces: &mut Bounces,
    motion: &mut Motion<'_>,
    log: &mut Log<'_>,
    first: u32,
) {
    let mut overlapping = Candidates::new();
    scanner.findings.list::<L>(scanner.flights.len, [f32::NEG_INFINITY, 0.0], &mut overlapping);
    let rows = &overlapping.rows[..overlapping.len];
    let mut aside = [[0.0; TILE]; 5];
    for (slot, &row) in rows.iter().enumerate() {
        let Flight { disc, velocity, .. } = scanner.flights.gather::<f32>(&[row]);
        for (column, value) in aside.iter_mut().zip([disc.center.x, disc.center.y, velocity.x, velocity.y, disc.radius])
        {
            column[slot] = value;
        }
    }
    bounces.play::<L>(scanner, motion, log, |row| first + row);

    PushOut::new(&mut aside, rows.len()).run::<L>(scanner);
    let [x, y, vx, vy, radius] = aside.each_mut().map(|column| &mut column[..rows.len()]);
    let mut pushed = [x, y, vx, vy];
    launch::<L>(scanner, &mut pushed, radius, Rule::Bounce);
    bounces.play::<L>(scanner, &mut pushed, log, |slot| first + rows[slot as usize]);
    for (column, pushed) in motion.iter_mut().zip(pushed) {
        rows.iter().zip(pushed).for_each(|(&row, value)| column[row as usize] = *value);
    }
}
