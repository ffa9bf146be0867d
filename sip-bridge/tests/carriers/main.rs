//! Each carrier's routes and API client on real loopback sockets, against its stand-in.

mod admission;
mod bad_streams;
mod conformance;
mod conversation;
mod keypad;
mod nodes;
mod rig;
mod routing;
mod server;
mod settings;
mod signatures;
mod twilio_api;
mod vendors;
