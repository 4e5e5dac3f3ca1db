//! The races. Each function runs one table of docs/performance.md.

pub mod bullets;
pub mod costs;
pub mod crowds;
pub mod emitters;
mod frames;
pub mod levels;
pub mod queries;
pub mod rows;
pub mod single;
pub mod steps;

use circle_rect::{Backend, Impact};

use crate::common::designs::Design;
use crate::common::frames::Frame;
use crate::common::scenes::{DT, Scene};
use crate::common::swarm::{Spark, Swarm};
use crate::race::{Entrant, Team, entrant};
use crate::rivals::parry::{self, BoxSearch, Parry};
use crate::rivals::voxels::TileVoxels;
use crate::rivals::{Level, box2d, first_impacts};

const PARTICLES: usize = 1 << 16;

pub fn backend_named(name: &str) -> Option<Backend> {
    Backend::available().find(|backend| backend.name() == name)
}

/// What most players have.
fn avx2() -> Backend {
    backend_named("avx2").unwrap()
}

/// A level as large as one of 10,000 tiles.
fn designed(design: Design) -> Scene {
    design.scene(10_000, PARTICLES, 1)
}

/// Our step on a backend, if the processor has it.
fn our_step(backend: Option<Backend>, Frame { level, response, .. }: &Frame) -> Team<'_, Swarm> {
    let step = |backend: Backend| {
        entrant(move |swarm: &mut Swarm| backend.step(&mut swarm.particles(), DT, level, *response, &mut ()).unwrap())
    };
    backend.map(step).into_iter().collect()
}

/// Lists what `first` finds for each particle within `dt`.
fn caster<'a>(
    swarm: &'a Swarm,
    dt: f32,
    mut first: impl FnMut(Spark) -> Option<(u32, f32)> + 'a,
) -> Entrant<'a, Vec<Impact>> {
    entrant(move |out| first_impacts(swarm, dt, out, &mut first))
}

/// parry2d's ways to find each particle's first impact in a frame.
fn parry_casters<'a>(level: &Level, swarm: &'a Swarm) -> Team<'a, Vec<Impact>> {
    let mut team = Team::new();
    let bodies = || Vec::from_iter(level.colliders.iter().map(parry::Body::new));
    for tree in Parry::for_box_queries(level) {
        let bodies = bodies();
        team.push(caster(swarm, DT, move |spark| tree.cast_in_box(&bodies, spark, DT)));
    }
    for build in parry::BUILDS {
        let (tree, bodies) = (Parry::new(level, build), bodies());
        team.push(caster(swarm, DT, move |spark| tree.cast_best_first(&bodies, spark, DT)));
    }
    if let Some(tiles) = TileVoxels::new(level) {
        let bodies = bodies();
        team.push(caster(swarm, DT, move |spark| tiles.cast_in_box(&bodies, spark, DT)));
    }
    team
}

/// The same for Box2D.
fn box2d_casters<'a>(level: &Level, swarm: &'a Swarm) -> Team<'a, Vec<Impact>> {
    let (tree, bodies) = (box2d::Tree::new(level), Vec::from_iter(level.colliders.iter().map(box2d::Body::new)));
    vec![caster(swarm, DT, move |spark| tree.cast(&bodies, spark, DT))]
}
