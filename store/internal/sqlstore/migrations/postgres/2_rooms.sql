-- Format 2. A released migration never changes.

-- +goose Up
-- The rooms that outlive their process, by the owner of their lease. One with no data is running, and its lease says where.
-- Waiting is 1 for a room that was put away with its players, and users then has a digest of each.
CREATE TABLE umpire_rooms (
	owner TEXT PRIMARY KEY, id TEXT NOT NULL, invite TEXT NOT NULL, type TEXT NOT NULL, name TEXT NOT NULL, build TEXT NOT NULL,
	waiting BIGINT NOT NULL, users TEXT NOT NULL, written BIGINT NOT NULL, bytes BIGINT NOT NULL, data BYTEA
);
CREATE INDEX umpire_rooms_id ON umpire_rooms (id);
CREATE INDEX umpire_rooms_invite ON umpire_rooms (invite);
CREATE INDEX umpire_rooms_waiting ON umpire_rooms (owner) WHERE waiting = 1;
