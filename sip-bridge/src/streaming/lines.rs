//! Finds the call that a webhook or a stream belongs to.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::Instant;

use super::link::Link;
use crate::secret::{random_hex, same};
use crate::{AnsweredBy, CallState, Fault};

/// A call has a handful of callbacks. Any beyond this many unread are dropped, and its deadlines cover that.
const MAILBOX: usize = 32;

/// What reaches a call from outside its socket.
pub(super) enum News {
    /// The carrier's id for the call, which may come before the create's reply.
    Named(String),
    State(CallState),
    AnsweredBy(AnsweredBy),
    /// A stream has shown the call's token.
    Stream(Box<Link>),
    /// One has, but cannot be used. That has been reported.
    Unusable(Fault),
}

/// A call's own end of its entry. Whoever holds it owns the call: first the wait for a stream, then the leg.
pub(super) struct Line {
    /// Names the call in its callbacks' URL.
    pub key: String,
    pub news: mpsc::Receiver<News>,
}

struct Entry {
    key: String,
    sid: Option<String>,
    /// What webhooks are told, however often they come.
    token: String,
    /// What the next stream must show, if one is expected.
    expected: Option<String>,
    has_streamed: bool,
    news: mpsc::Sender<News>,
    /// Until then it outlives its line, so that a repeated webhook cannot start the call again.
    keep_until: Instant,
}

impl Entry {
    fn expects(&self, token: &str) -> bool {
        self.expected.as_ref().is_some_and(|expected| same(expected, token)) && !self.news.is_closed()
    }
}

/// How a webhook names its call.
#[derive(Clone, Copy)]
pub(super) enum Name<'a> {
    Key(&'a str),
    Sid(&'a str),
}

/// What became of some news.
pub(super) enum Delivery {
    /// Its call has it, and this is the call's token.
    Taken(String),
    /// Its call has had its conversation.
    Late,
    /// Nobody here is waiting for that call.
    Unwanted,
}

/// Searched from end to end, a few times in each call and never for a frame.
pub(super) struct Lines {
    entries: Mutex<Vec<Entry>>,
    keep: Duration,
}

impl Lines {
    pub(super) fn new(keep: Duration) -> Self {
        Self { entries: Mutex::default(), keep }
    }

    /// A line for a call that we are about to place, and its stream's token.
    pub(super) fn open(&self) -> (Line, String) {
        self.insert(&mut self.lock(), None)
    }

    /// The token for an incoming call, or nothing if `admit` refuses it. A repeated webhook gets the same token,
    /// and only the first gets the line.
    pub(super) fn admit<T>(&self, sid: &str, admit: impl FnOnce() -> Option<T>) -> Option<(String, Option<(Line, T)>)> {
        // Held while asking, so that two copies of one webhook cannot both be admitted.
        let mut entries = self.lock();
        if let Some(known) = find(&mut entries, Name::Sid(sid)) {
            return Some((known.token.clone(), None));
        }
        let admitted = admit()?;
        let (line, token) = self.insert(&mut entries, Some(sid.into()));
        Some((token, Some((line, admitted))))
    }

    /// Notes the id that the create's reply gave, unless a callback has given one.
    pub(super) fn name(&self, line: &Line, sid: &str) {
        if let Some(entry) = find(&mut self.lock(), Name::Key(&line.key)) {
            entry.sid.get_or_insert_with(|| sid.into());
        }
    }

    pub(super) fn deliver(&self, name: Name<'_>, sid: &str, news: impl Iterator<Item = News>) -> Delivery {
        let mut entries = self.lock();
        let Some(entry) = find(&mut entries, name) else { return Delivery::Unwanted };
        if entry.news.is_closed() {
            return if entry.has_streamed { Delivery::Late } else { Delivery::Unwanted };
        }
        if entry.sid.as_deref() != Some(sid) {
            if entry.has_streamed {
                return Delivery::Late;
            }
            entry.sid = Some(sid.into());
            _ = entry.news.try_send(News::Named(sid.into()));
        }
        news.for_each(|news| _ = entry.news.try_send(news));
        Delivery::Taken(entry.token.clone())
    }

    pub(super) fn expects(&self, token: &str) -> bool {
        self.lock().iter().any(|entry| entry.expects(token))
    }

    /// Spends a token, and returns the way to its call. A wrong one leaves the call waiting for its real stream.
    pub(super) fn redeem(&self, token: &str, sid: Option<&str>) -> Result<mpsc::Sender<News>, Fault> {
        let mut entries = self.lock();
        let is_same_call = |entry: &Entry| entry.sid.as_deref().zip(sid).is_none_or(|(ours, theirs)| ours == theirs);
        let entry = entries.iter_mut().find(|entry| entry.expects(token) && is_same_call(entry));
        let entry = entry.ok_or(Fault::WrongToken)?;
        if let (None, Some(sid)) = (&entry.sid, sid) {
            entry.sid = Some(sid.into());
            _ = entry.news.try_send(News::Named(sid.into()));
        }
        entry.expected = None;
        Ok(entry.news.clone())
    }

    /// Notes that the call has its leg, so that late callbacks are not taken for those of a forgotten call.
    pub(super) fn connected(&self, line: &Line) {
        if let Some(entry) = find(&mut self.lock(), Name::Key(&line.key)) {
            (entry.has_streamed, entry.keep_until) = (true, Instant::now() + self.keep);
        }
    }

    /// A fresh token, for a stream that is to replace the call's present one.
    pub(super) fn renew(&self, line: &Line) -> String {
        let token = random_hex();
        if let Some(entry) = find(&mut self.lock(), Name::Key(&line.key)) {
            entry.expected = Some(token.clone());
        }
        token
    }

    pub(super) fn revoke(&self, line: &Line) {
        if let Some(entry) = find(&mut self.lock(), Name::Key(&line.key)) {
            entry.expected = None;
        }
    }

    fn insert(&self, entries: &mut Vec<Entry>, sid: Option<String>) -> (Line, String) {
        let (key, token, (sender, news)) = (random_hex(), random_hex(), mpsc::channel(MAILBOX));
        entries.push(Entry {
            key: key.clone(),
            sid,
            token: token.clone(),
            expected: Some(token.clone()),
            has_streamed: false,
            news: sender,
            keep_until: Instant::now() + self.keep,
        });
        (Line { key, news }, token)
    }

    /// A panic in the host's hook leaves the table whole, and must not cost the calls after it.
    fn lock(&self) -> MutexGuard<'_, Vec<Entry>> {
        let (mut entries, now) = (self.entries.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        entries.retain(|entry| now < entry.keep_until || !entry.news.is_closed());
        entries
    }
}

fn find<'a>(entries: &'a mut [Entry], name: Name<'_>) -> Option<&'a mut Entry> {
    entries.iter_mut().find(|entry| match name {
        Name::Key(key) => entry.key == key,
        Name::Sid(sid) => entry.sid.as_deref() == Some(sid),
    })
}
