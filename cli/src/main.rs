//! The `cahr` program.

fn main() -> std::process::ExitCode {
    cahr_cli::main(std::env::args_os()).into()
}
