//! The sizes of Moonshine, and the files of each.

use std::str::FromStr;

use crate::recognition::export;
use crate::{ModelError, ModelFile};

const TOKENIZER_SHA256: &str = "7b913404bdd039af4756783218af4440bc07fb7d6d8258d677e34f95b3ec416f";

/// Which Moonshine to run. It parses from `moonshine-base` or `moonshine-tiny`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MoonshineSize {
    /// The more accurate one.
    #[default]
    Base,
    /// The quicker one.
    Tiny,
}

impl MoonshineSize {
    /// The name that it parses from.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Base => "moonshine-base",
            Self::Tiny => "moonshine-tiny",
        }
    }

    /// The encoder, the decoder and the tokenizer.
    pub(super) fn files(self) -> [ModelFile; 3] {
        let (revision, encoder, decoder) = match self {
            Self::Base => (
                "b1e9b6aae3c3c7298f10c3798393fdf38e8fbbad",
                "1dd9ab0a7f987113d30affcba5a068d11c8f90fa0223caa3e491ade431ad9751",
                "cc9f3cd6698a369c6008b41aa60aa3fb3322e7f03c9bdf19d8e6b7200afca4f3",
            ),
            Self::Tiny => (
                "a6da1241cd305dcd64eab1edbd615f2bb9aabb95",
                "c6fc4b7bc5af75c0591fd157a1f3829b533d18e9769a888fd95a62e470dd4f4a",
                "eed87831c3a6103534aae7d47a5d485025c659a1323901513961c39fe8a1a367",
            ),
        };
        export(&format!("onnx-community/{}-ONNX", self.name()), revision, [encoder, decoder, TOKENIZER_SHA256])
    }
}

impl FromStr for MoonshineSize {
    type Err = ModelError;

    fn from_str(name: &str) -> Result<Self, ModelError> {
        let expected = "a recogniser; use moonshine-base or moonshine-tiny";
        let size = [Self::Base, Self::Tiny].into_iter().find(|size| size.name() == name);
        size.ok_or_else(|| ModelError::UnknownName { name: name.to_owned(), expected })
    }
}
