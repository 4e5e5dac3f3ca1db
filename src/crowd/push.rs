//! The acceleration of each particle in a substep: its gravity, the push of its neighbours, and a drag.

use alloc::vec::Vec;

use super::contacts::{Contacts, Surroundings};
use super::neighbours::NeighbourLists;
use super::slots::{Slots, load, own_values};
use crate::geometry::Vec2;
use crate::lanes::{Kernel, Lanes, Quad, inlined, vector_at_mut};
use crate::pipeline::{Schedule, Stage, runs};
use crate::step::Settings;
use crate::{Backend, Error, memory};

/// A particle gains the velocity that would take it through this share of each overlap in a substep. The tightest
/// packing of equal circles has a mode six times as stiff as one contact. With the forecast that grows without bound
/// from a third on.
const STIFFNESS: f32 = 0.3;
/// More contacts than that packing has share the stiffness of so many.
const FULL_CONTACTS: f32 = 6.0;
/// A particle that touches another is slowed by this share of its gravity. Springs alone would never let a pile rest.
const DRAG: f32 = 0.1;

/// No push makes a particle faster than the fastest that it touches, or overlapping spawns would explode. It may always
/// reach so many radii in a unit of time, or in a step if that is slower.
const GENTLE_RADII_PER_TIME: f32 = 15.0;
const GENTLE_RADII_PER_STEP: f32 = 0.25;
/// The push on a particle that a wall holds back never becomes a speed, and the wall must feel all of it. So a push may
/// go over the limit by this many radii a substep. What the level leaves of that excess is taken back afterwards.
const MAX_EXCESS: f32 = 0.125;

/// The contacts of so many vectors are summed before their pushes are worked out.
const VECTORS: usize = 8;

/// A value for each slot.
#[derive(Default)]
pub(super) struct Pushes {
    /// `[ax, ay]`, with gravity.
    pub acceleration: [Vec<f32>; 2],
    /// Zero for a particle that touches another. Under the weight of a pile, an elastic one would hop faster than the
    /// substeps can follow, and never rest.
    pub restitution: Vec<f32>,
    /// The speed limit, and by how much the acceleration alone would take the particle over that.
    limit: Vec<f32>,
    excess: Vec<f32>,
}

impl Pushes {
    /// For one substep, which has these `settings`, of a step of `dt`.
    pub fn compute(
        &mut self,
        backend: Backend,
        slots: &mut Slots,
        neighbours: &NeighbourLists,
        forecasts: &[Quad],
        settings: &Settings<'_>,
        dt: f32,
    ) -> Result<(), Error> {
        let len = slots.padded_len();
        let ([ax, ay], [_, _, vx, vy]) = (&mut self.acceleration, &mut slots.motion);
        let mut columns = [ax, ay, &mut self.restitution, &mut self.limit, &mut self.excess, vx, vy];
        columns.iter_mut().try_for_each(|column| memory::resize(column, len))?;
        let settings = &Settings { own: own_values(&slots.own), ..*settings };
        let gentle_speed = GENTLE_RADII_PER_TIME.min(GENTLE_RADII_PER_STEP / dt);
        let surroundings = Surroundings { neighbours, forecasts, rows: &slots.rows };

        let schedule = Schedule::new(backend, len, Schedule::SEARCH_PART);
        let mut columns = columns.map(|column| &mut column[..]);
        let parts = (0..len).step_by(schedule.part).map(move |first| {
            let columns = columns.each_mut().map(|column| memory::split_off_front(column, schedule.part));
            WritePushes { surroundings, settings, gentle_speed, first, columns }
        });
        schedule.for_each(parts, |part| backend.dispatch(part));
        Ok(())
    }

    /// Slows the particles that have ended the substep over their limits, by no more than the push can have added.
    pub fn take_back_excess(&self, backend: Backend, slots: &mut Slots) {
        let [_, _, vx, vy] = &mut slots.motion;
        backend.dispatch(TakeBackExcess { pushes: self, velocity: [vx, vy] });
    }
}

struct TakeBackExcess<'a> {
    pushes: &'a Pushes,
    velocity: [&'a mut [f32]; 2],
}

impl Kernel for TakeBackExcess<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { pushes: Pushes { limit, excess, .. }, velocity: [vx, vy] } = self;
        L::enter(inlined!(move || {
            for at in (0..excess.len()).step_by(L::WIDTH) {
                let excess = load::<L>(excess, at);
                if L::any(excess.positive()) {
                    let velocity = Vec2::<L>::new(load(vx, at), load(vy, at));
                    let speed = velocity.length();
                    let share = load::<L>(limit, at).larger(speed - excess) / speed;
                    let is_over = excess.positive() & share.lt(L::splat(1.0));
                    (velocity.x * share).store_where(is_over, vector_at_mut::<L, _>(vx, at));
                    (velocity.y * share).store_where(is_over, vector_at_mut::<L, _>(vy, at));
                }
            }
        }));
    }
}

/// The slots from the `first` on.
struct WritePushes<'a> {
    surroundings: Surroundings<'a>,
    settings: &'a Settings<'a>,
    /// In radii.
    gentle_speed: f32,
    first: usize,
    /// `[ax, ay, restitution, limit, excess, vx, vy]` of these slots alone.
    columns: [&'a mut [f32]; 7],
}

impl Kernel for WritePushes<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self {
            surroundings,
            settings,
            gentle_speed,
            first,
            columns: [ax, ay, restitutions, limits, excesses, vx, vy],
        } = self;
        L::enter(inlined!(move || {
            let settings = &{ *settings };
            let mut contacts = Stage::<Contacts<L>, VECTORS>::new();
            for slots in runs(0..ax.len(), VECTORS * L::WIDTH) {
                let vectors = slots.len() / L::WIDTH;
                contacts.run(
                    vectors,
                    inlined!(|vector| Contacts::of(first + slots.start + vector * L::WIDTH, surroundings)),
                );
                for vector in 0..vectors {
                    let at = slots.start + vector * L::WIDTH;
                    let velocity = Vec2::new(load(vx, at), load(vy, at));
                    let (gravity, restitution) = settings.gravity_and_restitution(first + at);
                    let touches = contacts[vector].count.positive();
                    L::select(touches, L::zero(), restitution).store(vector_at_mut::<L, _>(restitutions, at));
                    let push = Push::new(&contacts[vector], velocity, gravity, settings.dt, gentle_speed);
                    push.acceleration.x.store(vector_at_mut::<L, _>(ax, at));
                    push.acceleration.y.store(vector_at_mut::<L, _>(ay, at));
                    push.limit.store(vector_at_mut::<L, _>(limits, at));
                    push.excess.store(vector_at_mut::<L, _>(excesses, at));
                    L::zero().store_where(push.stops, vector_at_mut::<L, _>(vx, at));
                    L::zero().store_where(push.stops, vector_at_mut::<L, _>(vy, at));
                }
            }
        }));
    }
}

/// The values of [`Pushes`] for a particle a lane.
struct Push<L: Lanes> {
    acceleration: Vec2<L>,
    limit: L,
    excess: L,
    /// Where the drag holds the particle. Its velocity is then set to zero, as an acceleration would leave a trace of
    /// it.
    stops: L::Mask,
}

impl<L: Lanes> Push<L> {
    /// For a substep of some `duration`. The `gentle_speed` is in radii.
    #[inline(always)]
    fn new(contacts: &Contacts<L>, velocity: Vec2<L>, gravity: Vec2<L>, duration: f32, gentle_speed: f32) -> Self {
        let &Contacts { radius, overlap, count, top_speed_squared } = contacts;
        let (duration, per_time) = (L::splat(duration), L::splat(1.0 / duration));
        let stiffness = L::splat(STIFFNESS * FULL_CONTACTS) / count.larger(L::splat(FULL_CONTACTS));
        let pushed = velocity + gravity * duration + overlap * (stiffness * per_time);
        let speed = pushed.length();
        let slowed = speed - gravity.length() * duration.times(DRAG);
        let limit = top_speed_squared.sqrt().larger(radius.times(gentle_speed));
        let end_speed = slowed.smaller(limit + radius * per_time.times(MAX_EXCESS));
        let acceleration = (pushed * (end_speed / speed) - velocity) * per_time;

        let stops = count.positive() & slowed.le(L::zero());
        let is_pushed = count.positive() & !stops & acceleration.has_finite_norm();
        Self {
            acceleration: Vec2::select(is_pushed, acceleration, Vec2::select(stops, Vec2::zero(), gravity)),
            limit,
            excess: L::select(is_pushed, end_speed - limit, L::zero()),
            stops,
        }
    }
}
