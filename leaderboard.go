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
	server *Server
	spec   boards.Spec
}

// Leaderboard returns a board in the server's store.
func (s *Server) Leaderboard(board *game.Leaderboard) Leaderboard {
	return Leaderboard{s, games.Board(board)}
}

// Submit counts a score, and returns when it is stored. If ctx ends first the score
// stays in the queue, so give it an ID if you may submit it again.
func (b Leaderboard) Submit(ctx context.Context, score game.Score) error {
	if b.server.saves == nil {
		return errNoStore
	}
	_, err := games.Standings(nil, b.server.saves.Submit(ctx, boards.Submission{Spec: b.spec, Score: boards.Score(score)}))
	return err
}

// Top is [game.Leaderboard.Top]. Like Around, it includes all that this server's rooms have submitted.
func (b Leaderboard) Top(ctx context.Context, n int) ([]game.Standing, error) {
	return b.read(ctx, boards.Query{Spec: b.spec, N: n})
}

// Around is [game.Leaderboard.Around].
func (b Leaderboard) Around(ctx context.Context, user string, n int) ([]game.Standing, error) {
	return b.read(ctx, boards.Query{Spec: b.spec, N: n, Around: true, User: user})
}

func (b Leaderboard) read(ctx context.Context, q boards.Query) ([]game.Standing, error) {
	if err := b.server.awaitScores(ctx); err != nil {
		return games.Standings(nil, err)
	}
	return games.Standings(b.server.saves.Boards.Read(ctx, q))
}
