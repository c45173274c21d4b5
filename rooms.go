package umpire

import (
	"context"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/host"
)

// OpenRoom finds or makes a room, on any server of the cluster, and returns once its Setup has run.
//
// Like Reserve and Move it waits, so a room's code calls the method of the same name on its
// game.Room. A failure is a *game.Error whose code says why, or the error that Setup failed with.
func (s *Server) OpenRoom(ctx context.Context, to game.Destination) (game.RoomInfo, error) {
	return s.Reserve(ctx, to)
}

// Reserve finds or makes a room, and holds seats in it: all of them or none.
func (s *Server) Reserve(ctx context.Context, to game.Destination, seats ...game.Reservation) (game.RoomInfo, error) {
	return game.Internals(host.Door{}).Order(to, seats, func(o host.Order) (host.Booked, error) { return s.travel.Book(ctx, o) })
}

// Move is Reserve, and then moves each player from the room that they are in, on any server.
// Those who are in one room go together or all stay, as for game.Room.Move. It returns
// nil once all have arrived. The seats' For is not used.
func (s *Server) Move(ctx context.Context, to game.Destination, seats ...game.Reservation) (game.RoomInfo, error) {
	return game.Internals(host.Door{}).Order(to, seats, func(o host.Order) (host.Booked, error) { return s.travel.Move(ctx, o) })
}
