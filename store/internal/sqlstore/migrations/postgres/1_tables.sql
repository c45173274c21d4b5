-- Format 1. A released migration never changes. Times are microseconds since 1970.

-- +goose Up
-- The data is JSON. It is kept as text because JSONB reorders it, and refuses \u0000.
-- A guest's rows count as written when they are loaded too, since idle guests are removed.
CREATE TABLE umpire_saves (
	owner TEXT COLLATE "C" NOT NULL, name TEXT NOT NULL, version BIGINT NOT NULL, data TEXT NOT NULL, written BIGINT NOT NULL,
	PRIMARY KEY (owner, name)
);

-- The names are a JSON list. A void lease is one whose account was deleted.
CREATE TABLE umpire_leases (
	fence BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
	owner TEXT NOT NULL, names TEXT NOT NULL, holder TEXT NOT NULL, expires BIGINT NOT NULL, void BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX umpire_leases_owner ON umpire_leases (owner);

-- The last batch of each series.
CREATE TABLE umpire_writers (writer TEXT PRIMARY KEY, seq BIGINT NOT NULL, written BIGINT NOT NULL);
CREATE INDEX umpire_writers_written ON umpire_writers (written);

CREATE TABLE umpire_boards (
	id BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name TEXT NOT NULL, season TEXT NOT NULL, lowest_first BOOLEAN NOT NULL,
	UNIQUE (name, season, lowest_first)
);

-- The key is the score, negated unless the lowest comes first. Accounts sort by their bytes, whatever the locale.
CREATE TABLE umpire_scores (
	account TEXT COLLATE "C" NOT NULL, board BIGINT NOT NULL, sort_key BIGINT NOT NULL, reached BIGINT NOT NULL, name TEXT NOT NULL,
	written BIGINT NOT NULL,
	PRIMARY KEY (account, board)
);
CREATE INDEX umpire_scores_order ON umpire_scores (board, sort_key, reached, account);

-- How many of a board's keys lie in each range, for ranks. It must change whenever umpire_scores does.
CREATE TABLE umpire_counts (
	board BIGINT NOT NULL, level BIGINT NOT NULL, bucket BIGINT NOT NULL, entries BIGINT NOT NULL,
	PRIMARY KEY (board, level, bucket)
);
CREATE INDEX umpire_counts_empty ON umpire_counts (entries) WHERE entries = 0;

-- The submissions with an id of the game's that have been counted.
CREATE TABLE umpire_receipts (
	account TEXT NOT NULL, board TEXT NOT NULL, id TEXT NOT NULL, written BIGINT NOT NULL,
	PRIMARY KEY (account, board, id)
);
CREATE INDEX umpire_receipts_written ON umpire_receipts (written);

-- Who gets the scores that were on their way when a user, known by a digest, signed in or was deleted. An empty heir is nobody.
-- The row of a guest who signed in ends in the year 9000, and names them for as long as their account lasts.
CREATE TABLE umpire_heirs (digest TEXT PRIMARY KEY, guest TEXT NOT NULL, heir TEXT NOT NULL, ends BIGINT NOT NULL);
CREATE INDEX umpire_heirs_heir ON umpire_heirs (heir);
CREATE INDEX umpire_heirs_ends ON umpire_heirs (ends);

-- A ban with no end is for ever.
CREATE TABLE umpire_bans (
	subject TEXT COLLATE "C" PRIMARY KEY, guest TEXT NOT NULL, reason TEXT NOT NULL, ends BIGINT, made BIGINT NOT NULL
);
