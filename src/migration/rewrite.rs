//! What one step does to rules files.
//!
//! A step changes nothing but what it names, so it cannot take an edit with it unseen. What still names
//! something that it has removed is a problem of the rules afterwards.

use attributes_core::{Fate, Name, NameKind, Node, Problem, Problems, Text, patch_formula};
use attributes_document::{Editor, Renaming, Value, readable};

use super::formula::{FormulaOrNumber, Names};
use super::places::Place;
use super::same::is_same;
use super::schema::{HOMES, MODIFIERS, Role, WHOLE, find, mentions};
use super::step::{Subject, Verb};
use super::{Change, Formula};

pub(super) enum Refusal {
    /// The files are not as the step expects. They are sound without it.
    Clash(Problem),
    Problems(Problems),
}

impl From<Problems> for Refusal {
    fn from(problems: Problems) -> Self {
        Self::Problems(problems)
    }
}

type Done = Result<(), Refusal>;

pub(super) struct Rewrite<'a> {
    pub(super) change: &'a Change,
    pub(super) files: &'a mut [Editor],
}

impl Rewrite<'_> {
    pub(super) fn run(&mut self) -> Done {
        match &self.change.verb {
            Verb::Add { definition, .. } => self.add(definition.as_ref()),
            Verb::Rename(new) => self.rename(new),
            Verb::Remove { instead } => self.remove(instead.as_ref()),
            Verb::Transform { key, formula } => self.transform(key, formula),
            Verb::Change { key, to } => self.change(key, to.as_ref()),
        }
    }

    fn add(&mut self, definition: Option<&Node>) -> Done {
        let (Subject { kind, name, within, tag }, found) =
            (&self.change.subject, self.definitions(&self.change.subject.name));
        let string = |text: &Text| Node::from(Value::String(text.to_string()));
        match (kind, definition, found.first()) {
            (Some(NameKind::Modifier), Some(_), _) => {
                let own = [("attribute", Some(name)), ("tag", tag.as_ref())].into_iter();
                let own = own.filter_map(|(key, text)| Some((Text::from(key), string(text?))));
                let rest =
                    definition.iter().flat_map(|it| it.entries(&mut Problems::default())).cloned();
                let modifier = Value::Table(own.chain(rest).collect()).into();
                let list = MODIFIERS
                    .iter()
                    .find(|it| it.0 == within.as_ref().map(|it| it.0))
                    .map_or("", |it| it.1);
                let (file, path) = self.home(list)?;
                Ok(self.files[file].push(&path, &modifier)?)
            }
            (Some(NameKind::Label | NameKind::Tag), _, None) => {
                let (file, path) =
                    self.home(if *kind == Some(NameKind::Tag) { "tags" } else { "labels" })?;
                Ok(self.files[file].push(&path, &string(name))?)
            }
            (Some(NameKind::Modifier), None, _) | (_, None, None) => {
                Err(self.clash(None, "is missing, and the step gives no `definition`"))
            }
            (_, Some(new), None) => {
                let is_right = |home: &str| home.contains('*') == within.is_some();
                let Some(&(_, home)) =
                    HOMES.iter().find(|it| Some(it.0) == *kind && is_right(it.1))
                else {
                    return Ok(());
                };
                let (file, path) = self.home(home)?;
                Ok(self.files[file].set(&[&path[..], &[name.to_string()]].concat(), new)?)
            }
            (_, Some(_), Some(place)) if !is_same(self.at(place), definition) => {
                Err(self.clash(Some(place), "is defined already, and otherwise"))
            }
            _ => Ok(()),
        }
    }

    fn rename(&mut self, new: &Text) -> Done {
        let Subject { kind, name, .. } = &self.change.subject;
        if *kind == Some(NameKind::Modifier) {
            let key = |(file, path): Place| (file, [path, vec!["attribute".into()]].concat());
            let new = Node::from(Value::String(new.to_string()));
            return self
                .definitions(name)
                .into_iter()
                .map(key)
                .try_for_each(|(file, path)| Ok(self.files[file].set(&path, &new)?));
        }
        if let Some(taken) =
            self.definitions(new).first().filter(|_| !self.definitions(name).is_empty())
        {
            // To pass over this would give the saves of the one to the other.
            let clash =
                self.problem(Some(taken), &format!("is to be named `{new}`, which is taken"));
            return Err(Problems::from(
                clash.help("give this one another name, and migrate again"),
            )
            .into());
        }
        self.rename_mentions()
    }

    fn remove(&mut self, instead: Option<&Text>) -> Done {
        let (Change { subject, was, .. }, mut gone) = (self.change, Vec::new());
        let mut others = self.definitions(&subject.name);
        // For modifiers, `was` may list several.
        let shipped = match was.as_ref().map(|it| (it, it.value())) {
            Some((_, Value::List(all))) if subject.kind == Some(NameKind::Modifier) => {
                all.iter().collect()
            }
            was => Vec::from_iter(was.map(|it| it.0)),
        };
        let is_a_word = matches!(subject.kind, Some(NameKind::Label | NameKind::Tag));
        gone.extend(others.extract_if(.., |place| {
            is_a_word || shipped.iter().any(|it| is_same(self.at(place), Some(it)))
        }));
        // The other modifiers of an attribute stay, if all that were meant have been found.
        let are_others =
            subject.kind == Some(NameKind::Modifier) && gone.len() >= shipped.len().max(1);
        if let Some(place) = others.first().filter(|_| !are_others) {
            let why = was.as_ref().map_or(
                "may have been edited: the step does not say what it `was`",
                |_| "has been edited",
            );
            return Err(self.clash(Some(place), &format!("is to be removed, and {why}")));
        }
        gone.iter().rev().try_for_each(|(file, path)| self.files[*file].remove(path))?;
        instead.map_or(Ok(()), |_| self.rename_mentions())
    }

    fn transform(&mut self, key: &[String], formula: &Formula) -> Done {
        let Subject { kind, name, .. } = &self.change.subject;
        // How much an owner has, and what follows from its other bases, is in its save alone.
        if key == ["count"]
            || key == ["current"]
            || formula.variables().any(|it| it != "value" && it != name.as_str())
        {
            return Ok(());
        }
        let (is_a_base, is_a_param) =
            (self.change.base_formula().is_some(), *kind == Some(NameKind::Parameter));
        let mut places = Vec::new();
        for definition in self.definitions(name) {
            let place = self.below(&definition, if is_a_param { &[] } else { key });
            if self.change.was.is_some() && !is_same(self.at(&place), self.change.was.as_ref()) {
                return Err(self.clash(Some(&place), "is to be changed, and has been edited"));
            }
            places.push(place);
        }
        let elsewhere =
            if is_a_base { "archetypes.*.base.*" } else { "bundles.*.include.*.params.*" };
        let is_ours = |(file, path): &Place| match is_a_param {
            true => self.change.subject.is(name_at(
                self.files[*file].root(),
                path,
                NameKind::Parameter,
                &path[5],
            )),
            false => is_a_base && path.last().is_some_and(|it| it == name.as_str()),
        };
        places.extend(self.everywhere(elsewhere).into_iter().filter(is_ours));
        for place in places {
            let old = match self.at(&place).map(Node::value) {
                Some(Value::Integer(number)) => number.to_string(),
                Some(Value::Float(number)) => format!("{number:?}"),
                Some(Value::String(word)) if word.eq_ignore_ascii_case("permanent") => continue,
                Some(Value::String(formula)) => formula.clone(),
                None if is_a_base => "0".into(),
                _ => {
                    return Err(self.clash(
                        Some(&place),
                        &format!("does not state `{}`, so `change` that", key.join(".")),
                    ));
                }
            };
            let new = match formula
                .rewrite(&old)
                .map_err(|why| Problems::from(Problem::new(Some(&self.change.span), why)))?
            {
                FormulaOrNumber::Number(number)
                    if attributes_core::parse_number(&old).is_ok_and(|it| it == number) =>
                {
                    continue;
                }
                FormulaOrNumber::Number(number)
                    if key.last().is_some_and(|it| WHOLE.contains(&it.as_str()))
                        && *kind != Some(NameKind::Attribute) =>
                {
                    Value::Integer(number.round() as i64)
                }
                FormulaOrNumber::Number(number) => {
                    let text = readable(number);
                    text.parse().map_or_else(
                        |_| Value::Float(text.parse().unwrap_or(number)),
                        Value::Integer,
                    )
                }
                FormulaOrNumber::Formula(formula) => Value::String(formula),
            };
            self.put(&place, Some(&new.into()))?;
        }
        Ok(())
    }

    fn change(&mut self, key: &[String], to: Option<&Node>) -> Done {
        let Subject { kind, name, .. } = &self.change.subject;
        let mut places =
            Vec::from_iter(self.definitions(name).iter().map(|it| self.below(it, key)));
        if kind.is_none() {
            places.push((
                self.files.iter().position(|it| it.root().at(key).is_some()).unwrap_or(0),
                key.to_vec(),
            ));
        }
        let mut as_shipped =
            places.iter().filter(|it| is_same(self.at(it), self.change.was.as_ref()));
        match as_shipped.next().cloned() {
            Some(place) => self.put(&place, to),
            None if places.iter().any(|it| is_same(self.at(it), to)) => Ok(()),
            None if places.is_empty() => {
                Err(self.clash(None, "is to be changed, and is not there"))
            }
            None => Err(self.clash(places.first(), "is to be changed, and has been edited")),
        }
    }

    /// Gives the subject its new name wherever the files have it.
    fn rename_mentions(&mut self) -> Done {
        for file in self.files.iter_mut() {
            let (root, mut renaming) = (file.root(), Renaming::default());
            for (path, node, role) in mentions().flat_map(|(pattern, role)| {
                find(root, &pattern).into_iter().map(move |it| (it.0, it.1, role))
            }) {
                let is_a_key = matches!(role, Role::Key(_) | Role::KeyFormula);
                let text = match (is_a_key, path.last(), node.value()) {
                    (true, Some(text), _) | (false, _, Value::String(text)) => text,
                    _ => continue,
                };
                let fate =
                    |kind, text: &str| match self.change.fate(name_at(root, &path, kind, text)) {
                        // In its bundle, a formula names a parameter as it does an attribute.
                        Fate::Kept
                            if kind == NameKind::Attribute
                                && path[0] == "bundles"
                                && matches!(role, Role::Formula) =>
                        {
                            self.change.fate(NameKind::Parameter.named(text).within(Some(&path[1])))
                        }
                        _ if kind == NameKind::Attribute && matches!(role, Role::Conversion) => {
                            Fate::Kept
                        }
                        fate => fate,
                    };
                let new = match role {
                    Role::Key(kind) | Role::Name(kind) => {
                        if let Fate::Renamed(new) = fate(kind, text) { Some(new) } else { None }
                    }
                    _ => {
                        patch_formula(
                            text,
                            matches!(role, Role::ModelFormula),
                            &mut Names(|it: Name<'_>| fate(it.kind, it.text)),
                        )
                        .0
                    }
                };
                let list = if is_a_key { &mut renaming.keys } else { &mut renaming.strings };
                list.extend(new.map(|new| (path, new)));
            }
            file.rename(&renaming)?;
        }
        Ok(())
    }

    fn put(&mut self, (file, path): &Place, value: Option<&Node>) -> Done {
        let (file, parent) = (&mut self.files[*file], &path[..path.len().saturating_sub(1)]);
        let is_bare = |it: &&Node| {
            parent.len() == 2 && parent[0] == "attributes" && !matches!(it.value(), Value::Table(_))
        };
        if let Some(base) = file.root().at(parent).filter(is_bare).cloned() {
            file.set(parent, &Value::Table(vec![("base".into(), base)]).into())?;
        }
        Ok(match value {
            Some(value) => file.set(path, value),
            None => file.remove(path),
        }?)
    }
}

/// A name at `path`, within the bundle or profile that it belongs to there.
fn name_at<'a>(root: &'a Node, path: &'a [String], kind: NameKind, text: &'a str) -> Name<'a> {
    let within = match (kind, path) {
        (NameKind::Parameter, [_, _, key, ..]) if key == "include" => {
            root.at(&path[..4]).and_then(|it| {
                if let Value::String(name) = it.get("bundle")?.value() { Some(name) } else { None }
            })
        }
        (NameKind::Parameter, [_, bundle, ..]) => Some(bundle),
        (NameKind::Pool, [_, key, profile, ..]) if key == "profiles" => Some(profile),
        _ => None,
    };
    kind.named(text).within(within.map(String::as_str))
}
