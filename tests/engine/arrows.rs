//! Which package may know which.

use std::process::Command;

use serde::Deserialize;

/// Each package, and all the packages of the workspace that it may depend on, without `attributes-`.
const ARROWS: &[(&str, &[&str])] = &[
    ("owner-chain", &[]),
    ("document", &[]),
    ("core", &["document", "owner-chain"]),
    ("health", &["document", "owner-chain"]),
    ("adapter-kit", &["core", "document", "owner-chain"]),
    ("attacker-damage", &["adapter-kit", "health"]),
    ("healing", &["adapter-kit", "health"]),
    ("affinity", &["adapter-kit", "health"]),
    ("health-stats", &["adapter-kit", "health"]),
    ("pool-attributes", &["adapter-kit", "health"]),
    ("status-effects", &["document", "owner-chain"]),
    ("potency", &["adapter-kit", "status-effects"]),
    ("resistance", &["adapter-kit", "status-effects"]),
    ("status-modifiers", &["adapter-kit", "status-effects"]),
    ("status-health", &["document", "health", "status-effects"]),
    ("crafting", &["document", "owner-chain"]),
    ("crafting-level", &["adapter-kit", "crafting"]),
    ("crafting-stats", &["adapter-kit", "crafting"]),
    ("bevy", &["game-attributes"]),
    ("workbench", &["game-attributes", "document"]),
    ("cli", &["game-attributes", "document", "workbench"]),
];

/// It may depend on any library that knows no engine, and on a system or an adapter only by choice.
const FACADE: &str = "game-attributes";
const ALWAYS_IN_THE_FACADE: [&str; 3] = ["core", "document", "owner-chain"];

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
    optional: bool,
}

fn short(package: &str) -> &str {
    package.trim_start_matches("attributes-")
}

#[test]
fn arrows_point_one_way_and_only_one_library_knows_an_engine() {
    let arguments = ["metadata", "--format-version=1", "--no-deps", "--offline"];
    let output = Command::new(env!("CARGO")).args(arguments).output().unwrap();
    let workspace: Workspace = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(workspace.packages.len(), ARROWS.len() + 1);
    for Package { name, dependencies } in workspace.packages {
        let allowed = || ARROWS.iter().find(|(it, _)| *it == short(&name)).expect(&name).1;
        for dependency in dependencies.iter().filter(|it| it.kind.as_deref() != Some("dev")) {
            let is_allowed = match dependency.path {
                Some(_) if name == FACADE => {
                    dependency.optional != ALWAYS_IN_THE_FACADE.contains(&short(&dependency.name))
                        && short(&dependency.name) != "bevy"
                }
                Some(_) => allowed().contains(&short(&dependency.name)),
                None if name == "attributes-bevy" => true,
                None => !ENGINES.iter().any(|engine| dependency.name.starts_with(engine)),
            };
            assert!(is_allowed, "{name} must not depend on {}", dependency.name);
        }
    }
}
