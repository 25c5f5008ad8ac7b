//! The formula of a step.

use attributes_core::{
    Fate, FormulaDef, Function, Name, NameKind, Patch, Problems, Rules, parse_number, patch_formula,
};

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    text: String,
    variables: Vec<String>,
    function: Function,
}

pub(super) enum FormulaOrNumber {
    Formula(String),
    Number(f64),
}

/// A [`Patch`] that only looks at names.
pub(super) struct Names<F>(pub(super) F);

impl<F: FnMut(Name<'_>) -> Fate> Patch for Names<F> {
    fn name(&mut self, name: Name<'_>) -> Fate {
        self.0(name)
    }
}

impl Formula {
    /// It may name `value`. If it `reads_bases`, it may name any attribute too, which the rules need
    /// not have any more.
    pub(super) fn compile(
        definition: FormulaDef,
        reads_bases: bool,
        rules: &Rules,
    ) -> Result<Self, Problems> {
        let (text, mut variables) = (definition.to_string(), Vec::<String>::new());
        let mut note = Names(|name: Name<'_>| {
            let is_new =
                name.kind == NameKind::Attribute && !variables.iter().any(|it| it == name.text);
            variables.extend(
                (is_new && (reads_bases || name.text == "value")).then(|| name.text.into()),
            );
            Fate::Kept
        });
        patch_formula(&text, false, &mut note);
        let function = rules.function(variables.iter().map(String::as_str), definition)?;
        Ok(Self { text, variables, function })
    }

    /// The names that it reads, in the order in which it takes their values.
    pub(crate) fn variables(&self) -> impl Iterator<Item = &str> {
        self.variables.iter().map(String::as_str)
    }

    pub(crate) fn apply(&self, values: &[f64]) -> Result<f64, String> {
        match self.function.apply(values) {
            result if result.is_finite() => Ok(result),
            result => Err(format!("`{}` gives {result} for {values:?}", self.text)),
        }
    }

    /// What it makes of a number, or of a formula, which then stands in the place of `value`.
    pub(super) fn rewrite(&self, old: &str) -> Result<FormulaOrNumber, String> {
        if let Ok(number) = parse_number(old) {
            return self.apply(&[number]).map(FormulaOrNumber::Number);
        }
        let mut substitute = Names(|name: Name<'_>| match (name.kind, name.text) {
            (NameKind::Attribute, "value")
                if old.chars().all(|it| it.is_alphanumeric() || it == '_') =>
            {
                Fate::Renamed(old.into())
            }
            (NameKind::Attribute, "value") => Fate::Renamed(format!("({old})")),
            _ => Fate::Kept,
        });
        Ok(FormulaOrNumber::Formula(
            patch_formula(&self.text, false, &mut substitute)
                .0
                .unwrap_or_else(|| self.text.clone()),
        ))
    }
}
