//! The simulator, as its users meet it.

mod adversarial;
mod battles;
mod callees;
mod impairments;
mod numbers;
mod plays;
mod replays;
mod scenario_files;
