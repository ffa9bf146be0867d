//! Replays recorded calls at an Earwitness server as a carrier would. `docs/loadtest.md` is its manual.

mod cli;
mod free;
mod line;
mod report;
mod run;
mod script;
mod sound;
mod target;

pub use cli::main;
