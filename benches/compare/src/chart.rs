//! The bar chart of the emitters and the bullets.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::table::{Table, rounded};

const LEVELS: [&str; 3] = ["tiles", "furnished", "movers"];
const BARS: [(&str, RGBColor); 3] = [
    ("with sleep", RGBColor(226, 92, 48)),
    ("without sleep", RGBColor(244, 176, 132)),
    ("tile loop", RGBColor(132, 148, 168)),
];

/// A row of panels for each of the `jobs`, and a column for each level, all on one linear scale from zero.
pub fn draw(path: &Path, jobs: [&Table; 2]) -> Result<(), Box<dyn Error>> {
    let page = SVGBackend::new(path, (900, 290)).into_drawing_area();
    page.fill(&WHITE)?;
    let title = "Nanoseconds a particle, with AVX2 on one thread (less is better)";
    let page = page.margin(10, 4, 4, 4).titled(title, ("sans-serif", 21))?;
    let panels = jobs.map(|job| {
        LEVELS.map(|level| {
            let (_, times) = job.rows.iter().find(|(scene, _)| scene == level).unwrap();
            let time = |name| times[job.header[1..].iter().position(|&column| column == name).unwrap()];
            (format!("{}: {level}", job.header[0]), BARS.map(|(name, _)| time(name)))
        })
    });
    let longest = panels.iter().flatten().flat_map(|(_, times)| times).copied().fold(0.0, f64::max);
    for (area, (caption, times)) in page.split_evenly((2, 3)).iter().zip(panels.iter().flatten()) {
        let mut builder = ChartBuilder::on(area);
        builder.margin(10).caption(caption, ("sans-serif", 18));
        let mut chart = builder.build_cartesian_2d(-0.7 * longest..1.2 * longest, -3.0..0.0)?;
        for (place, (name, colour)) in BARS.into_iter().enumerate() {
            let (time, middle, space) = (times[place], -0.5 - place as f64, longest / 30.0);
            let label = |text: String, x, side| {
                Text::new(text, (x, middle), TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center)))
            };
            chart.draw_series([Rectangle::new([(0.0, middle - 0.36), (time, middle + 0.36)], colour.filled())])?;
            chart.draw_series([
                label(name.into(), -space, HPos::Right),
                label(rounded(time), time + space, HPos::Left),
            ])?;
        }
    }
    Ok(page.present()?)
}
