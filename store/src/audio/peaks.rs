//! A recording's outline, for drawing it.

use std::time::Duration;

use futures_util::TryStreamExt;

use super::Recording;
use super::wav::{FRAME, HEADER};
use crate::{Result, files};

/// How many steps are read at a time.
const BLOCK: u64 = 1024;

impl Recording {
    /// The callee's and the agent's loudest sample in each whole `step` from the `first` on, from 0 to 255.
    pub async fn peaks(&self, step: Duration, first: u32) -> Result<Vec<[u8; 2]>> {
        let bytes = self.rate().samples_in(step).max(1) as u64 * FRAME;
        let mut peaks = Vec::new();
        for start in (HEADER + u64::from(first) * bytes..self.size()).step_by((BLOCK * bytes) as usize) {
            let parts: Vec<_> = self.read(start..start + BLOCK * bytes).try_collect().await?;
            let outline = move || Ok(parts.concat().chunks_exact(bytes as usize).map(loudest).collect::<Vec<_>>());
            peaks.extend(files::blocking(outline).await?);
        }
        Ok(peaks)
    }
}

fn loudest(step: &[u8]) -> [u8; 2] {
    let (mut callee, mut agent) = (0, 0);
    for &[a, b, c, d] in step.as_chunks().0 {
        callee = i16::from_le_bytes([a, b]).unsigned_abs().max(callee);
        agent = i16::from_le_bytes([c, d]).unsigned_abs().max(agent);
    }
    [callee, agent].map(|peak| u8::try_from(peak >> 7).unwrap_or(u8::MAX))
}
