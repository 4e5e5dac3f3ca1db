//! One step of a crowd, from the caller's particles and back to them.

use super::Crowd;
use super::forecast::Forecast;
use super::slots::own_values;
use crate::index::{Features, Level, Scene};
use crate::shapes::Radii;
use crate::step::{EachRun, Lists, OwnValues, Settings};
use crate::{Backend, Error, Particles, Sleep};

/// The ordinary step, which appends to its lists.
type AgainstLevel<'a> = &'a dyn Fn(&mut Particles<'_>, &Scene<'_>, &Settings<'_>, Lists<'_>) -> Result<(), Error>;

/// A step whose arguments have been checked.
pub(crate) struct CrowdStep<'a> {
    pub backend: Backend,
    pub rows: usize,
    pub level: &'a Level<'a>,
    pub settings: &'a Settings<'a>,
    pub against_level: AgainstLevel<'a>,
}

impl CrowdStep<'_> {
    /// On an error no particle has moved.
    pub fn run(
        &self,
        crowd: &mut Crowd,
        particles: &mut dyn FnMut(EachRun<'_>),
        lists: &mut Lists<'_>,
        sleep: Option<&mut Sleep>,
    ) -> Result<(), Error> {
        if crowd.substeps == 0 {
            return Err(Error::NoSubsteps);
        }
        crowd.records.clear();
        crowd.slots.resize(self.rows)?;
        if self.rows > 0 {
            crowd.slots.load(particles, &self.settings.own)?;
            crowd.neighbours.keep_only_for(self.backend, &crowd.slots);
            crowd.forecasts.resize(self.backend, &crowd.slots)?;
            // The broad phase knows where the movers go in the whole step, so one scene serves every substep.
            Scene::with(self.level, self.settings.dt, self.rows, |scene| {
                crowd.poses.prepare(self.level, scene)?;
                (0..crowd.substeps).try_for_each(|number| self.substep(crowd, number, scene, lists))
            })?;
        }
        crowd.records.hand_over(self.rows, lists)?;

        let still = sleep.map(|sleep| sleep.wake_all(self.rows)).transpose()?;
        if self.rows > 0 {
            let is_valid = |slot: usize| Forecast::from_fields(crowd.forecasts.quads[slot]).takes_part();
            crowd.slots.store(particles, still, is_valid);
        }
        Ok(())
    }

    fn substep(&self, crowd: &mut Crowd, number: u8, scene: &Scene<'_>, lists: &Lists<'_>) -> Result<(), Error> {
        let Settings { dt, response, .. } = *self.settings;
        let settings = &Settings::new(dt / f32::from(crowd.substeps), response);
        let Crowd { substeps, slots, forecasts, neighbours, pushes, poses, records } = crowd;
        let lists_hold = neighbours.are_made() && forecasts.write(self.backend, slots, settings, Some(neighbours));
        if !lists_hold {
            neighbours.make(self.backend, slots, settings, dt)?;
            forecasts.write(self.backend, slots, settings, None);
        }
        forecasts.stir(self.backend, neighbours, lists_hold && number > 0);
        pushes.compute(self.backend, slots, neighbours, forecasts, scene, settings)?;
        for &row in &records.halted {
            // The step leaves such a particle as it is.
            pushes.acceleration[0][slots.slots_of_rows()[row as usize] as usize] = f32::NAN;
        }

        // The last substep makes up for the rounding of the others, so that it ends where `advance` takes the movers.
        let start = f64::from(settings.dt) * f64::from(number);
        let duration = if number + 1 == *substeps { (f64::from(dt) - start).max(0.0) as f32 } else { settings.dt };
        let [ax, ay] = &pushes.acceleration;
        let (restitution, friction) = (Some(&pushes.restitution[..]), own_values(&slots.own).friction);
        let own = OwnValues { restitution, friction, acceleration: Some([ax, ay]) }.slice(0..self.rows);
        let settings = &Settings { own, ..Settings::new(duration, response.with_gravity([0.0; 2])) };
        let particles = &mut Particles {
            motion: slots.motion.each_mut().map(|column| &mut column[..self.rows]),
            radii: slots.uniform_radius.map_or(Radii::Each(&slots.radius[..self.rows]), Radii::Uniform),
        };
        let colliders = &scene.colliders;
        let may_halt = response.stops() || colliders.has(Features::ABSORBS);
        (self.against_level)(particles, &poses.scene_at(start, scene), settings, records.lists(lists, may_halt))?;

        pushes.take_back_excess(self.backend, slots);
        let absorbs = |id| colliders.have::<f32>(core::num::Wrapping(id), Features::ABSORBS);
        records.end_substep(&slots.rows, start as f32, dt, |id| may_halt && (response.stops() || absorbs(id)))
    }
}
