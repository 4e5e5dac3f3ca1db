//! The races. Each function runs one table of docs/performance.md.

pub mod crowds;
pub mod frames;
pub mod levels;
pub mod queries;
pub mod rows;
pub mod single;
pub mod sleep;
pub mod triangles;

use circle_rect::Impact;

use crate::common::scenes::{DT, Kind, Scene};
use crate::common::swarm::Swarm;
use crate::race::{Entrant, entrant};
use crate::rivals::parry::{self, Parry};
use crate::rivals::{Level, box2d, first_impacts};

const PARTICLES: usize = 1 << 16;

/// Rooms and passages dug out of 10,000 tiles.
fn tile_level() -> Scene {
    Scene::new(Kind::Tiles, 10_000, PARTICLES, 1).in_flight()
}

/// How many ways parry2d and Box2D have among the [`casters`].
const CASTERS: [usize; 2] = [parry::BOX_WAYS + parry::BUILDS.len(), 1];

/// The libraries' ways to find each particle's first impact in a frame.
fn casters<'a>(level: &Level, swarm: &'a Swarm) -> Vec<Entrant<'a, Vec<Impact>>> {
    let mut entrants = parry_casters(level, swarm);
    let (tree, bodies) = (box2d::Tree::new(level), Vec::from_iter(level.colliders.iter().map(box2d::Body::new)));
    entrants.push(entrant(move |out| first_impacts(swarm, DT, out, |spark| tree.cast(&bodies, spark, DT))));
    entrants
}

fn parry_casters<'a>(level: &Level, swarm: &'a Swarm) -> Vec<Entrant<'a, Vec<Impact>>> {
    let mut entrants = Vec::new();
    let bodies = || Vec::from_iter(level.colliders.iter().map(parry::Body::new));
    for tree in Parry::for_box_queries(level) {
        let bodies = bodies();
        entrants.push(entrant(move |out| first_impacts(swarm, DT, out, |spark| tree.cast_in_box(&bodies, spark, DT))));
    }
    for build in parry::BUILDS {
        let (tree, bodies) = (Parry::new(level, build), bodies());
        entrants
            .push(entrant(move |out| first_impacts(swarm, DT, out, |spark| tree.cast_best_first(&bodies, spark, DT))));
    }
    entrants
}
