//! What the first pass does for particles that have values of their own, before it searches.

use super::flight::Flight;
use super::particles::State;
use super::settings::suits_fast_paths;
use super::strip::Staging;
use super::{OwnValues, Settings};
use crate::geometry::Vec2;
use crate::index::{Cull, Steps};
use crate::lanes::{Lanes, inlined};
use crate::shapes::{is_finite_and_not_negative, is_restitution};

/// Makes survivors of those of a strip's `steps` whose `own` values are invalid, or too large for the first pass.
///
/// The search takes one pull for all. So this returns steps that have none, and go along the particles' `chords`.
#[inline(always)]
pub(super) fn screen<'a, L: Lanes>(
    steps: Steps<'a>,
    own: &OwnValues<'_>,
    settings: &Settings<'_>,
    cull: &mut Cull<'_>,
    chords: &'a mut Staging<2>,
) -> Steps<'a> {
    let [x, y, ..] = steps.columns;
    let [vx, vy] = chords.whole();
    find_chords::<L>(&{ steps }, own, settings, cull, [vx, vy]);
    Steps { columns: [x, y, &vx[..x.len()], &vy[..x.len()]], pull: [0.0; 2], ..steps }
}

fn find_chords<L: Lanes>(
    steps: &Steps<'_>,
    own: &OwnValues<'_>,
    settings: &Settings<'_>,
    cull: &mut Cull<'_>,
    [vx, vy]: [&mut [f32]; 2],
) {
    let [restitution, friction, ax, ay] = own.or_zeros(steps.len());
    L::enter(inlined!(move || {
        let (steps, shared) = (steps.trimmed(), settings.shared_rules::<L>());
        let len = steps.len();
        let (vx, vy) = (&mut vx[..len], &mut vy[..len]);
        let (restitution, friction, ax, ay) = (&restitution[..len], &friction[..len], &ax[..len], &ay[..len]);
        for at in steps.vectors::<L>() {
            let indices = at..at + L::WIDTH;
            let acceleration = Vec2::new(L::load(&ax[indices.clone()]), L::load(&ay[indices.clone()]));
            // In a lane with no gravity this chord is off by at most an underflow, which the margins cover.
            let rules = shared.accelerated(acceleration).all_falling();
            let (disc, velocity) = steps.start::<L>(at);
            let chord = Flight::unchecked(State { disc, velocity }, &rules).cast.velocity;
            chord.x.store(&mut vx[indices.clone()]);
            chord.y.store(&mut vy[indices.clone()]);
            let is_usual = suits_fast_paths(rules.pull)
                & is_restitution(L::load(&restitution[indices.clone()]))
                & is_finite_and_not_negative(L::load(&friction[indices]));
            if L::any(!is_usual) {
                cull.give_up::<L>(at, !is_usual);
            }
        }
    }));
}
