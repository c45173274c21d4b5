package admission

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
)

// doubtGap is how often a server considers whether to recheck its seats, which costs nothing unless it does.
const doubtGap = time.Second

// RecheckSeats ends the second seats that users got while servers could not reach each other, until ctx ends.
//
// A claim misses a seat only if its own server could not ask the directory, or the seat's server was not in it.
// Either way one of the two knows, and only then does it recheck. The server of the newer seat puts the question
// that its claim would have. If the older seat's server asks first, that has the other recheck in its turn.
func (g *Gate) RecheckSeats(ctx context.Context) {
	if !g.Directory.Clustered() {
		return
	}
	often := time.NewTicker(doubtGap)
	defer often.Stop()
	var checked uint64 // lapses
	for {
		select {
		case <-often.C:
		case <-ctx.Done():
			return
		}
		lapses := g.Directory.Lapses()
		if g.doubt.Swap(false) || lapses != checked {
			checked = lapses
			g.recheckSeats(ctx)
		}
	}
}

// recheckSeats leaves a doubt if any question goes unanswered.
func (g *Gate) recheckSeats(ctx context.Context) {
	seats := g.Rooms.SoleSeats()
	if len(seats) == 0 {
		return
	}
	users := make([]string, len(seats))
	for i, seat := range seats {
		users[i] = seat.User
	}
	nodes, known := g.Directory.Elsewhere(ctx, users...)
	if !known {
		g.doubt.Store(true)
	}
	var asking sync.WaitGroup
	for _, seat := range seats {
		if others := nodes[seat.User]; others != nil {
			asking.Go(func() {
				err := g.yieldElsewhere(ctx, others, seat)
				if errors.Is(err, host.ErrPlaying) || errors.Is(err, rooms.ErrOtherTab) {
					_ = g.Rooms.EndSeat(ctx, seat.User, seat.Seat, host.ErrPlaying) // it fails only as the server stops
				} else if err != nil {
					g.doubt.Store(true)
				}
			})
		}
	}
	asking.Wait()
}
