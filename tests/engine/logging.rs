//! What is logged, and how seldom.

use game_attributes::{AttributeSet, ModifierDef, Part};

use crate::log::logged;
use crate::rules;

#[test]
fn a_fault_is_logged_once_for_all_sets_and_reads_and_can_always_be_asked_for() {
    let rules = rules("attributes = { zero = 0, top = 1, share = 'top / zero' }");
    let log = logged(|| {
        for top in 1..4 {
            let mut set = AttributeSet::new(&rules);
            set.set_base("top", top).unwrap();
            assert_eq!(set.get("share").unwrap(), 0.0);
            assert_eq!(set.faults("share").unwrap()[0].part, Part::Base);
        }
    });
    assert_eq!(log, ["<text>.toml:1:43: the base of `share` gives inf, so it counts as 0"]);
}

#[test]
fn a_faulty_default_is_logged_only_if_it_is_read() {
    let rules = rules("attributes = { count = 0, share = '1 / count' }");
    let mut set = None;
    let quiet = logged(|| {
        let set = set.insert(AttributeSet::new(&rules));
        set.set_base("count", 4).unwrap();
        assert_eq!(set.get("share").unwrap(), 0.25);
    });
    assert!(quiet.is_empty());
    assert_eq!(logged(|| _ = AttributeSet::new(&rules).get("share")).len(), 1);
}

#[test]
fn the_model_none_says_once_that_it_ignores_modifiers() {
    for value in ["5", "other"] {
        let rules =
            rules("attributes = { other = 1, fixed = { base = 3, max = 2, stacking = 'none' } }");
        let mut set = AttributeSet::new(&rules);
        assert!(logged(|| assert_eq!(set.get("fixed").unwrap(), 2.0)).is_empty());
        let log = logged(|| {
            for _ in 0..3 {
                set.attach(ModifierDef::new("fixed", value).tag("anything")).unwrap();
                assert_eq!(set.get("fixed").unwrap(), 2.0);
            }
        });
        assert_eq!(log, ["modifiers of `fixed` are ignored: its stacking model is `none`"]);
    }
}
