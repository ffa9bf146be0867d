//! Calls a server as Twilio would, with no API behind it.

use std::fmt;
use std::sync::Arc;

use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use url::Url;

use super::call::Stream;
use super::network::Network;
use super::persona::{Persona, Step, Twilio};
use super::{Invitation, StandInCall, StandInError};
use crate::rest::tls_with;
use crate::secret::random_hex;
use crate::twilio::AuthToken;
use crate::{CallInfo, Direction};

/// Places calls to one server as Twilio would. Clones share their connections.
#[derive(Clone)]
pub struct StandIn {
    webhook: Url,
    twilio: Arc<Twilio>,
    network: Network,
}

impl StandIn {
    /// A stand-in that posts to `webhook`. It trusts the system's roots, and those in `extra_root_pem`.
    pub fn new(webhook: Url, auth_token: AuthToken, extra_root_pem: Option<&[u8]>) -> Result<Self, StandInError> {
        let mut roots = RootCertStore::empty();
        if let Some(pem) = extra_root_pem {
            roots.add_parsable_certificates(CertificateDer::pem_slice_iter(pem).flatten());
            if roots.is_empty() {
                return Err(StandInError::BadCertificate);
            }
        }
        let twilio = Arc::new(Twilio::new(format!("AC{:032}", 0), auth_token));
        Ok(Self { webhook, twilio, network: Network::new(tls_with(roots)) })
    }

    /// Calls as this account, instead of one that is all zeros.
    pub fn with_account_sid(self, account_sid: impl Into<String>) -> Self {
        Self { twilio: Arc::new(Twilio::new(account_sid.into(), self.twilio.auth_token.clone())), ..self }
    }

    /// A new inbound call between two numbers that are reserved for fiction.
    pub fn new_call() -> CallInfo {
        let (from, to) = ("+12025550143".into(), "+12025550100".into());
        CallInfo { sid: format!("CA{}", random_hex()), from, to, direction: Direction::Inbound }
    }

    /// Posts the webhook, opens the stream and starts it.
    pub async fn dial(&self, call: &CallInfo) -> Result<StandInCall, StandInError> {
        let mut call = self.open(self.post_webhook(call).await?).await?;
        call.start().await?;
        Ok(call)
    }

    /// The first step of [`dial`](Self::dial): posts the signed webhook and reads the TwiML.
    pub async fn post_webhook(&self, call: &CallInfo) -> Result<Invitation, StandInError> {
        let twiml = self.network.post(self.twilio.voice_webhook(self.webhook.as_str(), call)).await?;
        match self.twilio.obey(&twiml).ok().and_then(|steps| steps.into_iter().next()) {
            Some(Step::Busy) => Err(StandInError::Busy),
            Some(Step::Stream(url, parameters)) => Ok(Invitation { call_sid: call.sid.clone(), url, parameters }),
            _ => Err(StandInError::NoStream),
        }
    }

    /// The second step: opens the signed socket, and sends nothing until [`StandInCall::start`].
    pub async fn open(&self, invitation: Invitation) -> Result<StandInCall, StandInError> {
        Ok(StandInCall::new(Stream::open(&self.network, self.twilio.clone(), invitation).await?, None))
    }
}

impl fmt::Debug for StandIn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "StandIn({})", self.webhook)
    }
}
