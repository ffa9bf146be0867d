-- A link that signs a browser in, or the session that it was exchanged for.
CREATE TABLE sign_ins (
    hash TEXT PRIMARY KEY,
    token_id TEXT, -- the stored token that asked for the link
    origin TEXT, -- null for a link
    expires_at BIGINT NOT NULL
);

-- What a search and the latency figures need of each call, so that neither reads its log.
CREATE TABLE digests (
    call_id TEXT PRIMARY KEY REFERENCES calls (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    words TEXT, -- null for a call from before this table, until a sweep has read it
    simulated BIGINT NOT NULL DEFAULT 0,
    replies TEXT -- null if none was timed
);
INSERT INTO digests (call_id, created_at) SELECT id, created_at FROM calls;
CREATE INDEX digests_to_make ON digests (created_at) WHERE words IS NULL;
CREATE INDEX digests_with_replies ON digests (simulated, created_at) WHERE replies IS NOT NULL;
