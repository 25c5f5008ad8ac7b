//! The command line, as whole processes, and the answers of the workbench's server.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::rules;
use crate::Table;
use crate::timing::{Sampler, elapsed, medians};

const COMMANDS: [&str; 8] = [
    "check old.toml",
    "eval old.toml --archetype hero",
    "explain old.toml dps --archetype hero",
    "graph old.toml",
    "sweep old.toml dps --vary strength --from 1 --to 200",
    "test scenarios.toml",
    "migrate old.toml --with new.toml",
    "diff old.toml new.toml",
];

const MIGRATION: &str = "[[migrations]]\nversion = 2\ndate = 2027-01-04\ndescription = 'Might.'
    steps = [{ do = 'rename', attribute = 'strength', to = 'might' }]";

const SCENARIO: &str =
    "[[scenarios]]\nsteps = [{ do = 'spawn' }, { do = 'expect', values.luck = 5 }]\n";

pub fn measure(program: &Path) -> Table {
    let (program, mut table) = (program.canonicalize().unwrap(), Table::new());
    for (size, old) in [("small", rules::small()), ("large", rules::large())] {
        let folder = tempfile::tempdir().unwrap();
        let new = format!("version = 2\n{}\n{MIGRATION}", old.replace("strength", "might"));
        let scenarios = format!("rules = 'old.toml'\n{}", SCENARIO.repeat(100));
        for (name, text) in [("old.toml", old), ("new.toml", new), ("scenarios.toml", scenarios)] {
            std::fs::write(folder.path().join(name), text).unwrap();
        }
        let command = |line: &str| {
            let mut command = Command::new(&program);
            command.args(line.split(' ')).current_dir(&folder);
            command
        };
        let mut row = |name: &str, sampler: Sampler| {
            table.push((format!("{size} {name}"), medians(vec![("ours", sampler)])))
        };
        for line in COMMANDS {
            let mut command = command(line);
            let run = move || assert!(command.output().unwrap().status.success(), "{line}");
            row(line.split(' ').next().unwrap(), once(run));
        }

        let mut server = command("serve old.toml --port 0").stdout(Stdio::piped()).spawn().unwrap();
        let greeting = BufReader::new(server.stdout.as_mut().unwrap()).lines().next();
        let greeting = greeting.unwrap().unwrap();
        let address = greeting.split("http://").nth(1).unwrap().split(['/', ' ']).next().unwrap();
        for question in questions() {
            let (name, address) =
                (question["ask"].as_str().unwrap().to_owned(), address.to_owned());
            row(&format!("page's {name}"), once(move || ask(&address, &question)));
        }
        server.kill().and_then(|()| server.wait()).unwrap();
    }
    table
}

fn once(mut work: impl FnMut() + 'static) -> Sampler {
    Box::new(move || elapsed(&mut work).as_nanos() as f64)
}

fn questions() -> [Value; 4] {
    let subject = json!({ "owner": { "archetype": "hero" } });
    [
        json!({ "ask": "catalog" }),
        json!({ "ask": "sheet", "subject": subject }),
        json!({ "ask": "detail", "subject": subject, "attribute": "dps" }),
        json!({ "ask": "plot", "subjects": [["a", subject]], "attribute": "dps", "base": "strength" }),
    ]
}

fn ask(address: &str, question: &Value) {
    let (body, mut answer) = (question.to_string(), String::new());
    let request = format!(
        "POST /ask HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}\r\nConnection: close\r\n\
         Content-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    );
    let mut stream = TcpStream::connect(address).unwrap();
    stream.write_all(request.as_bytes()).and_then(|()| stream.read_to_string(&mut answer)).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
}
