package umpire

import (
	"context"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/boards"
	"github.com/umpire/umpire/internal/host"
)

var games = game.Internals(host.Door{})

// A Leaderboard is a [game.Leaderboard] for code outside rooms, such as an HTTP route. Its methods wait, and any goroutine may call them.
type Leaderboard struct {
	keeper *boards.Keeper // nil if the server has no store
	spec   boards.Spec
}

// Leaderboard returns a board in the server's store.
func (s *Server) Leaderboard(board *game.Leaderboard) Leaderboard {
	return Leaderboard{s.store.scores, games.Board(board)}
}

// Submit counts a score, and returns when it is stored. If ctx ends first the score
// stays in the queue, so give it an ID if you may submit it again.
func (b Leaderboard) Submit(ctx context.Context, score game.Score) error {
	if b.keeper == nil {
		return errNoStore
	}
	ticket, err := b.keeper.Add(b.spec, boards.Score(score))
	if err != nil {
		_, err = games.Standings(nil, err)
		return err
	}
	return b.keeper.Wait(ctx, ticket)
}

// Top is [game.Leaderboard.Top].
func (b Leaderboard) Top(ctx context.Context, n int) ([]game.Standing, error) {
	return b.read(ctx, boards.Query{Spec: b.spec, N: n})
}

// Around is [game.Leaderboard.Around].
func (b Leaderboard) Around(ctx context.Context, user string, n int) ([]game.Standing, error) {
	return b.read(ctx, boards.Query{Spec: b.spec, N: n, Around: true, User: user})
}

func (b Leaderboard) read(ctx context.Context, q boards.Query) ([]game.Standing, error) {
	if b.keeper == nil {
		return nil, errNoStore
	}
	return games.Standings(b.keeper.Read(ctx, q))
}
