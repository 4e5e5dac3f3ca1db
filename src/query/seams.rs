//! Turning the contacts with single colliders into those with the union of the fixed ones.
//!
//! A contact is real if its point is nearer to the centre than all of the union around it. So one whose point lies on
//! another collider that is nearer still, as a corner does on the next tile, is dropped. A centre inside the union
//! keeps one contact, which leads out.

use alloc::vec::Vec;

use super::{Route, Sealed, Solid};
use crate::geometry::{Disc, Obstacle, Skin, Vec2};
use crate::index::Scene;
use crate::lanes::Lanes;
use crate::pipeline::Keyed;
use crate::{CircleSlices, Contact};

/// Colliders that come within this many units of skin of each other are joined. Their rounding is one at most.
const JOIN_UNITS: f32 = 2.0;

/// Rewrites the contacts from `start` on, which are in order.
pub(crate) fn join_seams(circles: &CircleSlices<'_>, scene: &Scene<'_>, contacts: &mut Vec<Contact>, start: usize) {
    let solid = Solid { with_one_way: true, ..Solid::walls(scene) };
    let mut known = None;
    let mut next = start;
    let mut kept = start;
    while let Some(&Contact { circle, .. }) = contacts.get(next) {
        let own = next..next + contacts[next..].iter().take_while(|contact| contact.circle == circle).count();
        let disc = circles.disc(circle as usize);
        let first = kept;
        let is_fixed = |contact: &Contact| solid.includes(&scene.colliders.obstacle(contact.rect));
        let fixed = contacts[own.clone()].iter().filter(|contact| is_fixed(contact));
        let deepest = fixed.reduce(|deepest, other| if other.depth > deepest.depth { other } else { deepest }).copied();
        let inside = deepest
            .filter(|deepest| deepest.depth >= disc.radius - tolerance(disc, &scene.colliders.obstacle(deepest.rect)));
        for at in own.clone() {
            contacts[kept] = match (contacts[at], inside) {
                (contact, _) if !is_fixed(&contact) => contact,
                (contact, Some(deepest)) if contact.rect == deepest.rect => {
                    leading_out(solid, disc, deepest, known.get_or_insert_with(Sealed::new))
                }
                (contact, None) if own.len() == 1 || !is_hidden(solid, disc, &contact) => contact,
                _ => continue,
            };
            kept += 1;
        }
        contacts[first..kept].sort_unstable_by_key(Keyed::key);
        next = own.end;
    }
    contacts.truncate(kept);
}

fn is_hidden(solid: Solid<'_>, disc: Disc<f32>, contact: &Contact) -> bool {
    let own = solid.scene.colliders.obstacle(contact.rect);
    let precedence = |obstacle: &Obstacle<f32>| obstacle.precedence(disc.center, tolerance(disc, obstacle));
    let precedence_to_beat = (precedence(&own), contact.rect);
    let mut hidden = false;
    // The other's tolerance may be the greater, but the two meet here, so they are alike unless one is far longer.
    solid.each_touching(Disc { center: contact.point.into(), radius: tolerance(disc, &own) * 2.0 }, |id, other| {
        hidden |= other.touches(disc) && (precedence(other), id) < precedence_to_beat;
    });
    hidden
}

fn tolerance(disc: Disc<f32>, obstacle: &Obstacle<f32>) -> f32 {
    let skin = Skin::at(disc.center.max_norm() + obstacle.grown(disc.radius)).against(&obstacle.core, disc.center, 0.0);
    obstacle.at_least_triangles(skin).units(JOIN_UNITS)
}

/// The contact of a centre in the union. A centre that has no way out keeps its deepest contact.
fn leading_out(solid: Solid<'_>, disc: Disc<f32>, deepest: Contact, known: &mut Sealed) -> Contact {
    let Some(exit) = solid.exit(disc.center, 0.0, deepest.rect, Route::Any, known) else { return deepest };
    if exit.id == deepest.rect
        && exit.normal == deepest.normal.into()
        && is_along(exit.displacement, exit.normal, exit.position)
    {
        return deepest;
    }
    let normal = if is_along(exit.displacement, exit.normal, exit.position) {
        exit.normal
    } else {
        exit.displacement.direction().0
    };
    let length = exit.displacement.dot(normal);
    let point = disc.center + normal * length;
    let depth = (disc.radius + length).larger(0.0);
    Contact { rect: exit.id, normal: normal.into(), point: point.into(), depth, ..deepest }
}

/// Whether a displacement is along a face's normal, to within the rounding of the position where it ends.
fn is_along(displacement: Vec2<f32>, normal: Vec2<f32>, position: Vec2<f32>) -> bool {
    displacement.dot(normal.perp()).abs()
        <= Skin::at(position.max_norm() + displacement.max_norm()).units(2.0 * JOIN_UNITS)
}
