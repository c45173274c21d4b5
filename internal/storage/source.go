package storage

import (
	"context"
	"errors"
	"log/slog"
	"time"
)

// Options are what a server tells the store that it opens.
type Options struct {
	Location  string // from a flag or the environment; if set, it replaces the game's own
	Clustered bool
	Visiting  bool          // for an operator's command: the database must exist, and is not migrated
	GuestIdle time.Duration // after which a guest who has not played is removed; 0 is never
	Log       *slog.Logger
}

// Opened is a store that a server has opened, and must close.
type Opened struct {
	Store
	Where string // for people to read; it has no password
	// Backup copies the database to a new file, or says why it cannot.
	Backup func(ctx context.Context, path string) error
	// Copy fills the empty database at a location, of either kind, and says where that is. It is nil for one in memory.
	Copy func(ctx context.Context, location string) (where string, err error)
}

// A Source is a store that a program can pass on but not call, so that the methods of Store
// are no part of the public API. Each server that is given one opens it for itself.
type Source interface {
	open(context.Context, Options) (Opened, error)
}

// An Opener is a function as a Source.
type Opener func(context.Context, Options) (Opened, error)

func (o Opener) open(ctx context.Context, options Options) (Opened, error) { return o(ctx, options) }

// Open opens the store behind a source.
func Open(ctx context.Context, source Source, options Options) (Opened, error) {
	return source.open(ctx, options)
}

// A Handle makes a Source of whatever embeds it.
type Handle struct{ memory *Memory }

// Share returns a source whose servers all use m.
func Share(m *Memory) Handle { return Handle{m} }

func (h Handle) open(context.Context, Options) (Opened, error) {
	backup := func(context.Context, string) error { return errors.New("a database in memory has no backup") }
	return Opened{Store: h.memory, Where: "memory", Backup: backup}, nil
}

// MemoryOf returns the store behind a source that is or embeds a Handle, or else nil.
func MemoryOf(source Source) *Memory {
	if h, ok := source.(interface{ held() *Memory }); ok {
		return h.held()
	}
	return nil
}

func (h Handle) held() *Memory { return h.memory }
