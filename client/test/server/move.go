package main

import "github.com/umpire/umpire/game"

var (
	onward = game.NewRPC[struct{}]("onward")
	side   = game.NewProp[int32]("side")
	dealt  = game.NewParam[int32]("side")

	hall = leadsTo("hall", game.Destination{Type: "duel", Private: true})
	duel = leadsTo("duel", game.Destination{Type: "hall", Any: true})
)

// leadsTo returns a room type whose players any of them can move, each with a side.
func leadsTo(name string, next game.Destination) game.Type {
	return game.Type{Name: name, Schema: game.Schema{onward, side}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			if n, ok := dealt.Of(p); ok {
				side.Set(p, n)
			}
		})
		onward.Handle(r, func(*game.Call, struct{}) error {
			party := game.Travellers(r.Players())
			for i := range party {
				party[i].Data = []game.Value{dealt.With(int32(i + 1))}
			}
			r.Move(next, party, nil)
			return nil
		})
	}}
}
