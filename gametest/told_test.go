package gametest_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// complaints is a test that notes its failures and goes on.
type complaints struct {
	*testing.T
	text string
}

func (c *complaints) Fatalf(format string, args ...any) { c.text += fmt.Sprintf(format, args...) }

func TestNeverToldNamesEveryRoute(t *testing.T) {
	type dossier struct {
		Note  string
		Known []ecs.Entity
	}
	type chase struct {
		Position r3.Vec
		Quarry   ecs.Entity
	}
	marks, tip := game.NewProp[map[ecs.Entity]uint8]("marks"), game.NewEvent[dossier]("tip")
	find := game.NewRequest[struct{}, dossier]("find")
	follow := game.NewInput("follow", func(*collision.Level, *chase, struct{ Go bool }, float64) {})
	routes := map[string]func(r *gametest.Room, c *gametest.Client, secret ecs.Entity){
		"its own state": func(r *gametest.Room, _ *gametest.Client, secret ecs.Entity) { r.Game.Reveal(secret, time.Millisecond) },
		`the value "marks"`: func(r *gametest.Room, _ *gametest.Client, secret ecs.Entity) {
			marks.Set(r.Game, map[ecs.Entity]uint8{secret: 1})
			r.Sync()
			marks.Delete(r.Game)
		},
		`the event "tip"`: func(r *gametest.Room, _ *gametest.Client, secret ecs.Entity) {
			tip.Send(r.Game, dossier{"look", []ecs.Entity{{}, secret}})
		},
		`the reply to "find"`: func(r *gametest.Room, c *gametest.Client, secret ecs.Entity) {
			find.Handle(r.Game, func(*game.Call, struct{}) (dossier, error) { return dossier{Known: []ecs.Entity{secret}}, nil })
			bot.Ask(c.Room(), find, struct{}{})
		},
		`the state of "follow"`: func(r *gametest.Room, c *gametest.Client, secret ecs.Entity) {
			body := r.Game.On(c.Player.Spawn(0, ecs.With(components.At(0, 0, 0))))
			follow.Drive(body, chase{})
			r.Sync()
			follow.State(body).Quarry = secret
		},
	}
	for route, leak := range routes {
		test := &complaints{T: t}
		r := gametest.Open(test, game.Type{Name: "leaky", Schema: game.Schema{marks, tip, find, follow}, Sight: game.Sight{Range: 10}})
		secret := r.Game.Spawn(ecs.With(components.At(50, 0, 0)), ecs.With(components.Hidden{}))
		c := r.Join()
		r.Run(time.Second)
		c.NeverTold(secret)
		if test.text != "" {
			t.Fatalf("before any leak: %s", test.text)
		}
		leak(r, c, secret)
		r.Run(2 * time.Second)
		c.NeverTold(secret)
		if !c.Told(secret) || !strings.HasSuffix(test.text, "by "+route) {
			t.Errorf("a leak by %s gave %q", route, test.text)
		}
		c.ForgetTold()
		if c.Told(secret) || !c.Told(c.Player.Entity()) {
			t.Errorf("after ForgetTold it has been told of what has gone %v, and of what it holds %v", c.Told(secret), c.Told(c.Player.Entity()))
		}
	}
}

func TestNeverToldCoversWhatIsUnreadAndForged(t *testing.T) {
	find := game.NewRequest[struct{}, ecs.Entity]("find")
	cases := map[string]struct {
		play func(r *gametest.Room, c *gametest.Client, secret ecs.Entity)
		want string
	}{
		"paused": {func(r *gametest.Room, c *gametest.Client, secret ecs.Entity) {
			c.Paused = true
			r.Game.Reveal(secret, time.Millisecond)
		}, "cannot tell"},
		"stalled": {func(r *gametest.Room, c *gametest.Client, secret ecs.Entity) {
			c.Stall(3 * time.Second)
			r.Game.Reveal(secret, time.Millisecond)
		}, "by its own state"},
		"a delayed caster": {func(_ *gametest.Room, c *gametest.Client, _ ecs.Entity) {
			c.Player.SetView(game.View{All: true, Delay: 20 * time.Second})
		}, "by its own state"},
		"delayed, and shown it only later": {func(r *gametest.Room, c *gametest.Client, secret ecs.Entity) {
			c.Player.SetView(game.View{Delay: 5 * time.Second})
			r.Game.After(1100*time.Millisecond, func() { r.Game.Reveal(secret, time.Hour) })
		}, ""},
		"a forged call": {func(r *gametest.Room, c *gametest.Client, secret ecs.Entity) {
			find.Handle(r.Game, func(*game.Call, struct{}) (ecs.Entity, error) { return secret, nil }, game.Spectators())
			c.Hostile().Send(gametest.Call{Entity: r.Game.Entity(), Name: "find", ID: 7, Args: struct{}{}})
		}, `by the reply to "find"`},
	}
	for name, c := range cases {
		test := &complaints{T: t}
		r := gametest.Open(test, game.Type{Name: "leaky", Schema: game.Schema{find}, MaxSpectators: 1})
		secret := r.Game.Spawn(ecs.With(components.At(50, 0, 0)), ecs.With(components.Hidden{}))
		fan := r.Join(gametest.Spectating())
		before := r.Elapsed()
		fan.NeverTold(secret)
		if r.Elapsed() != before {
			t.Errorf("with nothing unread it stepped for %v", r.Elapsed()-before)
		}
		c.play(r, fan, secret)
		r.Run(time.Second)
		fan.NeverTold(secret)
		if !strings.Contains(test.text, c.want) || c.want == "" && test.text != "" {
			t.Errorf("%s gave %q, want %q", name, test.text, c.want)
		}
	}
}
