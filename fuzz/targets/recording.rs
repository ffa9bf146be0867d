//! An audio file in any of the formats that `verify` and `transcribe` read.

#![no_main]

// The module is private to the server, which this need not build.
#[path = "../../server/src/recording/decode.rs"]
mod decode;

use std::time::Duration;

/// Stands in for the server's own, which the module names.
#[derive(Debug, thiserror::Error)]
#[error("the file was refused")]
enum RecordingError {
    Mono,
    Channels(usize),
    TooLong,
    Truncated(Duration),
    Open(std::io::Error),
    Decode(#[from] symphonia::core::errors::Error),
    Rate(#[from] earwitness_media_core::UnsupportedRate),
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    if bytes.len().is_multiple_of(2) { drop(decode::tracks(file.path())) } else { drop(decode::mixed(file.path())) }
});
