// Package travel finds and makes rooms for server code, holds seats in them, and
// moves players there. A move goes like this:
//
//  1. The old room asks its server to book. That asks the directory where the new room
//     is or should be, and that room's server holds the seats and returns a ticket for each.
//  2. The old room gives each client its ticket, and waits to hear the outcome.
//  3. Each client opens a second link. Once all have, the new room seats them.
//  4. The old room ends the seats of those who arrived.
//
// Where a user has one seat, as with saves, the old seat ends within step 3. If the new one
// then fails, the client is offered a move back.
//
// A ticket is a random secret. Who its player is, and their data, never leave the servers.
package travel

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/rooms"
	"github.com/umpire/umpire/internal/wire"
)

// lifeCheck is how often a server that owes an answer is looked for in the directory.
const lifeCheck = time.Second

var errNoAnswer = &exchange.Error{Code: "unavailable", Message: "the room's server did not answer"}

// An Agent is one server's part in all this. It is safe for concurrent use.
type Agent struct {
	types     rooms.Types
	table     *rooms.Table
	directory *directory.Member
	exchange  *exchange.Exchange

	ctx    context.Context // ends with Close
	cancel context.CancelFunc
}

// New returns an agent that answers this server's rooms, and other servers.
func New(types rooms.Types, table *rooms.Table, member *directory.Member) *Agent {
	a := &Agent{types: types, table: table, directory: member, exchange: member.Exchange()}
	a.ctx, a.cancel = context.WithCancel(context.Background())
	member.OnNameLost(table.LoseName)
	host.Book.Serve(a.exchange, a.Book)
	host.AwaitMove.Serve(a.exchange, a.awaitMove)
	host.CancelMove.Serve(a.exchange, a.cancelMove)
	bookHere.Serve(a.exchange, a.bookHere)
	findHere.Serve(a.exchange, a.findHere)
	sendHere.Serve(a.exchange, a.sendHere)
	releaseHere.Serve(a.exchange, a.releaseHere)
	return a
}

// Close gives up on the answers that other servers owe, for a server that is stopping.
func (a *Agent) Close() { a.cancel() }

func (a *Agent) awaitMove(ctx context.Context, id host.MoveID) (host.Arrivals, error) {
	if id.Node != a.exchange.Node() {
		return ask(ctx, a, host.AwaitMove, id.Node, id)
	}
	arrived, err := a.table.AwaitMove(ctx, id.Move)
	if err != nil {
		return host.Arrivals{Arrived: arrived, Failure: failureOf(err)}, nil
	}
	return host.Arrivals{Arrived: arrived}, nil
}

func (a *Agent) cancelMove(ctx context.Context, id host.MoveID) (struct{}, error) {
	if id.Node != a.exchange.Node() {
		return ask(ctx, a, host.CancelMove, id.Node, id)
	}
	a.table.CancelMove(id.Move)
	return struct{}{}, nil
}

// ask puts a question to a server, and stops waiting if that leaves the directory.
func ask[Q, A any](ctx context.Context, a *Agent, method exchange.Method[Q, A], node string, q Q) (A, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(a.ctx, cancel)()
	go func() {
		defer cancel()
		for pause(ctx, lifeCheck) {
			nodes, complete := a.directory.Nodes(ctx)
			if complete && !slices.ContainsFunc(nodes, func(n directory.Node) bool { return n.ID == node }) {
				return
			}
		}
	}()
	answer, err := method.Ask(ctx, a.exchange, node, q)
	if errors.Is(err, exchange.ErrNoAnswer) || errors.Is(err, exchange.ErrNoMethod) {
		err = errNoAnswer
	}
	return answer, err
}

// pause reports false if the context ends first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// failureOf gives an error the code that a client would get for it. One that may hold secrets gets none.
func failureOf(err error) *exchange.Error {
	if known, ok := errors.AsType[*exchange.Error](err); ok {
		return known
	}
	if shown, ok := errors.AsType[*game.Error](err); ok {
		return &exchange.Error{Code: shown.Code, Message: shown.Message}
	}
	why, ok := errors.AsType[*host.CloseError](err)
	switch {
	case !ok:
		return &exchange.Error{Message: err.Error()}
	case why.GameCode != "":
		return &exchange.Error{Code: why.GameCode, Message: why.Reason}
	case why.Cause != nil && why.Code == wire.CloseRoomFailed:
		return &exchange.Error{Message: why.Reason + ": " + why.Cause.Error()}
	case why.Code == wire.CloseShutdown:
		return &exchange.Error{Code: "unavailable", Message: why.Reason}
	}
	return &exchange.Error{Code: wire.CloseName(why.Code), Message: why.Reason}
}
