//! A Markdown table of results, printed as it grows.

use std::ops::RangeBounds;

pub struct Table {
    /// The job, and then the columns.
    header: &'static [&'static str],
    /// NaN where an entrant cannot do the job.
    pub rows: Vec<(String, Vec<f64>)>,
    lines: Vec<String>,
}

impl Table {
    pub fn new(header: &'static [&'static str]) -> Self {
        let lines =
            vec![format!("| {} |", header.join(" | ")), format!("| --- |{}", " ---: |".repeat(header.len() - 1))];
        println!("\n{}", lines.join("\n"));
        Self { header, rows: Vec::new(), lines }
    }

    /// Adds times, and the gain of the first that there is over the fastest of the `rivals`.
    pub fn add(&mut self, scene: &str, times: &[f64], rivals: impl RangeBounds<usize>) {
        let best = times[(rivals.start_bound().cloned(), rivals.end_bound().cloned())]
            .iter()
            .copied()
            .fold(f64::NAN, f64::min);
        let ours = times.iter().find(|time| !time.is_nan()).unwrap_or(&f64::NAN);
        self.push(scene, times, times.iter().copied().map(rounded).chain([rounded(best / ours) + "x"]));
    }

    pub fn add_counts(&mut self, scene: &str, counts: &[usize]) {
        self.push(
            scene,
            &Vec::from_iter(counts.iter().map(|&count| count as f64)),
            counts.iter().map(usize::to_string),
        );
    }

    /// Adds figures that have no gain.
    pub fn add_figures(&mut self, scene: &str, figures: &[f64]) {
        self.push(scene, figures, figures.iter().copied().map(rounded));
    }

    fn push(&mut self, scene: &str, values: &[f64], cells: impl Iterator<Item = String>) {
        let line = format!("| {scene} | {} |", Vec::from_iter(cells).join(" | "));
        println!("{line}");
        self.lines.push(line);
        self.rows.push((scene.to_owned(), values.to_vec()));
    }

    /// A page with this table in place of the one for the same job.
    pub fn replace_in(&self, page: &str) -> Result<String, String> {
        let start = page
            .find(&format!("| {} |", self.header[0]))
            .ok_or(format!("the page has no table `{}`", self.header[0]))?;
        let end = page[start..].find("\n\n").map_or(page.len() - 1, |len| start + len);
        Ok([&page[..start], &self.lines.join("\n"), &page[end..]].concat())
    }
}

/// At least two significant digits.
pub fn rounded(value: f64) -> String {
    if value.is_nan() {
        "-".into()
    } else {
        format!("{value:.*}", usize::from(value < 9.95) + usize::from(value < 0.995))
    }
}
