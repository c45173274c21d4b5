package paint

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/gametest"
)

// A yard in blue's half, which walls hide from orange's base.
var yard, beside = r3.Vec{X: 33, Z: 7.5}, r3.Vec{X: 37, Z: 7.5}

// place moves a client's painter, and returns it.
func place(room *gametest.Room, c *gametest.Client, at r3.Vec) ecs.Entity {
	body := bodyOf(c, c.Player).ID()
	room.Game.Teleport(body, at)
	return body
}

func TestAnOpponentIsToldNothingOfAFightBehindAWall(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	cheater, lurker, victim := room.Join(gametest.Over(gametest.WiFi())), room.Join(), room.Join()
	body := place(room, lurker, yard)
	place(room, victim, beside)
	bot.Set(cheater.Me(), watchHitboxes, true)
	room.Run(2 * time.Second)
	cheater.ForgetTold()

	var splats []Splat
	bot.On(cheater.Client, splatNews, func(_ *bot.Entity, splat Splat) { splats = append(splats, splat) })
	views := 0
	bot.On(cheater.Client, rewound, func(_ *bot.Entity, view Rewound) {
		views++
		if len(view.Feet) > 0 {
			t.Errorf("the rewound hitboxes show an opponent at %v", view.Feet)
		}
	})
	holdFire(cheater, r3.Vec{X: 4, Z: 20})
	holdFire(lurker, r3.Add(beside, r3.Vec{Y: 1}))
	room.Run(respawnTime + 2*time.Second)

	cheater.NeverTold(body)
	if want := (Splat{lurker.Player.Entity(), victim.Player.Entity()}); len(splats) != 1 || splats[0] != want || views == 0 {
		t.Errorf("the feed has %+v, and %d shots were rewound", splats, views)
	}
}

func TestATeammateAlwaysShowsAndTheSplattedSeeAsOne(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	victim, shooter, scout, lurker := room.Join(), room.Join(), room.Join(), room.Join()
	place(room, victim, r3.Vec{X: 3, Z: 20})
	gunman, eyes, hidden := place(room, shooter, r3.Vec{X: 3, Z: 17}), place(room, scout, beside), place(room, lurker, yard)
	room.Run(time.Second)
	if victim.Entity(eyes) == nil || victim.Entity(hidden) != nil {
		t.Fatal("a living player should have their teammate, and not what the teammate sees")
	}

	holdFire(shooter, r3.Vec{X: 3, Y: 1, Z: 20})
	room.Until(2*time.Second, func() bool { return bodyOf(victim, victim.Player) == nil })
	room.Run(time.Second)
	if bot.Get(victim.Me(), watching) != eyes || victim.Entity(hidden) == nil || victim.Entity(gunman) != nil {
		t.Fatal("a splatted player should have what their teammate sees, and no more")
	}
	room.Run(respawnTime)
	if !bot.Get(victim.Me(), watching).IsZero() || victim.Entity(hidden) != nil {
		t.Error("a player who is back still sees as their teammate")
	}
}

func TestTheSplattedMoveOnFromATeammateWhoIsSplattedToo(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	first, shooter, second, _, last := room.Join(), room.Join(), room.Join(), room.Join(), room.Join()
	place(room, shooter, r3.Vec{X: 3, Z: 17})
	place(room, first, r3.Vec{X: 3, Z: 19})
	place(room, second, r3.Vec{X: 3, Z: 20})
	eyes := place(room, last, beside)
	room.Run(time.Second)
	holdFire(shooter, r3.Vec{X: 3, Y: 1, Z: 20})
	room.Until(2*time.Second, func() bool { return bodyOf(first, first.Player) == nil && bodyOf(first, second.Player) == nil })
	room.Run(200 * time.Millisecond)
	if a, b := bot.Get(first.Me(), watching), bot.Get(second.Me(), watching); a != eyes || b != eyes {
		t.Errorf("they watch %v and %v, and not their last teammate, %v", a, b, eyes)
	}
}

func TestTheResultsShowEveryoneUntilTheNextRound(t *testing.T) {
	room := gametest.Open(t, New(Settings{Round: 2 * time.Second}))
	c, lurker := room.Join(), room.Join()
	for range 2 {
		room.Until(resultsTime+countdownTime+time.Second, func() bool { return matchOf(c).Phase == Round })
		body := place(room, lurker, yard)
		room.Run(time.Second)
		if c.Entity(body) != nil {
			t.Fatal("an opponent behind a wall was sent in a round")
		}
		room.Until(2*time.Second, func() bool { return matchOf(c).Phase == Results && c.Entity(body) != nil })
	}
}

func TestNoJumpLooksOverAWall(t *testing.T) {
	room := gametest.Open(t, New(emptyWarmUp))
	jumper, lurker := room.Join(), room.Join()
	place(room, jumper, r3.Vec{X: 7, Y: platformHeight, Z: 4.5})
	body := place(room, lurker, r3.Vec{X: 13, Z: 6})
	room.Run(time.Second)
	jumper.ForgetTold()
	highest := 0.0
	jumper.OnStep(func(dt float64) {
		control := bodyOf(jumper, jumper.Player).Control()
		state := character.State{Position: control.Position, Velocity: control.Velocity}
		character.Config{}.Step(jumper.Level(), &state, character.Input{Jump: true}, dt)
		control.Position, control.Velocity, highest = state.Position, state.Velocity, max(highest, state.Position.Y)
	})
	room.Run(3 * time.Second)
	if highest < platformHeight+1.5 {
		t.Fatalf("the jump reached only %v m", highest)
	}
	jumper.NeverTold(body)
}

// Among bots at play, a wallhack lacks most opponents who are behind walls, and an honest page lacks none that is in view.
func TestAPageHasEveryOpponentInViewAndFewOthers(t *testing.T) {
	room := gametest.Open(t, New(Settings{Fill: 8, WarmUp: time.Hour}))
	c := room.Join(gametest.Over(gametest.Broadband()), playing(room))
	eye := r3.Vec{Y: 1.5}
	born := map[ecs.Entity]time.Duration{}
	var unseen, sent int
	for range 300 {
		room.Run(50 * time.Millisecond)
		own := bodyOf(c, c.Player)
		ecs.NewQuery[Painter](room.Game.World()).Each(func(e ecs.Entity, _ *Painter) {
			if born[e] == 0 {
				born[e] = room.Game.Now()
			}
			body := room.Game.On(e)
			if own == nil || body.Team() == own.Team() || room.Game.Now()-born[e] < time.Second/2 {
				return
			}
			_, blocked := room.Game.Level().For(collision.Sight).Ray(r3.Add(own.Drawn().Position, eye), r3.Add(body.Transform().Position, eye))
			switch has := c.Player.Sees(e); {
			case blocked && has:
				unseen, sent = unseen+1, sent+1
			case blocked:
				unseen++
			case !has && room.Game.World().Alive(own.ID()):
				t.Errorf("at %v an opponent in view at %v was not sent", room.Game.Now(), body.Transform().Position)
			}
		})
	}
	if unseen < 200 || sent > unseen/2 {
		t.Errorf("of %d looks at an opponent behind a wall, %d found them sent", unseen, sent)
	}
}
