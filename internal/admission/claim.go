package admission

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/wire"
)

// claimGap is the longest pause before a claim that met another is tried again.
const claimGap = 100 * time.Millisecond

// yieldSeat is rooms.Table.Yield. It answers whether the old seat is kept.
const yieldSeat = exchange.Method[rooms.Newcomer, bool]("seats.yield")

var (
	errClaimed = &exchange.Error{Code: "claimed", Message: "another join of this user is under way"}
	errOldSeat = host.Errorf(wire.CloseUnavailable, "your other seat has not ended yet; try again later")
)

func (g *Gate) serveSeats() {
	x := g.Directory.Exchange()
	lookForSeat.Serve(x, func(ctx context.Context, w rooms.Wish) (rooms.Finding, error) { return g.Rooms.Look(ctx, w), nil })
	takeBack.Serve(x, g.Rooms.TakeBack)
	yieldSeat.Serve(x, func(ctx context.Context, n rooms.Newcomer) (kept bool, err error) {
		if _, claimed := g.claims.Load(n.User); claimed {
			return false, errClaimed
		}
		err = g.Rooms.Yield(ctx, n)
		if err == nil && n.Seat != "" && g.Rooms.HasSoleSeat(n.User) { // the newer of the two is here
			g.doubt.Store(true)
		}
		if errors.Is(err, host.ErrPlaying) {
			return true, nil
		}
		return false, err
	})
}

func (g *Gate) oneSeat(roomType string) bool {
	kind := g.Types[roomType] // nil if only other servers have it
	return kind != nil && kind.OneSeat != host.ManySeats
}

// claim makes way for a user's one seat, if the room's type allows only one. When it
// succeeds the old seat has ended, and no other join of the user gets this far until release.
func (g *Gate) claim(c *caller, way route) (release func(), err error) {
	if c.user() == "" || !g.oneSeat(way.to.Room.Type) {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(g.ctx, g.Limits.Handshake)
	defer cancel()
	for {
		var hopeless error
		release, err := g.tryClaim(ctx, rooms.Newcomer{User: c.user(), Moving: way.moving()}, func() error {
			hopeless = g.foresee(ctx, c, way)
			return hopeless
		})
		if hopeless != nil {
			return nil, hopeless
		}
		if errors.Is(err, rooms.ErrOtherTab) && way.mover != nil {
			return nil, host.ErrPlaying
		}
		if errors.Is(err, rooms.ErrOtherTab) { // which took its seat since comeBack looked
			if err := g.nextTab(ctx, c); err != nil {
				return nil, err
			}
			continue
		}
		if err == nil || errors.Is(err, host.ErrPlaying) {
			return release, err
		}
		select {
		case <-time.After(rand.N(claimGap)):
		case <-ctx.Done():
			if g.ctx.Err() != nil {
				return nil, host.ErrShutdown
			}
			return nil, errOldSeat
		}
	}
}

// foresee returns why a join would fail after it had cost the user their old seat, if that can be known now.
func (g *Gate) foresee(ctx context.Context, c *caller, way route) error {
	if way.mover != nil { // vouchFor has
		return nil
	}
	if !way.opener {
		if err := g.Rooms.Hopeless(way.to.Room.ID, c.user(), c.hello.Spectate); err != nil {
			return err
		}
	}
	if why := g.Saves.Check(ctx, g.Types[way.to.Room.Type], c.user()); why != nil {
		return why
	}
	return nil
}

// tryClaim announces the claim before it looks for others. So of two at once, on any servers, at least
// one meets the other, and it steps back for a random time. With the directory out of reach only this
// server's seats count, and RecheckSeats settles the rest later.
//
// If the user may have a seat to lose, it first calls beforeLoss, unless that is nil, and fails with its error.
func (g *Gate) tryClaim(ctx context.Context, n rooms.Newcomer, beforeLoss func() error) (release func(), err error) {
	if _, claimed := g.claims.LoadOrStore(n.User, nil); claimed {
		return nil, errClaimed
	}
	leave := g.Directory.Attend(n.User)
	lapses := g.Directory.Lapses()
	nodes, known := g.Directory.Elsewhere(ctx, n.User)
	release = func() {
		leave()
		g.claims.Delete(n.User)
		if !known || g.Directory.Lapses() != lapses {
			g.doubt.Store(true)
		}
	}
	if beforeLoss != nil && (!known || len(nodes[n.User]) > 0 || g.Rooms.HasSoleSeat(n.User)) {
		err = beforeLoss()
	}
	if err == nil {
		err = g.yieldElsewhere(ctx, nodes[n.User], n)
	}
	if err == nil {
		err = g.Rooms.Yield(ctx, n)
	}
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

func (g *Gate) yieldElsewhere(ctx context.Context, nodes []string, n rooms.Newcomer) error {
	ctx, cancel := context.WithTimeout(ctx, askTime)
	defer cancel()
	for _, node := range nodes {
		kept, err := yieldSeat.Ask(ctx, g.Directory.Exchange(), node, n)
		if err != nil {
			return err
		}
		if kept {
			return host.ErrPlaying
		}
	}
	return nil
}
