//! Which modifiers an explanation says that a model has counted.

use game_attributes::Verdict::{Counted, Outranked, Unread};
use game_attributes::{AttributeSet, Verdict};

use crate::rules;

/// Those of a flat 2 and a flat 3, under a model.
fn verdicts(model: &str) -> Vec<Verdict> {
    let mut set = AttributeSet::new(&rules(&format!(
        "models.own = '{model}'
        attributes = {{ level = 7, x = {{ base = 5, stacking = 'own' }} }}
        bundles.both.modifiers = [{{ attribute = 'x', value = 2 }}, {{ attribute = 'x', value = 3 }}]"
    )));
    set.attach("both").unwrap();
    set.reader().explain("x").unwrap().root().modifiers.iter().map(|it| it.verdict).collect()
}

#[test]
fn a_modifier_counts_if_any_reducer_takes_it() {
    assert_eq!(verdicts("highest(flat, 0)"), [Outranked, Counted]);
    assert_eq!(verdicts("lowest(flat, 0)"), [Counted, Outranked]);
    assert_eq!(verdicts("lowest(flat, 0) + highest(flat, 0)"), [Counted, Counted]);
}

#[test]
fn verdicts_follow_the_branch_that_the_model_took() {
    assert_eq!(verdicts("if(base == 5 and level == 7, sum(flat), 0)"), [Counted, Counted]);
    assert_eq!(verdicts("if(base == 5 and level == 7, 0, sum(flat))"), [Unread, Unread]);
}
