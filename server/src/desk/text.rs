//! Text messages, under the same rules as calls.

use earwitness_sip_bridge::{CarrierError, Sms, SmsStatus};
use earwitness_store::StoreError;

use super::{Desk, Refusal};
use crate::policy::Forbidden;

const MAX_CHARS: usize = 1600;

impl Desk {
    /// Sends a text once, and returns its id: the carrier's name, a colon, and the carrier's own id.
    pub async fn text(&self, to: &str, body: String) -> Result<String, Refusal> {
        if body.trim().is_empty() || body.chars().count() > MAX_CHARS {
            return Err(Refusal::Invalid(format!("body must have from 1 to {MAX_CHARS} characters")));
        }
        let callee = self.policy.permit(to, None).await.map_err(|why| match why {
            Forbidden::NoRoute => Forbidden::NoTextRoute,
            other => other,
        })?;
        self.refuse_if_blocked(&callee.number).await?;
        let (sms, mut refusal) = (Sms { to: callee.number, from: None, body }, Refusal::from(Forbidden::NoTextRoute));
        for carrier in callee.routes {
            match carrier.send_sms(&sms).await {
                Ok(id) => return Ok(format!("{}:{id}", carrier.name())),
                Err(error) if error.may_have_acted() => return Err(error.into()),
                Err(CarrierError::Unsupported(_)) if matches!(refusal, Refusal::Carrier(_)) => {}
                Err(error) => refusal = error.into(),
            }
        }
        Err(refusal)
    }

    /// Asks the carrier how far a text has got.
    pub async fn text_status(&self, id: &str) -> Result<SmsStatus, Refusal> {
        let is_plain = |id: &str| !id.is_empty() && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let (name, id) = id.split_once(':').filter(|(_, id)| is_plain(id)).ok_or(StoreError::NotFound)?;
        match self.carrier(name).ok_or(StoreError::NotFound)?.sms_status(id).await {
            Err(CarrierError::Refused { status: 404, .. }) => Err(StoreError::NotFound.into()),
            status => Ok(status?),
        }
    }
}
