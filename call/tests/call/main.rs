//! Calls on a virtual clock, checked by what the far end hears.

mod agent;
mod asking;
mod barge_in;
mod endings;
mod errands;
mod keypad;
mod log;
mod machines;
mod numbers;
mod other_agents;
mod phone;
mod properties;
mod remarks;
mod second_reading;
mod sentences;
mod spending;
mod turn_ends;
mod typing;
mod vetting;
