//! Making and comparing secrets.

use base64::prelude::{BASE64_STANDARD, Engine};
use jiff::{SignedDuration, Timestamp};
use ring::hmac;
use ring::rand::{SystemRandom, generate};
use subtle::ConstantTimeEq;

use crate::Fault;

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

/// Refuses a signature that is more than 5 minutes from now, as Telnyx's SDKs do, so that none can be used later.
pub(crate) fn check_age(signed_at: Option<Timestamp>) -> Result<(), Fault> {
    let is_fresh =
        signed_at.is_some_and(|at| Timestamp::now().duration_since(at).abs() <= SignedDuration::from_mins(5));
    is_fresh.then_some(()).ok_or(Fault::StaleSignature)
}

/// An HMAC in base64, as carriers write their signatures.
pub(crate) fn mac(algorithm: hmac::Algorithm, key: &[u8], text: &str) -> String {
    BASE64_STANDARD.encode(hmac::sign(&hmac::Key::new(algorithm, key), text.as_bytes()))
}
