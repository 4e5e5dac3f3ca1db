//! The bar chart of the four frames.

use std::error::Error;
use std::path::Path;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::table::{Table, rounded};

const ENTRANTS: [(&str, RGBColor); 2] =
    [("circle-rect", RGBColor(226, 92, 48)), ("tile loop", RGBColor(132, 148, 168))];

/// A panel a frame, all on one linear scale from zero. Each bar also says how many particles its entrant `lost`.
pub fn draw(path: &Path, times: &Table, lost: &Table) -> Result<(), Box<dyn Error>> {
    let page = SVGBackend::new(path, (860, 270)).into_drawing_area();
    page.fill(&WHITE)?;
    let title = "A step in a tile level: nanoseconds a particle, on one thread (less is better)";
    let page = page.margin(10, 4, 4, 4).titled(title, ("sans-serif", 21))?;
    let longest = times.rows.iter().flat_map(|(_, times)| times).copied().fold(0.0, f64::max);
    for (panel, ((frame, times), (_, lost))) in page.split_evenly((2, 2)).iter().zip(times.rows.iter().zip(&lost.rows))
    {
        let mut builder = ChartBuilder::on(panel);
        builder.margin(10).caption(frame, ("sans-serif", 18));
        let mut chart = builder.build_cartesian_2d(-0.5 * longest..1.7 * longest, -2.0..0.0)?;
        for (place, (name, colour)) in ENTRANTS.into_iter().enumerate() {
            let (time, middle, gap) = (times[place], -0.5 - place as f64, longest / 40.0);
            let label = |text: String, x, side| {
                Text::new(text, (x, middle), TextStyle::from(("sans-serif", 16)).pos(Pos::new(side, VPos::Center)))
            };
            chart.draw_series([Rectangle::new([(0.0, middle - 0.36), (time, middle + 0.36)], colour.filled())])?;
            let figures = format!("{} ({} lost)", rounded(time), lost[place]);
            chart.draw_series([label(name.into(), -gap, HPos::Right), label(figures, time + gap, HPos::Left)])?;
        }
    }
    Ok(page.present()?)
}
