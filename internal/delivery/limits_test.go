package delivery_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func TestANewOwnerNeverReadsTheLastOnesValue(t *testing.T) {
	room := open(t)
	a, b := room.Join(), room.Join()
	r := room.Game
	card := r.On(a.Player.Spawn(0))
	hand.Set(card, 777)
	room.Run(time.Second)
	b.OnChange(func(e *bot.Entity, name string) {
		if bot.Get(e, hand) == 777 {
			t.Errorf("b reads a's OwnerOnly value (change of %s)", name)
		}
	})
	b.Stall(4 * time.Second)
	room.Run(2 * time.Second)
	said.Send(card, 1) // dropped
	hand.Set(card, 0)  // wiped before it changes hands
	r.Give(card.Entity(), b.Player, 0)
	said.Send(card, 2) // picked up
	room.Run(time.Second)
	r.Give(card.Entity(), nil, 0)
	ecs.Set(r.World(), card.Entity(), components.Groups{})
	room.Run(3 * time.Second)
}

func TestEventsAreHeardByTheBodyThatTheSyncWillFollow(t *testing.T) {
	room := open(t)
	c, r := room.Join(), room.Game
	far, near := r.On(r.Spawn(at(zoneGap))), r.On(r.Spawn(at(1)))
	health.Set(far, 99)
	health.Set(near, 1)
	room.Run(time.Second)
	told := keepDiary(c)
	c.Player.Spawn(0, at(zoneGap))            // their flag
	c.Player.Spawn(components.MayMove, at(0)) // their body, which interest follows
	said.Send(far, 99)
	said.Send(near, 1)
	room.Run(time.Second)
	told.expect(t, "add 1", "add 0", "add 0", "said 1")
}

func TestABodyThatWasGivenAwayGivesNoSight(t *testing.T) {
	room := open(t)
	c, other, r := room.Join(), room.Join(), room.Game
	far := r.On(r.Spawn(at(zoneGap)))
	health.Set(far, 99)
	car := c.Player.Spawn(0, at(0))
	room.Run(time.Second)
	told := keepDiary(c)
	r.Give(car, other.Player, 0)
	r.Teleport(car, r3.Vec{X: zoneGap})
	said.Send(far, 99)
	room.Run(time.Second)
	told.expect(t, "hide 0 at 0")
}

func TestNothingFromAfterABanArrives(t *testing.T) {
	for trouble, suffer := range troubles {
		t.Run(trouble, func(t *testing.T) {
			room := open(t)
			c, other, r := room.Join(gametest.Over(gametest.Broadband())), room.Join(), room.Game
			c.Player.Spawn(0, at(0))
			monster := r.On(r.Spawn(at(0)))
			var answer func(int, error)
			echo.HandleLater(r, func(_ *game.Call, _ int, reply func(int, error)) { answer = reply })
			reply := bot.Ask(c.Room(), echo, 0)
			room.Run(time.Second)
			told := keepDiary(c)
			suffer(room, c, func() {
				room.Sync()
				cargo.Set(r, "old password")
				monster.Transform().Position.X = 2
				c.Player.Ban("cheat", 0)
				said.SendTo(r, 1, c.Player)
				room.Step()
				cargo.Set(r, "new password")
				said.Send(r, 2)
				said.SendTo(r, 3, c.Player, other.Player)
				said.SendTo(monster, 4, c.Player)
				answer(5, nil)
				r.Spawn(at(0))
				monster.Transform().Position.X = 6
				r.Despawn(monster.Entity())
			})
			room.Run(3 * time.Second)
			told.expect(t, "said 1")
			password, x := bot.Get(c.Room(), cargo), c.Entity(monster.Entity()).Latest().Position.X
			if password != "old password" || x < 1.9 || x > 2.1 || fmt.Sprint(reply.Err) != "banned: cheat" {
				t.Errorf("the banned player holds %q and a monster at %v, and their call got %+v", password, x, *reply)
			}
		})
	}
}

func TestTheWinnerArrivesHoweverLargeTheRoom(t *testing.T) {
	for trouble, suffer := range troubles {
		t.Run(trouble, func(t *testing.T) {
			room := open(t)
			r := room.Game
			var crate *game.Scope
			for range 20 {
				crate = r.On(r.Spawn())
				cargo.Set(crate, strings.Repeat("x", 10<<10))
			}
			c := room.Join(gametest.Over(gametest.Broadband()))
			room.Run(10 * time.Second)
			var heard []int
			bot.On(c.Client, said, func(_ *bot.Entity, n int) { heard = append(heard, n) })
			suffer(room, c, func() {
				cargo.Set(r, "red")
				said.Send(crate, 1)
				said.Send(r, 2)
				r.Close("over")
			})
			room.Run(3 * time.Second)
			if winner := bot.Get(c.Room(), cargo); winner != "red" || len(heard) != 2 {
				t.Errorf("the winner is %q, and the client heard %v", winner, heard)
			}
		})
	}
}

func TestAPlayerWhoWasAwayGetsNoEntityForAFleetingEvent(t *testing.T) {
	for trouble, suffer := range troubles {
		t.Run(trouble, func(t *testing.T) {
			room := open(t)
			c, r := room.Join(gametest.Over(gametest.Broadband())), room.Game
			c.Player.Spawn(0, at(0))
			room.Run(10 * time.Second)
			told := keepDiary(c)
			suffer(room, c, func() {
				spark := r.On(r.Spawn(at(0)))
				flash.Send(spark, 1)
				r.Despawn(spark.Entity())
			})
			room.Run(3 * time.Second)
			if trouble == "none" {
				told.expect(t, "add 0", "flash 1", "destroy 0 at 0")
			}
			told.expect(t)
		})
	}
}

func TestADeathOutOfViewIsNotTold(t *testing.T) {
	for trouble, suffer := range troubles {
		t.Run(trouble, func(t *testing.T) {
			room := open(t)
			c, r := room.Join(gametest.Over(gametest.Broadband())), room.Game
			c.Player.Spawn(0, at(0))
			spy := r.Spawn(at(0))
			room.Run(10 * time.Second)
			told := keepDiary(c)
			suffer(room, c, func() {
				r.Teleport(spy, r3.Vec{X: zoneGap})
				room.Sync()
				r.Despawn(spy)
			})
			room.Run(3 * time.Second)
			told.expect(t, "hide 0 at 0")
		})
	}
}

func TestAViewThatWasWrittenToHearsFromTheNextTick(t *testing.T) {
	room := open(t)
	c, r := room.Join(), room.Game
	body, far := r.On(c.Player.Spawn(0, at(0))), r.On(r.Spawn(at(zoneGap)))
	room.Run(time.Second)
	room.Sync()
	told := keepDiary(c)
	said.Send(far, 1)
	body.Transform().Position.X = zoneGap
	room.Step()
	said.Send(far, 2)
	room.Run(time.Second)
	told.expect(t, "add 0", "said 2")
}

func TestALastSyncRepeatsNoRemoval(t *testing.T) {
	room := open(t)
	c, r := room.Join(gametest.Over(gametest.Broadband())), room.Game
	c.Player.Spawn(0, at(0))
	monster := r.On(r.Spawn(at(0)))
	health.Set(monster, 30)
	room.Run(time.Second)
	told := keepDiary(c)
	health.Set(monster, 0)
	r.Despawn(monster.Entity())
	room.Until(time.Second, func() bool { return len(*told) > 0 })
	c.Drop()
	room.Run(time.Second)
	r.Close("over")
	room.Run(time.Second)
	c.Resume()
	told.expect(t, "destroy 0 at 0")
}

func TestSpawnWithThePlayersOwnOwnerKeepsItsPermissions(t *testing.T) {
	room := open(t)
	p := room.Join().Player
	e := p.Spawn(components.MayMove, at(0), ecs.With(components.Owner{Player: p.Entity(), Stay: true}))
	if o := ecs.Get[components.Owner](room.Game.World(), e); o.May&components.MayMove == 0 {
		t.Errorf("owner is %+v", *o)
	}
}

func TestOneRepeatedCallExcusesNoLaterBreach(t *testing.T) {
	room := open(t)
	c := room.Join(gametest.Over(gametest.Broadband()))
	echo.Handle(room.Game, func(_ *game.Call, n int) (int, error) { return n, nil }, game.Cooldown(time.Minute))
	bot.Ask(c.Room(), echo, 0)
	c.Drop()
	c.Resume()
	room.Run(5 * time.Second)
	for i := range 40 {
		bot.Ask(c.Room(), echo, i)
		room.Run(time.Second)
	}
	if c.Player.Suspicion() == 0 {
		t.Errorf("%d refusals and no suspicion", len(room.Refusals))
	}
}

// BenchmarkSend sends an event that one player can see.
func BenchmarkSend(b *testing.B) {
	for _, players := range []int{25, 250} {
		b.Run(fmt.Sprint(players, " players"), func(b *testing.B) {
			room := gametest.Open(b, game.Type{Name: "crowd", Schema: schema, MaxPlayers: players, Interest: game.Interest{Radius: sight}})
			var body *game.Scope
			for i := range players {
				body = room.Game.On(room.Join().Player.Spawn(0, at(float64(i)*200)))
			}
			for sent := 0; b.Loop(); sent++ {
				if sent%10000 == 0 {
					b.StopTimer()
					room.Sync()
					b.StartTimer()
				}
				flash.Send(body, 1)
			}
		})
	}
}
