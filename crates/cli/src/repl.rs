//! The prompt that `semilink` gives when it has no command.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use rustyline::error::ReadlineError;
use rustyline::history::DefaultHistory;
use rustyline::{CompletionType, Config, Editor};
use semilink_io::secret;
use semilink_kernel::Context;
use semilink_kernel::interrupt::{self, Sighting};
use semilink_lang::{Interpreter, Program, Result, Source, Value, output};

use crate::completion::Completion;
use crate::{is_closed_pipe, terminal};

const GREETING: &str =
    concat!("Semilink ", env!("CARGO_PKG_VERSION"), ". help() lists the functions, Tab completes, and Ctrl-D leaves.");

static IS_INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// `SEMILINK_HISTORY` names the file, or is `off`.
fn history_path() -> Option<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let state = || variable("XDG_STATE_HOME").or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    variable("SEMILINK_HISTORY")
        .or_else(|| Some(state()?.join("semilink/history")))
        .filter(|path| path.as_os_str() != "off")
}

/// Where lines come from. A pipe or a file gets no prompts, and leaves no history.
enum Lines {
    Terminal(Box<Editor<Completion, DefaultHistory>>, Option<PathBuf>),
    Stream,
}

impl Lines {
    fn new() -> Result<Self> {
        if !io::stdin().is_terminal() {
            return Ok(Self::Stream);
        }
        let config = Config::builder()
            .completion_type(CompletionType::List)
            .max_history_size(10_000)
            .map_err(io::Error::other)?;
        let (mut editor, history) = (Editor::with_config(config.build()).map_err(io::Error::other)?, history_path());
        editor.set_helper(Some(Completion::default()));
        // The prompt works without a history, so one that cannot be read or kept is no error.
        if let Some(path) = &history {
            path.parent().map(std::fs::create_dir_all);
            editor.load_history(path).ok();
        }
        signal_hook::flag::register(signal_hook::consts::SIGINT, Arc::clone(&IS_INTERRUPTED))?;
        writeln!(io::stderr(), "{GREETING}")?;
        Ok(Self::Terminal(editor.into(), history))
    }

    /// The lines up to one that closes every bracket.
    fn next(&mut self, interpreter: &Interpreter) -> Result<Option<String>> {
        let Self::Terminal(editor, history) = self else {
            let mut text = String::new();
            while io::stdin().read_line(&mut text)? > 0 && Program::is_unfinished(&text) {}
            return Ok((!text.is_empty()).then_some(text));
        };
        editor.set_helper(Some(Completion { variables: interpreter.names().map(str::to_owned).collect() }));
        let mut text = String::new();
        while text.is_empty() || Program::is_unfinished(&text) {
            match editor.readline(if text.is_empty() { ">>> " } else { "... " }) {
                Ok(line) => text.extend([&*line, "\n"]),
                Err(ReadlineError::Interrupted) => text.clear(),
                Err(ReadlineError::Eof) => return Ok(None),
                Err(error) => return Err(io::Error::other(error).into()),
            }
        }
        if editor.add_history_entry(secret::hidden(text.trim_end())).unwrap_or(false) {
            history.as_ref().map(|path| editor.append_history(path));
        }
        Ok(Some(text))
    }
}

fn run_entry(interpreter: &mut Interpreter, source: Source<'_>) -> Result<()> {
    let program = Program::parse(source.text)?;
    IS_INTERRUPTED.store(false, Ordering::Relaxed);
    let look = || if IS_INTERRUPTED.load(Ordering::Relaxed) { Sighting::Interruption } else { Sighting::Nothing };
    let result = interrupt::run(Context::current(), look, || interpreter.run(&program));
    terminal::warn(interpreter.take_warnings(), source);
    match result? {
        Value::None => Ok(()),
        _ if program.ends_in_assignment() => Ok(()),
        value => {
            interpreter.set("_", value.clone())?;
            Ok(writeln!(io::stdout(), "{}", output::table_within(&value, terminal::width())?)?)
        }
    }
}

/// Returns whether it succeeded, which for a stream means that no entry failed.
pub fn run() -> Result<bool> {
    let (mut lines, mut interpreter, mut succeeded) = (Lines::new()?, Interpreter::default(), true);
    while let Some(text) = lines.next(&interpreter)? {
        let is_free = !interpreter.names().any(|name| name == text.trim());
        let text = match text.trim() {
            "exit" | "quit" | "exit()" | "quit()" if is_free => break,
            "help" if is_free => "help()",
            _ => &text,
        };
        let source = Source { name: "<input>", text };
        match run_entry(&mut interpreter, source) {
            Err(error) if is_closed_pipe(&error) => return Err(error),
            Err(error) => {
                terminal::fail(&error, source);
                succeeded = matches!(lines, Lines::Terminal(..));
            }
            Ok(()) => {}
        }
    }
    Ok(succeeded)
}
