//! Random games, kept as trees so that the naive evaluator needs no parser.

use game_attributes::{ArchetypeDef, AttributeDef, BundleDef, ModifierDef, Round, Rules};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::select;

pub(crate) const LIST: [f64; 4] = [0.0, 3.0, 6.0, 10.0];
pub(crate) const CURVE: [[f64; 2]; 3] = [[-1.0, 5.0], [2.0, 0.5], [10.0, 40.0]];
pub(crate) const TAGS: [&str; 9] =
    ["flat", "flat", "flat", "percent", "percent", "multiply", "best", "final", "override"];

/// The naive evaluator has each of these as Rust.
pub(crate) const MODELS: [(&str, &str); 6] = [
    ("complement", "1 - (1 - base) * product(1 - flat)"),
    ("ranked", "base + sum(flat * 0.5 ^ rank) - lowest(percent, 2)"),
    ("scaled", "(base + sum(flat)) / count(percent) + a0"),
    (
        "counted",
        "if(count(multiply) > 0 and count(flat) + count(best) == 0, 1, base + sum(flat)) * product(multiply)",
    ),
    ("stepped", "(base + 0.1 + 0.7) * 3 * (sum(percent) * 0.3 + 1) + sum(flat) * 7"),
    ("lined", "(base - sum(flat) + 2) * product(1 + percent) * 3 + highest(final * 2)"),
];

#[derive(Clone, Debug)]
pub(crate) enum Formula {
    Number(f64),
    Value(usize),
    Base(usize),
    Param,
    Prefix(&'static str, Box<Formula>),
    Infix(&'static str, Box<[Formula; 2]>),
    /// A function, or the table `list` or `curve`.
    Call(&'static str, Vec<Formula>),
}

#[derive(Clone, Debug)]
pub(crate) struct Modifier {
    pub(crate) target: usize,
    pub(crate) tag: &'static str,
    pub(crate) value: Formula,
    pub(crate) when: Option<Formula>,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub(crate) base: Formula,
    pub(crate) min: Option<Formula>,
    pub(crate) max: Option<Formula>,
    pub(crate) round: Option<Round>,
    pub(crate) model: &'static str,
    /// How many unused attributes follow it, which spreads the others over pages.
    padding: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Layer {
    pub(crate) bases: Vec<(usize, Formula)>,
    pub(crate) modifiers: Vec<Modifier>,
}

/// Attributes and layers read only earlier attributes, so they have no cycle. Bundles read any.
#[derive(Clone, Debug)]
pub(crate) struct Game {
    pub(crate) attributes: Vec<Attribute>,
    /// What every owner has, the archetype `parent`, and the archetype `child`.
    pub(crate) layers: [Layer; 3],
    pub(crate) bundles: Vec<Vec<Modifier>>,
}

/// Its indices are taken modulo what there is.
#[derive(Clone, Debug)]
pub(crate) enum Step {
    Set(usize, f64),
    Adjust(usize, f64),
    Attach {
        bundle: usize,
        param: f64,
        key: Option<u8>,
    },
    /// Attaches a bundle that the rules do not define.
    Improvise {
        modifiers: Vec<Modifier>,
        key: Option<u8>,
    },
    Detach(usize),
}

pub(crate) fn name(index: usize) -> String {
    format!("a{index}")
}

pub(crate) fn number() -> impl Strategy<Value = f64> {
    prop_oneof![
        6 => (-3..8).prop_map(f64::from),
        6 => (-200..900).prop_map(|it| f64::from(it) / 70.0),
        1 => select(&[1e17, -1e17, 1e308, 2.999_999_999_9, 0.499_999_999_9][..]),
    ]
}

pub(crate) fn formula() -> impl Strategy<Value = Formula> {
    let leaf = prop_oneof![
        5 => number().prop_map(Formula::Number),
        8 => (0..100usize).prop_map(Formula::Value),
        1 => (0..100usize).prop_map(Formula::Base),
        1 => Just(Formula::Param),
    ];
    leaf.prop_recursive(3, 8, 2, |inner| {
        let infix = |operators: &'static [&'static str]| {
            (select(operators), [inner.clone(), inner.clone()]).prop_map(|(op, it)| Formula::Infix(op, it.into()))
        };
        let call = |names: &'static [&'static str], count: usize| {
            (select(names), vec(inner.clone(), count)).prop_map(|(name, it)| Formula::Call(name, it))
        };
        prop_oneof![
            12 => infix(&["+", "+", "-", "*", "*"]),
            4 => infix(&["/", "/", "^", "<", "<=", ">", ">=", "==", "!=", "and", "or"]),
            1 => (select(&["-", "not "][..]), inner.clone()).prop_map(|(op, it)| Formula::Prefix(op, it.into())),
            2 => call(&["abs", "sqrt", "exp", "ln", "floor", "ceil", "round", "list", "curve", "position"], 1),
            1 => call(&["min", "max", "mod"], 2),
            1 => call(&["if", "clamp", "max"], 3),
        ]
    })
}

fn number_or_formula() -> impl Strategy<Value = Formula> {
    prop_oneof![number().prop_map(Formula::Number), formula()]
}

pub(crate) fn modifier() -> impl Strategy<Value = Modifier> {
    (0..100usize, select(&TAGS[..]), number_or_formula(), weighted(0.15, formula()))
        .prop_map(|(target, tag, value, when)| Modifier { target, tag, value, when })
}

pub(crate) fn step() -> impl Strategy<Value = Step> {
    let key = || weighted(0.3, 0..2u8);
    prop_oneof![
        3 => (0..100usize, number()).prop_map(|(at, base)| Step::Set(at, base)),
        1 => (0..100usize, number()).prop_map(|(at, amount)| Step::Adjust(at, amount)),
        3 => (0..9usize, number(), key()).prop_map(|(bundle, param, key)| Step::Attach { bundle, param, key }),
        2 => (vec(modifier(), 1..3), key()).prop_map(|(modifiers, key)| Step::Improvise { modifiers, key }),
        3 => (0..100usize).prop_map(Step::Detach),
    ]
}

pub(crate) fn game() -> impl Strategy<Value = Game> {
    let models = [&["standard"; 6][..], &["none"], &MODELS.map(|(name, _)| name)].concat();
    let round = weighted(0.1, select(&[Round::Down, Round::Up, Round::Nearest][..]));
    let bound = || weighted(0.15, number_or_formula());
    let attribute = (
        number_or_formula(),
        bound(),
        bound(),
        round,
        select(models),
        select(&[0, 0, 0, 0, 0, 0, 30, 70][..]),
    )
        .prop_map(|(base, min, max, round, model, padding)| Attribute {
            base,
            min,
            max,
            round,
            model,
            padding,
        });
    let layer = || {
        let layer = (vec((0..100usize, number_or_formula()), 0..3), vec(modifier(), 0..3));
        layer.prop_map(|(bases, modifiers)| Layer { bases, modifiers })
    };
    (vec(attribute, 2..9), [layer(), layer(), layer()], vec(vec(modifier(), 1..5), 1..4))
        .prop_map(|(attributes, layers, bundles)| Game { attributes, layers, bundles }.made_valid())
}

/// A game whose last attribute gets many modifiers from its archetype, and steps that pile more on it
/// and take them off. They have few tags and no conditions, as the quick ways through a model want.
pub(crate) fn pile() -> impl Strategy<Value = (Game, Vec<Step>)> {
    let parts = (game(), vec(select(&TAGS[..8]), 1..4), select(&[1, 4, 20][..]));
    parts.prop_flat_map(|(game, tags, most)| {
        let target = game.attributes.len() - 1;
        let some = move |value: BoxedStrategy<Formula>, most: usize| {
            let one = (select(tags.clone()), value);
            vec(
                one.prop_map(move |(tag, value)| Modifier { target, tag, value, when: None }),
                1..=most,
            )
        };
        let attach = some(number().prop_map(Formula::Number).boxed(), most * 4)
            .prop_map(|modifiers| Step::Improvise { modifiers, key: None });
        let steps = vec(prop_oneof![3 => attach, 2 => (0..100usize).prop_map(Step::Detach)], 1..12);
        (some(number_or_formula().boxed(), most), any::<bool>(), steps).prop_map(
            move |(own, has_own, steps)| {
                let mut game = game.clone();
                game.layers[2].modifiers.extend(own.into_iter().filter(|_| has_own));
                (game.made_valid(), steps)
            },
        )
    })
}

impl Game {
    fn made_valid(mut self) -> Self {
        let count = self.attributes.len();
        self.attributes[0].model = "standard";
        for (index, it) in self.attributes.iter_mut().enumerate() {
            let formulas = [&mut it.base].into_iter().chain(&mut it.min).chain(&mut it.max);
            formulas.for_each(|formula| *formula = formula.valid_among(index, false));
            if it.min.iter().chain(&it.max).all(|bound| bound.inputs().is_empty())
                && it.min.is_some()
            {
                it.max = None;
            }
        }
        self.layers[0].bases.clear();
        for layer in &mut self.layers {
            layer.bases.iter_mut().for_each(|(at, base)| {
                (*base, *at) = (base.valid_among(*at % count, false), *at % count)
            });
            layer.bases.sort_by_key(|(at, _)| *at);
            layer.bases.dedup_by_key(|(at, _)| *at);
            layer
                .modifiers
                .iter_mut()
                .for_each(|it| *it = it.among(count, it.target % count, false));
        }
        self
    }

    pub(crate) fn name(&self, at: usize) -> String {
        name(at % self.attributes.len())
    }

    /// The modifiers of a bundle as they are attached.
    pub(crate) fn resolved(&self, modifiers: &[Modifier]) -> Vec<Modifier> {
        let count = self.attributes.len();
        modifiers.iter().map(|modifier| modifier.among(count, count, true)).collect()
    }

    pub(crate) fn bundle(&self, modifiers: &[Modifier], order: u64) -> BundleDef {
        let modifiers = shuffled(self.resolved(modifiers), order);
        modifiers
            .iter()
            .map(Modifier::definition)
            .fold(BundleDef::new().param("p", 1), BundleDef::modifier)
    }

    /// Its rules, with every list of definitions in the order that `order` picks. 0 is their own.
    pub(crate) fn rules(&self, order: u64) -> Rules {
        let mut attributes = Vec::new();
        for (index, it) in self.attributes.iter().enumerate() {
            let definition = AttributeDef::new(it.base.text(false)).stacking(it.model);
            let definition = it.min.iter().fold(definition, |def, min| def.min(min.text(false)));
            let definition = it.max.iter().fold(definition, |def, max| def.max(max.text(false)));
            attributes
                .push((name(index), it.round.into_iter().fold(definition, AttributeDef::round)));
            attributes.extend((0..it.padding).map(|pad| (format!("pad_{index}_{pad}"), 0.into())));
        }
        let modifiers = |layer: &Layer| {
            shuffled(layer.modifiers.iter().map(Modifier::definition).collect(), order)
        };
        let archetype = |layer: &Layer| {
            let def =
                modifiers(layer).into_iter().fold(ArchetypeDef::new(), ArchetypeDef::modifier);
            layer.bases.iter().fold(def, |def, (at, base)| def.base(name(*at), base.text(false)))
        };
        let mut rules = Rules::builder()
            .table("list", LIST)
            .curve("curve", CURVE)
            .archetype("child", archetype(&self.layers[2]).extends("parent"))
            .archetype("parent", archetype(&self.layers[1]));
        rules = shuffled(TAGS.into(), order).into_iter().fold(rules, |rules, tag| rules.tag(tag));
        rules = shuffled(MODELS.into(), order)
            .into_iter()
            .fold(rules, |it, (name, text)| it.model(name, text));
        rules = shuffled(attributes, order)
            .into_iter()
            .fold(rules, |it, (name, def)| it.attribute(name, def));
        rules = modifiers(&self.layers[0]).into_iter().fold(rules, |rules, it| rules.modifier(it));
        for (index, modifiers) in self.bundles.iter().enumerate() {
            rules = rules.bundle(format!("bundle_{index}"), self.bundle(modifiers, order));
        }
        rules.build().unwrap()
    }
}

pub(crate) fn shuffled<T>(mut items: Vec<T>, order: u64) -> Vec<T> {
    for index in (1..items.len()).filter(|_| order != 0) {
        let random = order.wrapping_add(index as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        items.swap(index, random as usize % (index + 1));
    }
    items
}

impl Modifier {
    fn among(&self, targets: usize, inputs: usize, has_param: bool) -> Self {
        let valid = |formula: &Formula| formula.valid_among(inputs, has_param);
        let (value, when) = (valid(&self.value), self.when.as_ref().map(valid));
        Self { target: self.target % targets, tag: self.tag, value, when }
    }

    fn definition(&self) -> ModifierDef {
        let definition = ModifierDef::new(name(self.target), self.value.text(false)).tag(self.tag);
        self.when.iter().fold(definition, |definition, when| definition.when(when.text(false)))
    }
}

impl Formula {
    /// This formula, naming only the first `count` attributes.
    pub(crate) fn among(&self, count: usize, has_param: bool) -> Self {
        let among = |formula: &Self| formula.among(count, has_param);
        match self {
            Self::Value(_) | Self::Base(_) if count == 0 => Self::Number(2.0),
            Self::Param if !has_param => Self::Number(1.0),
            Self::Number(_) | Self::Param => self.clone(),
            Self::Value(at) => Self::Value(at % count),
            Self::Base(at) => Self::Base(at % count),
            Self::Prefix(operator, operand) => Self::Prefix(operator, among(operand).into()),
            Self::Infix(operator, operands) => {
                Self::Infix(operator, operands.each_ref().map(among).into())
            }
            Self::Call(name, arguments) => Self::Call(name, arguments.iter().map(among).collect()),
        }
    }

    /// As [`among`](Self::among), and never a constant that is not finite, which would not load.
    fn valid_among(&self, count: usize, has_param: bool) -> Self {
        let formula = self.among(count, has_param);
        let may_be_refused =
            formula.inputs().is_empty() && !formula.evaluate(1.0, &|_, _| 0.0).is_finite();
        if may_be_refused { Self::Number(3.0) } else { formula }
    }

    /// Each attribute that it mentions, and whether as `base_of`.
    pub(crate) fn inputs(&self) -> Vec<(usize, bool)> {
        match self {
            Self::Number(_) | Self::Param => Vec::new(),
            Self::Value(at) => vec![(*at, false)],
            Self::Base(at) => vec![(*at, true)],
            Self::Prefix(_, operand) => operand.inputs(),
            Self::Infix(_, operands) => operands.iter().flat_map(Self::inputs).collect(),
            Self::Call(_, arguments) => arguments.iter().flat_map(Self::inputs).collect(),
        }
    }

    /// Its text, with brackets around every operand or only where precedence needs them.
    pub(crate) fn text(&self, all_brackets: bool) -> String {
        let within = |inner: &Self, loosest: u8| match inner.text(all_brackets) {
            text if all_brackets || inner.level() < loosest => format!("({text})"),
            text => text,
        };
        let level = self.level();
        match self {
            Self::Number(number) => format!("{number:?}"),
            Self::Value(at) => name(*at),
            Self::Base(at) => format!("base_of({})", name(*at)),
            Self::Param => "p".into(),
            Self::Prefix(operator, operand) => format!("{operator}{}", within(operand, level)),
            Self::Infix(operator, operands) => {
                let (left, right) = match level {
                    3 => (4, 4),
                    7 => (8, 6),
                    _ => (level, level + 1),
                };
                format!("{} {operator} {}", within(&operands[0], left), within(&operands[1], right))
            }
            Self::Call(name, arguments) => {
                let arguments = Vec::from_iter(arguments.iter().map(|it| within(it, 0))).join(", ");
                match *name {
                    "list" | "curve" => format!("{name}[{arguments}]"),
                    "position" => format!("position(list, {arguments})"),
                    _ => format!("{name}({arguments})"),
                }
            }
        }
    }

    fn level(&self) -> u8 {
        match self {
            Self::Infix("or", _) => 0,
            Self::Infix("and", _) => 1,
            Self::Prefix("not ", _) => 2,
            Self::Infix("+" | "-", _) => 4,
            Self::Infix("*" | "/", _) => 5,
            Self::Prefix(..) => 6,
            Self::Number(number) if number.is_sign_negative() => 6,
            Self::Infix("^", _) => 7,
            Self::Infix(..) => 3,
            _ => 8,
        }
    }
}
