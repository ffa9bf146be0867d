//! Replays recorded calls at an Earwitness server as a carrier would.
