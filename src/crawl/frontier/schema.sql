-- Times are milliseconds since 1970, by the database's clock.
CREATE TABLE crawl (
    version BIGINT NOT NULL,
    settings TEXT NOT NULL,
    pages BIGINT NOT NULL,
    last_id BIGINT NOT NULL
);

CREATE TABLE archives (
    id BIGINT PRIMARY KEY,
    record TEXT NOT NULL UNIQUE -- The id of its warcinfo record.
);

CREATE TABLE origins (
    origin TEXT PRIMARY KEY,
    host TEXT NOT NULL, -- What politeness counts by: http and https share it.
    rules TEXT, -- robots.txt, once it is known.
    rules_until BIGINT NOT NULL DEFAULT 0,
    next_at BIGINT NOT NULL DEFAULT 0,
    best BIGINT -- The highest priority that can be claimed.
);
CREATE INDEX origins_by_host ON origins (host);
CREATE INDEX origins_by_best ON origins (best DESC, next_at) WHERE best IS NOT NULL;

CREATE TABLE urls (
    id BIGINT PRIMARY KEY,
    key TEXT NOT NULL UNIQUE, -- Equal for all spellings of the address.
    url TEXT NOT NULL,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL, -- robots, sitemap or page
    state TEXT NOT NULL DEFAULT 'queued', -- or held, waiting, done, skipped or failed
    reason TEXT,
    priority BIGINT NOT NULL,
    depth BIGINT NOT NULL,
    score BIGINT NOT NULL,
    clues BIGINT NOT NULL,
    redirects BIGINT NOT NULL,
    staleness BIGINT NOT NULL,
    descents BIGINT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    due BIGINT, -- When a lease or the wait for a retry ends.
    archive BIGINT, -- Whose process holds or fetched it.
    archive_end BIGINT, -- Where its record ends there.
    is_page BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX urls_queued ON urls (origin, priority DESC, id) WHERE state = 'queued';
CREATE INDEX urls_due ON urls (due) WHERE due IS NOT NULL;

-- How often links with a set of clues have led to the topic. The rates are in thousandths.
CREATE TABLE clues (
    clues BIGINT PRIMARY KEY,
    expected BIGINT NOT NULL,
    rate BIGINT NOT NULL,
    fetched BIGINT NOT NULL DEFAULT 0,
    relevant BIGINT NOT NULL DEFAULT 0
);

-- Links that were not followed, unless another page led to them too.
CREATE TABLE refused (key TEXT PRIMARY KEY, reason TEXT NOT NULL);

CREATE TABLE fingerprints (hash BIGINT PRIMARY KEY, pages BIGINT NOT NULL, first_id BIGINT NOT NULL);
