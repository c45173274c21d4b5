package game_test

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

// A whole game: climbers gather charge, and bank it as score.
func Example() {
	type Charge struct{ Level float64 }
	var (
		score = game.NewProp[int32]("score")
		bank  = game.NewRPC[struct{}]("bank")
	)
	climber := game.ScriptFunc(func(s *game.Scope) {
		bank.Handle(s, func(c *game.Call, _ struct{}) error {
			charge := ecs.Get[Charge](s.Room().World(), s.Entity())
			score.Set(c.Player, score.Get(c.Player)+int32(charge.Level))
			charge.Level = 0
			return nil
		})
	})
	hill := game.Type{Name: "hill", Schema: game.Schema{game.Replicate[Charge]("charge"), score, bank}, Setup: func(r *game.Room) {
		charges := ecs.NewQuery[Charge](r.World())
		r.AddSystem("gather", systems.Gameplay, func(r *game.Room) {
			charges.Each(func(_ ecs.Entity, c *Charge) { c.Level += r.Delta() })
		})
		r.OnJoin(func(p *game.Player) {
			e := p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)), ecs.With(Charge{}))
			r.Attach(e, scripts.SpeedLimit{}, climber)
		})
	}}

	room := gametest.Open(nil, hill)
	ann := room.Join()
	room.Run(3 * time.Second)
	bot.Send(ann.Controlled()[0], bank, struct{}{})
	room.Run(100 * time.Millisecond)
	fmt.Println("score:", bot.Get(ann.Me(), score))
	// Output: score: 3
}
