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

/// Is shown an owner, with what columns and legends are to call it.
pub type Visit<'a> = dyn FnMut(&str, Reader<'_>) -> Result<(), Failure> + 'a;

/// The values of some attributes, of some owners, as one base varies.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    /// The name of the attribute whose base varies.
    pub(crate) base: String,
    /// The values that it takes.
    pub(crate) at: Vec<f64>,
    pub(crate) series: Vec<Series>,
}

/// The values of one attribute of one owner.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Series {
    attribute: String,
    owner: String,
    /// One for each value of the base.
    pub(crate) values: Vec<f64>,
    /// The base and the value as they are.
    pub(crate) present: [f64; 2],
    /// Each value of the base at which a formula goes wrong, and how.
    faults: Vec<(f64, String)>,
}

impl Axis {
    /// Its points, about so many by default, for an attribute with these bounds whose bases are now these.
    fn points(
        self,
        bases: &[f64],
        [min, max]: [Option<f64>; 2],
        count: u32,
    ) -> Result<Vec<f64>, String> {
        let (axis, largest) = (self, bases.iter().fold(0.0, |most, it| it.abs().max(most)));
        let is_whole = bases.iter().all(|it| it.fract() == 0.0);
        let reach = match largest {
            0.0 => 100.0,
            _ => round_up(largest * 2.0).max(if is_whole { 20.0 } else { 1.0 }),
        };
        // A bound that is only there to stop an overflow is no use as an end.
        let near = |bound: &f64| bound.abs() <= reach * 100.0;
        let from = axis.from.or(min.filter(near)).unwrap_or(if bases.iter().any(|&it| it < 0.0) {
            -reach
        } else {
            0.0
        });
        let from = if axis.from.is_none() && axis.to.is_some_and(|to| to < from) {
            axis.to.unwrap_or(from) - reach
        } else {
            from
        };
        let to = axis.to.or(max.filter(|it| near(it) && *it > from)).unwrap_or(if from < reach {
            reach
        } else {
            from + reach
        });
        let round = round_up((to - from) / f64::from(count)).max(f64::MIN_POSITIVE);
        // There is no level 1.2.
        let step =
            axis.step.unwrap_or(if is_whole && round >= 0.2 { round.max(1.0) } else { round });
        // A step of our choosing lands on round numbers.
        let origin = if axis.step.is_some() { from } else { (from / step + 1e-9).floor() * step };
        let steps = match (to - origin) / step {
            _ if to < from => Err(format!("a base cannot go up from {from} to {to}")),
            _ if step <= 0.0 => Err("the step must be above 0".into()),
            _ if to == from => return Ok(vec![from]),
            steps if steps < MAX_POINTS => Ok((steps - 1e-9).ceil().max(0.0) as u32),
            _ => Err(format!("that is more points than the limit of {MAX_POINTS}")),
        }?;
        let between = (1..steps).map(|it| tidy(origin + f64::from(it) * step, step));
        Ok([from].into_iter().chain(between).chain([to]).collect())
    }
}

impl Sweep {
    /// The sweep of `attributes` for each owner that `owners` shows. That is called twice, since the axis
    /// must suit them all. By default it has about so many `points`.
    ///
    /// # Errors
    ///
    /// If an attribute is unknown, the base is derived, or the axis has no points or more than 100,000.
    pub fn new(
        owners: impl Fn(&mut Visit<'_>) -> Result<(), Failure>,
        attributes: &[String],
        base: &str,
        axis: Axis,
        points: u32,
    ) -> Result<Self, Failure> {
        let (mut bases, mut bounds) = (Vec::new(), [None; 2]);
        owners(&mut |_, owner| {
            bounds = owner.rules().bounds(base)?;
            Ok(owner.base(base).map(|it| bases.push(it))?)
        })?;
        let at = axis.points(&bases, bounds, points)?;
        let mut sweep = Self { base: base.into(), at, series: Vec::new() };
        owners(&mut |name, owner| Ok(sweep.add(name, owner, attributes)?))?;
        Ok(sweep)
    }

    fn add(&mut self, name: &str, owner: Reader<'_>, attributes: &[String]) -> Result<(), Error> {
        let series = |attribute: &String| {
            Ok(Series {
                attribute: attribute.clone(),
                owner: name.into(),
                values: Vec::new(),
                present: [owner.base(&self.base)?, owner.get(attribute)?],
                faults: Vec::new(),
            })
        };
        let mut all = attributes.iter().map(series).collect::<Result<Vec<_>, Error>>()?;
        for &base in &self.at {
            let preview = owner.preview(|set| set.set_base(&self.base, base))?;
            for Series { attribute, values, faults, .. } in &mut all {
                values.push(preview.after().get(&*attribute)?);
                faults.extend(
                    preview.after().faults(&*attribute)?.first().map(|it| (base, it.to_string())),
                );
            }
        }
        self.series.append(&mut all);
        Ok(())
    }

    /// One for each series in which a formula goes wrong, since the value that stands in looks like any other.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.series.iter().filter_map(|series| {
            let ((at, fault), rest) = series.faults.split_first()?;
            let more = if rest.is_empty() {
                String::new()
            } else {
                format!(", and at {} more", rest.len())
            };
            Some(format!(
                "{} is faulty where `{}` is {}{more}: {fault}",
                series.heading(),
                self.base,
                readable(*at)
            ))
        })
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
        // XML has no place for the last two, and the others would turn the text around them.
        let is_unfit = |it: char| {
            it.is_control()
                || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
        };
        format!("{} ({})", self.attribute, self.owner.replace(is_unfit, " "))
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
