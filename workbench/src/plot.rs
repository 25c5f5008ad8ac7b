//! A sweep as a picture.

use std::fmt::Write;

use attributes_document::readable;
use html_escape::encode_text;

use crate::Sweep;
use crate::sweep::{round_up, tidy};

/// Okabe and Ito's, which most colour-blind readers can tell apart.
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];
const DASHES: [&str; 3] = ["none", "7 4", "2 4"];
const WIDTH: f64 = 640.0;
const BOTTOM: f64 = 200.0;
const TOP: f64 = 14.0;

/// From the numbers of one axis to pixels.
struct Scale {
    numbers: [f64; 2],
    pixels: [f64; 2],
}

impl Scale {
    fn new(numbers: impl Iterator<Item = f64>, pixels: [f64; 2]) -> Self {
        let [low, high] =
            numbers.fold([f64::MAX, f64::MIN], |[low, high], it| [low.min(it), high.max(it)]);
        let margin =
            if high - low > high.abs() * 1e-12 { 0.0 } else { (high.abs() / 10.0).max(1.0) };
        Self { numbers: [(low - margin).max(f64::MIN), (high + margin).min(f64::MAX)], pixels }
    }

    /// Halved, so that it cannot overflow.
    fn half_span(&self) -> f64 {
        self.numbers[1] / 2.0 - self.numbers[0] / 2.0
    }

    fn pixel(&self, number: f64) -> f64 {
        let share = (number / 2.0 - self.numbers[0] / 2.0) / self.half_span();
        self.pixels[0] + share * (self.pixels[1] - self.pixels[0])
    }

    fn has(&self, number: f64) -> bool {
        (self.numbers[0]..=self.numbers[1]).contains(&number)
    }

    fn ticks(&self) -> Vec<f64> {
        let step = round_up(self.half_span() / 3.0);
        let first = (self.numbers[0] / step).floor();
        (0..10)
            .map(|it| tidy((first + f64::from(it)) * step, step))
            .filter(|&it| self.has(it))
            .collect()
    }
}

impl Sweep {
    /// A line for each series, with a dot where its owner is now. A page can restyle it by the classes
    /// `paper`, `grid` and `ink`.
    pub fn to_svg(&self) -> String {
        let y = Scale::new(self.series.iter().flat_map(|it| &it.values).copied(), [BOTTOM, TOP]);
        let left = 20.0
            + 7.5 * y.ticks().into_iter().map(|it| readable(it).len()).max().unwrap_or(0) as f64;
        let (x, right) = (Scale::new(self.at.iter().copied(), [left, WIDTH - 24.0]), WIDTH - 24.0);
        let height = BOTTOM + 54.0 + 20.0 * self.series.len() as f64;
        let mut svg = format!(
            "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {WIDTH} {height}' role='img' font-family='sans-serif' font-size='13'>\n\
             <rect class='paper' width='100%' height='100%' fill='#fff'/>\n"
        );
        let text = |x: f64, y: f64, anchor: &str, text: &str| {
            format!(
                "<text class='ink' x='{x:.1}' y='{y:.1}' text-anchor='{anchor}' fill='#444'>{}</text>\n",
                encode_text(text)
            )
        };
        for (tick, at) in y.ticks().into_iter().map(|it| (it, y.pixel(it))) {
            _ = writeln!(svg, "<path class='grid' d='M{left} {at:.1}H{right}' stroke='#e2e2e2'/>");
            svg += &text(left - 8.0, at + 4.0, "end", &readable(tick));
        }
        for (tick, at) in x.ticks().into_iter().map(|it| (it, x.pixel(it))) {
            _ = writeln!(svg, "<path class='grid' d='M{at:.1} {TOP}V{BOTTOM}' stroke='#e2e2e2'/>");
            svg += &text(at, BOTTOM + 18.0, "middle", &readable(tick));
        }
        svg +=
            &text((left + right) / 2.0, BOTTOM + 38.0, "middle", &format!("base of {}", self.base));
        for (place, series) in self.series.iter().enumerate() {
            let (colour, dashes) = (COLOURS[place % COLOURS.len()], DASHES[place % DASHES.len()]);
            let pen = format!(
                "fill='none' stroke='{colour}' stroke-width='2' stroke-linejoin='round' stroke-dasharray='{dashes}'"
            );
            let points = self
                .at
                .iter()
                .zip(&series.values)
                .map(|(&at, &it)| format!("{:.1},{:.1} ", x.pixel(at), y.pixel(it)));
            let legend = BOTTOM + 56.0 + 20.0 * place as f64;
            _ = writeln!(
                svg,
                "<polyline points='{}' {pen}/>\n<path d='M{left} {legend}h24' {pen}/>",
                String::from_iter(points)
            );
            svg += &text(left + 32.0, legend + 4.0, "start", &series.heading());
            if let [base, value] = series.present
                && x.has(base)
                && y.has(value)
            {
                _ = writeln!(
                    svg,
                    "<circle cx='{:.1}' cy='{:.1}' r='4.5' fill='{colour}'/>",
                    x.pixel(base),
                    y.pixel(value)
                );
            }
        }
        // To point at the plot shows its numbers, where each has a pixel of its own.
        let (rows, width) = (self.rows(readable), (right - left) / self.at.len() as f64);
        for (&at, row) in self.at.iter().zip(&rows[1..]).filter(|_| width >= 1.0) {
            let lines = Vec::from_iter(
                rows[0].iter().zip(row).map(|(heading, it)| format!("{heading}: {it}")),
            );
            let (start, title) = (x.pixel(at) - width / 2.0, lines.join("\n"));
            let area =
                format!("x='{start:.1}' y='{TOP}' width='{width:.1}' height='{}'", BOTTOM - TOP);
            _ = writeln!(
                svg,
                "<rect class='point' {area} fill-opacity='0'><title>{}</title></rect>",
                encode_text(&title)
            );
        }
        svg + "</svg>\n"
    }
}
