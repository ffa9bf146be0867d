//! Twilio's routes on a real loopback socket, called by the stand-in.

mod admission;
mod bad_streams;
mod conversation;
mod server;
mod signatures;
