//! Values as one base varies.

use attributes_document::readable;
use game_attributes::{Error, Failure, Reader};
use serde::Serialize;

const MAX_POINTS: f64 = 100_000.0;

/// Which values a base is to take. Whatever is left out is chosen to suit the attribute.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axis {
    /// The first. By default the attribute's `min`, or 0.
    pub from: Option<f64>,
    /// The last. By default its `max`, or a round number well above its base.
    pub to: Option<f64>,
    /// The distance between two. By default a round number.
    pub step: Option<f64>,
}

/// The values of some attributes, of some owners, as one base varies.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Sweep {
    /// The name of the attribute whose base varies.
    pub base: String,
    /// The values that it takes.
    pub at: Vec<f64>,
    /// What follows from each.
    pub series: Vec<Series>,
}

/// The values of one attribute of one owner.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Series {
    /// The name of the attribute.
    pub attribute: String,
    /// What the owner was called.
    pub owner: String,
    /// One for each value of the base.
    pub values: Vec<f64>,
    /// The base and the value as they are.
    pub present: [f64; 2],
}

impl Sweep {
    /// A sweep with no series yet, whose axis suits `owner` and by default has about so many `points`.
    ///
    /// # Errors
    ///
    /// If the attribute is unknown, or the axis has no points or more than 100,000.
    pub fn new(owner: Reader<'_>, base: &str, axis: Axis, points: u32) -> Result<Self, Failure> {
        let (now, [min, max]) = (owner.base(base)?, owner.rules().bounds(base)?);
        let reach = if now == 0.0 {
            100.0
        } else {
            round_up(now.abs() * 2.0).max(if now.fract() == 0.0 { 20.0 } else { 1.0 })
        };
        // A bound that is only there to stop an overflow is no use as an end.
        let near = |bound: &f64| bound.abs() <= reach * 100.0;
        let from = axis.from.or(min.filter(near)).unwrap_or(if now < 0.0 { -reach } else { 0.0 });
        let from = if axis.from.is_none() && axis.to.is_some_and(|to| to < from) {
            axis.to.unwrap_or(from) - reach
        } else {
            from
        };
        let to =
            axis.to.or(max.filter(|it| near(it) && *it > from)).unwrap_or(from.max(0.0) + reach);
        let step = axis
            .step
            .unwrap_or_else(|| round_up((to - from) / f64::from(points)).max(f64::MIN_POSITIVE));
        let steps = match (to - from) / step {
            _ if to < from => Err(format!("`{base}` cannot go up from {from} to {to}")),
            _ if step <= 0.0 => Err("the step must be above 0".into()),
            steps if steps < MAX_POINTS => Ok((steps - 1e-9).ceil().max(0.0) as u32),
            _ => Err(format!("that is more points than the limit of {MAX_POINTS}")),
        }?;
        let at = (0..steps).map(|it| tidy(from + f64::from(it) * step, step)).chain([to]);
        Ok(Self { base: base.into(), at: at.collect(), series: Vec::new() })
    }

    /// Adds a series for each of `attributes` of an owner, which the columns and the legend call `name`.
    ///
    /// # Errors
    ///
    /// If an attribute is unknown, or the base is derived.
    pub fn add(
        &mut self,
        name: &str,
        owner: Reader<'_>,
        attributes: &[String],
    ) -> Result<(), Error> {
        let series = |attribute: &String| {
            let present = [owner.base(&self.base)?, owner.get(attribute)?];
            Ok(Series {
                attribute: attribute.clone(),
                owner: name.into(),
                values: Vec::new(),
                present,
            })
        };
        let mut all = attributes.iter().map(series).collect::<Result<Vec<_>, Error>>()?;
        for &base in &self.at {
            let preview = owner.preview(|set| set.set_base(&self.base, base))?;
            for series in &mut all {
                series.values.push(preview.after().get(&series.attribute)?);
            }
        }
        self.series.append(&mut all);
        Ok(())
    }

    /// The headings, and then a row for each value of the base, with its numbers as `show` writes them.
    ///
    /// A heading starts with an attribute and ends with a bracket, so no spreadsheet takes it for a
    /// formula, a date or a number.
    pub fn rows(&self, show: impl Fn(f64) -> String) -> Vec<Vec<String>> {
        let headings = [format!("{} (base)", self.base)]
            .into_iter()
            .chain(self.series.iter().map(Series::heading));
        let row = |(place, &base): (usize, &f64)| {
            [base]
                .into_iter()
                .chain(self.series.iter().map(|it| it.values[place]))
                .map(&show)
                .collect()
        };
        [headings.collect()].into_iter().chain(self.at.iter().enumerate().map(row)).collect()
    }

    /// Those rows as CSV, with every digit.
    pub fn to_csv(&self) -> String {
        // Some spreadsheets part cells at a semicolon, but not between quotes.
        let mut csv = csv::WriterBuilder::new()
            .quote_style(csv::QuoteStyle::NonNumeric)
            .from_writer(Vec::new());
        self.rows(|it| it.to_string())
            .iter()
            .for_each(|row| csv.write_record(row).expect("it is in memory"));
        let text =
            String::from_utf8_lossy(&csv.into_inner().expect("it is in memory")).into_owned();
        // Without the mark, Excel reads UTF-8 as something else.
        if text.is_ascii() { text } else { format!("\u{feff}{text}") }
    }
}

impl Series {
    pub(crate) fn heading(&self) -> String {
        format!("{} ({})", self.attribute, self.owner.replace(char::is_control, " "))
    }
}

/// The next number that is 1, 2 or 5 times a power of ten.
pub(crate) fn round_up(number: f64) -> f64 {
    let power = 10f64.powf(number.log10().floor());
    let factor = [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= number * (1.0 - 1e-9));
    tidy(factor.unwrap_or(10.0) * power, power)
}

/// A multiple of `step`, without the noise of binary fractions.
pub(crate) fn tidy(number: f64, step: f64) -> f64 {
    if number.abs() < step * 1e-9 { 0.0 } else { readable(number).parse().unwrap_or(number) }
}
