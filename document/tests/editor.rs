//! Every edit at every path of one tree, in each way that people write it, against a plain model.

use attributes_document::{Editor, Node, Renaming};
use serde_json::{Value, json};

const FILES: [(&str, &str); 5] = [
    (
        "sections.toml",
        "# one\nversion = 1 # two\n\n[a.x]\n  n = 1\n  tags = [ # three\n    'p', # four\n    'q'\n  ]\n\n# five\n[b]\nn = 2\n
[[a.y.list]]\nn = 3\n[a.y.list.deep]\nn = 4\n\n[[a.y.list]] # six\nn = 5",
    ),
    (
        "dotted.toml",
        "a.x.n = 1 # one\r\nb.\"n\" = 2\r\nversion = 1\r\n# two\r\n'a' . x.tags = ['p','q',]\r\n\
         a.y.list = [\r\n\t{ n = 3, deep.n = 4 }, # three\r\n\t{n=5},\r\n]\r\n",
    ),
    (
        "inline.toml",
        "\u{feff}version = 1\nb = { n = 2 } # one\n[a]\nx = { n = 1, tags = [\"p\", \"q\"] }\n\
         y = {\n  list = [{ deep = { n = 4 }, n = 3 }, { n = 5 }] # two\n}\n",
    ),
    (
        "pretty.json",
        "{\n  // one\n  \"version\": 1, // two\n  \"a\": {\n    \"x\": { \"n\": 1 /* three */, \"tags\": [\"p\", \"q\"] },
    \"y\": {\n      \"list\": [\n        { \"n\": 3, \"deep\": { \"n\": 4 } },\n        { \"n\": 5 } // four\n      ]\n    }
  },\n  \"b\": { \"n\": 2, }\n}\n",
    ),
    ("tight.json", r#"{"version":1,"a":{"x":{"n":1,"tags":["p","q"]},"y":{"list":[{"n":3,"deep":{"n":4}},{"n":5}]}},"b":{"n":2}}"#),
];

fn paths(node: &Node) -> Vec<Vec<String>> {
    let below = |(key, child): (String, &Node)| {
        Vec::from_iter(paths(child).into_iter().map(|path| [vec![key.clone()], path].concat()))
    };
    [vec![]].into_iter().chain(node.children().into_iter().flat_map(below)).collect()
}

fn at<'a>(tree: &'a mut Value, path: &[String]) -> &'a mut Value {
    tree.pointer_mut(&String::from_iter(path.iter().map(|key| format!("/{key}")))).unwrap()
}

/// Makes one edit at each path, of the file and of the model. Where `model` gives false, there is none to make.
fn each_edit(model: impl Fn(&mut Value, &[String]) -> bool, edit: impl Fn(&mut Editor, &[String])) {
    for (name, text) in FILES {
        let original = Editor::parse(name, text.as_bytes()).unwrap();
        assert_eq!(original.to_bytes(), text.as_bytes());
        for path in paths(original.root()) {
            let (mut file, mut wanted) = (original.clone(), original.root().deserialize().unwrap());
            if !model(&mut wanted, &path) {
                continue;
            }
            edit(&mut file, &path);
            let (mut got, new): (Value, _) = (file.root().deserialize().unwrap(), file.text());
            // A section that is left empty need not be written.
            [&mut got, &mut wanted]
                .into_iter()
                .for_each(|it| it.as_object_mut().unwrap().retain(|_, it| *it != json!({})));
            assert_eq!(got, wanted, "at {path:?} of {name}:\n{new}");
            assert_eq!(
                new.matches('\r').count(),
                if text.contains('\r') { new.matches('\n').count() } else { 0 }
            );
            // Only a comment inside a value that has been replaced or removed may go.
            let is_inside = |word| {
                paths(original.root())
                    .iter()
                    .filter(|it| it.starts_with(&path))
                    .any(|it| original.root().at(it).unwrap().span().as_str().contains(word))
            };
            for word in ["one", "two", "three", "four", "five", "six"] {
                assert!(
                    new.contains(word) || !text.contains(word) || is_inside(word),
                    "`{word}` is lost:\n{new}"
                );
            }
        }
    }
}

fn values() -> [(Value, Node); 3] {
    let long =
        json!({ "é \"": Vec::from_iter((0..9).map(|it| json!({ "k": it, "s": "a\n\\'" }))) });
    [json!(-1.5), json!({}), long]
        .map(|it| (it.clone(), Node::parse("it.json", it.to_string().as_bytes()).unwrap()))
}

#[test]
fn anything_can_be_replaced() {
    for (value, node) in values() {
        let is_a_table = |it: &mut Value, path: &[String]| {
            path.ends_with(&["list".into()]) && at(it, path).is_array()
        };
        each_edit(
            |it, path| {
                // A list of TOML sections can hold tables alone.
                let fits = !path.is_empty()
                    && (value.is_object() || !is_a_table(it, &path[..path.len() - 1]));
                fits && (*at(it, path) = value.clone(), true).1
            },
            |file, path| file.set(path, &node).unwrap(),
        );
    }
}

#[test]
fn any_table_takes_a_new_key_at_any_depth() {
    for (value, node) in values() {
        for (keys, nested) in
            [(&["new"][..], value.clone()), (&["new", "a b"], json!({ "a b": value }))]
        {
            each_edit(
                |it, path| {
                    at(it, path)
                        .as_object_mut()
                        .map(|it| it.insert("new".into(), nested.clone()))
                        .is_some()
                },
                |file, path| {
                    file.set(
                        &Vec::from_iter(
                            path.iter().map(String::as_str).chain(keys.iter().copied()),
                        ),
                        &node,
                    )
                    .unwrap()
                },
            );
        }
    }
}

#[test]
fn any_list_takes_a_new_item() {
    let [_, _, (value, node)] = values();
    each_edit(
        |it, path| at(it, path).as_array_mut().map(|it| it.push(value.clone())).is_some(),
        |file, path| file.push(path, &node).unwrap(),
    );
    each_edit(
        |it, path| {
            at(it, path).as_object_mut().map(|it| it.insert("new".into(), json!([value]))).is_some()
        },
        |file, path| file.push(&[path, &["new".into()]].concat(), &node).unwrap(),
    );
}

#[test]
fn anything_can_be_removed() {
    let remove = |it: &mut Value, path: &[String]| {
        let Some((key, parent)) = path.split_last() else { return false };
        match at(it, parent) {
            Value::Array(items) => _ = items.remove(key.parse().unwrap()),
            table => _ = table.as_object_mut().unwrap().remove(key),
        }
        true
    };
    each_edit(remove, |file, path| file.remove(path).unwrap());
}

#[test]
fn any_key_can_be_renamed_wherever_it_is_written() {
    let rename = |it: &mut Value, path: &[String]| {
        let Some((key, parent)) = path.split_last() else { return false };
        at(it, parent)
            .as_object_mut()
            .and_then(|it| it.remove(key).map(|old| it.insert("né w".into(), old)))
            .is_some()
    };
    each_edit(rename, |file, path| {
        file.rename(&Renaming { keys: vec![(path.to_vec(), "né w".into())], strings: Vec::new() })
            .unwrap();
    });
}

#[test]
fn a_null_becomes_a_table_and_a_number_does_not() {
    let (mut file, [(_, node), ..]) =
        (Editor::parse("a.json", br#"{"a": null, "b": 1}"#).unwrap(), values());
    file.set(&["a", "x"], &node).unwrap();
    assert!(file.set(&["b", "x"], &node).is_err());
    assert_eq!(file.text(), r#"{"a": { "x": -1.5 }, "b": 1}"#);
}
