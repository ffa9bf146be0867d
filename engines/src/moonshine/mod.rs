//! Moonshine, the embedded recogniser that hears every turn.

mod encoder;
mod size;

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use earwitness_media_core::Audio;

use crate::recognition::{Family, MAX_AUDIO, Network, Opening, Vocabulary};
use crate::transformer::{Activation, Decoder, Encoded, Layout, Positions, Token, Weights};
use crate::{Expect, Job, Language, ModelError, ModelStore, Pool, Priority, Recogniser, Transcript};
use encoder::Encoder;
pub use size::MoonshineSize;

const START: Token = 1;
const END: Token = 2;
/// Single bytes, for what the SentencePiece pieces after them cannot spell.
const BYTES: Range<Token> = 3..259;
const FREQUENCIES: &str = "rotary_emb.Cast_1_output_0";

const LAYOUT: Layout = Layout {
    heads: 8,
    text: ["input_layernorm", "self_attn", "dense"],
    audio: ["post_attention_layernorm", "encoder_attn", "dense"],
    feed_forward: ["final_layernorm", "mlp.up_proj", "mlp.down_proj"],
    activation: Activation::GatedSilu,
    last_norm: "norm",
};

/// English speech recognition in process. Clones share the model.
#[derive(Clone)]
pub struct Moonshine {
    size: MoonshineSize,
    network: Arc<Network<Encoder>>,
    pool: Pool,
}

impl Moonshine {
    /// The longest audio that one job takes.
    pub const MAX_AUDIO: Duration = MAX_AUDIO;

    /// Loads the model, downloading it if need be, and warms it up on `pool`.
    pub async fn load(store: &ModelStore, size: MoonshineSize, pool: &Pool) -> Result<Self, ModelError> {
        Ok(Self { size, network: Network::load(size.name(), size.files(), store, pool).await?, pool: pool.clone() })
    }
}

impl Recogniser for Moonshine {
    fn name(&self) -> &str {
        self.size.name()
    }

    fn recognise(&self, audio: Audio, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        self.recognise_as(audio, Expect::Words, draft, priority)
    }

    fn recognise_as(&self, audio: Audio, expect: Expect, draft: Option<&str>, priority: Priority) -> Job<Transcript> {
        self.network.recognise(&self.pool, audio, (expect, Language::English), draft, priority)
    }
}

impl Family for Encoder {
    const MARGIN: f32 = 0.63;
    const MISSES_BARE_DIGITS: bool = true;

    fn parse(encoder: Vec<u8>, decoder: &[u8], tokenizer: &[u8]) -> Result<(Self, Decoder, Vocabulary), String> {
        let (encoder, weights) = (Self::new(&Weights::parse(&encoder)?)?, Weights::parse(decoder)?);
        let positions = Positions::Rotary(weights.floats(FREQUENCIES)?);
        let spell = |token, piece: &str| match token {
            _ if token < BYTES.start => Vec::new(),
            _ if token < BYTES.end => vec![(token - BYTES.start) as u8],
            _ => piece.replace('▁', " ").into_bytes(),
        };
        Ok((encoder, Decoder::new(&weights, &LAYOUT, positions)?, Vocabulary::parse(tokenizer, END, spell)?))
    }

    fn encode(&self, samples: &[f32]) -> Encoded {
        self.run(samples)
    }

    fn opening(_: &Vocabulary, _: Expect, _: Language) -> Opening {
        Opening { tokens: vec![START], no_speech: (0, END) }
    }
}
