//! `attributes init`

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use annotate_snippets::Level;
use anstream::println;

use crate::report::say;
use crate::{Outcome, schema};

pub(crate) fn init(folder: &Path) -> Outcome {
    let files = [
        ("rules.toml", include_str!("../starter/rules.toml")),
        ("scenarios.toml", include_str!("../starter/scenarios.toml")),
        ("rules.schema.json", &format!("{:#}\n", schema::schema())),
    ];
    let files = files.map(|(name, text)| (folder.join(name), text));
    let written = match files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        Some((path, _)) => Err(io::Error::other(format!("`{}` is there already", path.display()))),
        None => fs::create_dir_all(folder).and_then(|()| {
            files
                .iter()
                .try_for_each(|(path, text)| fs::File::create_new(path)?.write_all(text.as_bytes()))
        }),
    };
    if let Err(why) = written {
        say(&Level::ERROR, format!("cannot start a game in `{}`: {why}", folder.display()));
        return Outcome::Failure;
    }
    let [rules, scenarios, schema] = files.each_ref().map(|it| it.0.display().to_string());
    let [rules, scenarios, schema] = [&rules, &scenarios, &schema].map(|it| shell_words::quote(it));
    println!(
        "Wrote {rules}, {scenarios} and {schema}. Next:\n\n  attributes test {scenarios}\n  attributes serve {rules}"
    );
    Outcome::Success
}
