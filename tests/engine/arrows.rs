//! Which package may know which.

use std::process::Command;

use serde::Deserialize;

/// Each package, and all the packages of the workspace that it may depend on.
const ARROWS: [(&str, &[&str]); 6] = [
    ("attributes-bevy", &["attributes-core", "attributes-owner-chain"]),
    ("attributes-owner-chain", &[]),
    ("attributes-document", &[]),
    ("attributes-core", &["attributes-document", "attributes-owner-chain"]),
    ("game-attributes", &["attributes-core", "attributes-owner-chain"]),
    ("attributes-cli", &["game-attributes", "attributes-document"]),
];

const ENGINES: [&str; 5] = ["bevy", "hecs", "godot", "fyrox", "macroquad"];

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    /// `dev` or `build`, if it is not a dependency of the library itself.
    kind: Option<String>,
    path: Option<String>,
}

#[test]
fn arrows_point_one_way_and_only_one_library_knows_an_engine() {
    let arguments = ["metadata", "--format-version=1", "--no-deps", "--offline"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let workspace: Workspace = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(workspace.packages.len(), ARROWS.len());
    for Package { name, dependencies } in workspace.packages {
        let (_, allowed) = ARROWS.iter().find(|(it, _)| *it == name).expect(&name);
        for dependency in dependencies.iter().filter(|it| it.kind.as_deref() != Some("dev")) {
            let is_allowed = match dependency.path {
                Some(_) => allowed.contains(&dependency.name.as_str()),
                None if name == "attributes-bevy" => true,
                None => !ENGINES.iter().any(|engine| dependency.name.starts_with(engine)),
            };
            assert!(is_allowed, "{name} must not depend on {}", dependency.name);
        }
    }
}
