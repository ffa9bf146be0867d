//! Making and comparing secrets.

use base64::prelude::{BASE64_STANDARD, Engine};
use ring::hmac;
use ring::rand::{SystemRandom, generate};
use subtle::ConstantTimeEq;

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// 128 unguessable bits, as 32 hex digits.
pub(crate) fn random_hex() -> String {
    hex(&generate::<[u8; 16]>(&SystemRandom::new()).expect("the system has a random source").expose())
}

/// Compares in constant time.
pub(crate) fn same(ours: impl AsRef<[u8]>, theirs: impl AsRef<[u8]>) -> bool {
    ours.as_ref().ct_eq(theirs.as_ref()).into()
}

/// An HMAC in base64, as carriers write their signatures.
pub(crate) fn mac(algorithm: hmac::Algorithm, key: &[u8], text: &str) -> String {
    BASE64_STANDARD.encode(hmac::sign(&hmac::Key::new(algorithm, key), text.as_bytes()))
}
