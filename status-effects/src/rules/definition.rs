//! The `[statuses]` section, as a file or a game's code writes it.

use attributes_document::{FromNode, Node, Notes, Problems, Text, Value};

/// The keys of a status that are left to adapters.
const ADAPTERS_KEYS: [&str; 4] = ["bundle", "modifiers", "hit", "heal"];

/// A status. Each field is the key of that name in a file. Where a field lists names, each may be
/// that of a status or of a label.
#[derive(Clone, Debug)]
pub struct StatusDef {
    /// How many ticks it lasts. With none it is permanent, which a file must say: `"permanent"`.
    pub duration: Option<u64>,
    /// How strong it is. By default 1.
    pub magnitude: f64,
    /// It ticks each time that this many ticks have passed.
    pub period: Option<u64>,
    /// Whether the magnitude is shared out over the ticks of one whole duration.
    pub spread: bool,
    /// Names that it answers to besides its own.
    pub labels: Vec<Text>,
    /// What its receiver is immune to while it is in effect.
    pub blocks: Vec<Text>,
    /// What it removes each time that it is applied.
    pub removes: Vec<Text>,
    /// What another application does.
    pub stacking: Stacking,
    /// Whether each source has its own.
    pub per: Per,
    /// The most stacks, or under [`Stacking::Strongest`] the most that are kept. By default 1,000,
    /// which is also the limit for those that have timers of their own.
    pub max_stacks: u32,
    /// Under [`Per::Source`], the most sources. One more pushes out the one that ends soonest.
    pub max_sources: Option<u32>,
    /// Under [`Stacking::Extend`], the most time that it can have left.
    pub max_duration: Option<u64>,
    /// Whether another application starts its period again.
    pub refresh_resets_period: bool,
    /// Whether its magnitude, and what its effects capture, stay up to date while its source exists.
    /// By default they are captured at each application.
    pub follows_source: bool,
    /// Whether it stays on the dead, and can be applied to them.
    pub survives_death: bool,
    /// What can dispel it. By default nothing can.
    pub dispel: Option<DispelDef>,
    /// How repeated applications last less.
    pub diminishing: Option<DiminishingDef>,
    /// The statuses that it applies. A file lists them under `on_apply`, `on_tick` and so on.
    pub triggers: Vec<(Trigger, TriggerDef)>,
    /// Its `description` and `meta`.
    pub notes: Notes,
}

/// What an application does when its receiver has the status already.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stacking {
    /// It starts anew, period and all, even if that leaves it less time.
    Replace,
    /// It has the new duration, unless it had more left.
    #[default]
    Refresh,
    /// The new duration is added.
    Extend,
    /// It gains a stack and is refreshed. All stacks end together, and have the newest magnitude.
    Stack,
    /// It gains a stack with a magnitude, a period and an end of its own. At the cap, that takes
    /// the place of the one that ends soonest.
    Independent,
    /// Only the largest in size is in effect. The time of the others runs while they wait.
    Strongest,
}

/// Which applications meet in stacking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Per {
    /// All on one receiver.
    #[default]
    Target,
    /// Those of one source.
    Source,
}

/// What can dispel a status. In a file, a bare name is its type.
#[derive(Clone, Debug, Default)]
pub struct DispelDef {
    /// The type of dispel, such as `magic`. In a file the key is `type`.
    pub kind: Text,
    /// The least tier that the dispel must have. By default 0.
    pub tier: u32,
}

/// How repeated applications last less.
#[derive(Clone, Debug, Default)]
pub struct DiminishingDef {
    /// Statuses of one group count together. By default it is alone.
    pub group: Option<Text>,
    /// The share of its duration that each application keeps. The last goes on, and 0 is immune.
    pub factors: Vec<f64>,
    /// The count starts again this many ticks after the last application was due to end.
    pub reset: u64,
}

/// When a status applies another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// At each application that takes hold.
    Apply,
    /// After each of its ticks.
    Tick,
    /// When it reaches its `max_stacks`.
    MaxStacks,
    /// When its time has run out.
    Expire,
    /// When it ends in any other way.
    Remove,
}

/// A status that another applies, with the same source. In a file, a bare name is its `status`.
#[derive(Clone, Debug, Default)]
pub struct TriggerDef {
    /// Its name.
    pub status: Text,
    /// Whether it goes to the source and not to the receiver. A file has `to = "source"`.
    pub is_for_the_source: bool,
    /// In place of its own.
    pub magnitude: Option<f64>,
    /// In place of its own.
    pub duration: Option<u64>,
    /// In place of 1.
    pub stacks: Option<u32>,
}

impl Default for StatusDef {
    fn default() -> Self {
        Self {
            duration: None,
            magnitude: 1.0,
            period: None,
            spread: false,
            labels: Vec::new(),
            blocks: Vec::new(),
            removes: Vec::new(),
            stacking: Stacking::default(),
            per: Per::default(),
            max_stacks: super::MAX_PARTS,
            max_sources: None,
            max_duration: None,
            refresh_resets_period: false,
            follows_source: false,
            survives_death: false,
            dispel: None,
            diminishing: None,
            triggers: Vec::new(),
            notes: Notes::default(),
        }
    }
}

impl Trigger {
    pub(super) const KEYS: [(&str, Self); 5] = [
        ("on_apply", Self::Apply),
        ("on_tick", Self::Tick),
        ("on_max_stacks", Self::MaxStacks),
        ("on_expire", Self::Expire),
        ("on_remove", Self::Remove),
    ];
}

impl FromNode for StatusDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        let stackings = [
            ("replace", Stacking::Replace),
            ("refresh", Stacking::Refresh),
            ("extend", Stacking::Extend),
            ("stack", Stacking::Stack),
            ("independent", Stacking::Independent),
            ("strongest", Stacking::Strongest),
        ];
        let default = Self::default();
        Some(node.fields(problems, |it| {
            ADAPTERS_KEYS.into_iter().for_each(|key| _ = it.node(key));
            let triggers = Trigger::KEYS.map(|(key, when)| (when, it.or(key, Vec::new())));
            let triggers = triggers
                .into_iter()
                .flat_map(|(when, all)| all.into_iter().map(move |it| (when, it)));
            Self {
                duration: it.require("duration").and_then(|Duration(ticks)| ticks),
                magnitude: it.or("magnitude", default.magnitude),
                period: it.get("period"),
                spread: it.or("spread", false),
                labels: it.or("labels", default.labels),
                blocks: it.or("blocks", default.blocks),
                removes: it.or("removes", default.removes),
                stacking: it.word("stacking", &stackings).unwrap_or_default(),
                per: it
                    .word("per", &[("target", Per::Target), ("source", Per::Source)])
                    .unwrap_or_default(),
                max_stacks: it.or("max_stacks", default.max_stacks),
                max_sources: it.get("max_sources"),
                max_duration: it.get("max_duration"),
                refresh_resets_period: it.or("refresh_resets_period", false),
                follows_source: it.or("follows_source", false),
                survives_death: it.or("survives_death", false),
                dispel: it.get("dispel"),
                diminishing: it.get("diminishing"),
                triggers: triggers.collect(),
                notes: it.notes(),
            }
        }))
    }
}

struct Duration(Option<u64>);

impl FromNode for Duration {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        match node.value() {
            Value::String(word) if word.starts_with(char::is_alphabetic) => {
                node.word("duration", &[("permanent", None)], problems).map(Self)
            }
            Value::String(text) if text.ends_with(char::is_alphabetic) => {
                problems.push(node.expected("a number of ticks with no unit, or \"permanent\""));
                None
            }
            _ => u64::from_node(node, problems).map(Some).map(Self),
        }
    }
}

impl FromNode for DispelDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !matches!(node.value(), Value::Table(_)) {
            return Some(Self { kind: node.text(problems)?, tier: 0 });
        }
        node.fields(problems, |it| Some(Self { tier: it.or("tier", 0), kind: it.require("type")? }))
    }
}

impl FromNode for DiminishingDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        node.fields(problems, |it| {
            let (group, factors, reset) =
                (it.get("group"), it.require("factors"), it.require("reset"));
            Some(Self { group, factors: factors?, reset: reset? })
        })
    }
}

impl FromNode for TriggerDef {
    fn from_node(node: &Node, problems: &mut Problems) -> Option<Self> {
        if !matches!(node.value(), Value::Table(_)) {
            return Some(Self { status: node.text(problems)?, ..Self::default() });
        }
        node.fields(problems, |it| {
            Some(Self {
                is_for_the_source: it
                    .word("to", &[("receiver", false), ("source", true)])
                    .unwrap_or(false),
                magnitude: it.get("magnitude"),
                duration: it.get("duration"),
                stacks: it.get("stacks"),
                status: it.require("status")?,
            })
        })
    }
}
