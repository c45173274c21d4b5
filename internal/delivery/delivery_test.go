package delivery_test

import (
	"fmt"
	"slices"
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

var (
	letter = game.NewEvent[string]("letter")
	cargo  = game.NewProp[string]("cargo")
)

func open(t *testing.T) *gametest.Room {
	return gametest.Open(t, game.Type{Name: "delivery", Schema: append(game.Schema{letter, cargo}, schema...), Interest: game.Interest{Radius: sight}})
}

func at(x float64) ecs.Part { return ecs.With(components.At(x, 0, 0)) }

// A diary is all that one client is told from when it starts, in order.
type diary []string

func keepDiary(c *gametest.Client) *diary {
	d := new(diary)
	c.Immediate = true
	note := func(format string, args ...any) { *d = append(*d, fmt.Sprintf(format, args...)) }
	c.OnAdd(func(e *bot.Entity) { note("add %d", bot.Get(e, health)) })
	c.OnRemove(func(e *bot.Entity, destroyed bool) {
		note("%s %d at %.0f", map[bool]string{true: "destroy", false: "hide"}[destroyed], bot.Get(e, health), e.Latest().Position.X)
	})
	c.OnNotice(func(kind, _ string) { note("%s", kind) })
	bot.On(c.Client, said, func(_ *bot.Entity, n int) { note("said %d", n) })
	bot.On(c.Client, flash, func(_ *bot.Entity, n int) { note("flash %d", n) })
	bot.On(c.Client, letter, func(_ *bot.Entity, text string) { note("%s", strings.TrimSpace(text)) })
	return d
}

func (d *diary) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(*d, want) {
		t.Errorf("the client was told %q, want %q", *d, want)
	}
	*d = nil
}

// troubles are the ways in which a link fails while something happens, and recovers.
var troubles = map[string]func(*gametest.Room, *gametest.Client, func()){
	"none": func(_ *gametest.Room, _ *gametest.Client, happen func()) { happen() },
	"a stall": func(room *gametest.Room, c *gametest.Client, happen func()) {
		c.Stall(3 * time.Second)
		room.Run(2 * time.Second)
		happen()
	},
	"a drop": func(room *gametest.Room, c *gametest.Client, happen func()) {
		c.Drop()
		room.Run(time.Second)
		happen()
		room.Run(time.Second)
		c.Resume()
	},
	"a break with the sync on the link": func(room *gametest.Room, c *gametest.Client, happen func()) {
		c.Stall(time.Second)
		happen()
		room.Run(time.Second / 2)
		c.Drop()
		c.Resume()
	},
}

// A scene has a monster with 30 health in view of a client.
type scene struct {
	*game.Room
	player  *game.Player
	monster *game.Scope
}

func TestWhatHappensArrivesWhateverTheLinkDoes(t *testing.T) {
	for name, c := range map[string]struct {
		happen func(scene)
		want   []string
		ends   string
	}{
		"a rocket that lives less than a sync": {happen: func(s scene) {
			rocket := s.On(s.Spawn(at(3)))
			said.Send(rocket, 1)
			health.Set(rocket, 5)
			s.Despawn(rocket.Entity())
		}, want: []string{"add 5", "said 1", "destroy 5 at 3"}},
		"one that is silent": {happen: func(s scene) { s.Despawn(s.Spawn(at(3))) }},
		"an entity that clients never get": {happen: func(s scene) {
			e := s.Spawn()
			said.Send(s.On(e), 1)
			s.Despawn(e)
			said.Send(s.On(e), 2)
		}},
		"events on all three kinds of target": {happen: func(s scene) {
			said.Send(s.monster, 1)
			said.Send(s.Room, 2)
			said.SendTo(s.player, 3, s.player, nil, s.player)
		}, want: []string{"said 1", "said 2", "said 3"}},
		"last values and last words": {happen: func(s scene) {
			s.monster.OnDetach(func() {
				health.Set(s.monster, 0)
				said.Send(s.monster, 1)
			})
			s.monster.Transform().Position.X = 4
			s.Despawn(s.monster.Entity())
			said.Send(s.monster, 2)
		}, want: []string{"said 1", "said 2", "destroy 0 at 4"}},
		"a monster that hides before it dies": {happen: func(s scene) {
			said.Send(s.monster, 1)
			ecs.Set(s.World(), s.monster.Entity(), components.Groups{})
			said.Send(s.monster, 2)
			health.Set(s.monster, 0)
		}, want: []string{"said 1", "hide 30 at 0"}},
		"a subscription after the event": {happen: func(s scene) {
			den := s.On(s.Spawn(at(0), ecs.With(components.Groups{"wolves"})))
			said.Send(den, 1)
			s.player.Subscribe("wolves")
			said.Send(den, 2)
		}, want: []string{"add 0", "said 2"}},
		"a glance": {happen: func(s scene) {
			den := s.On(s.Spawn(at(2), ecs.With(components.Groups{"wolves"})))
			health.Set(den, 1)
			said.Send(den, 1)
			health.Set(den, 2)
			s.player.Subscribe("wolves")
			said.Send(den, 2)
			s.player.Unsubscribe("wolves")
			health.Set(den, 3)
			said.Send(den, 3)
		}, want: []string{"add 2", "said 2", "hide 2 at 2"}},
		"a kick": {happen: func(s scene) {
			said.SendTo(s.Room, 1, s.player)
			health.Set(s.monster, 0)
			s.Despawn(s.monster.Entity())
			s.player.Kick("out")
			said.Send(s.Room, 2)
		}, want: []string{"said 1", "destroy 0 at 0"}, ends: "kicked"},
		"a ban": {happen: func(s scene) {
			said.Send(s.monster, 1)
			s.player.Ban("out", 0)
		}, want: []string{"said 1"}, ends: "banned"},
		"a close": {happen: func(s scene) {
			health.Set(s.On(s.Spawn(at(0))), 9)
			said.Send(s.Room, 1)
			s.Close("over")
		}, want: []string{"add 9", "said 1"}, ends: "room-closed"},
	} {
		for trouble, suffer := range troubles {
			t.Run(name+", with "+trouble, func(t *testing.T) {
				room := open(t)
				client, monster := room.Join(gametest.Over(gametest.Broadband())), room.Game.On(room.Game.Spawn(at(0)))
				client.Player.Spawn(0, at(0))
				health.Set(monster, 30)
				room.Run(time.Second)
				told := keepDiary(client)
				suffer(room, client, func() { c.happen(scene{room.Game, client.Player, monster}) })
				room.Run(3 * time.Second)
				told.expect(t, c.want...)
				if client.Err == nil && c.ends != "" || client.Err != nil && client.Err.Code != c.ends {
					t.Errorf("the link ended with %v, want %q", client.Err, c.ends)
				}
			})
		}
	}
}

func TestAFleetingEventIsNotKept(t *testing.T) {
	for trouble, suffer := range troubles {
		t.Run(trouble, func(t *testing.T) {
			room := open(t)
			c := room.Join(gametest.Over(gametest.Broadband()))
			room.Run(10 * time.Second)
			told := keepDiary(c)
			suffer(room, c, func() {
				said.Send(room.Game, 1)
				flash.Send(room.Game, 2)
				said.Send(room.Game, 3)
			})
			room.Run(3 * time.Second)
			if trouble == "none" {
				told.expect(t, "said 1", "flash 2", "said 3")
			} else {
				told.expect(t, "said 1", "said 3")
			}
		})
	}
}

func TestANewBodyHearsWhatIsAroundItAtOnce(t *testing.T) {
	room := open(t)
	guide := room.Game.On(room.Game.Spawn(at(zoneGap)))
	room.Game.OnJoin(func(p *game.Player) {
		said.Send(guide, 1)
		p.Spawn(0, at(zoneGap))
		said.Send(guide, 2)
	})
	var heard []int
	room.Join(gametest.Before(func(c *gametest.Client) {
		bot.On(c.Client, said, func(_ *bot.Entity, n int) { heard = append(heard, n) })
	}))
	room.Run(time.Second)
	if !slices.Equal(heard, []int{2}) {
		t.Errorf("the newcomer heard %v", heard)
	}
}

func TestADrainsDeadlineBringsALastSync(t *testing.T) {
	for ticks := range 2 {
		room := open(t)
		c, last := room.Join(), 0
		bot.On(c.Client, said, func(_ *bot.Entity, n int) { last = n })
		sent := 0
		room.Game.OnUpdate(0, func() {
			sent++
			said.Send(room.Game, sent)
		})
		room.Drain(time.Second + time.Duration(ticks)*time.Second/60)
		room.Run(2 * time.Second)
		if last != sent || c.Err == nil || c.Err.Code != "shutdown" {
			t.Errorf("the client heard %d of %d events, and then %v", last, sent, c.Err)
		}
	}
}

func TestAnEntityThatHasNotChangedGoesWithNoChange(t *testing.T) {
	room := open(t)
	c, other := room.Join(), room.Join()
	other.Player.SetTeam(2)
	c.Player.Spawn(0, at(0))
	crate := other.Player.Spawn(components.MayWrite, ecs.With(components.Transform{Scale: r3.Vec{X: 2, Y: 2, Z: 2}}),
		ecs.With(components.Solid{Shape: collision.Sphere(1)}), ecs.With(armour{1, 2}), ecs.With(components.Precision{Position: 0.1}))
	health.Set(room.Game.On(crate), 3)
	room.Game.Teleport(crate, r3.Vec{X: 7})
	room.Run(time.Second)
	told := keepDiary(c)
	c.OnChange(func(e *bot.Entity, name string) { t.Errorf("%s of %v changed", name, e.ID()) })
	other.Leave()
	room.Run(time.Second)
	slices.Sort(*told)
	told.expect(t, "destroy 0 at 0", "destroy 3 at 7")
}

func TestAnOverflowDropsTheOldestAndSaysSo(t *testing.T) {
	padded := func(text string) string { return text + strings.Repeat(" ", 100<<10) }
	for trouble, suffer := range troubles {
		t.Run(trouble, func(t *testing.T) {
			room := open(t)
			c := room.Join(gametest.Over(gametest.Broadband()))
			body := room.Game.On(c.Player.Spawn(0, at(0)))
			room.Run(10 * time.Second)
			told := keepDiary(c)
			var all []string
			suffer(room, c, func() {
				for i := range 8 {
					all = append(all, fmt.Sprint("room ", i), fmt.Sprint("body ", i))
					letter.Send(room.Game, padded(all[2*i]))
					letter.Send(body, padded(all[2*i+1]))
					room.Sync()
				}
			})
			room.Run(3 * time.Second)
			if trouble == "none" {
				told.expect(t, all...)
				return
			}
			told.expect(t, "gap", "room 0", "room 1", "room 2", "room 3", "room 4", "room 5", "room 6", "body 6", "room 7", "body 7")
			c.Drop()
			c.Resume()
			told.expect(t)
		})
	}
}

func TestAFloodOfShortLivesCostsADroppedPlayerOnlyTheOldest(t *testing.T) {
	room := open(t)
	c := room.Join()
	c.Player.Spawn(0, at(0))
	room.Run(time.Second)
	told := keepDiary(c)
	c.Drop()
	for i := range 40 {
		crate := room.Game.On(room.Game.Spawn(at(0)))
		cargo.Set(crate, strings.Repeat("x", 100<<10))
		said.Send(crate, i)
		room.Game.Despawn(crate.Entity())
		room.Sync()
	}
	c.Resume()
	heard := slices.DeleteFunc(*told, func(line string) bool { return line == "add 0" || line == "destroy 0 at 0" })
	if n := len(heard); c.Err != nil || n < 17 || n > 22 || heard[0] != "gap" || heard[n-1] != "said 39" {
		t.Errorf("the player was told %q, and then %v", heard, c.Err)
	}
}

func TestACallInFlightAtABreakRunsOnceAndIsAnswered(t *testing.T) {
	for ticks := range 20 { // the break comes before it leaves, on the way, as it runs, and as the answer comes back
		room := open(t)
		c, runs := room.Join(gametest.Over(gametest.WiFi())), 0
		echo.Handle(room.Game, func(_ *game.Call, n int) (int, error) {
			runs++
			return n, nil
		})
		reply := bot.Ask(c.Room(), echo, 7)
		for range ticks {
			room.Step()
		}
		for range 2 {
			c.Drop()
			c.Resume()
		}
		room.Run(time.Second)
		if runs != 1 || *reply != (bot.Reply[int]{Done: true, Value: 7}) {
			t.Errorf("with a break after %d ticks the call ran %d times, and got %+v", ticks, runs, *reply)
		}
	}
}

func TestCallsThatABreakBunchesAreNoCauseForSuspicion(t *testing.T) {
	room := open(t)
	c := room.Join(gametest.Over(gametest.Broadband()))
	echo.Handle(room.Game, func(_ *game.Call, n int) (int, error) { return n, nil }, game.Cooldown(time.Second))
	c.Stall(2500 * time.Millisecond)
	var replies []*bot.Reply[int]
	for i := range 5 {
		replies = append(replies, bot.Ask(c.Room(), echo, i))
		if i == 2 {
			c.Drop()
			c.Resume()
		}
		room.Run(1100 * time.Millisecond)
	}
	if slices.ContainsFunc(replies, func(r *bot.Reply[int]) bool { return !r.Done }) || replies[0].Err != nil || replies[4].Err != nil {
		t.Errorf("the first call got %+v, and the last %+v", replies[0], replies[4])
	}
	if len(room.Refusals) == 0 || c.Player.Suspicion() != 0 {
		t.Errorf("the suspicion is %v, after %+v", c.Player.Suspicion(), room.Refusals)
	}
}

func TestACallWhoseHandlerKicksItsCallerIsAnswered(t *testing.T) {
	room := open(t)
	c := room.Join()
	echo.Handle(room.Game, func(call *game.Call, n int) (int, error) {
		call.Player.Kick("goodbye")
		return n, nil
	})
	first, second := bot.Ask(c.Room(), echo, 1), bot.Ask(c.Room(), echo, 2)
	room.Run(time.Second)
	if first.Value != 1 || fmt.Sprint(second.Err) != "kicked: goodbye" {
		t.Errorf("the calls got %+v and %+v", *first, *second)
	}
}
