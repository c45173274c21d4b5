package admission_test

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/umpire/umpire/internal/directory"
)

// A flaky directory is out of reach while it has no store. It carries no topic
// to the store's other users, so its server misses their news.
type flaky struct {
	directory.Memory
	store   atomic.Pointer[directory.Memory]
	lookups atomic.Int32 // of users
}

var errAway = errors.New("connection refused")

func (f *flaky) Publish(ctx context.Context, u directory.Update) error {
	if store := f.store.Load(); store != nil {
		return store.Publish(ctx, u)
	}
	return errAway
}

func (f *flaky) Reserve(ctx context.Context, r directory.Request) (directory.Placement, error) {
	if store := f.store.Load(); store != nil {
		return store.Reserve(ctx, r)
	}
	return directory.Placement{}, errAway
}

func (f *flaky) Locate(ctx context.Context, id, invite string) (directory.Placement, error) {
	if store := f.store.Load(); store != nil {
		return store.Locate(ctx, id, invite)
	}
	return directory.Placement{}, errAway
}

func (f *flaky) Fullest(ctx context.Context, roomType, build string, most int) ([]directory.Room, error) {
	if store := f.store.Load(); store != nil {
		return store.Fullest(ctx, roomType, build, most)
	}
	return nil, errAway
}

func (f *flaky) Bans(ctx context.Context, subjects []string) ([]directory.Ban, error) {
	if store := f.store.Load(); store != nil {
		return store.Bans(ctx, subjects)
	}
	return nil, errAway
}

func (f *flaky) Presence(ctx context.Context, users []string) (map[string][]string, error) {
	f.lookups.Add(1)
	if store := f.store.Load(); store != nil {
		return store.Presence(ctx, users)
	}
	return nil, errAway
}
