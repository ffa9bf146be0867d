//! Pages of calls. A page starts after the last row of the one before, so each costs the same however deep it is.

use earwitness_call::EndReason;
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{COLUMNS, Direction, Status, StoredCall};
use crate::db::{Sql, name_of, sql};
use crate::{Result, Store, StoreError, digest};

/// The most items on a page. A larger limit gives this many.
pub const MAX_PAGE: u32 = 1000;
/// A page of a search looks at this many calls, so that it costs the same however many are stored.
pub const SEARCH_WINDOW: u32 = 2000;
const MAX_SEARCH_WORDS: usize = 16;

/// Which calls to list. Every part that is given must match.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// How far they have got.
    pub status: Option<Status>,
    /// Who dialled.
    pub direction: Option<Direction>,
    /// The other party's number.
    pub number: Option<String>,
    /// The token that created them.
    pub token_id: Option<String>,
    /// Why they ended.
    pub end_reason: Option<EndReason>,
    /// Their verdict's status.
    pub outcome: Option<earwitness_evidence::Status>,
    /// Created at or after this time.
    pub since: Option<Timestamp>,
    /// Created before this time.
    pub until: Option<Timestamp>,
    /// Words or parts of words, each of which is in their numbers, job or result, or was said on them.
    ///
    /// A page then covers [`SEARCH_WINDOW`] calls at most, so it can be short or empty and still have a `next`.
    pub words: Option<String>,
}

/// Part of a list.
#[derive(Debug, Clone, Serialize)]
pub struct Page<T> {
    /// The items.
    pub items: Vec<T>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// How many rows to ask for: one more than fits shows whether another page follows.
    pub(crate) fn rows_for(limit: u32) -> u32 {
        limit.clamp(1, MAX_PAGE) + 1
    }

    pub(crate) fn of(mut items: Vec<T>, limit: u32, cursor: impl FnOnce(&T) -> String) -> Self {
        let more = items.len() == Self::rows_for(limit) as usize && items.pop().is_some();
        Self { next: items.last().filter(|_| more).map(cursor), items }
    }
}

impl Store {
    /// The calls that match, newest first.
    pub async fn list(&self, filter: &Filter, cursor: Option<&str>, limit: u32) -> Result<Page<StoredCall>> {
        self.list_as(filter, cursor, limit).await
    }

    /// As [`Store::list`], with each verdict read as a `V`. Verdicts are most of a page, and raw JSON is far cheaper.
    pub async fn list_as<V: DeserializeOwned>(
        &self,
        filter: &Filter,
        cursor: Option<&str>,
        limit: u32,
    ) -> Result<Page<StoredCall<V>>> {
        let mut query = self.matching(&format!("SELECT {COLUMNS} FROM (SELECT id"), filter, cursor)?;
        let words = digest::words(filter.words.as_deref().unwrap_or_default());
        if words.len() > MAX_SEARCH_WORDS {
            return Err(StoreError::Invalid(format!("a search has at most {MAX_SEARCH_WORDS} words")));
        }
        let mut edge = None;
        if !words.is_empty() {
            edge = self.end_of_window(filter, cursor).await?;
            if let Some((time, id)) = &edge {
                query.push(" AND (created_at, id) >= (").push_value(time).push(", ").push_value(id).push(")");
            }
            // As a value and not with EXISTS, which PostgreSQL could answer by reading every digest.
            query.push(" AND (SELECT 1 FROM digests WHERE call_id = calls.id");
            words.iter().for_each(|word| _ = query.push(" AND words LIKE ").push_value(format!("%{word}%")));
            query.push(") = 1");
        }
        query.push(" ORDER BY created_at DESC, id DESC LIMIT ").push_value(Page::<()>::rows_for(limit)).push(
            ") page JOIN calls c ON c.id = page.id JOIN documents d ON d.call_id = c.id
             ORDER BY c.created_at DESC, c.id DESC",
        );
        let calls: Vec<StoredCall<V>> =
            self.db().query(query).await?.iter().map(StoredCall::from_row).collect::<Result<_>>()?;
        let page = Page::of(calls, limit, |last| cursor_at(last.created_at.as_millisecond(), &last.id));
        Ok(Page { next: page.next.or(edge.map(|(time, id)| cursor_at(time, &id))), ..page })
    }

    /// The last call that this page of a search looks at, unless there are none after it.
    async fn end_of_window(&self, filter: &Filter, cursor: Option<&str>) -> Result<Option<(i64, String)>> {
        let mut query = self.matching("SELECT created_at, id", filter, cursor)?;
        query.push(" ORDER BY created_at DESC, id DESC LIMIT 2 OFFSET ").push_value(SEARCH_WINDOW - 1);
        match &self.db().query(query).await?[..] {
            [last, _] => Ok(Some((last.get("created_at")?, last.get("id")?))),
            _ => Ok(None),
        }
    }

    /// `select`, from the calls after `cursor` that match all but the filter's words.
    fn matching(&self, select: &str, filter: &Filter, cursor: Option<&str>) -> Result<Sql> {
        let status = |ended| filter.status.filter(|status| (*status == Status::Ended) == ended).map(name_of);
        // The most selective first, as only its index is used.
        let equalities = [
            ("number", filter.number.clone()),
            ("status", status(false)),
            ("end_reason", filter.end_reason.map(name_of)),
            ("outcome", filter.outcome.map(name_of)),
            ("token_id", filter.token_id.clone()),
            ("direction", filter.direction.map(name_of)),
            ("status", status(true)),
        ];
        let mut query = sql!("{select} FROM calls WHERE 1 = 1").once();
        let given = equalities.into_iter().filter_map(|(column, value)| Some((column, value?)));
        for (place, (column, value)) in given.enumerate() {
            let hint = if place == 0 { "" } else { self.db().without_index() };
            query.push(&format!(" AND {hint}{column} = ")).push_value(value);
        }
        if let Some(since) = filter.since {
            query.push(" AND created_at >= ").push_value(since);
        }
        // One upper bound, the tighter, so that the search starts there.
        let until = filter.until.map(|until| (until.as_millisecond(), ""));
        if let Some((time, id)) =
            cursor.filter(|cursor| !cursor.is_empty()).map(parse_cursor).transpose()?.into_iter().chain(until).min()
        {
            query.push(" AND (created_at, id) < (").push_value(time).push(", ").push_value(id).push(")");
        }
        Ok(query)
    }
}

fn cursor_at(time: i64, id: &str) -> String {
    format!("{time}.{id}")
}

fn parse_cursor(cursor: &str) -> Result<(i64, &str)> {
    let parts = cursor.split_once('.').and_then(|(time, id)| Some((time.parse().ok()?, id)));
    parts.ok_or_else(|| StoreError::Invalid("the cursor is not one that a page gave".into()))
}
