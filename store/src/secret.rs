//! Hashes, random secrets, and the encryption of what must wait in the database with a PIN in it.

use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::rand::{self, SystemRandom};
use ring::{digest, hkdf};

/// The SHA-256 of `text`, in hex.
pub(crate) fn hash(text: &str) -> String {
    hex::encode(digest::digest(&digest::SHA256, text.as_bytes()))
}

/// 256 random bits, in hex.
pub(crate) fn random() -> String {
    hex::encode(random_bytes::<32>())
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N]
where
    [u8; N]: rand::RandomlyConstructable,
{
    rand::generate(&SystemRandom::new()).expect("the system has a source of randomness").expose()
}

/// A key that the database never sees.
pub(crate) struct Seal(LessSafeKey);

impl Seal {
    pub fn new(secret: &str) -> Self {
        let seed = hkdf::Salt::new(hkdf::HKDF_SHA256, b"earwitness store").extract(secret.as_bytes());
        let key = seed.expand(&[b"seal"], &CHACHA20_POLY1305).expect("one key is within HKDF's limit");
        Self(LessSafeKey::new(UnboundKey::from(key)))
    }

    /// Encrypts `text` so that it opens only for the same call.
    pub fn close(&self, call_id: &str, text: &str) -> String {
        let (nonce, mut bytes) = (random_bytes::<NONCE_LEN>(), text.as_bytes().to_vec());
        self.0
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(call_id), &mut bytes)
            .expect("the text is under 256 GiB");
        hex::encode([&nonce[..], &bytes].concat())
    }

    /// `None` if it was closed with another secret.
    pub fn open(&self, call_id: &str, sealed: &str) -> Option<String> {
        let mut bytes = hex::decode(sealed).ok()?;
        let (nonce, rest) = bytes.split_first_chunk_mut::<NONCE_LEN>()?;
        let text = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::from(call_id), rest).ok()?;
        String::from_utf8(text.to_vec()).ok()
    }
}
