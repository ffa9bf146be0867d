//! The parts that Moonshine and Whisper share, run from their exports' weights rather than their graphs.
//!
//! The graphs copy their key-value cache at each token, score the vocabulary in 32-bit floats, and quantise all the
//! tokens of a pass together, so that a draft would change the result. Here a row's result is the same to the bit
//! whichever rows go with it.

mod attention;
mod decoder;
mod layers;
mod linear;
mod weights;

pub(crate) use attention::{Attention, Encoded, FLOATS};
pub(crate) use decoder::{Decoder, Decoding, Layout, Node, Positions, Token};
pub(crate) use layers::{Activation, FeedForward, NORM_EPSILON, Norm, add};
pub(crate) use linear::Linear;
pub(crate) use weights::Weights;
