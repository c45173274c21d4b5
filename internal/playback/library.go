package playback

import (
	"context"
	"errors"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

const (
	// A part reaches its file with the room's next cut, which is within a second unless the disk is slow.
	awaitFor = 4 * time.Second
	awaitGap = 100 * time.Millisecond
)

// ErrNotFound is the one answer to an id that is malformed, wrong or too old.
var ErrNotFound = host.Plain(wire.CloseNotFound, "there is no such replay, or it is no longer kept")

// A Library is a server's recordings.
type Library interface {
	// Names returns the files of a recording, newest first, and whether its room may still add to them.
	Names(id string) (names []string, running bool)
	Open(name string) (*recording.File, error)
}

// A Showing is a part that has been found. Whoever has it closes it, or gives it to [Theatre.Show].
type Showing struct {
	*track.Recording
	part   *track.Part
	seated []track.Mark
}

// Has reports whether this server has the recording that an id names. It says nothing of the part.
func (t *Theatre) Has(id string) bool {
	if t.Local.is(id) {
		return true
	}
	parsed, ok := track.ParsePartID(id)
	if !ok {
		return false
	}
	names, running := t.Library.Names(parsed.Recording)
	return running || len(names) > 0
}

// Find returns the part of an id. It waits for one that may be on its way to the disk.
func (t *Theatre) Find(ctx context.Context, id string) (*Showing, error) {
	if t.Local.is(id) {
		return t.Local.Open()
	}
	parsed, ok := track.ParsePartID(id)
	if !ok {
		return nil, ErrNotFound
	}
	giveUp := time.Now().Add(awaitFor)
	for {
		if !pause(ctx, t.shared.charge(0)) { // or coming again and again would be a way round the server's share
			return nil, errFull
		}
		began := time.Now()
		showing, coming, err := t.search(parsed)
		t.shared.charge(time.Since(began))
		if showing != nil || err != nil {
			return showing, err
		}
		if !coming || time.Now().After(giveUp) || !pause(ctx, awaitGap) {
			return nil, ErrNotFound
		}
	}
}

// search reports whether a part that it did not find may yet be written. Files overlap,
// so the newest that has a part's mark may lack its start, and an older one have it whole.
func (t *Theatre) search(id track.PartID) (found *Showing, coming bool, err error) {
	names, coming := t.Library.Names(id.Recording)
	for i, name := range names {
		file, err := t.Library.Open(name)
		if err != nil { // it has just been removed, or has yet to be begun
			continue
		}
		if i == 0 && file.Last > id.Tick+uint64(file.FramesPerSync) {
			coming = false
		}
		s := new(Showing)
		if s.Recording, err = track.Open(file); err == nil {
			s.part, s.seated, err = s.Part(id)
		}
		if s.part != nil {
			if found != nil {
				_ = found.Close() // it was only read
			}
			found = s
			if file.First <= s.part.From.Tick() {
				break
			}
			continue
		}
		_ = file.Close() // likewise
		if found == nil && err != nil && !errors.Is(err, track.ErrEmpty) {
			return nil, false, err
		}
		if file.First < id.Tick { // older files end before the part does
			break
		}
	}
	return found, coming && found == nil, nil
}
