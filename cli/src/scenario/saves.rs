//! The steps that save, load, patch and rewind.

use std::collections::BTreeMap;
use std::rc::Rc;

use attributes_document::{Fields, Node, Problem, Problems, Span, Text};
use game_attributes::{Checkpoint, Digest, Owner, Save, Saver};

use super::cast::Cast;
use super::stage::{At, Stage};
use super::step::{Done, Kind, Step, on_stage};

/// What steps have kept, by the names that they gave.
#[derive(Default)]
pub(super) struct Kept {
    /// Each with who was who, and whether it is of the whole host.
    saves: BTreeMap<String, (Vec<u8>, Cast, bool)>,
    checkpoints: BTreeMap<String, (Checkpoint, Cast)>,
    hashes: BTreeMap<String, Digest>,
}

pub(super) const STEPS: &[Kind] = &[
    ("save", |it| {
        let is_json = it.word("format", &[("binary", false), ("json", true)]).unwrap_or(false);
        let name = name(it);
        on_stage(move |stage, Step { owner, span, .. }| {
            let save = match stage.cast.find(owner)? {
                Some(owner) => stage.saver.save_owner(&stage.host, owner),
                None => stage.saver.save(&stage.host),
            };
            let save = save.at(span)?;
            let bytes = if is_json { save.to_json().into_bytes() } else { save.to_bytes() };
            stage.kept.saves.insert(name.to_string(), (bytes, stage.cast.clone(), owner.is_none()));
            Ok(())
        })
    }),
    ("load", |it| {
        let load = Load {
            name: name(it),
            rules: it.get("rules"),
            file: it.get("file"),
            ids: it.or("owners", Vec::new()),
        };
        on_stage(move |stage, step| load.run(stage, &step.span))
    }),
    ("reload", |it| {
        let rules: Node = it.require("rules")?;
        on_stage(move |stage, step| {
            let rules = super::load_rules(&rules)?;
            stage.saver.reload(&mut stage.host, &rules).at(&step.span)?;
            stage.rules = Rc::new(rules);
            Ok(())
        })
    }),
    ("checkpoint", |it| {
        let name = name(it);
        on_stage(move |stage, _| {
            stage
                .kept
                .checkpoints
                .insert(name.to_string(), (stage.host.checkpoint(), stage.cast.clone()));
            Ok(())
        })
    }),
    ("rewind", |it| {
        let name = name(it);
        on_stage(move |stage, _| {
            let (checkpoint, cast) = find(&stage.kept.checkpoints, "checkpoint", &name)?;
            stage.host.rewind(checkpoint);
            stage.cast = cast.clone();
            Ok(())
        })
    }),
    ("hash", |it| {
        let (name, is, is_not): (_, Option<Text>, Option<Text>) =
            (name(it), it.get("is"), it.get("is_not"));
        on_stage(move |stage, step| {
            let hash = stage.saver.hash(&stage.host).at(&step.span)?;
            for (other, is_equal, flaw) in [(&is, true, "is not"), (&is_not, false, "is still")] {
                if let Some(other) = other
                    && (*find(&stage.kept.hashes, "hash", other)? == hash) != is_equal
                {
                    return Err(Problem::new(
                        other.span(),
                        format!("the hash {flaw} that of `{other}`"),
                    )
                    .into());
                }
            }
            stage.kept.hashes.insert(name.to_string(), hash);
            Ok(())
        })
    }),
];

/// Its key `name`, which may be left out.
fn name(it: &mut Fields<'_>) -> Text {
    it.or("name", Text::new("", Some(it.table().span().clone())))
}

fn find<'a, T>(all: &'a BTreeMap<String, T>, kind: &str, name: &Text) -> Result<&'a T, Problems> {
    let message = || format!("no {kind} has been made under this name");
    all.get(name.as_str()).ok_or_else(|| Problem::new(name.span(), message()).into())
}

struct Load {
    name: Text,
    /// Those of a patched game, in place of the scenario's.
    rules: Option<Node>,
    file: Option<Text>,
    /// For a file, a name for some of its ids.
    ids: Vec<(Text, u64)>,
}

impl Load {
    fn run(&self, stage: &mut Stage, at: &Span) -> Done {
        let (save, mut cast, is_whole) = match &self.file {
            Some(file) => {
                let mut cast = Cast::default();
                self.ids.iter().for_each(|(name, id)| cast.add(Some(name), Owner::from_bits(*id)));
                (Save::read(at.beside(file)), cast, true)
            }
            None => {
                let (bytes, cast, is_whole) = find(&stage.kept.saves, "save", &self.name)?;
                (Save::from_bytes(bytes), cast.clone(), *is_whole)
            }
        };
        let (save, rules) = (save.at(at)?, self.rules.as_ref().map(super::load_rules).transpose()?);
        let saver = rules.as_ref().map_or_else(|| stage.saver.clone(), Saver::new);
        if is_whole || rules.is_some() {
            let loaded = saver.restore(&mut stage.host, save).at(at)?;
            cast.remap(|it| loaded.owner(it));
            stage.cast = cast;
        } else {
            let loaded = saver.load(&mut stage.host, save).at(at)?;
            cast.remap(|it| loaded.owner(it));
            stage.cast.extend(cast);
        }
        (stage.rules, stage.saver) = (rules.map_or_else(|| stage.rules.clone(), Rc::new), saver);
        Ok(())
    }
}
