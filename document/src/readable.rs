//! Numbers as a person reads them.

/// `value` to 15 digits, which hides the noise of binary fractions: 0.1 + 0.2 shows as 0.3.
pub fn readable(value: f64) -> String {
    let rounded = format!("{value:.14e}").parse().ok().filter(|it: &f64| it.is_finite());
    let debug = format!("{:?}", rounded.unwrap_or(value));
    debug.trim_suffix(".0").into()
}
