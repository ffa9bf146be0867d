//! The store's tests. Each that uses the database runs on SQLite and on a real PostgreSQL.

#[macro_use]
mod support;

mod contacts;
mod crashes;
mod creating;
mod deleting;
mod dialling;
mod digests;
mod folders;
mod listing;
mod live;
mod masking;
mod opening;
mod outages;
mod outbox;
mod recordings;
mod secrets;
mod sign_ins;
mod tokens;
