package market

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/umpire/umpire/internal/storage"
)

// Flaws are mistakes that can be put between the servers and the database, to show that the checks catch them.
var Flaws = map[string]func(context.Context, storage.Store, storage.Batch) error{
	// One account in ten is never written.
	"forgetful": func(ctx context.Context, s storage.Store, b storage.Batch) error {
		return s.Write(ctx, without(b, func(w storage.Write) bool { return strings.HasSuffix(string(w.Owner), "0") }))
	},
	// A server that has lost some of a batch's leases writes the rest.
	"partial": func(ctx context.Context, s storage.Store, b storage.Batch) error {
		err := s.Write(ctx, b)
		if lost, ok := errors.AsType[*storage.LostError](err); ok {
			return s.Write(ctx, without(b, func(w storage.Write) bool { return slices.Contains(lost.Fences, w.Fence) }))
		}
		return err
	},
	// A write that the database did not answer counts as stored.
	"hopeful": func(ctx context.Context, s storage.Store, b storage.Batch) error {
		if lost, ok := errors.AsType[*storage.LostError](s.Write(ctx, b)); ok {
			return lost
		}
		return nil
	},
}

func without(b storage.Batch, dropped func(storage.Write) bool) storage.Batch {
	b.Writes = slices.DeleteFunc(slices.Clone(b.Writes), dropped)
	return b
}

type flawed struct {
	storage.Store
	flaw string
}

func (f flawed) Write(ctx context.Context, b storage.Batch) error {
	return Flaws[f.flaw](ctx, f.Store, b)
}

func withFlaw(source storage.Source, flaw string) storage.Source {
	if flaw == "" {
		return source
	}
	return storage.Opener(func(ctx context.Context, options storage.Options) (storage.Opened, error) {
		opened, err := storage.Open(ctx, source, options)
		opened.Store = flawed{opened.Store, flaw}
		return opened, err
	})
}
