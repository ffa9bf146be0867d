//! Accepting a call exactly once.

use std::sync::Arc;

use earwitness_evidence::Contract;
use jiff::Timestamp;
use serde_json::{Value as Json, json};
use sqlx::AnyConnection;

use super::{Direction, Limits, Status, StoredCall, load, new_call_id, other_party};
use crate::db::{Transaction, commit, name_of, sql};
use crate::error::check_name;
use crate::mask::{self, Masker};
use crate::{Result, Store, StoreError, digest, do_not_call, secret, tokens};

/// A call to be stored.
#[derive(Debug, Clone)]
pub struct NewCall {
    /// Its id: up to 80 letters, digits, `_` and `-`.
    pub id: String,
    /// The number to dial, in E.164, or `sim:` and a scenario.
    pub to: String,
    /// The number that it comes from.
    pub from: Option<String>,
    /// Its job.
    pub contract: Arc<Contract>,
    /// Who dials.
    pub direction: Direction,
    /// Whether it waits for [`Store::approve`].
    pub draft: bool,
    /// The earliest time to dial.
    pub not_before: Option<Timestamp>,
    /// The stored token that asks for it.
    pub token_id: Option<String>,
    /// Anything else to keep with it.
    pub options: Json,
    /// Its carrier, if that is known.
    pub route: Option<String>,
    /// That carrier's id for it.
    pub carrier_id: Option<String>,
    /// What makes a repeat of the request give the same call.
    pub idempotency: Option<Idempotency>,
}

impl NewCall {
    /// An outgoing call with a new id, to be dialled at once.
    pub fn new(to: impl Into<String>, contract: Arc<Contract>) -> Self {
        Self {
            id: new_call_id(),
            to: to.into(),
            from: None,
            contract,
            direction: Direction::Outbound,
            draft: false,
            not_before: None,
            token_id: None,
            options: json!({}),
            route: None,
            carrier_id: None,
            idempotency: None,
        }
    }
}

/// A client's key for a request.
#[derive(Debug, Clone)]
pub struct Idempotency {
    /// Whose keys it is among. Most clients share the default, so that a retry under a new token is still a repeat.
    pub owner: Option<String>,
    /// The key.
    pub key: String,
    /// The request's body. The order of its keys does not matter.
    pub request: Json,
}

impl Idempotency {
    fn hash(&self) -> String {
        secret::hash(&json!([self.owner, self.key]).to_string())
    }

    /// A hash of the masked request, since a PIN can be guessed from a hash; and its whole text, if masking changed it.
    fn fingerprint(&self) -> (String, Option<String>) {
        let mut whole = self.request.clone();
        whole.sort_all_objects();
        let mut masked = whole.clone();
        Masker::default().document(&mut masked);
        (secret::hash(&masked.to_string()), (masked != whole).then(|| whole.to_string()))
    }
}

/// The answer to [`Store::create`].
#[derive(Debug, Clone)]
pub struct Created {
    /// The call as it now stands.
    pub call: StoredCall,
    /// False if an earlier request with the same key made it.
    pub fresh: bool,
}

pub(crate) fn is_simulated(number: &str) -> bool {
    number.starts_with("sim:")
}

/// An id also names a folder.
pub(crate) fn check_id(id: &str) -> Result<()> {
    if (1..=80).contains(&id.len()) && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte)) {
        return Ok(());
    }
    Err(StoreError::Invalid("a call's id must be 1 to 80 letters, digits, `_` or `-`".into()))
}

impl Store {
    /// Queues a call, or saves it as a draft.
    ///
    /// One transaction checks its key, the do-not-call list and the number's limit, and spends a trial token's call.
    pub async fn create(&self, mut new: NewCall, limits: &Limits) -> Result<Created> {
        check_id(&new.id)?;
        [Some(&new.to), new.from.as_ref()]
            .into_iter()
            .flatten()
            .try_for_each(|number| check_name("a number", number))?;
        let (now, mut tx) = (Timestamp::now(), self.db().begin_alone().await?);
        let (token_id, due) = (new.token_id.clone(), new.not_before.map_or(now, |time| time.max(now)));
        if let Some(idempotency) = &new.idempotency
            && let Some(call) = self.repeat(&mut tx, idempotency).await?
        {
            return Ok(Created { call, fresh: false });
        }
        self.check_disk()?;
        if let Some(token_id) = &token_id {
            tokens::spend(&mut tx, token_id, &mut new, due).await?;
        }
        if do_not_call::contains(&mut tx, &new.to).await? {
            return Err(StoreError::DoNotCall);
        }
        if !is_simulated(&new.to) && calls_in_window(&mut tx, &new.to, limits, due).await? >= limits.per_number.into() {
            return Err(StoreError::NumberLimit);
        }
        if !self.insert(&mut tx, &new, if new.draft { Status::Draft } else { Status::Queued }, now).await? {
            return Err(StoreError::KeyReused);
        }
        if let Some(idempotency) = &new.idempotency {
            let (fingerprint, whole) = idempotency.fingerprint();
            sql!(
                "INSERT INTO idempotency_keys (hash, call_id, fingerprint, sealed_request) VALUES ($1, $2, $3, $4)",
                idempotency.hash(),
                new.id,
                fingerprint,
                whole.map(|whole| self.0.seal.close(&new.id, &whole)),
            )
            .run(&mut tx)
            .await?;
        }
        let call = load(&mut tx, &new.id).await?;
        commit(tx).await?;
        Ok(Created { call, fresh: true })
    }

    /// The call that an earlier request with this key made.
    pub async fn find_by_key(&self, idempotency: &Idempotency) -> Result<Option<StoredCall>> {
        self.repeat(&mut *self.db().read().await?, idempotency).await
    }

    async fn repeat(&self, connection: &mut AnyConnection, idempotency: &Idempotency) -> Result<Option<StoredCall>> {
        let query = sql!("SELECT * FROM idempotency_keys WHERE hash = $1", idempotency.hash());
        let Some(earlier) = query.optional(connection).await? else { return Ok(None) };
        let (id, (fingerprint, whole)) = (earlier.get::<String>("call_id")?, idempotency.fingerprint());
        let earlier_fingerprint = earlier.get::<Option<String>>("fingerprint")?.ok_or(StoreError::Deleted)?;
        let earlier_whole =
            earlier.get::<Option<String>>("sealed_request")?.and_then(|sealed| self.0.seal.open(&id, &sealed));
        if earlier_fingerprint != fingerprint || (earlier_whole.is_some() && earlier_whole != whole) {
            return Err(StoreError::KeyReused);
        }
        load(connection, &id).await.map(Some)
    }

    /// Adds the call's rows. Returns false if its id is taken.
    pub(crate) async fn insert(
        &self,
        tx: &mut Transaction,
        new: &NewCall,
        status: Status,
        at: Timestamp,
    ) -> Result<bool> {
        let added = sql!(
            "INSERT INTO calls (id, status, direction, to_number, from_number, number, token_id, not_before, due_at,
                route, carrier_id, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) ON CONFLICT DO NOTHING",
            new.id,
            status.as_str(),
            name_of(new.direction),
            new.to,
            new.from,
            other_party(new.direction, &new.to, new.from.as_deref()).map(indexable).unwrap_or_default(),
            new.token_id,
            new.not_before,
            new.not_before.map_or(at, |time| time.max(at)),
            new.route,
            new.carrier_id,
            at,
        );
        if added.run(tx).await? == 0 {
            return Ok(false);
        }
        let (whole, mut options) = (json!(new.contract), new.options.clone());
        let mut masked = whole.clone();
        Masker::default().contract(&mut masked);
        mask::options(&mut options);
        let waits = matches!(status, Status::Draft | Status::Queued);
        sql!(
            "INSERT INTO documents (call_id, contract, sealed_contract, options, wants_webhooks)
             VALUES ($1, $2, $3, $4, $5)",
            new.id,
            masked.to_string(),
            (waits && masked != whole).then(|| self.0.seal.close(&new.id, &whole.to_string())),
            options.to_string(),
            u32::from(self.0.settings.webhook_url.is_some()),
        )
        .run(tx)
        .await?;
        digest::begin(tx, new, &masked, &options, at).await?;
        Ok(true)
    }
}

/// Cuts what a carrier sent to a size that an index takes, so that one odd call cannot fail a whole batch.
fn indexable(text: &str) -> &str {
    &text[..text.floor_char_boundary(512)]
}

/// The calls to `number` that were dialled, or are to be, in the window that ends at `due`.
async fn calls_in_window(tx: &mut Transaction, number: &str, limits: &Limits, due: Timestamp) -> Result<i64> {
    sql!(
        "SELECT COUNT(CASE WHEN direction = 'outbound' AND (attempts > 0 OR status <> 'ended') THEN 1 END) AS n
         FROM calls WHERE number = $1 AND due_at > $2 AND due_at <= $3",
        number,
        limits.window_before(due),
        // A request that waited for its turn must also count those that overtook it.
        due.max(Timestamp::now()),
    )
    .number(tx)
    .await
}
