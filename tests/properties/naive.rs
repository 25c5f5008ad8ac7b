//! The format's meaning, written out as plainly as possible. It shares no code with the engine.

use std::cell::Cell;

use game_attributes::Round;

use crate::game::{CURVE, Formula, Game, LIST, Modifier, Step};

#[derive(Clone)]
pub(crate) struct Naive<'a> {
    game: &'a Game,
    bases: Vec<Formula>,
    /// What was attached and not detached. `None` is one that has been replaced.
    attached: Vec<Option<Attached>>,
}

#[derive(Clone)]
struct Attached {
    key: Option<u8>,
    param: f64,
    modifiers: Vec<Modifier>,
}

impl<'a> Naive<'a> {
    pub(crate) fn new(game: &'a Game) -> Self {
        let mut bases = Vec::from_iter(game.attributes.iter().map(|it| it.base.clone()));
        game.layers
            .iter()
            .flat_map(|layer| &layer.bases)
            .for_each(|(at, base)| bases[*at] = base.clone());
        Self { game, bases, attached: Vec::new() }
    }

    /// Takes all the steps, or none.
    pub(crate) fn take(&mut self, steps: &[Step]) -> bool {
        let mut draft = self.clone();
        steps.iter().all(|step| draft.step(step)).then(|| *self = draft).is_some()
    }

    fn step(&mut self, step: &Step) -> bool {
        let count = self.bases.len();
        match step {
            Step::Set(at, base) => self.set(at % count, *base),
            Step::Adjust(at, amount) => self.set(at % count, self.base(at % count) + amount),
            Step::Detach(_) if self.attached.is_empty() => false,
            Step::Detach(at) => self.attached.remove(at % self.attached.len()).is_some(),
            Step::Attach { bundle, param, key } => {
                self.attach(&self.game.bundles[bundle % self.game.bundles.len()], *param, *key)
            }
            Step::Improvise { modifiers, key } => self.attach(modifiers, 1.0, *key),
        }
    }

    fn set(&mut self, index: usize, base: f64) -> bool {
        let is_derived = !self.bases[index].inputs().is_empty();
        self.bases[index] = Formula::Number(base);
        base.is_finite() && !is_derived
    }

    fn attach(&mut self, modifiers: &[Modifier], param: f64, key: Option<u8>) -> bool {
        self.attached.iter_mut().for_each(|it| _ = it.take_if(|it| key.is_some() && it.key == key));
        self.attached.push(Some(Attached { key, param, modifiers: self.game.resolved(modifiers) }));
        let mut settled = Vec::new();
        let nodes = || (0..self.bases.len()).flat_map(|index| [(index, true), (index, false)]);
        while let Some(next) = nodes().find(|node| {
            !settled.contains(node)
                && self.inputs(*node).iter().all(|input| settled.contains(input))
        }) {
            settled.push(next);
        }
        settled.len() == nodes().count()
    }

    fn inputs(&self, (index, is_base): (usize, bool)) -> Vec<(usize, bool)> {
        let attribute = &self.game.attributes[index];
        let mut inputs = self.bases[index].inputs();
        if !is_base {
            let modifiers =
                self.modifiers(index).flat_map(|(it, _)| it.when.iter().chain([&it.value]));
            inputs.extend(
                modifiers.chain(&attribute.min).chain(&attribute.max).flat_map(Formula::inputs),
            );
            inputs.extend((attribute.model == "scaled").then_some((0, false)));
        }
        inputs
    }

    fn modifiers(&self, index: usize) -> impl Iterator<Item = (&Modifier, f64)> {
        let fixed =
            self.game.layers.iter().flat_map(|layer| &layer.modifiers).map(|it| (it, f64::NAN));
        let attached = self.attached.iter().flatten();
        let attached =
            attached.flat_map(|bundle| bundle.modifiers.iter().map(|it| (it, bundle.param)));
        fixed.chain(attached).filter(move |(modifier, _)| modifier.target == index)
    }

    pub(crate) fn bits(&self) -> Vec<[u64; 2]> {
        (0..self.bases.len())
            .map(|index| [self.base(index), self.value(index).0].map(f64::to_bits))
            .collect()
    }

    fn run(&self, formula: &Formula, param: f64) -> f64 {
        formula.evaluate(param, &|index, is_base| {
            if is_base { self.base(index) } else { self.value(index).0 }
        })
    }

    fn base(&self, index: usize) -> f64 {
        Some(self.run(&self.bases[index], f64::NAN)).filter(|base| base.is_finite()).unwrap_or(0.0)
    }

    /// The attribute's value, and how many faults it has.
    pub(crate) fn value(&self, index: usize) -> (f64, usize) {
        let attribute = &self.game.attributes[index];
        let faults = Cell::new(0);
        let judge = |result: f64| {
            faults.set(faults.get() + usize::from(!result.is_finite()));
            Some(result).filter(|result| result.is_finite())
        };
        let run = |formula: &Formula, param| judge(self.run(formula, param));

        let base = run(&self.bases[index], f64::NAN).unwrap_or(0.0);
        let modifiers = self.modifiers(index).filter(|_| attribute.model != "none");
        let present = modifiers.filter_map(|(it, param)| {
            let holds = it.when.as_ref().map_or(Some(1.0), |when| run(when, param))? != 0.0;
            Some((it.tag, holds.then(|| run(&it.value, param))??))
        });
        let mut present = Vec::from_iter(present);
        present.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut value = judge(self.stack(attribute.model, base, &present)).unwrap_or(base);
        value = attribute.round.map_or(value, |how| round(how, value));
        value = attribute.min.iter().filter_map(|min| run(min, f64::NAN)).fold(value, f64::max);
        value = attribute.max.iter().filter_map(|max| run(max, f64::NAN)).fold(value, f64::min);
        (value + 0.0, faults.get())
    }

    fn stack(&self, model: &str, base: f64, present: &[(&str, f64)]) -> f64 {
        let of = |tag: &'static str| present.iter().filter(move |it| it.0 == tag).map(|it| it.1);
        let sum = |tag| of(tag).sum::<f64>();
        let highest = |tag| of(tag).next_back();
        let count = |tag| of(tag).count() as f64;
        match model {
            "none" => base,
            "standard" => highest("override").unwrap_or_else(|| {
                let added = base + sum("flat") + highest("best").unwrap_or(0.0);
                added * (1.0 + sum("percent")) * of("multiply").product::<f64>() + sum("final")
            }),
            "complement" => 1.0 - (1.0 - base) * of("flat").map(|it| 1.0 - it).product::<f64>(),
            "ranked" => {
                let ranked = of("flat").enumerate().map(|(at, value)| {
                    let rank = if value < 0.0 { at } else { of("flat").skip(at + 1).count() };
                    value * 0.5f64.powi(rank as i32)
                });
                base + ranked.sum::<f64>() - of("percent").next().unwrap_or(2.0)
            }
            "scaled" => (base + sum("flat")) / count("percent") + self.value(0).0,
            "counted" if count("multiply") > 0.0 && count("flat") + count("best") == 0.0 => {
                of("multiply").product()
            }
            "counted" => (base + sum("flat")) * of("multiply").product::<f64>(),
            "stepped" => {
                (base + 0.1 + 0.7) * 3.0 * (sum("percent") * 0.3 + 1.0) + sum("flat") * 7.0
            }
            "lined" => {
                let more = of("percent").map(|it| 1.0 + it).product::<f64>();
                (base - sum("flat") + 2.0) * more * 3.0
                    + highest("final").map_or(0.0, |it| it * 2.0)
            }
            _ => panic!("no model {model}"),
        }
    }
}

fn round(how: Round, x: f64) -> f64 {
    let snap = |threshold: f64| if (x - threshold).abs() <= 1e-9 { threshold } else { x };
    match how {
        Round::Down => snap(x.round()).floor(),
        Round::Up => snap(x.round()).ceil(),
        Round::Nearest if x.fract() == 0.0 => x,
        Round::Nearest => snap(x.floor() + 0.5).round(),
    }
}

impl Formula {
    /// `read` gives an attribute's value, or its base. No result is ever -0.
    pub(crate) fn evaluate(&self, param: f64, read: &dyn Fn(usize, bool) -> f64) -> f64 {
        let run = |formula: &Self| formula.evaluate(param, read);
        let choose = |test: f64, yes: &dyn Fn() -> f64, no: &dyn Fn() -> f64| match test {
            0.0 => no(),
            _ if test.is_nan() => test,
            _ => yes(),
        };
        let truth = |formula: &Self| choose(run(formula), &|| 1.0, &|| 0.0);
        0.0 + match self {
            Self::Number(number) => *number,
            Self::Value(index) => read(*index, false),
            Self::Base(index) => read(*index, true),
            Self::Param => param,
            Self::Prefix("-", operand) => -run(operand),
            Self::Prefix(_, operand) => 1.0 - truth(operand),
            Self::Infix("and", it) => choose(run(&it[0]), &|| truth(&it[1]), &|| 0.0),
            Self::Infix("or", it) => choose(run(&it[0]), &|| 1.0, &|| truth(&it[1])),
            Self::Call("if", it) => choose(run(&it[0]), &|| run(&it[1]), &|| run(&it[2])),
            Self::Infix(operator, operands) => strict(operator, &operands.each_ref().map(run)),
            Self::Call(name, arguments) => strict(name, &Vec::from_iter(arguments.iter().map(run))),
        }
    }
}

/// An operation that needs all its arguments.
fn strict(name: &str, arguments: &[f64]) -> f64 {
    match (name, arguments) {
        _ if arguments.iter().any(|it| it.is_nan()) => f64::NAN,
        ("+", [a, b]) => a + b,
        ("-", [a, b]) => a - b,
        ("*", [a, b]) => a * b,
        ("/", [a, b]) => a / b,
        ("^", &[a, b]) => libm::pow(a, b),
        ("<", [a, b]) => f64::from(a < b),
        ("<=", [a, b]) => f64::from(a <= b),
        (">", [a, b]) => f64::from(a > b),
        (">=", [a, b]) => f64::from(a >= b),
        ("==", [a, b]) => f64::from(a == b),
        ("!=", [a, b]) => f64::from(a != b),
        ("min", all) => all.iter().copied().fold(f64::INFINITY, f64::min),
        ("max", all) => all.iter().copied().fold(f64::NEG_INFINITY, f64::max),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("mod", &[a, b]) => {
            let rest = if a % b != 0.0 && (a < 0.0) != (b < 0.0) { a % b + b } else { a % b };
            if (rest - b).abs() <= 1e-9 * b.abs().min(1.0) { 0.0 } else { rest }
        }
        ("abs", [x]) => x.abs(),
        ("sqrt", [x]) => x.sqrt(),
        ("exp", &[x]) => libm::exp(x),
        ("ln", &[x]) => libm::log(x),
        ("floor", &[x]) => round(Round::Down, x),
        ("ceil", &[x]) => round(Round::Up, x),
        ("round", &[x]) => round(Round::Nearest, x),
        ("list", &[x]) => LIST[round(Round::Down, x).clamp(0.0, 3.0) as usize],
        ("position", &[x]) => LIST.iter().filter(|&&entry| entry <= x + 1e-9).count() as f64,
        ("curve", &[x]) if x < CURVE[0][0] => CURVE[0][1],
        ("curve", &[x]) => match CURVE.windows(2).find(|pair| x < pair[1][0]) {
            Some(&[[x0, y0], [x1, y1]]) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            _ => CURVE[2][1],
        },
        _ => panic!("no operation {name}"),
    }
}
