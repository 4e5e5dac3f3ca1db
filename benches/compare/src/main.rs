//! Times circle-rect against what its users would otherwise pick, and checks that the answers agree. It rewrites the
//! comparison's tables in docs/performance.md, and draws docs/comparison.svg.

mod answers;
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

use jobs::{bullets, costs, crowds, emitters, levels, queries, rows, single, steps};

fn main() -> Result<(), Box<dyn Error>> {
    jobs::backend_named("avx2").ok_or("the comparison needs a processor with AVX2")?;
    if rivals::box2d::has_assertions() {
        return Err(
            "Box2D was built with its assertions. Run this from within the clone, whose settings turn them off".into(),
        );
    }
    println!("Nanoseconds a circle, with AVX2 unless a column says otherwise.");
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").canonicalize()?;
    let mut tables = vec![
        emitters::emitters(),
        bullets::bullets(),
        steps::lost_particles(),
        steps::against_rivals(),
        steps::small_calls(),
        costs::backends(),
        costs::features(),
        queries::pairs(),
        queries::first_impacts(),
        queries::rays(),
        queries::nearest(),
        single::one_circle_a_call(),
        rows::row_by_row(),
        crowds::pairs(),
        levels::horde(),
        levels::builds(),
    ];
    tables.extend(crowds::pile());
    let page = docs.join("performance.md");
    let text = tables.iter().try_fold(fs::read_to_string(&page)?, |text, table| table.replace_in(&text))?;
    fs::write(&page, text)?;
    chart::draw(&docs.join("comparison.svg"), [&tables[0], &tables[1]])?;
    println!("The tables and the chart are in {}.", docs.display());
    Ok(())
}
