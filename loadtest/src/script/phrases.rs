//! The far end's lines, spoken once and kept on disk, where `loadtest serve` finds them too.

use std::collections::HashMap;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{IsTerminal, Write, stderr};
use std::path::{Path, PathBuf};

use anyhow::Context;
use earwitness_engines::{ModelStore, Piper, Pool, Priority, Voice};
use futures_util::{StreamExt, stream};
use indicatif::ProgressBar;

use super::Phrase;
use crate::sound;

const EXTENSION: &str = "phrase";
/// Lines being spoken at once: enough to keep every inference thread busy.
const AT_ONCE: usize = 16;

/// A folder with a file for each line: its text, a newline, and its μ-law.
#[derive(Clone)]
pub(crate) struct PhraseBook(pub PathBuf);

impl PhraseBook {
    /// Each of `texts` in `voice`. The voice is loaded only if a line is new.
    pub async fn speak<'a>(
        &self,
        voice: &str,
        models: Option<PathBuf>,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> anyhow::Result<HashMap<&'a str, Phrase>> {
        let (mut known, mut new) = (HashMap::new(), Vec::new());
        for text in texts {
            match Self::read(&self.path(voice, text)).filter(|phrase| phrase.text == text) {
                Some(phrase) => _ = known.insert(text, phrase),
                None if !new.contains(&text) => new.push(text),
                None => {}
            }
        }
        if new.is_empty() {
            return Ok(known);
        }
        eprintln!("Speaking {} new lines for the far end; they are kept in {}", new.len(), self.0.display());
        let piper = Piper::load(&ModelStore::new(models)?, voice, &Pool::per_core()?).await?;
        let progress = if stderr().is_terminal() { ProgressBar::new(new.len() as u64) } else { ProgressBar::hidden() };
        let mut spoken = stream::iter(&new).map(|text| piper.speak(text, Priority::Live)).buffered(AT_ONCE);
        for text in &new {
            let audio = spoken.next().await.context("the voice stopped")??;
            let phrase = Phrase { text: (*text).into(), frames: sound::frames(&audio) };
            self.write(voice, &phrase).with_context(|| format!("cannot write in {}", self.0.display()))?;
            known.insert(text, phrase);
            progress.inc(1);
        }
        progress.finish_and_clear();
        Ok(known)
    }

    /// Every line's file. A book that was never written has none.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(|path| path.extension().is_some_and(|it| it == EXTENSION))
    }

    pub fn read(path: &Path) -> Option<Phrase> {
        let bytes = fs::read(path).ok()?;
        let (text, audio) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n')?);
        Some(Phrase { text: str::from_utf8(text).ok()?.into(), frames: audio[1..].as_chunks().0.into() })
    }

    /// The file appears whole or not at all, as a server may be reading the folder.
    fn write(&self, voice: &str, phrase: &Phrase) -> std::io::Result<()> {
        fs::create_dir_all(&self.0)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
        file.write_all(&[phrase.text.as_bytes(), b"\n", phrase.frames.as_flattened()].concat())?;
        file.persist(self.path(voice, &phrase.text))?;
        Ok(())
    }

    fn path(&self, voice: &str, text: &str) -> PathBuf {
        let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((voice, text));
        self.0.join(format!("{hash:016x}.{EXTENSION}"))
    }
}
