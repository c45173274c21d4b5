package replay

import (
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/internal/ticket"
)

// A restore is a host.Restore without its snapshot, which has a block of its own.
type restore struct {
	Seats map[string]join // with only their saves, claims and options
	Grace time.Duration
}

// restore returns what a recording holds of a room that came back. Of a snapshot that cannot be read, which fails the room, it holds nothing.
func (s *secrets) restore(given *host.Restore) (kept *restore, data []byte) {
	kept = &restore{Seats: map[string]join{}, Grace: given.Grace}
	summary, err := snapshot.Describe(given.Data)
	if err != nil {
		return kept, nil
	}
	data = snapshot.Swap(slices.Clone(given.Data), summary.Params, s.values(summary.Params).values())
	data = snapshot.Swap(data, summary.Status.Metadata, s.labels(summary.Status.Metadata))
	everyone := summary.Expected
	for _, seat := range summary.Seats {
		everyone = append(everyone, seat.Join)
		if back, has := given.Seats[seat.Key]; has {
			kept.Seats[seat.Key] = s.join(host.Join{Saves: back.Saves, Claims: back.Claims, Options: back.Options, Secret: seat.Secret})
		}
	}
	for _, j := range everyone {
		data = snapshot.Swap(data, j.Address, s.address(j.Address))
		data = snapshot.Swap(data, j.Data, s.values(j.Data).values())
		data = snapshot.Swap(data, ticket.Claims(j.Claims), hideMap(s, j.Claims, never))
	}
	return kept, snapshot.Seal(s.scrub(data))
}

// watchRestored has the kicks of restored seats noticed.
func (r *Recorder) watchRestored(given *host.Restore) *host.Restore {
	if given == nil {
		return nil
	}
	watched := *given
	watched.Seats = maps.Clone(given.Seats)
	for key, seat := range watched.Seats {
		if seat.Watcher != nil {
			seat.Watcher = kickWatcher{seat.Watcher, r}
			watched.Seats[key] = seat
		}
	}
	return &watched
}

func (p *Replay) restore(kept *restore) (*host.Restore, error) {
	if kept == nil {
		return nil, nil
	}
	given := &host.Restore{Seats: map[string]host.RestoredSeat{}, Grace: kept.Grace}
	for key, seat := range kept.Seats {
		j := p.join(seat)
		given.Seats[key] = host.RestoredSeat{Watcher: host.Unwatched{Conn: &laidLink{outside: &p.outside}}, Saves: j.Saves, Claims: j.Claims, Options: j.Options}
	}
	var err error
	if entries := p.file.Entries(recording.Snapshot); len(entries) > 0 {
		given.Data, err = p.file.Read(entries[0])
	}
	return given, err
}
