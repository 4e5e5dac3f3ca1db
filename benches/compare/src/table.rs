//! A Markdown table of results, printed as it grows.

use std::ops::RangeBounds;

pub struct Table {
    /// The job, and then the columns.
    pub header: Vec<&'static str>,
    /// NaN where an entrant cannot do the job.
    pub rows: Vec<(String, Vec<f64>)>,
    lines: Vec<String>,
}

impl Table {
    pub fn new(header: &[&'static str]) -> Self {
        let lines =
            vec![format!("| {} |", header.join(" | ")), format!("| --- |{}", " ---: |".repeat(header.len() - 1))];
        println!("\n{}", lines.join("\n"));
        Self { header: header.to_vec(), rows: Vec::new(), lines }
    }

    /// Adds times, and the gain of the first over the fastest of the `rivals`. That goes in the column called so.
    pub fn add(&mut self, scene: &str, times: &[f64], rivals: impl RangeBounds<usize>) {
        let rivals = &times[(rivals.start_bound().cloned(), rivals.end_bound().cloned())];
        let gain = rivals.iter().copied().fold(f64::NAN, f64::min) / times[0];
        let mut cells = Vec::from_iter(times.iter().copied().map(rounded));
        cells.insert(self.header[1..].iter().position(|&name| name == "gain").unwrap(), ratio(gain));
        self.push(scene, times, cells);
    }

    pub fn add_counts(&mut self, scene: &str, counts: &[usize]) {
        let values = Vec::from_iter(counts.iter().map(|&count| count as f64));
        self.push(scene, &values, counts.iter().map(usize::to_string).collect());
    }

    /// Adds figures that have no gain.
    pub fn add_figures(&mut self, scene: &str, figures: &[f64]) {
        self.push(scene, figures, figures.iter().copied().map(rounded).collect());
    }

    pub fn add_ratios(&mut self, scene: &str, ratios: &[f64]) {
        self.push(scene, ratios, ratios.iter().copied().map(ratio).collect());
    }

    fn push(&mut self, scene: &str, values: &[f64], cells: Vec<String>) {
        let line = format!("| {scene} | {} |", cells.join(" | "));
        println!("{line}");
        self.lines.push(line);
        self.rows.push((scene.to_owned(), values.to_vec()));
    }

    /// A page with this table in place of the one for the same job.
    pub fn replace_in(&self, page: &str) -> Result<String, String> {
        let start = page
            .find(&format!("\n\n| {} |", self.header[0]))
            .ok_or(format!("the page has no table `{}`", self.header[0]))?
            + 2;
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

fn ratio(value: f64) -> String {
    rounded(value) + if value.is_nan() { "" } else { "x" }
}
