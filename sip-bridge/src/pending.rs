//! Ties each stream to the webhook that announced its call.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use ring::rand::{SystemRandom, generate};
use subtle::ConstantTimeEq;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::{CallInfo, Fault, Limits, Reception};

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// 128 unguessable bits, as 32 hex digits.
pub(crate) fn random_hex() -> String {
    hex(&generate::<[u8; 16]>(&SystemRandom::new()).expect("the system has a random source").expose())
}

/// A call that has been admitted. Its timer and its leg keep it alive, and until both have let go a repeated
/// webhook gets the same token, which works once.
pub(crate) struct Admitted<T> {
    pub(crate) call: CallInfo,
    token: String,
    waiting: Mutex<Option<(T, OwnedSemaphorePermit)>>,
}

impl<T> Admitted<T> {
    fn take_ticket(&self) -> Option<T> {
        lock(&self.waiting).take().map(|(ticket, _place)| ticket)
    }
}

pub(crate) struct Pending<T> {
    calls: Mutex<HashMap<String, Weak<Admitted<T>>>>,
    places: Arc<Semaphore>,
    timeout: Duration,
    reporter: Reception,
}

impl<T: Send + 'static> Pending<T> {
    pub(crate) fn new(limits: &Limits, reporter: Reception) -> Self {
        let places = Arc::new(Semaphore::new(limits.max_pending));
        Self { calls: Mutex::default(), places, timeout: limits.connect_timeout, reporter }
    }

    /// The token for a call's stream, or nothing if the call is refused.
    pub(crate) fn token_for(&self, call: CallInfo, admit: impl FnOnce(&CallInfo) -> Option<T>) -> Option<String> {
        // Held while asking, so that two copies of one webhook cannot both be admitted.
        let mut calls = lock(&self.calls);
        if let Some(known) = calls.get(&call.sid).and_then(Weak::upgrade) {
            return Some(known.token.clone());
        }
        let Ok(place) = Arc::clone(&self.places).try_acquire_owned() else {
            self.reporter.report(Some(&call.sid), &Fault::TooManyPending);
            return None;
        };
        let (waiting, token) = (Mutex::new(Some((admit(&call)?, place))), random_hex());
        let admitted = Arc::new(Admitted { call, token: token.clone(), waiting });
        calls.retain(|_, call| call.strong_count() > 0);
        calls.insert(admitted.call.sid.clone(), Arc::downgrade(&admitted));

        let (expiry, reporter) = (tokio::time::sleep(self.timeout), self.reporter.clone());
        tokio::spawn(async move {
            expiry.await;
            if admitted.take_ticket().is_some() {
                reporter.report(Some(&admitted.call.sid), &Fault::NeverConnected);
            }
        });
        Some(token)
    }

    /// Spends a token. A wrong one leaves the call waiting for its real stream.
    pub(crate) fn redeem(&self, call_sid: &str, token: &str) -> Result<(Arc<Admitted<T>>, T), Fault> {
        let admitted = lock(&self.calls).get(call_sid).and_then(Weak::upgrade);
        let admitted = admitted.filter(|admitted| admitted.token.as_bytes().ct_eq(token.as_bytes()).into());
        admitted.and_then(|admitted| admitted.take_ticket().map(|ticket| (admitted, ticket))).ok_or(Fault::WrongToken)
    }
}

/// A panic in the host's hook leaves the table whole, and must not cost the calls after it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
