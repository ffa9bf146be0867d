//! The play buffer that a WebSocket carrier keeps at its end, kept at ours: what goes out in each 20 ms.

use std::collections::VecDeque;
use std::sync::LazyLock;
use std::time::Duration;

use bytes::Bytes;
use earwitness_media_core::{Audio, Codec, G711, MarkId, OPUS_PACKET_BYTES};

use crate::LegCommand;

pub(super) const FRAME: Duration = Duration::from_millis(20);
/// LiveKit takes 500 ms for a key, and says nothing when it is done. A `w` is as long.
const KEY_FRAMES: usize = 25;

/// Sent between lines, since LiveKit's mixer is slower to start than to carry on.
pub(super) static SILENCE: LazyLock<Bytes> = LazyLock::new(|| {
    let packets = Codec::Opus.encode(&Audio::silence(G711::RATE, 10 * FRAME));
    packets.slice(packets.len() - OPUS_PACKET_BYTES..)
});

/// Something that waits its turn.
pub(super) enum Item {
    /// Whole packets.
    Audio(Bytes),
    /// This many frames of silence, which a clear does not drop.
    Pause(usize),
    Cue(Cue),
}

/// Something to do once the audio before it has gone.
pub(super) enum Cue {
    Mark(MarkId),
    Key(char),
    KeysDone,
    Transfer(String),
}

/// A [`LegCommand`] that owns what it needs.
pub(super) enum Command {
    Queue(Item),
    Clear,
}

impl Command {
    /// Sends what `command` comes to, which is nothing for a hang-up.
    pub fn send_for(command: LegCommand<'_>, mut send: impl FnMut(Self)) {
        let mut queue = |item| send(Self::Queue(item));
        match command {
            LegCommand::Audio(bytes) => queue(Item::Audio(Bytes::copy_from_slice(bytes))),
            LegCommand::Mark(mark) => queue(Item::Cue(Cue::Mark(mark))),
            LegCommand::Digits(keys) => {
                for key in keys.chars() {
                    if key != 'w' {
                        queue(Item::Cue(Cue::Key(key)));
                    }
                    queue(Item::Pause(KEY_FRAMES));
                }
                queue(Item::Cue(Cue::KeysDone));
            }
            LegCommand::Transfer(target) => queue(Item::Cue(Cue::Transfer(target.into()))),
            LegCommand::Clear => send(Self::Clear),
            LegCommand::HangUp => {}
        }
    }
}

#[derive(Default)]
pub(super) struct Pacer(VecDeque<Item>);

impl Pacer {
    /// A clear echoes its marks at once.
    pub fn obey(&mut self, command: Command, mut echo: impl FnMut(MarkId)) {
        match command {
            Command::Queue(item) => self.0.push_back(item),
            Command::Clear => self.0.retain(|item| {
                if let Item::Cue(Cue::Mark(mark)) = item {
                    echo(*mark);
                }
                !matches!(item, Item::Audio(_) | Item::Cue(Cue::Mark(_)))
            }),
        }
    }

    /// The next cue with nothing left before it. Ask at the start of a frame, when the one before has played.
    pub fn next_cue(&mut self) -> Option<Cue> {
        loop {
            match self.0.pop_front()? {
                Item::Cue(cue) => return Some(cue),
                Item::Pause(0) => {}
                Item::Audio(packets) if packets.len() < OPUS_PACKET_BYTES => {}
                item => {
                    self.0.push_front(item);
                    return None;
                }
            }
        }
    }

    /// This frame's packet, unless it is silence. Ask once `next_cue` has nothing.
    pub fn next_packet(&mut self) -> Option<Bytes> {
        match self.0.front_mut()? {
            Item::Audio(packets) => return Some(packets.split_to(OPUS_PACKET_BYTES.min(packets.len()))),
            Item::Pause(frames) => *frames = frames.saturating_sub(1),
            Item::Cue(_) => {}
        }
        None
    }
}
