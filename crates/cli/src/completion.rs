//! What Tab offers at the prompt.

use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};
use semilink_lang::functions::{self, FUNCTIONS};
use semilink_lang::output::printable;

#[derive(Default)]
pub struct Completion {
    pub variables: Vec<String>,
}

/// Where the name at the end of `text` starts.
fn name_start(text: &str) -> usize {
    text.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()
}

/// The function in whose brackets `text` ends, or `None` if it ends inside quotes.
fn open_call(text: &str) -> Option<&str> {
    let (mut calls, mut quote) = (Vec::new(), None);
    for (at, c) in text.char_indices() {
        match (c, quote) {
            (_, Some(open)) => quote = (c != open).then_some(open),
            ('"' | '\'', _) => quote = Some(c),
            ('(', _) => calls.push(&text[name_start(&text[..at])..at]),
            ('[' | '{', _) => calls.push(""),
            (')' | ']' | '}', _) => drop(calls.pop()),
            _ => {}
        }
    }
    quote.is_none().then(|| calls.pop().unwrap_or_default())
}

impl Completer for Completion {
    type Candidate = Pair;

    /// Inside quotes a path. Elsewhere a parameter of the function that is being called, a variable or a function.
    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<Pair>)> {
        let Some(call) = open_call(&line[..cursor]) else {
            let (start, mut paths) = FilenameCompleter::new().complete_path(line, cursor)?;
            paths.retain(|path| printable(&path.replacement) == path.replacement);
            return Ok((start, paths));
        };
        let (start, bracket) = (name_start(&line[..cursor]), if call == "help" { "" } else { "(" });
        let parameters = functions::find(call).into_iter().flat_map(|function| function.parameters);
        let parameters =
            parameters.filter(|parameter| !parameter.variadic).map(|parameter| format!("{}=", parameter.name));
        let names =
            FUNCTIONS.iter().map(|function| function.name).chain(["help"]).map(|name| format!("{name}{bracket}"));
        let all = parameters
            .chain(self.variables.iter().cloned())
            .chain(names)
            .chain(["True", "False", "None"].map(String::from));
        let matching = all.filter(|name| name.starts_with(&line[start..cursor]));
        Ok((start, matching.map(|name| Pair { display: name.clone(), replacement: name }).collect()))
    }
}

impl Hinter for Completion {
    type Hint = String;
}

impl Highlighter for Completion {}
impl Validator for Completion {}
impl Helper for Completion {}
