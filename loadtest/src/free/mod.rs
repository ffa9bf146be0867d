//! Engines that cost nothing, for measuring the runtime alone.

mod ear;
mod lines;
mod voice;

pub(crate) use ear::Ear;
pub(crate) use lines::Lines;
pub(crate) use voice::Hum;
