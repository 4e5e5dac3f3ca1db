//! Moving particles out of what they overlap, before their step.
//!
//! Each pass finds a particle's deepest contact and shoves it out along the normal. The shove is swept against the
//! fixed walls, so it cannot put the particle through one. If a wall blocks it, the next shove slides along that wall.

use super::encounter::Rule;
use super::findings::Finding;
use super::flights::Flight;
use super::scan::Scanner;
use crate::geometry::Vec2;
use crate::index::TILE;
use crate::lanes::Lanes;

/// Enough for a wedge, which takes five. What is left over is taken up by the next step.
const PASSES: usize = 8;

pub(super) struct PushOut<'a> {
    /// `[x, y, vx, vy, radius]`. A particle in a gap that it only just fits has its radius reduced for this step.
    columns: &'a mut [[f32; TILE]; 5],
    len: usize,
    /// The normal of the wall that blocked the last shove, or zero.
    walls: [[f32; TILE]; 2],
}

impl<'a> PushOut<'a> {
    pub fn new(columns: &'a mut [[f32; TILE]; 5], len: usize) -> Self {
        Self { columns, len, walls: [[0.0; TILE]; 2] }
    }

    pub fn run<L: Lanes>(&mut self, scanner: &mut Scanner<'_>) {
        scanner.flights.len = self.len;
        for pass in 0..PASSES {
            self.stand::<L>(scanner, pass == 0);
            scanner.scan::<L>(Rule::Deepest, 0);
            if !self.aim::<L>(scanner) {
                return;
            }
            scanner.scan::<L>(Rule::Shove, 0);
            self.shove::<L>(scanner);
        }
    }

    /// Makes a flight of no length for each particle that the last pass shoved.
    fn stand<L: Lanes>(&self, scanner: &mut Scanner<'_>, everyone: bool) {
        let (flights, dt) = (&mut scanner.flights, scanner.drift.dt);
        flights.end = 0.0;
        L::enter(
            #[inline(always)]
            || {
                for at in (0..self.len).step_by(L::WIDTH) {
                    let shoved = flights.load::<L>(at).disc.valid();
                    let flight =
                        Flight::starting(L::load_columns(self.columns.each_ref().map(|column| &column[..]), at), dt);
                    flights.set(at, Flight { velocity: Vec2::zero(), ..flight }.only(shoved | L::everywhere(everyone)));
                }
            },
        );
    }

    /// Turns each deepest contact into a flight of one unit of time. Returns whether there is any.
    fn aim<L: Lanes>(&mut self, scanner: &mut Scanner<'_>) -> bool {
        let Scanner { flights, findings, .. } = scanner;
        flights.end = 1.0;
        L::enter(
            #[inline(always)]
            || {
                let mut any = false;
                for at in (0..self.len).step_by(L::WIDTH) {
                    let (flight, contact @ Finding { rank, .. }) = (flights.load::<L>(at), findings.load::<L>(at));
                    let wall = Vec2::new(L::load(&self.walls[0][at..]), L::load(&self.walls[1][at..]));
                    let (found, shove) = (rank.lt(L::splat(f32::INFINITY)), way_out(contact, wall, flight.disc.radius));
                    let moving = found & shove.nonzero() & shove.turnable();

                    // A ball that fits a corridor exactly has no room for its skin, and would catch on every seam.
                    let snug = rank.lt(L::splat(0.0)) & !moving & contact.time.le(contact.skin.0 * L::splat(12.0));
                    let radius = L::load(&self.columns[4][at..]);
                    L::select(snug, (radius - contact.time).larger(L::splat(0.0)), radius)
                        .store(&mut self.columns[4][at..]);

                    let stride = flight.stride.larger(shove.magnitude());
                    flights.set(at, Flight { velocity: shove, stride, ..flight }.only(moving));
                    any |= L::any(moving);
                }
                any
            },
        )
    }

    /// Moves each particle as far as its shove got.
    fn shove<L: Lanes>(&mut self, scanner: &Scanner<'_>) {
        L::enter(
            #[inline(always)]
            || {
                for at in (0..self.len).step_by(L::WIDTH) {
                    let (flight, wall) = (scanner.flights.load::<L>(at), scanner.findings.load::<L>(at));
                    let blocked = wall.rank.lt(L::splat(f32::INFINITY));
                    let end = flight.after(L::select(blocked, flight.time_until(&wall), L::splat(1.0)));
                    let normal = Vec2::select(blocked, wall.normal, Vec2::zero());
                    end.x.store(&mut self.columns[0][at..]);
                    end.y.store(&mut self.columns[1][at..]);
                    normal.x.store(&mut self.walls[0][at..]);
                    normal.y.store(&mut self.walls[1][at..]);
                }
            },
        );
    }
}

/// The move that ends a contact without going into `wall`, or zero if there is none.
#[inline(always)]
fn way_out<L: Lanes>(contact: Finding<L>, wall: Vec2<L>, radius: L) -> Vec2<L> {
    let Finding { normal, time: depth, point: sidestep, skin, .. } = contact;
    let gain = normal.dot(wall.perp());
    // In a sharp wedge the slide is long, and the face that it counts on may end sooner.
    let limit = depth.larger(radius) * L::splat(2.0) + skin.0 * L::splat(64.0);
    let length = (depth / gain).within(-limit, limit);
    // Tilted off the wall, or rounding could count the slide as a move into it.
    let slide = wall.perp() * length + wall * (length.abs() * L::splat(1e-4));
    let opposed = gain.abs().lt(L::splat(1.0 / 128.0));
    Vec2::select(normal.dot(wall).lt(L::splat(0.0)), Vec2::select(opposed, sidestep, slide), normal * depth)
}
