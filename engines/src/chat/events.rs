//! Server-sent events, from chunks that may end anywhere.

use crate::cloud::VendorError;

const LONGEST_EVENT: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Events {
    unread: Vec<u8>,
    data: Vec<u8>,
}

impl Events {
    pub fn push(&mut self, chunk: &[u8]) -> Result<(), VendorError> {
        self.unread.extend_from_slice(chunk);
        if self.unread.len() + self.data.len() > LONGEST_EVENT {
            return Err(VendorError::Protocol("an event is longer than 1 MiB".into()));
        }
        Ok(())
    }

    /// The data of the next event that is whole. Comments and other fields are passed over.
    pub fn pop(&mut self) -> Option<Vec<u8>> {
        while let Some(end) = self.unread.iter().position(|byte| *byte == b'\n') {
            let line: Vec<u8> = self.unread.drain(..=end).collect();
            match line.trim_ascii_end() {
                [] if !self.data.is_empty() => return Some(std::mem::take(&mut self.data)),
                line => self.data.extend(line.strip_prefix(b"data:").unwrap_or_default().trim_ascii_start()),
            }
        }
        None
    }
}
