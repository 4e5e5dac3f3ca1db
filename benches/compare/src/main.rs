//! Times circle-rect against what its users would otherwise pick, and checks that the answers agree. It rewrites the
//! comparison's tables in docs/performance.md, and draws docs/comparison.svg.

mod chart;
#[path = "../../../tests/common/mod.rs"]
mod common;
#[path = "../../support/features.rs"]
mod features;
mod jobs;
#[path = "../../support/options.rs"]
mod options;
#[path = "../../support/plain.rs"]
mod plain;
mod race;
mod rivals;
mod table;
#[path = "../../support/triangles.rs"]
mod triangles;

use std::error::Error;
use std::fs;
use std::path::Path;

use circle_rect::Backend;
use jobs::{crowds, frames, levels, queries, rows, single, sleep};

fn main() -> Result<(), Box<dyn Error>> {
    println!("Nanoseconds a circle, with the {} backend.\n", Backend::detect().name());
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").canonicalize()?;
    let [pile_times, pile_overlaps] = crowds::pile();
    let tables = [
        frames::against_the_tile_loop(),
        frames::lost_particles(),
        frames::designs(),
        sleep::emitters(),
        sleep::options(),
        frames::against_libraries(),
        frames::small_calls(),
        frames::two_threads(),
        frames::backends(),
        frames::features(),
        jobs::triangles::against_segments(),
        jobs::triangles::against_parry(),
        queries::pairs(),
        queries::first_impacts(),
        queries::rays(),
        queries::nearest(),
        single::one_circle_a_call(),
        crowds::pairs(),
        pile_times,
        pile_overlaps,
        levels::horde(),
        levels::builds(),
        rows::row_by_row(),
    ];
    let page = docs.join("performance.md");
    let text = tables.iter().try_fold(fs::read_to_string(&page)?, |text, table| table.replace_in(&text))?;
    fs::write(&page, text)?;
    chart::draw(&docs.join("comparison.svg"), &tables[0], &tables[1])?;
    println!("The tables and the chart are in {}.", docs.display());
    Ok(())
}
