package umpire

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/admission"
	"github.com/umpire/umpire/internal/devrooms"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/storage"
)

// storeTimeout bounds opening the store, which may wait for another server's migration.
const storeTimeout = 2 * time.Minute

const addAStore = `the server has no database: add Store: store.At("data/game.db") to its Config`

var errNoStore = errors.New("umpire: " + addAStore)

// A database is a server's store, with the queue of bans that wait for it. It is zero if the game has none.
type database struct {
	storage.Opened
	bans *admission.KeptBans

	stopBans func(context.Context) error // nil until it has started
	patience context.Context             // for the bans; the first Shutdown to run out of time ends it
	giveUp   context.CancelFunc
}

// openStore opens the game's store, if it has one.
func (s *Server) openStore(types rooms.Types) error {
	c := s.config
	if c.Store == nil {
		for _, name := range types.Names() {
			if types[name].NeedsStore {
				return fmt.Errorf("umpire: room type %q has saves, leaderboards or Persist, and %s", name, addAStore)
			}
		}
		if c.data.flagged {
			return errors.New("umpire: -store was given, but " + addAStore)
		}
		var err error
		s.devRooms, err = devrooms.IfAsked()
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	opened, err := storage.Open(ctx, c.Store, storage.Options{Location: c.data.location, Clustered: c.Directory != nil, GuestIdle: s.limits.GuestIdle, Log: c.Log})
	if err != nil {
		return fmt.Errorf("umpire: %w", err)
	}
	bans, err := admission.LoadBans(ctx, opened, c.Log)
	if err != nil {
		return errors.Join(fmt.Errorf("umpire: the database at %s: %w", opened.Where, err), opened.Close())
	}
	s.store = database{Opened: opened, bans: bans}
	s.store.patience, s.store.giveUp = context.WithCancel(context.Background())
	return nil
}

// start begins to write bans. It comes before the member's own start.
func (d *database) start(member *directory.Member) {
	if d.Store != nil {
		d.stopBans = d.bans.Start(member)
	}
}

// close gives the bans that wait until ctx ends, and at least until a time.
func (d *database) close(ctx context.Context, least time.Time) (err error) {
	if d.Store == nil {
		return nil
	}
	defer d.giveUp()
	defer time.AfterFunc(time.Until(least), func() { context.AfterFunc(ctx, d.giveUp) }).Stop()
	if d.stopBans != nil {
		err = d.stopBans(d.patience)
	}
	return errors.Join(err, d.Close())
}

// awaitScores waits for those on their way to the store, so that a call from outside any room covers them.
func (s *Server) awaitScores(ctx context.Context) error {
	if s.saves == nil {
		return errNoStore
	}
	return s.saves.AwaitScores(ctx)
}

func (s *Server) onBan(ban directory.Ban) {
	if s.store.bans != nil {
		s.store.bans.Keep(ban)
	}
	s.bans.Enforce(ban)
	s.evidence.Banned(admission.WhoIsBanned(ban))
}

// StoreLocation says where the game's data is: a file's path, or a URL with no password. It is "" if there is no store.
func (s *Server) StoreLocation() string { return s.store.Where }

// ExportAccount returns all that the store has about an account or a guest, as JSON: their saves as
// last written, their standings, and any ban.
func (s *Server) ExportAccount(ctx context.Context, user string) (json.RawMessage, error) {
	if err := s.awaitScores(ctx); err != nil {
		return nil, err
	}
	export, err := s.store.Export(ctx, user)
	if err != nil {
		return nil, err
	}
	return json.MarshalIndent(export, "", "  ")
}

// DeleteAccount removes an account's or a guest's saves and scores. A ban stays. If a seat on any
// server holds their saves, it ends within seconds, and nothing that it had is written back.
func (s *Server) DeleteAccount(ctx context.Context, user string) error {
	if err := s.awaitScores(ctx); err != nil {
		return err
	}
	defer s.saves.Boards.Forget()
	return s.store.Delete(ctx, user)
}

// Backup copies one moment of a SQLite store to a new file, while the game goes on. For Postgres, use pg_dump.
func (s *Server) Backup(ctx context.Context, path string) error {
	if err := s.awaitScores(ctx); err != nil {
		return err
	}
	return s.store.Backup(ctx, path)
}
