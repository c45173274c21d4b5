-- Format 1. A released migration never changes. The one for Postgres says what each table is for.

-- +goose Up
CREATE TABLE umpire_saves (
	owner TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, data TEXT NOT NULL, written INTEGER NOT NULL,
	PRIMARY KEY (owner, name)
) STRICT;

CREATE TABLE umpire_leases (
	fence INTEGER PRIMARY KEY AUTOINCREMENT,
	owner TEXT NOT NULL, names TEXT NOT NULL, holder TEXT NOT NULL, expires INTEGER NOT NULL, void INTEGER NOT NULL DEFAULT FALSE
) STRICT;
CREATE INDEX umpire_leases_owner ON umpire_leases (owner);

CREATE TABLE umpire_writers (writer TEXT PRIMARY KEY, seq INTEGER NOT NULL, written INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE INDEX umpire_writers_written ON umpire_writers (written);

CREATE TABLE umpire_boards (
	id INTEGER PRIMARY KEY, name TEXT NOT NULL, season TEXT NOT NULL, lowest_first INTEGER NOT NULL,
	UNIQUE (name, season, lowest_first)
) STRICT;

CREATE TABLE umpire_scores (
	account TEXT NOT NULL, board INTEGER NOT NULL, sort_key INTEGER NOT NULL, reached INTEGER NOT NULL, name TEXT NOT NULL,
	written INTEGER NOT NULL,
	PRIMARY KEY (account, board)
) STRICT, WITHOUT ROWID;
CREATE INDEX umpire_scores_order ON umpire_scores (board, sort_key, reached, account);

CREATE TABLE umpire_counts (
	board INTEGER NOT NULL, level INTEGER NOT NULL, bucket INTEGER NOT NULL, entries INTEGER NOT NULL,
	PRIMARY KEY (board, level, bucket)
) STRICT, WITHOUT ROWID;
CREATE INDEX umpire_counts_empty ON umpire_counts (entries) WHERE entries = 0;

CREATE TABLE umpire_receipts (
	account TEXT NOT NULL, board TEXT NOT NULL, id TEXT NOT NULL, written INTEGER NOT NULL,
	PRIMARY KEY (account, board, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX umpire_receipts_written ON umpire_receipts (written);

CREATE TABLE umpire_heirs (digest TEXT PRIMARY KEY, guest TEXT NOT NULL, heir TEXT NOT NULL, ends INTEGER NOT NULL) STRICT;
CREATE INDEX umpire_heirs_heir ON umpire_heirs (heir);
CREATE INDEX umpire_heirs_ends ON umpire_heirs (ends);

CREATE TABLE umpire_bans (
	subject TEXT PRIMARY KEY, guest TEXT NOT NULL, reason TEXT NOT NULL, ends INTEGER, made INTEGER NOT NULL
) STRICT;
