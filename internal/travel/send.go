package travel

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
)

// findTime is how long each server has to say which of some users it has.
const findTime = 2 * time.Second

const (
	findHere exchange.Method[[]string, map[string]host.Origin] = "rooms.findHere"
	sendHere exchange.Method[host.Order, struct{}]             = "rooms.sendHere"
	// releaseHere gives up the seats that an order reserved in the room with its ID.
	releaseHere exchange.Method[host.Order, struct{}] = "rooms.releaseHere"
)

// Move sends the users of an order to its room, from wherever they are. Their seats are
// held all or none. Those who are in one room then go together, or all stay.
func (a *Agent) Move(ctx context.Context, order host.Order) (host.Booked, error) {
	if err := check(order); err != nil {
		return host.Booked{}, err
	}
	origins, err := a.find(ctx, order.Seats)
	if err != nil {
		return host.Booked{}, failureOf(err)
	}
	for i := range order.Seats {
		order.Seats[i].For = host.MoveTime // by when their rooms have taken them over
	}
	booked, err := a.Book(ctx, order)
	if err != nil {
		return booked, err
	}

	parties := map[host.Origin][]host.Booking{} // by room
	for _, seat := range order.Seats {
		from := origins[seat.User]
		room := host.Origin{Node: from.Node, Room: from.Room}
		parties[room] = append(parties[room], host.Booking{Spectator: seat.Spectator, From: &from})
	}
	outcomes := make(chan error, len(parties))
	for room, seats := range parties {
		go func() {
			_, err := ask(ctx, a, sendHere, room.Node, host.Order{To: host.Destination{ID: booked.ID}, Seats: seats, Room: room.Room})
			outcomes <- err
		}()
	}
	for range parties {
		err = cmp.Or(err, <-outcomes)
	}
	if err != nil { // if it is not heard, the seats lapse
		_, _ = ask(ctx, a, releaseHere, booked.Node, host.Order{To: host.Destination{ID: booked.ID}, Seats: order.Seats})
	}
	return booked, err
}

// find asks every server where some users are.
func (a *Agent) find(ctx context.Context, seats []host.Booking) (map[string]host.Origin, error) {
	var users []string
	for _, seat := range seats {
		users = append(users, seat.User)
	}
	found := a.table.Origins(users)
	if len(found) == len(users) {
		return found, nil
	}

	ctx, cancel := context.WithTimeout(ctx, findTime)
	defer cancel()
	nodes, complete := a.directory.Nodes(ctx)
	var (
		asking sync.WaitGroup
		mu     sync.Mutex
		silent error
	)
	for _, node := range nodes {
		asking.Go(func() {
			there, err := findHere.Ask(ctx, a.exchange, node.ID, users)
			mu.Lock()
			defer mu.Unlock()
			maps.Copy(found, there)
			silent = errors.Join(silent, err)
		})
	}
	asking.Wait()
	switch {
	case len(found) == len(users):
		return found, nil
	case a.directory.Clustered() && (!complete || silent != nil):
		return nil, errNoDirectory
	}
	return nil, &exchange.Error{Code: "left", Message: "a player is in no room"}
}

func (a *Agent) findHere(_ context.Context, users []string) (map[string]host.Origin, error) {
	return a.table.Origins(users), nil
}

func (a *Agent) releaseHere(_ context.Context, order host.Order) (struct{}, error) {
	a.table.Unreserve(order.To.ID, order.Seats)
	return struct{}{}, nil
}

func (a *Agent) sendHere(ctx context.Context, order host.Order) (struct{}, error) {
	if err := a.table.Send(ctx, order); err != nil {
		return struct{}{}, failureOf(err)
	}
	return struct{}{}, nil
}
