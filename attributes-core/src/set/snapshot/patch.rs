//! Showing a [`Patch`] every name that a snapshot holds, in its formulas too.

use std::sync::Arc;

use attributes_document::{Name, NameKind, Patch, Text};

use super::{SavedBundle, Snapshot};
use crate::definition::{LabelsDef, Written};
use crate::rules::Source;
use crate::{AttributeDef, BundleDef, FormulaDef, ModifierDef, patch_formula};

impl Snapshot {
    /// Shows `patch` each name that it holds, and does what that says.
    ///
    /// A modifier that was made in code goes with anything that it names.
    pub fn patch(&mut self, patch: &mut dyn Patch) {
        let own = Vec::from_iter(self.defined.iter().map(|(name, _)| name.to_string()));
        let patch: &mut dyn Patch = &mut Local { patch, names: &own };
        let attribute = |_: &str| NameKind::Attribute.named("");
        patch.optional(NameKind::Archetype, &mut self.archetype);
        self.defined.retain_mut(|(name, definition)| {
            patch.keeps(attribute(""), name) && (definition.patch(patch), true).1
        });
        patch.keys(attribute, &mut self.bases, |_, _| false);
        let base = |name: &str| {
            let is_own = own.iter().any(|it| it == name);
            NameKind::Base.named("").within(self.archetype.as_deref()).loose(is_own)
        };
        patch.keys(base, &mut self.bases, |_, _| false);
        self.attached.retain_mut(|bundle| bundle.patch(patch));
        patch.keys(|_| NameKind::Link.named(""), &mut self.links, |_, _| false);
        patch.keys(attribute, &mut self.combiners, |_, _| false);
        self.combiners.retain(|_, hook| {
            patch.keeps(NameKind::Hook.named("").loose(hook.is_carried()), &mut hook.key)
        });
    }
}

impl SavedBundle {
    fn patch(&mut self, patch: &mut dyn Patch) -> bool {
        match &mut self.source {
            Source::Named(name) => {
                if !patch.keeps(NameKind::Bundle.named(""), name) {
                    return false;
                }
                let param = NameKind::Parameter.named("").within(Some(name));
                patch.keys(|_| param, &mut self.params, |_, _| false);
                for (text, value) in &mut self.params {
                    *value = patch.number(Name { text, ..param }, "value", *value);
                }
            }
            Source::Defined(definition) => Arc::make_mut(definition).patch(patch),
        }
        let within = self.source.name();
        self.captured.retain_mut(|it| {
            // The rules' modifier that kept it may be gone, and then it is of no use.
            let loose = |kind: NameKind| kind.named("").loose(true);
            let stays = patch.keeps(loose(NameKind::Attribute), &mut it.attribute)
                && patch.keeps(loose(NameKind::Tag), &mut it.tag);
            let modifier = Name { tag: Some(&it.tag), ..loose(NameKind::Modifier).within(within) };
            // Of several, only the rules can tell which is gone.
            patch.keeps(modifier, &mut it.attribute);
            it.value = patch.number(Name { text: &it.attribute, ..modifier }, "value", it.value);
            stays
        });
        true
    }
}

impl BundleDef {
    fn patch(&mut self, patch: &mut dyn Patch) {
        let params = Vec::from_iter(self.params.iter().map(|(name, _)| name.to_string()));
        let patch: &mut dyn Patch = &mut Local { patch, names: &params };
        self.modifiers.retain_mut(|modifier| modifier.patch(patch));
        self.requires.retain_mut(|(name, least)| {
            patch.keeps(NameKind::Attribute.named(""), name) && least.patch(patch)
        });
        self.includes.retain_mut(|include| {
            let stays = patch.keeps(NameKind::Bundle.named(""), &mut include.bundle);
            let param = NameKind::Parameter.named("").within(Some(&include.bundle));
            include.params.retain_mut(|(name, value)| {
                stays && patch.keeps(param, name) && value.patch(patch) && {
                    value.transform(Name { text: name, ..param }, patch);
                    true
                }
            });
            stays
        });
    }
}

impl ModifierDef {
    fn patch(&mut self, patch: &mut dyn Patch) -> bool {
        let LabelsDef { all, any, none } = &mut self.labels;
        let mut keeps = |kind: NameKind, name: &mut Text| patch.keeps(kind.named(""), name);
        let needed_any = !any.is_empty();
        [&mut *any, none]
            .into_iter()
            .for_each(|list| list.retain_mut(|it| keeps(NameKind::Label, it)));
        let stays = keeps(NameKind::Attribute, &mut self.attribute)
            & self.tag.iter_mut().all(|tag| keeps(NameKind::Tag, tag))
            & all.iter_mut().all(|label| keeps(NameKind::Label, label))
            & !(needed_any && any.is_empty())
            & self.value.patch(patch)
            & self.when.iter_mut().all(|when| when.patch(patch));
        let modifier =
            Name { tag: self.tag.as_deref().or(Some("flat")), ..NameKind::Modifier.named("") };
        stays && patch.keeps(modifier, &mut self.attribute) && {
            self.value.transform(Name { text: &self.attribute, ..modifier }, patch);
            true
        }
    }
}

impl AttributeDef {
    /// A formula of something that is gone stays, and is refused when it is restored.
    fn patch(&mut self, patch: &mut dyn Patch) {
        let formulas = [&mut self.base].into_iter().chain(&mut self.min).chain(&mut self.max);
        formulas.for_each(|formula| _ = formula.patch(patch));
        patch.optional(NameKind::Model, &mut self.stacking);
        self.on_change.take_if(|key| !patch.keeps(NameKind::Hook.named("").loose(true), key));
    }
}

impl FormulaDef {
    /// Says whether all that it names is still there.
    fn patch(&mut self, patch: &mut dyn Patch) -> bool {
        let Written::Formula(text) = &mut self.0 else { return true };
        let (renamed, is_whole) = patch_formula(text, false, patch);
        renamed.into_iter().for_each(|new| *text = new.into());
        is_whole
    }

    fn transform(&mut self, of: Name<'_>, patch: &mut dyn Patch) {
        patch.formula(of, &self.to_string()).into_iter().for_each(|new| *self = new.into());
    }
}

/// Tells a patch that some names, which formulas use as attributes, are defined on the spot.
struct Local<'a> {
    patch: &'a mut dyn Patch,
    names: &'a [String],
}

impl Patch for Local<'_> {
    fn name(&mut self, name: Name<'_>) -> attributes_document::Fate {
        let is_local =
            name.kind == NameKind::Attribute && self.names.iter().any(|it| it == name.text);
        self.patch.name(name.loose(name.is_loose || is_local))
    }

    fn number(&mut self, of: Name<'_>, key: &str, value: f64) -> f64 {
        self.patch.number(of, key, value)
    }

    fn formula(&mut self, of: Name<'_>, formula: &str) -> Option<String> {
        self.patch.formula(of, formula)
    }

    fn collide(&mut self, name: Name<'_>) {
        self.patch.collide(name);
    }
}
