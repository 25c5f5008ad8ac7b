//! Shows problems as a compiler does.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use game_attributes::{Problem, Problems};

/// A line longer than this, as in minified JSON, is cut to this many bytes around the problem.
const MAX_LINE: usize = 2000;

/// Each problem with its source line, a caret and its advice.
pub(crate) fn render(level: &Level<'_>, problems: &Problems) -> String {
    let mut text: String = problems.iter().map(|problem| render_one(level, problem)).collect();
    let unlisted = problems.len() - problems.iter().len();
    if unlisted > 0 {
        text += &render_one(level, &Problem::new(None, format!("and {unlisted} more")));
    }
    text
}

pub(crate) fn render_one(level: &Level<'_>, problem: &Problem) -> String {
    let mut group = Group::with_title(level.clone().primary_title(&problem.message));
    if let Some(span) = &problem.span {
        let path = span.path().display().to_string();
        let (line, marked) = span.in_line();
        let start = line.floor_char_boundary(marked.start.saturating_sub(MAX_LINE / 2));
        let shown = &line[start..line.ceil_char_boundary(start + MAX_LINE)];
        let marked = marked.start - start..shown.len().min(marked.end - start);
        let snippet = Snippet::source(shown).line_start(span.line()).fold(false);
        let snippet = snippet.annotation(AnnotationKind::Primary.span(marked));
        group = match start {
            0 => group.element(snippet.path(path)),
            // The library would count columns from the cut.
            _ => group
                .element(Origin::path(path).line(span.line()).char_column(span.column()))
                .element(snippet),
        };
    }
    // Unlike a title, a message is passed to the terminal as it is.
    let help =
        problem.help.iter().map(|help| Vec::from_iter(help.lines().map(printable)).join("\n"));
    group = group.elements(help.map(|help| Level::HELP.message(help)));
    Renderer::styled().render(&[group]) + "\n\n"
}

/// Reports something that has no place in a file.
pub(crate) fn say(level: &Level<'_>, message: impl ToString) {
    anstream::eprint!("{}", render_one(level, &Problem::new(None, message.to_string())));
}

pub(crate) fn print_json(value: &impl serde::Serialize) {
    anstream::println!("{}", serde_json::to_string_pretty(value).expect("every key is a string"));
}

/// `text` with nothing in it that a terminal would act on.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\t', "\u{fffd}")
}

/// "1 problem", "2 problems".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
