//! The `loadtest` command.

fn main() -> std::process::ExitCode {
    earwitness_loadtest::main()
}
