-- Format 2. A released migration never changes. The one for Postgres says what the table is for.

-- +goose Up
CREATE TABLE umpire_rooms (
	owner TEXT PRIMARY KEY, id TEXT NOT NULL, invite TEXT NOT NULL, type TEXT NOT NULL, name TEXT NOT NULL, build TEXT NOT NULL,
	waiting INTEGER NOT NULL, users TEXT NOT NULL, written INTEGER NOT NULL, bytes INTEGER NOT NULL, data BLOB
) STRICT;
CREATE INDEX umpire_rooms_id ON umpire_rooms (id);
CREATE INDEX umpire_rooms_invite ON umpire_rooms (invite);
CREATE INDEX umpire_rooms_waiting ON umpire_rooms (owner) WHERE waiting = 1;
