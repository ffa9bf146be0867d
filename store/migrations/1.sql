-- SQLite and PostgreSQL both run this text. Times are milliseconds since 1970.

-- Only what is searched, so that the rows stay narrow.
CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    status TEXT NOT NULL,
    direction TEXT NOT NULL,
    to_number TEXT NOT NULL,
    from_number TEXT,
    number TEXT NOT NULL, -- the other party
    token_id TEXT,
    not_before BIGINT,
    due_at BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    route TEXT,
    carrier_id TEXT,
    owner TEXT,
    created_at BIGINT NOT NULL,
    started_at BIGINT,
    ended_at BIGINT,
    end_reason TEXT,
    outcome TEXT,
    recording_place TEXT,
    recording_rate BIGINT
);
CREATE INDEX calls_by_time ON calls (created_at, id);
CREATE INDEX calls_by_number ON calls (number, created_at, id);
CREATE INDEX calls_by_status ON calls (status, created_at, id);
-- These carry each other's columns, so that a search by several of them reads one index and no rows.
CREATE INDEX calls_by_end_reason ON calls (end_reason, created_at, id, outcome, token_id, direction, status);
CREATE INDEX calls_by_outcome ON calls (outcome, created_at, id, token_id, direction, status);
CREATE INDEX calls_by_token ON calls (token_id, created_at, id, direction, status);
CREATE INDEX calls_by_direction ON calls (direction, created_at, id, status);
CREATE INDEX calls_by_due_time ON calls (status, due_at, id);
CREATE INDEX calls_by_end_time ON calls (ended_at);

CREATE TABLE documents (
    call_id TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    contract TEXT NOT NULL,
    sealed_contract TEXT, -- with its secrets, until the call is answered or over
    options TEXT NOT NULL,
    wants_webhooks BIGINT NOT NULL DEFAULT 0, -- whether the process that accepted it sends them
    result TEXT
);

CREATE TABLE events (
    call_id TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (call_id, seq)
);

CREATE TABLE attempts (
    call_id TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    attempt BIGINT NOT NULL,
    number TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    route TEXT,
    carrier_id TEXT,
    outcome TEXT,
    PRIMARY KEY (call_id, attempt)
);
CREATE INDEX attempts_by_number ON attempts (number, started_at);

-- A key outlives its call, so that a late retry cannot dial again.
CREATE TABLE idempotency_keys (
    hash TEXT PRIMARY KEY,
    call_id TEXT NOT NULL UNIQUE,
    fingerprint TEXT,
    sealed_request TEXT
);

CREATE TABLE proofs (
    call_id TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    id TEXT NOT NULL,
    json TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (call_id, id)
);

CREATE TABLE commands (
    id TEXT PRIMARY KEY,
    call_id TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    owner TEXT NOT NULL,
    json TEXT,
    sealed_json TEXT
);

CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    alive_until BIGINT NOT NULL
);

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    scope TEXT NOT NULL,
    calls_used BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    revoked_at BIGINT
);

CREATE TABLE do_not_call (
    number TEXT PRIMARY KEY,
    source TEXT NOT NULL,
    reason TEXT,
    call_id TEXT,
    created_at BIGINT NOT NULL
);

CREATE TABLE webhooks (
    id TEXT PRIMARY KEY,
    call_id TEXT NOT NULL REFERENCES calls (id) ON DELETE CASCADE,
    body TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due_at BIGINT -- null once it is given up
);
CREATE INDEX webhooks_by_due_time ON webhooks (due_at);
CREATE INDEX webhooks_by_call ON webhooks (call_id);

-- Calls whose files are still to be completed or, if the call is gone, removed.
CREATE TABLE chores (
    id TEXT PRIMARY KEY,
    call_id TEXT NOT NULL,
    due_at BIGINT NOT NULL
);
CREATE INDEX chores_by_call ON chores (call_id);

-- Each call or text from an agent to a contact. A call's row has the call's id.
CREATE TABLE outreach (
    id TEXT PRIMARY KEY,
    contact TEXT NOT NULL,
    thread TEXT NOT NULL,
    medium TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX outreach_by_contact ON outreach (contact, created_at);

CREATE TABLE replies (
    seq BIGINT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    contact TEXT NOT NULL,
    thread TEXT NOT NULL,
    medium TEXT NOT NULL,
    body TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
