//! The bar chart in the README.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::race::{Row, rounded};

const SCENES: [&str; 4] = ["1,000 boxes", "100,000 boxes", "10,000 tiles", "1,000 rotated"];
const OURS: RGBColor = RGBColor(226, 92, 48);
const THEIRS: RGBColor = RGBColor(132, 148, 168);

/// A panel a scene, each on a linear scale from zero.
pub fn draw(path: &Path, rows: &[Row]) -> Result<(), Box<dyn Error>> {
    let page = SVGBackend::new(path, (860, 380)).into_drawing_area();
    page.fill(&WHITE)?;
    let page = page
        .margin(10, 4, 4, 4)
        .titled("All touching pairs: nanoseconds a particle, on one thread (less is better)", ("sans-serif", 21))?;
    let shown = rows.iter().filter(|row| SCENES.contains(&row.scene.as_str()));
    for (panel, row) in page.split_evenly((2, 2)).iter().zip(shown) {
        let bars: Vec<_> = row.times.iter().filter_map(|&(name, time)| Some((name, time?))).collect();
        let longest = bars.iter().map(|bar| bar.1).fold(0.0, f64::max);
        let mut builder = ChartBuilder::on(panel);
        builder.margin(10).caption(&row.scene, ("sans-serif", 18));
        let mut chart = builder.build_cartesian_2d(-0.7 * longest..1.15 * longest, -(bars.len() as f64)..0.0)?;
        for (place, &(name, time)) in bars.iter().enumerate() {
            let (middle, gap, colour) = (-0.5 - place as f64, longest / 50.0, if place == 0 { OURS } else { THEIRS });
            let label = |text: String, x, side| {
                Text::new(text, (x, middle), TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center)))
            };
            chart.draw_series([Rectangle::new([(0.0, middle - 0.36), (time, middle + 0.36)], colour.filled())])?;
            chart.draw_series([
                label(name.into(), -gap, HPos::Right),
                label(rounded(Some(time)), time + gap, HPos::Left),
            ])?;
        }
    }
    Ok(page.present()?)
}
