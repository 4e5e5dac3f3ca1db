//! The [push](super::push) of every slot, in the columns that the step takes.

use alloc::vec::Vec;

use super::contacts::{Contacts, Surroundings};
use super::forecast::Forecasts;
use super::limits::Limits;
use super::neighbours::NeighbourLists;
use super::push::{Pace, Push};
use super::slots::{Slots, load, own_values, store};
use super::towers::toppling;
use crate::geometry::Vec2;
use crate::index::Scene;
use crate::lanes::{Kernel, Lanes, inlined, unrolled, unswitched, vector_at_mut, vectors};
use crate::memory::ShortList;
use crate::pipeline::{Schedule, Stage};
use crate::shapes::Radii;
use crate::step::Settings;
use crate::{Backend, Error, memory};

/// The contacts of so many vectors are summed before their pushes are worked out.
const VECTORS: usize = 8;

#[derive(Default)]
pub(super) struct Pushes {
    /// `[ax, ay]`, with gravity.
    pub acceleration: [Vec<f32>; 2],
    /// Zero for a particle that touches another. Under the weight of a pile, an elastic one would hop faster than the
    /// substeps can follow, and never rest.
    pub restitution: Vec<f32>,
    excess: [Vec<f32>; 2],
    /// Their [fields](Limits::fields), which are written only for the vectors that have any excess.
    limits: [Vec<f32>; 7],
}

impl Pushes {
    /// For one substep, which has these `settings`, of the step of a `scene`.
    pub fn compute(
        &mut self,
        backend: Backend,
        slots: &mut Slots,
        neighbours: &NeighbourLists,
        forecasts: &Forecasts,
        scene: &Scene<'_>,
        settings: &Settings<'_>,
    ) -> Result<(), Error> {
        let len = slots.padded_len();
        let Self { acceleration: [ax, ay], restitution, excess: [excess_x, excess_y], limits } = self;
        let [a, b, c, d, e, f, g] = limits;
        let [_, _, vx, vy] = &mut slots.motion;
        let mut columns = [ax, ay, restitution, excess_x, excess_y, vx, vy, a, b, c, d, e, f, g];
        columns.iter_mut().try_for_each(|column| memory::resize(column, len))?;
        let settings = &Settings { own: own_values(&slots.own), ..*settings };
        let radii = slots.uniform_radius.map_or(Radii::Each(&slots.radius), Radii::Uniform);
        let surroundings = Surroundings { neighbours, forecasts: &forecasts.quads, radii, rows: &slots.rows };

        let schedule = Schedule::new(backend, len, Schedule::SEARCH_PART);
        let mut columns = columns.map(|column| &mut column[..]);
        let parts = (0..len).step_by(schedule.part).map(move |first| {
            let columns = columns.each_mut().map(|column| memory::split_off_front(column, schedule.part));
            WritePushes { surroundings, stirred: &forecasts.stirred, scene, settings, first, columns }
        });
        schedule.for_each(parts, |part| backend.dispatch(part));
        Ok(())
    }

    /// After the substep.
    pub fn take_back_excess(&self, backend: Backend, slots: &mut Slots) {
        let [_, _, vx, vy] = &mut slots.motion;
        backend.dispatch(TakeBackExcess { pushes: self, velocity: [vx, vy] });
    }
}

/// The slots from the `first` on.
struct WritePushes<'a> {
    surroundings: Surroundings<'a>,
    /// For each vector of the whole crowd, whether its pushes may have changed.
    stirred: &'a [bool],
    scene: &'a Scene<'a>,
    settings: &'a Settings<'a>,
    first: usize,
    /// The acceleration, the restitution, the excess, the velocity and the limits, for these slots alone.
    columns: [&'a mut [f32]; 14],
}

impl Kernel for WritePushes<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { surroundings, stirred, scene, settings, first, columns } = self;
        let pace = Pace::new(settings.dt, scene.dt);
        let [ax, ay, restitutions, excess_x, excess_y, vx, vy, mut limit_columns @ ..] = columns;
        let contacts = &mut Stage::<Contacts<L>, VECTORS>::new();
        let mut starts = (first..first + ax.len()).step_by(L::WIDTH).filter(|slot| stirred[slot / L::WIDTH]).peekable();
        while starts.peek().is_some() {
            let mut together = ShortList::<usize, VECTORS>::default();
            starts.by_ref().take(VECTORS).for_each(|slot| together.push(slot));
            sum_contacts(contacts, &together, surroundings);
            L::enter(inlined!(|| {
                for (vector, slot) in together.iter().enumerate() {
                    let (at, contacts) = (slot - first, &mut contacts[vector]);
                    let velocity = Vec2::new(load(vx, at), load(vy, at));
                    if let Some(more) = toppling(scene, contacts, velocity) {
                        contacts.overlap = contacts.overlap + more;
                    }
                    let (gravity, restitution) = settings.gravity_and_restitution(*slot);
                    let Push { velocity, acceleration, limits, excess } = Push::new(contacts, velocity, gravity, pace);
                    store(acceleration.x, ax, at);
                    store(acceleration.y, ay, at);
                    store(L::select(contacts.count.positive(), L::zero(), restitution), restitutions, at);
                    store(velocity.x, vx, at);
                    store(velocity.y, vy, at);
                    store(excess.x, excess_x, at);
                    store(excess.y, excess_y, at);
                    if L::any(excess.nonzero()) {
                        unrolled::<7>(inlined!(|field| store(limits.fields()[field], limit_columns[field], at)));
                    }
                }
            }));
        }
    }
}

/// For the vectors of slots that have these `starts`. A batch with one radius has a loop that gathers none.
#[inline(always)]
fn sum_contacts<L: Lanes>(
    contacts: &mut Stage<Contacts<L>, VECTORS>,
    starts: &[usize],
    surroundings: Surroundings<'_>,
) {
    let (shared, each) = match surroundings.radii {
        Radii::Uniform(radius) => (Some(radius), &[][..]),
        Radii::Each(radii) => (None, radii),
    };
    L::enter(inlined!(move || {
        unswitched::<L, _>(
            shared.is_some(),
            inlined!(|is_uniform| {
                let radii = if is_uniform { Radii::Uniform(shared.unwrap_or_default()) } else { Radii::Each(each) };
                let surroundings = Surroundings { radii, ..surroundings };
                contacts.run(starts.len(), inlined!(|vector| Contacts::of(starts[vector], surroundings)));
            }),
        );
    }));
}

struct TakeBackExcess<'a> {
    pushes: &'a Pushes,
    velocity: [&'a mut [f32]; 2],
}

impl Kernel for TakeBackExcess<'_> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { pushes: Pushes { limits, excess: [excess_x, excess_y], .. }, velocity: [vx, vy] } = self;
        L::enter(inlined!(move || {
            for at in (0..vx.len()).step_by(L::WIDTH) {
                let excess = Vec2::<L>::new(load(excess_x, at), load(excess_y, at));
                if L::any(excess.nonzero()) {
                    let limits = Limits::from_fields(vectors(inlined!(|field| load(&limits[field], at))));
                    let velocity = limits.without_excess(Vec2::new(load(vx, at), load(vy, at)), excess);
                    velocity.x.store_where(excess.nonzero(), vector_at_mut::<L, _>(vx, at));
                    velocity.y.store_where(excess.nonzero(), vector_at_mut::<L, _>(vy, at));
                }
            }
        }));
    }
}
