//! Decides what comes next in a stream of packets, and when to stop waiting for it.
//!
//! Times are ticks of the RTP clock. A packet's *transit* is its arrival less the timestamp of its end. The two
//! clocks have different zeros, so only differences between transits mean anything.

use std::collections::VecDeque;
use std::time::Duration;

use bytes::Bytes;

use super::RtpPacket;
use crate::SampleRate;

/// RFC 7587, section 4.1: whatever the audio's own rate.
pub(super) const RTP_RATE: SampleRate = SampleRate::HZ_48000;
const MS: i64 = 48;
const FRAME: i64 = 20 * MS;

/// Transits remembered: five seconds of 20 ms packets.
const HISTORY: usize = 250;
/// A missing packet gets this much longer than the slowest of them took.
const MARGIN: i64 = 10 * MS;
/// The longest that a packet is held for the sake of one before it.
const MAX_WAIT: i64 = 160 * MS;
/// With nothing arriving, silence runs this far behind the clock. A shorter stall costs no audio.
const STALL: i64 = 500 * MS;
/// A change of transit beyond this is no jitter: the network stalled, or the timestamps jumped.
const JUMP: i64 = 200 * MS;
/// After a jump, the time to see whether a burst follows that makes up for it.
const SETTLE: i64 = 60 * MS;
/// How far media time may be from the local clock before it is moved.
const DRIFT: i64 = 60 * MS;
/// A gap that would end this far in the future is not real, since a real one takes real time.
const MAX_AHEAD: i64 = 2_000 * MS;
/// RFC 3550, appendix A.1: a sequence number further off than this starts a new stream.
const MAX_DROPOUT: i64 = 3_000;
/// Packets held at once; further ones are lost.
const CAPACITY: usize = 512;

pub(super) enum Slot {
    Packet(Bytes),
    /// A packet whose time has been filled with silence. It takes no time unless [`Order::make_room`] follows.
    Overdue(Bytes),
    /// `next` is the packet right after it, if that is here.
    Lost {
        next: Option<Bytes>,
    },
    Silence,
}

/// A packet's place in its stream, with the counters' wrapping undone.
#[derive(Clone, Copy)]
struct Place {
    sequence: i64,
    timestamp: i64,
    len: i64,
    arrived: i64,
}

impl Place {
    fn transit(self) -> i64 {
        self.arrived - self.timestamp - self.len
    }
}

pub(super) struct Order {
    queue: VecDeque<(Place, Bytes)>,
    /// The packet that arrived last, and its source.
    latest: Option<(u32, Place)>,
    next_sequence: Option<i64>,
    transits: VecDeque<i64>,
    /// A timestamp plus this is a position.
    offset: i64,
    /// How much has been handed on.
    position: i64,
    last_len: i64,
    settles_at: Option<i64>,
    /// Silence has been made up for want of packets, and the packets have not caught up with it.
    filled: bool,
    hole: i64,
}

impl Order {
    pub fn new() -> Self {
        Self {
            queue: VecDeque::with_capacity(CAPACITY),
            latest: None,
            next_sequence: None,
            transits: VecDeque::with_capacity(HISTORY),
            offset: 0,
            position: 0,
            last_len: FRAME,
            settles_at: None,
            filled: false,
            hole: 0,
        }
    }

    pub fn push(&mut self, now: Duration, packet: RtpPacket, len: usize) {
        let (arrived, len) = (ticks(now), len as i64);
        let step = |latest: Place| i64::from(packet.sequence.wrapping_sub(latest.sequence as u16) as i16);
        let before =
            self.latest.filter(|(source, latest)| *source == packet.source && step(*latest).abs() < MAX_DROPOUT);
        let (sequence, timestamp) = match before {
            Some((_, latest)) => {
                let ticks = packet.timestamp.wrapping_sub(latest.timestamp as u32) as i32;
                (latest.sequence + step(latest), latest.timestamp + i64::from(ticks))
            }
            None => {
                self.queue.clear();
                (self.next_sequence, self.settles_at) = (None, None);
                (packet.sequence.into(), packet.timestamp.into())
            }
        };
        let place = Place { sequence, timestamp, len, arrived };
        let is_wanted = self.next_sequence.is_none_or(|next| sequence >= next);
        let jumped = before.is_none_or(|(_, latest)| (place.transit() - latest.transit()).abs() > JUMP);
        if jumped && is_wanted && self.settles_at.is_none() {
            self.transits.clear();
            self.settles_at = Some(arrived + SETTLE);
        }
        if self.transits.len() == HISTORY {
            self.transits.pop_front();
        }
        self.transits.push_back(place.transit());
        if is_wanted
            && self.queue.len() < CAPACITY
            && let Err(index) = self.queue.binary_search_by_key(&sequence, |(held, _)| held.sequence)
        {
            self.latest = Some((packet.source, place));
            self.queue.insert(index, (place, packet.payload));
        }
    }

    /// What comes next and how long it lasts, if that is known by `now`.
    pub fn pop(&mut self, now: Duration) -> Option<(Slot, Duration)> {
        let now = ticks(now);
        if self.settles_at.take_if(|at| *at <= now).is_some() {
            self.keep_time(HISTORY, |error| error.abs() > DRIFT);
        }
        if now < self.due() {
            return None;
        }
        let (slot, len) = self.next_slot(now);
        if !matches!(slot, Slot::Overdue(_)) {
            self.position += len;
        }
        Some((slot, duration(len)))
    }

    pub fn make_room(&mut self, len: Duration) {
        self.position += ticks(len);
    }

    /// Lets silence in if the sender has fallen behind the clock, as one does that sends nothing for what it lost.
    pub fn catch_up(&mut self) {
        const SECOND: usize = 50;
        if self.transits.len() >= SECOND {
            self.keep_time(SECOND, |error| error > DRIFT);
        }
    }

    pub fn next_wake(&self) -> Duration {
        duration(self.due())
    }

    pub fn hole(&self) -> Duration {
        duration(self.hole)
    }

    /// Puts the quickest of the latest packets where it arrived, if it is too far from there.
    fn keep_time(&mut self, packets: usize, is_too_far: impl Fn(i64) -> bool) {
        let quickest = self.transits.iter().rev().take(packets).min();
        if let Some(&transit) = quickest.filter(|transit| is_too_far(**transit - self.offset)) {
            self.offset = transit;
        }
    }

    fn is_missing_before(&self, head: Place) -> bool {
        self.next_sequence.is_some_and(|next| next < head.sequence)
    }

    fn due(&self) -> i64 {
        match (self.settles_at, self.queue.front()) {
            (Some(at), _) => at,
            (None, None) => self.position + FRAME + STALL,
            (None, Some(&(head, _))) if self.is_missing_before(head) => {
                let slowest = self.transits.iter().max().map_or(0, |transit| transit - self.offset);
                (self.position + self.last_len + slowest + MARGIN).min(head.arrived + MAX_WAIT)
            }
            (None, Some(_)) => 0,
        }
    }

    fn next_slot(&mut self, now: i64) -> (Slot, i64) {
        self.hole = 0;
        let Some((head, payload)) = self.queue.front().cloned() else {
            (self.filled, self.hole) = (true, now - self.position);
            return (Slot::Silence, FRAME);
        };
        let start = head.timestamp + self.offset;
        let gap = if start > head.arrived + MAX_AHEAD { 0 } else { start - self.position };
        if self.is_missing_before(head) && gap >= self.last_len {
            let still_missing = gap / self.last_len - 1;
            self.next_sequence = self.next_sequence.max(Some(head.sequence - still_missing));
            self.hole = gap;
            return (Slot::Lost { next: (still_missing == 0).then_some(payload) }, self.last_len);
        }
        if gap >= FRAME {
            return (Slot::Silence, FRAME);
        }
        self.queue.pop_front();
        (self.next_sequence, self.last_len) = (Some(head.sequence + 1), head.len);
        // Only a stall leaves a packet overdue for good reason. Timestamps that merely crawl must not.
        if self.filled && gap + head.len <= 0 && self.position + 2 * STALL > now {
            return (Slot::Overdue(payload), head.len);
        }
        (self.filled, self.offset) = (false, self.position - head.timestamp);
        (Slot::Packet(payload), head.len)
    }
}

fn ticks(time: Duration) -> i64 {
    RTP_RATE.samples_in(time) as i64
}

fn duration(ticks: i64) -> Duration {
    RTP_RATE.duration_of(ticks.max(0) as usize)
}
