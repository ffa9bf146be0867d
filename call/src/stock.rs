//! What the call says of itself, whatever the agent is.

use earwitness_evidence::Language;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stock {
    /// Opens a voicemail.
    Disclosure,
    /// Answers "I'll put you through".
    WillHold,
    NoMoreCalls,
    Emergency,
    Transferring,
    TransferFailed,
    /// Covers the wait for a tool.
    OneMoment,
    /// No agent is left to hold the call.
    Trouble,
}

impl Stock {
    pub fn text(self, language: Language) -> &'static str {
        let (english, japanese) = match self {
            Self::Disclosure => ("Hello, this is an AI assistant.", "こちらはAIアシスタントです。"),
            Self::WillHold => ("Thank you, I'll hold.", "はい、お願いいたします。"),
            Self::NoMoreCalls => (
                "I'm sorry to have bothered you. We won't call again. Goodbye.",
                "大変失礼いたしました。今後はお電話いたしません。失礼いたします。",
            ),
            Self::Emergency => (
                "I'm an AI assistant, and I can't send help. If this is an emergency, please hang up and call your emergency number now.",
                "私はAIアシスタントで、助けを呼ぶことができません。緊急の場合は、この電話を切って、すぐに119番か110番におかけください。",
            ),
            Self::Transferring => (
                "Please hold while I put you through to a person.",
                "担当の者におつなぎしますので、少々お待ちください。",
            ),
            Self::OneMoment => ("One moment, please.", "少々お待ちください。"),
            Self::Trouble => (
                "I'm sorry, I'm having a technical problem and have to go. Goodbye.",
                "申し訳ございません、システムの不具合のため、これで失礼いたします。",
            ),
            Self::TransferFailed => {
                ("I'm sorry, I couldn't put you through.", "申し訳ございません、おつなぎできませんでした。")
            }
        };
        match language {
            Language::En => english,
            Language::Ja => japanese,
        }
    }
}
