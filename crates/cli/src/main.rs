//! The `semilink` command.

fn main() -> std::process::ExitCode {
    semilink_cli::main(std::env::args_os()).into()
}
