//! Whisper, the embedded recogniser that checks numbers and hears Japanese. It shares no weights or front end with Moonshine.

mod encoder;
mod mel;

use std::sync::Arc;

use earwitness_media_core::Audio;

use crate::recognition::{Family, Network, Opening, Vocabulary, export};
use crate::transformer::{Activation, Decoder, Encoded, Layout, Positions, Token, Weights};
use crate::{Expect, Job, Language, ModelError, ModelStore, Pool, Priority, Recogniser, Transcript};
use encoder::Encoder;

const NAME: &str = "whisper-base";
const REVISION: &str = "27a07b4b52b3a4c5886134bb4320e93e1a4bbc7c";
const SHA256: [&str; 3] = [
    "5862993336bf33acd23736071aae2b32261d3b1b2f37780194460d4ef974dd46",
    "fa3ef9902734ce5ae6f9ef2bdb2ba9a6c4b5785b09f4f420ce036573dc9d090b",
    "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
];

const END: Token = 50_257;
const EARLIER_TEXT: Token = 50_361;
const NO_SPEECH: Token = 50_362;
const START: Token = 50_258;
const ENGLISH: Token = 50_259;
const JAPANESE: Token = 50_266;
/// Transcribe, with no timestamps.
const TASK: [Token; 2] = [50_359, 50_363];
/// Without some text before, Japanese comes with no stops and in the wrong kanji. It holds no value and no assent,
/// so that an echo of it proves nothing, and no number is favoured.
const JAPANESE_MANNER: &str = "お電話ありがとうございます。ご予約は何名様、何時でしょうか？料金は何万円、何千円ですか？\
    お名前を頂戴できますか。あいにくお席が埋まっており、空きを確認いたします。ご宿泊、禁煙、ご朝食、在庫、ご注文、ご来店、お値引き。";
/// Whisper learned from captions, which use these for what is not speech.
const CAPTION_MARKS: &[u8] = b"\"#()*<=>[\\]^_`{|}~\n";
/// 140 ms more silence before the speech, without which a first digit is often skipped.
const LEAD: usize = 2_240;

const LAYOUT: Layout = Layout {
    heads: 8,
    text: ["self_attn_layer_norm", "self_attn", "out_proj"],
    audio: ["encoder_attn_layer_norm", "encoder_attn", "out_proj"],
    feed_forward: ["final_layer_norm", "fc1", "fc2"],
    activation: Activation::Gelu,
    last_norm: "layer_norm",
};

/// Speech recognition in process, by `whisper-base`. Clones share the model.
#[derive(Clone)]
pub struct Whisper {
    network: Arc<Network<Encoder>>,
    language: Language,
    pool: Pool,
}

impl Whisper {
    /// Loads the model, downloading it if need be, and warms it up on `pool`. It hears English.
    pub async fn load(store: &ModelStore, pool: &Pool) -> Result<Self, ModelError> {
        let files = export(&format!("onnx-community/{NAME}"), REVISION, SHA256);
        Ok(Self {
            network: Network::load(NAME, files, store, pool).await?,
            language: Language::English,
            pool: pool.clone(),
        })
    }

    /// The same model, for speech in `language`.
    #[must_use]
    pub fn hearing(&self, language: Language) -> Self {
        Self { language, ..self.clone() }
    }
}

/// The recogniser that checks the numbers which the first one heard.
pub async fn second_recogniser(store: &ModelStore, pool: &Pool) -> Result<Arc<dyn Recogniser>, ModelError> {
    Ok(Arc::new(Whisper::load(store, pool).await?))
}

impl Recogniser for Whisper {
    fn name(&self) -> &str {
        NAME
    }

    fn recognise(&self, audio: Audio, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        self.recognise_as(audio, Expect::Words, draft, priority)
    }

    fn recognise_as(&self, audio: Audio, expect: Expect, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        // The search among rival numbers knows only English words.
        let expect = if self.language == Language::English { expect } else { Expect::Words };
        self.network.recognise(&self.pool, audio, (expect, self.language), draft, priority)
    }
}

impl Family for Encoder {
    const MARGIN: f32 = 2.1;
    const MISSES_BARE_DIGITS: bool = false;

    fn parse(encoder: Vec<u8>, decoder: &[u8], tokenizer: &[u8]) -> Result<(Self, Decoder, Vocabulary), String> {
        let weights = Weights::parse(decoder)?;
        let positions = Positions::Learned(weights.floats("embed_positions.weight")?);
        let vocabulary = Vocabulary::parse(tokenizer, END, speller())?;
        Ok((Self::new(&Weights::parse(&encoder)?)?, Decoder::new(&weights, &LAYOUT, positions)?, vocabulary))
    }

    fn encode(&self, samples: &[f32]) -> Encoded {
        self.run(&[&[0.0; LEAD][..], samples].concat())
    }

    /// Whisper goes on in the manner of the text before, so it is shown some of the expected kind. Where it is unsure
    /// it leans to the digits shown most, and away from the last.
    fn opening(vocabulary: &Vocabulary, expect: Expect, language: Language) -> Opening {
        let is_japanese = language == Language::Japanese;
        let manner = match expect {
            _ if is_japanese => JAPANESE_MANNER,
            Expect::Words | Expect::Amount => "",
            Expect::Digits => {
                "Four, zero, seven. Nine, nine, five, one. Six, seven, three, eight, zero. Five, two, six, four, seven. Next."
            }
            Expect::Code => {
                "Four, zero, seven. K, nine, nine, five, one. Six, seven, R, three, eight, zero. Five, two, six, four. Next."
            }
        };
        let mut tokens = vocabulary.tokens(manner);
        tokens.splice(..0, tokens.first().map(|_| EARLIER_TEXT));
        let start = [START, if is_japanese { JAPANESE } else { ENGLISH }];
        Opening { no_speech: (tokens.len(), NO_SPEECH), tokens: [&tokens[..], &start, &TASK].concat() }
    }
}

/// The tokenizer writes each byte that prints as itself, and the others in order as the characters from 256 on.
fn speller() -> impl Fn(Token, &str) -> Vec<u8> {
    let hidden: Vec<u8> = (0..=u8::MAX).filter(|byte| matches!(byte, 0..=32 | 127..=160 | 173)).collect();
    move |_, piece| {
        let byte = |symbol: char| u8::try_from(symbol).ok().or_else(|| hidden.get(symbol as usize - 256).copied());
        let bytes = piece.chars().map(|symbol| byte(symbol).filter(|byte| !CAPTION_MARKS.contains(byte)));
        bytes.collect::<Option<_>>().unwrap_or_default()
    }
}
