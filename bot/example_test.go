package bot_test

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func ExampleFill() {
	hello := game.NewRPC[string]("hello")
	room := gametest.Open(nil, game.Type{Name: "lobby", Schema: game.Schema{hello}, Setup: func(r *game.Room) {
		hello.Handle(r, func(c *game.Call, text string) error {
			fmt.Println(text, c.Player.Bot)
			return nil
		})
		r.Attach(r.Entity(), bot.Fill{Players: 2, Setup: func(c *bot.Client) {
			c.OnAdd(func(e *bot.Entity) {
				if e == c.Me() {
					bot.Send(c.Room(), hello, "beep")
				}
			})
		}})
	}})
	room.Run(time.Second)
	// Output:
	// beep true
	// beep true
}
