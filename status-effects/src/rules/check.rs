//! The one validation of a status, from a file or from code.

use attributes_document::Check;

use super::{MAX_PARTS, Per, Stacking, StatusDef, StatusRules, Trigger};

impl StatusRules {
    pub(super) fn check(&self, it: &StatusDef, check: &mut Check<'_>) {
        application(it.magnitude, it.duration, check);
        timing(it, check);
        stacking(it, check);
        for name in it.blocks.iter().chain(&it.removes).filter(|name| self.know_tag(name).is_err())
        {
            check.unknown("status or label", name, self.tags());
        }
        if let Some(diminishing) = &it.diminishing {
            let mut check = check.at("diminishing");
            diminishing.factors.iter().for_each(|&it| _ = check.within("factors", it, 0.0..=1.0));
            if diminishing.factors.is_empty() {
                check.refuse("factors", "is empty");
            }
        }
        for (when, trigger) in &it.triggers {
            let (key, _) = Trigger::KEYS[*when as usize];
            let never = match when {
                Trigger::Tick => it.period.is_none().then_some("it has no `period`"),
                Trigger::MaxStacks => {
                    (!matches!(it.stacking, Stacking::Stack | Stacking::Independent))
                        .then_some("its `stacking` makes no stacks")
                }
                _ => None,
            };
            never
                .into_iter()
                .for_each(|why| check.refuse(key, format_args!("can never happen: {why}")));
            let mut check = check.at(key);
            if !self.0.by_name.contains_key(trigger.status.as_str()) {
                check.unknown("status", &trigger.status, self.statuses());
            }
            application(trigger.magnitude.unwrap_or(0.0), trigger.duration, &mut check);
            trigger.stacks.map(|stacks| check.within("stacks", stacks, 1..=u32::MAX));
        }
    }
}

fn application(magnitude: f64, duration: Option<u64>, check: &mut Check<'_>) {
    if !magnitude.is_finite() {
        check.refuse("magnitude", format_args!("is {magnitude}, which is not finite"));
    }
    if duration == Some(0) {
        check.refuse("duration", "is 0, and must be at least 1 tick");
    }
}

fn timing(it: &StatusDef, check: &mut Check<'_>) {
    match (it.period, it.duration) {
        (Some(0), _) => check.refuse("period", "is 0, and must be at least 1 tick"),
        (Some(period), Some(duration)) if it.spread && period > duration => {
            check.refuse(
                "period",
                "is longer than the duration, so there is no tick to spread over",
            );
        }
        (None, _) | (_, None) if it.spread => {
            check.refuse("spread", "needs a `period` and a `duration`")
        }
        _ => {}
    }
}

fn stacking(it: &StatusDef, check: &mut Check<'_>) {
    match it.stacking {
        Stacking::Stack => _ = check.within("max_stacks", it.max_stacks, 1..=u32::MAX),
        Stacking::Independent | Stacking::Strongest => {
            _ = check.within("max_stacks", it.max_stacks, 1..=MAX_PARTS)
        }
        _ if [1, MAX_PARTS].contains(&it.max_stacks) => {}
        _ => check
            .refuse("max_stacks", "needs `stacking` to be `stack`, `independent` or `strongest`"),
    }
    match it.max_sources {
        Some(_) if it.per != Per::Source => check.refuse("max_sources", "needs `per = \"source\"`"),
        most => _ = most.map(|most| check.within("max_sources", most, 1..=u32::MAX)),
    }
    match it.max_duration {
        Some(_) if it.stacking != Stacking::Extend => {
            check.refuse("max_duration", "needs `stacking = \"extend\"`")
        }
        most => {
            _ = most
                .map(|most| check.within("max_duration", most, it.duration.unwrap_or(1)..=u64::MAX))
        }
    }
}
