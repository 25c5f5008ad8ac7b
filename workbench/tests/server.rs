//! The server, embedded as in a game, over plain HTTP.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::{fs, thread};

use attributes_workbench::Workbench;
use game_attributes::*;
use serde_json::{Value, json};

const RULES: &str =
    "[attributes]\r\nmight = 10 # Mine.\r\nattack = 'might * 2'\r\n[archetypes.orc]\r\n";

struct Game {
    folder: tempfile::TempDir,
    workbench: Workbench,
    address: SocketAddr,
    host: PlainHost,
    saver: Saver,
}

impl Game {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("rules.toml"), RULES).unwrap();
        let mut workbench = Workbench::open(folder.path().join("rules.toml")).unwrap();
        let (address, saver) = (workbench.listen(0).unwrap(), Saver::new(workbench.rules()));
        Self { folder, workbench, address, host: PlainHost::new(), saver }
    }

    /// Runs frames until a request has its status and its body.
    fn send(&mut self, head: &str, body: &str) -> (u16, String) {
        let request =
            format!("{head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        let mut stream = TcpStream::connect(self.address).unwrap();
        stream.write_all(request.as_bytes()).unwrap();
        let client =
            thread::spawn(move || std::io::read_to_string(Read::by_ref(&mut stream)).unwrap());
        while !client.is_finished() {
            if let Some(rules) = self.workbench.answer(&self.host) {
                self.saver.reload(&mut self.host, rules).unwrap();
            }
            thread::yield_now();
        }
        let response = client.join().unwrap();
        (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.into())
    }

    fn ask(&mut self, question: Value) -> Result<Value, String> {
        match self.send("POST /ask HTTP/1.1\r\nHost: localhost", &question.to_string()) {
            (200, body) => Ok(body.parse().unwrap()),
            (_, why) => Err(why),
        }
    }

    fn edit(&mut self, file: &str, name: &str, was: &str, text: &str) -> Result<Value, String> {
        let file = self.folder.path().join(file);
        self.ask(json!({ "ask": "edit", "file": file, "path": ["attributes", name], "shown": [[["attributes", name], was]], "text": text }))
    }

    fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap()
    }
}

#[test]
fn it_listens_on_loopback_and_refuses_a_foreign_host_or_origin() {
    let mut game = Game::new();
    let own = game.address.to_string();
    assert!(game.address.ip().is_loopback());
    for (headers, status) in [
        (format!("Host: {own}\r\nOrigin: http://{own}"), 200),
        ("Host: localhost:9000".into(), 200),
        (format!("Host: {own}\r\nOrigin: http://example.test"), 403),
        (format!("Host: {own}\r\nOrigin: http://127.0.0.1:1"), 403),
        (format!("Host: {own}\r\nOrigin: null"), 403),
        ("Host: example.test\r\nOrigin: http://example.test".into(), 403),
        ("Host: localhost.example.test".into(), 403),
        ("Accept: */*".into(), 403),
    ] {
        for line in ["GET /", "POST /ask"] {
            let got = game.send(&format!("{line} HTTP/1.1\r\n{headers}"), r#"{"ask": "status"}"#);
            assert_eq!(got.0, status, "{line} with {headers}");
        }
    }
    assert_eq!(game.send("GET /../Cargo.toml HTTP/1.1\r\nHost: localhost", "").0, 404);
}

#[test]
fn it_shows_live_owners_and_changes_none() {
    let mut game = Game::new();
    let orc = game.saver.rules().spawn(&mut game.host, "orc").unwrap();
    game.host.write(orc, |it| it.set_base("might", 12)).unwrap();
    assert_eq!(game.ask(json!({ "ask": "status" })).unwrap()["live"], json!([["0", "orc"]]));
    let attack = |game: &mut Game, bases: Value| {
        let sheet = game.ask(
            json!({ "ask": "sheet", "subject": { "owner": { "live": "0" }, "bases": bases } }),
        )?;
        Ok::<_, String>(sheet["rows"][1]["value"].clone())
    };
    assert_eq!(attack(&mut game, json!({ "might": 50 })), Ok(json!(100.0)));
    assert_eq!(attack(&mut game, json!({})), Ok(json!(24.0)));
    game.edit("rules.toml", "attack", "might * 2", "might * 3").unwrap();
    assert_eq!(game.host.attributes(orc).unwrap().get("attack").unwrap(), 36.0);
    game.host.despawn(orc).unwrap();
    assert_eq!(attack(&mut game, json!({})), Err("there is no owner #0".into()));
}

#[test]
fn an_edit_changes_one_value_of_a_file_that_was_loaded_or_nothing() {
    let mut game = Game::new();
    fs::write(game.folder.path().join("other.toml"), RULES).unwrap();
    assert!(
        game.edit("other.toml", "might", "10", "11")
            .unwrap_err()
            .contains("no file of these rules")
    );
    assert!(game.edit("rules.toml", "might", "9", "11").unwrap_err().contains("changed on disk"));
    for text in ["attack", "1\nother = 2", "1 # 2", "nan", "", "1,5"] {
        assert!(game.edit("rules.toml", "might", "10", text).is_err(), "{text}");
    }
    assert_eq!([game.read("rules.toml"), game.read("other.toml")], [RULES; 2]);
    game.edit("rules.toml", "might", "10", "12.5").unwrap();
    game.edit("rules.toml", "attack", "might * 2", "might + 35%").unwrap();
    assert_eq!(game.read("rules.toml"), RULES.replace("10", "12.5").replace("* 2", "+ 35%"));
}

#[test]
fn an_edit_never_lands_on_a_value_that_has_moved_into_the_place_of_the_one_shown() {
    let mut game = Game::new();
    let file = game.folder.path().join("rules.toml");
    let rules = |first| {
        format!(
            "bundles.ring.modifiers = [{first}{{ attribute = 'might', value = 5 }}]\nattributes = {{ might = 1, luck = 1 }}"
        )
    };
    let path = |key| json!(["bundles", "ring", "modifiers", "0", key]);
    let shown = json!([[path("attribute"), "might"], [path("value"), "5"]]);
    let edit =
        json!({ "ask": "edit", "file": file, "path": path("value"), "shown": shown, "text": "9" });
    for first in [
        "{ attribute = 'luck', value = 5 }, ",
        "{ attribute = 'might', value = 5, when = 'luck' }, ",
    ] {
        fs::write(&file, rules(first)).unwrap();
        assert!(game.ask(edit.clone()).unwrap_err().contains("changed on disk"));
    }
    fs::write(&file, rules("")).unwrap();
    game.ask(edit).unwrap();
    game.edit("rules.toml", "luck", "1", "might * 2").unwrap();
    game.edit("rules.toml", "luck", "might * 2", "1").unwrap();
    assert_eq!(game.read("rules.toml"), rules("").replace('5', "9"));
}
