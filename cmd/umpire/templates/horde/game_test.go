package main

import (
	"flag"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/gametest"
)

var record = flag.String("record", "", "a `file` for the moves that web/move.test.ts replays")

func open(t *testing.T, options ...gametest.Option) (*gametest.Room, *match) {
	room := gametest.Open(t, horde, options...)
	return room, ecs.Resource[match](room.Game.World())
}

func statusOf(c *gametest.Client) Status { return bot.Get(c.Room(), status) }
func heroOf(c *gametest.Client) Hero     { return bot.Get(c.Driven()[0], heroes) }

func TestPlayersSeeOnlyTheEnemiesNearThem(t *testing.T) {
	room := gametest.Open(t, horde)
	ann := room.Join()
	near := 0
	swarm := ecs.NewQuery2[components.Transform, Enemy](room.Game.World())
	swarm.Each(func(id ecs.Entity, at *components.Transform, _ *Enemy) {
		_, distance := toward(at.Position, ann.Driven()[0].Latest().Position)
		seen := ann.Entity(id) != nil
		if distance < 35 && !seen || distance > 70 && seen {
			t.Fatalf("an enemy %.0f m away: seen is %v", distance, seen)
		}
		if seen {
			near++
		}
	})
	if swarm.Count() != 5000 || near < 1000 {
		t.Errorf("Ann sees %d of %d enemies", near, swarm.Count())
	}
}

func TestRunningAndDashingOnABadLinkIsNeverCorrected(t *testing.T) {
	room := gametest.Open(t, horde)
	ann := room.Join(gametest.Over(gametest.Mobile()))
	ann.OnCorrection(func(_ *bot.Entity, c bot.Correction) { t.Errorf("corrected by %v", c.Offset) })
	bot.Predict(ann.Client, move, func(*bot.Entity, Runner) Keys { return Keys{X: 1, Z: 0.3, Dash: true} })
	room.Run(2 * time.Second)
	if x := ann.Driven()[0].Latest().Position.X; x < 14 || len(room.Refusals) > 0 {
		t.Errorf("Ann got to x = %.1f, with refusals %v", x, room.Refusals)
	}
}

func TestClearingAWaveEarnsAnUpgrade(t *testing.T) {
	room, m := open(t)
	ann := room.Join()
	me := ann.Driven()[0]
	early := bot.Call(me, choose, Pick{})
	m.waveAt = 0
	room.Sync()
	m.asleep = 3 // a short wave
	room.Until(20*time.Second, func() bool { return statusOf(ann).Wave == 2 })
	if kills := statusOf(ann).Kills; kills != 3 || early.Err == nil {
		t.Errorf("the wave gave %d kills, and choosing before it: %v", kills, early.Err)
	}

	for range statusOf(ann).Needed {
		m.drop(r3.Vec{}, ember)
	}
	room.Until(time.Second, func() bool { return len(bot.Get(me, offer).Cards) == 3 })

	number := bot.Get(me, offer).Number
	wrong, right := bot.Call(me, choose, Pick{number, 3}), bot.Call(me, choose, Pick{number, 2})
	first, second := bot.Call(me, nova, struct{}{}), bot.Call(me, nova, struct{}{})
	room.Until(time.Second, func() bool { return second.Done })
	if wrong.Err == nil || right.Err != nil {
		t.Errorf("choosing the fourth card: %v; the third: %v", wrong.Err, right.Err)
	}
	if first.Err != nil || second.Err == nil {
		t.Errorf("the first nova: %v; the second: %v", first.Err, second.Err)
	}
}

func TestAPickThatIsSentTwiceTakesOneCard(t *testing.T) {
	room, m := open(t)
	ann := room.Join()
	me := ann.Driven()[0]
	m.heroes[0].reset(2)
	room.Sync()
	pick := Pick{Offer: bot.Get(me, offer).Number}
	first, second := bot.Call(me, choose, pick), bot.Call(me, choose, pick)
	room.Until(time.Second, func() bool { return second.Done })
	if next := bot.Get(me, offer); first.Err != nil || second.Err == nil || len(next.Cards) != 3 {
		t.Errorf("the picks ended with %v and %v, and left %+v", first.Err, second.Err, next)
	}
}

func TestAFriendRevivesAFallenHero(t *testing.T) {
	room, m := open(t)
	ann, _ := room.Join(), room.Join()
	m.heroes[0].Health = 0
	room.Until(time.Second, func() bool { return heroOf(ann).Revival > 0 })
	room.Until(2*time.Second, func() bool { return heroOf(ann).Health == 50 })
}

func TestTheMatchEndsWhenAllAreDownAndCanBePlayedAgain(t *testing.T) {
	room, m := open(t, gametest.WithMetadata(map[string]string{"wave": "20"}))
	ann := room.Join()
	m.waveAt, m.heroes[0].Health = 0, 1
	early := bot.Call(ann.Room(), again, struct{}{})
	room.Until(30*time.Second, func() bool { return statusOf(ann).Over })
	if early.Err == nil || heroOf(ann).Health != 0 {
		t.Fatalf("it ended with health %v, and restarting before then: %v", heroOf(ann).Health, early.Err)
	}

	bot.Send(ann.Room(), again, struct{}{})
	room.Until(time.Second, func() bool { return !statusOf(ann).Over })
	count := ecs.NewQuery[Enemy](room.Game.World()).Count()
	if s := statusOf(ann); s.Kills != 0 || heroOf(ann).Health != 100 || count != swarmSize {
		t.Errorf("it began again with %+v, %+v and %d enemies", s, heroOf(ann), count)
	}
}

func TestANewcomerToADesertedRoomStartsAfresh(t *testing.T) {
	room, m := open(t)
	ann := room.Join()
	m.restBefore(7)
	ann.Leave()
	room.Sync()
	if s := statusOf(room.Join()); s.Wave != 1 {
		t.Errorf("the newcomer met %+v", s)
	}
}

func TestANewcomerToALostMatchStartsANewOneOnceItsResultIsRead(t *testing.T) {
	room, m := open(t)
	ann := room.Join()
	thin(m)
	m.heroes[0].Health = 0
	room.Until(time.Second, func() bool { return statusOf(ann).Over })
	if early := room.Join(); early.Err == nil || !statusOf(ann).Over {
		t.Errorf("a newcomer took the result away: %+v", statusOf(ann))
	}
	room.Run(resultTime)
	bob := room.Join()
	if s := statusOf(bob); s.Over || heroOf(bob).Health != 100 || heroOf(ann).Health != 100 {
		t.Errorf("the newcomer met %+v as %+v, beside %+v", s, heroOf(bob), heroOf(ann))
	}
}

func TestWildKeysKeepToTheArena(t *testing.T) {
	var keys Keys
	furthest := 0.0
	moves := gametest.Record(gametest.Open(t, horde), move, Runner{Speed: 7}, 3000, func(random *rand.Rand, s Runner) Keys {
		furthest = max(furthest, r3.Norm(s.Position))
		if random.IntN(40) == 0 {
			keys = Keys{X: 9*random.Float32() - 3, Z: 8*random.Float32() - 4, Dash: random.IntN(2) == 0}
		}
		return keys
	})
	if math.Abs(furthest-arenaRadius) > 0.01 {
		t.Errorf("the runner got %v m from the centre", furthest)
	}
	if *record != "" {
		if err := os.WriteFile(*record, moves, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
