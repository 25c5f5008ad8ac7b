//! Tables that formulas look numbers up in.

use crate::Round;

/// A table that has passed validation: it is not empty, and the `x` of its points rise.
#[derive(Debug)]
pub(crate) enum Table {
    List(Box<[f64]>),
    Points(Box<[[f64; 2]]>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Lookup {
    /// `table[x]`
    At,
    /// `position(table, x)`
    Position,
}

impl Table {
    pub(super) fn look_up(&self, lookup: Lookup, x: f64) -> f64 {
        match (self, lookup) {
            _ if x.is_nan() => x,
            // The cast saturates, which holds the low end.
            (Self::List(list), Lookup::At) => {
                list[(Round::Down.apply(x) as usize).min(list.len() - 1)]
            }
            (Self::List(list), Lookup::Position) => {
                list.partition_point(|&entry| entry - x <= Round::SNAP) as f64
            }
            (Self::Points(points), _) => {
                let next = points.partition_point(|&[at, _]| at <= x);
                let [x0, y0] = points[next.saturating_sub(1)];
                match points.get(next) {
                    Some(&[x1, y1]) if next > 0 => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
                    _ => y0,
                }
            }
        }
    }

    /// Whether `position` can search it.
    pub(super) fn is_rising_list(&self) -> bool {
        matches!(self, Self::List(list) if list.is_sorted())
    }
}
