package scripts_test

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func ExampleRange() {
	volume := game.NewProp[int]("volume", game.Writable)
	room := gametest.Open(nil, game.Type{Name: "stage", Schema: game.Schema{volume}, Setup: func(r *game.Room) {
		r.OnJoin(func(p *game.Player) {
			r.Give(p.Entity(), p, components.MayWrite)
			r.Attach(p.Entity(), scripts.Range[int]{Prop: volume, Max: 10})
		})
	}})
	me := room.Join().Me()
	bot.Set(me, volume, 11)
	room.Run(time.Second)
	fmt.Println(bot.Get(me, volume))
	// Output: 10
}
