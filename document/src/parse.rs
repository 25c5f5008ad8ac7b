//! From the bytes of a file to its tree.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use jsonc_parser::ast as json;
use jsonc_parser::common::Ranged;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::{Node, Problem, Problems, Span, Text, Value, decimal_comma_help};

/// The largest file that is read: 64 MiB.
const MAX_FILE_BYTES: usize = 64 << 20;

/// How deep the values of a TOML file may nest. The JSON parser has a limit of its own.
const MAX_DEPTH: usize = 100;

/// Reads a file from disk, stopping just past 64 MiB, where parsing refuses it.
///
/// # Errors
///
/// If the file cannot be read.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

impl Node {
    /// Fetches the bytes of a file with `read`, and [parses](Self::parse) them. `named_at` is where
    /// another file asks for this one.
    ///
    /// # Errors
    ///
    /// If the file cannot be read or parsed.
    pub fn load(
        path: &Path,
        read: impl FnOnce(&Path) -> io::Result<Vec<u8>>,
        named_at: Option<&Span>,
    ) -> Result<Node, Problems> {
        let unreadable =
            |why| Problem::new(named_at, format!("cannot read `{}`: {why}", path.display()));
        Self::parse(path, &read(path).map_err(unreadable)?)
    }

    /// Parses a file's bytes, as TOML or JSON by the extension of `path`.
    ///
    /// The text is UTF-8, or UTF-16 with a byte-order mark.
    ///
    /// # Errors
    ///
    /// If the file is too large, has another extension or encoding, or has bad syntax.
    pub fn parse(path: impl AsRef<Path>, bytes: &[u8]) -> Result<Node, Problems> {
        let path = path.as_ref();
        let refuse = |why: &str| Problem::new(None, format!("`{}` {why}", path.display()));
        let parse = match path.extension() {
            Some(extension) if extension.eq_ignore_ascii_case("toml") => parse_toml,
            Some(extension) if extension.eq_ignore_ascii_case("json") => parse_json,
            _ => return Err(refuse("has neither the extension .toml nor .json").into()),
        };
        if bytes.len() > MAX_FILE_BYTES {
            let limit = format!("is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Err(refuse(&limit).help("split it into several files").into());
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        let file = Span::whole(path, text.into_owned());
        if is_malformed {
            let at = file.as_str().find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let problem =
                Problem::new(Some(&file.slice(at..at + 1)), "this text is not valid UTF-8");
            return Err(problem.help("save the file with the encoding UTF-8").into());
        }
        parse(&file)
    }
}

fn parse_toml(file: &Span) -> Result<Node, Problems> {
    let (table, errors) = DeTable::parse_recoverable(file.as_str());
    let mut problems = Problems::default();
    let mut lines = HashSet::new();
    for error in errors {
        // The later errors of a line mostly follow from its first.
        let span = file.slice(error.span().unwrap_or(0..0));
        if lines.insert(span.line()) {
            problems.push(syntax_error(&span, "TOML", error.message()));
        }
    }
    // The parser limits dotted keys and brackets apart, but their depths multiply. What is too deep
    // is taken apart a piece at a time, since merely dropping it could overflow the stack.
    let mut too_deep = Vec::new();
    let root =
        from_toml(file, Spanned::new(0..0, DeValue::Table(table.into_inner())), 0, &mut too_deep);
    if let Some(value) = too_deep.first() {
        let message = format!("values nest deeper than the limit of {MAX_DEPTH}");
        problems.push(Problem::new(Some(&file.slice(value.span())), message));
    }
    while let Some(value) = too_deep.pop() {
        from_toml(file, value, 0, &mut too_deep);
    }
    problems.or(root)
}

fn from_toml<'a>(
    file: &Span,
    value: Spanned<DeValue<'a>>,
    depth: usize,
    too_deep: &mut Vec<Spanned<DeValue<'a>>>,
) -> Node {
    let span = file.slice(value.span());
    if depth > MAX_DEPTH {
        too_deep.push(value);
        return Node { value: Value::Null, span };
    }
    let mut inner = |value| from_toml(file, value, depth + 1, too_deep);
    let value = match value.into_inner() {
        DeValue::String(text) => Value::String(text.into_owned()),
        DeValue::Integer(digits) => number(digits.as_str(), digits.radix()),
        DeValue::Float(digits) => number(digits.as_str(), 10),
        DeValue::Boolean(value) => Value::Bool(value),
        DeValue::Datetime(date) => Value::Date(date.to_string()),
        DeValue::Array(items) => Value::List(items.into_iter().map(inner).collect()),
        DeValue::Table(table) => {
            let mut entries: Vec<_> = table.into_iter().collect();
            entries.sort_by_key(|(key, _)| key.span().start);
            let entries = entries.into_iter().map(|(key, value)| {
                let span = file.slice(key.span());
                (Text::new(key.into_inner(), Some(span)), inner(value))
            });
            Value::Table(entries.collect())
        }
    };
    Node { value, span }
}

fn parse_json(file: &Span) -> Result<Node, Problems> {
    // Comments and trailing commas mean one thing only. A missing comma may be a lost digit.
    let options = jsonc_parser::ParseOptions {
        allow_missing_commas: false,
        allow_hexadecimal_numbers: false,
        ..Default::default()
    };
    let parsed = jsonc_parser::parse_to_ast(file.as_str(), &Default::default(), &options).map_err(
        |error| {
            let span = file.slice(error.range().start..error.range().end);
            syntax_error(&span, "JSON", &error.kind().to_string())
        },
    )?;
    let root = parsed.value.ok_or_else(|| syntax_error(file, "JSON", "the file is empty"))?;
    let mut problems = Problems::default();
    let node = from_json(file, root, &mut problems);
    problems.or(node)
}

fn from_json(file: &Span, value: json::Value<'_>, problems: &mut Problems) -> Node {
    let span = file.slice(value.start()..value.end());
    let value = match value {
        json::Value::StringLit(text) => Value::String(text.value.into_owned()),
        json::Value::NumberLit(digits) => number(digits.value, 10),
        json::Value::BooleanLit(literal) => Value::Bool(literal.value),
        json::Value::NullKeyword(_) => Value::Null,
        json::Value::Array(array) => Value::List(
            array.elements.into_iter().map(|item| from_json(file, item, problems)).collect(),
        ),
        json::Value::Object(object) => {
            let entries = object.properties.into_iter().map(|entry| {
                let span = file.slice(entry.name.start()..entry.name.end());
                (
                    Text::new(entry.name.into_string(), Some(span)),
                    from_json(file, entry.value, problems),
                )
            });
            let entries: Vec<_> = entries.collect();
            let mut seen = HashSet::with_capacity(entries.len());
            for (key, _) in entries.iter().filter(|(key, _)| !seen.insert(key.as_str())) {
                problems.push(Problem::new(key.span(), format!("`{key}` is defined twice")));
            }
            Value::Table(entries)
        }
    };
    Node { value, span }
}

/// Digits that fit no number become NaN, which every reader of a number refuses.
fn number(digits: &str, radix: u32) -> Value {
    match i64::from_str_radix(digits, radix) {
        Ok(integer) => Value::Integer(integer),
        Err(_) if radix == 10 => Value::Float(digits.parse().unwrap_or(f64::NAN)),
        Err(_) => Value::Float(f64::NAN),
    }
}

/// A parser's complaint, with the likely cause where the line shows one that is hard to see.
fn syntax_error(span: &Span, format: &str, message: &str) -> Problem {
    let (line, _) = span.in_line();

    let cause = line.chars().find_map(|character| match character {
        '\0' => Some("the file has NUL characters, as UTF-16 without a byte-order mark does: save it as UTF-8"),
        '\r' => Some("the lines end in CR alone: save the file with LF or CRLF"),
        '“' | '”' | '„' | '‘' | '’' => Some("the line has curly quotes: type straight ones"),
        '−' | '–' | '—' => Some("the line has a typographic dash: type `-` for minus"),
        '\u{200b}' | '\u{feff}' => Some("the line has an invisible character: type it again"),
        _ if character.is_whitespace() && !character.is_ascii() => {
            Some("the line has a no-break or other unusual space: type an ordinary one")
        }
        _ => None,
    });
    let message = match message {
        "duplicate key" => format!("`{}` is defined twice", span.as_str()),
        _ => format!("invalid {format}: {message}"),
    };
    let mut problem = Problem::new(Some(span), message);
    problem.help = cause.or(decimal_comma_help(line)).map(String::from);
    problem
}
