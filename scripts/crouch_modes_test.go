package scripts_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func openFloor(t *testing.T) *gametest.Room {
	room := gametest.Open(t, game.Type{Name: "range", Schema: game.Schema{scripts.Walk, splatter, game.Stance}})
	solidBox(room.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 1e4, Y: 1, Z: 1e4})
	return room
}

// openRange returns a room with a floor, and a soldier who sends positions under a limit with some modes.
func openRange(t *testing.T, modes ...components.Mode) (*gametest.Room, *soldier) {
	room := openFloor(t)
	s := enlist(room, false, r3.Vec{}, gametest.Link{})
	ecs.Get[components.SpeedLimit](room.Game.World(), s.body).Modes = modes
	room.Run(time.Second)
	return room, s
}

// sprint has the soldier claim a mode and full speed for 3 s, and returns how far the server let it go.
func (s *soldier) sprint(room *gametest.Room, mode string) float64 {
	s.lie = func(k *bot.Control) {
		k.Position.X += 8.0 / 60
		k.Mode = mode
	}
	from := room.Game.On(s.body).Transform().Position.X
	room.Run(3 * time.Second)
	return room.Game.On(s.body).Transform().Position.X - from
}

func TestAListedCrouchIsSlowAndStaysSoWhenItIsLockedUnderACeiling(t *testing.T) {
	room, s := openRange(t, components.Mode{Name: components.Crouching})
	solidBox(room.Game, r3.Vec{X: 60, Y: 1.3}, r3.Vec{X: 100, Y: 0.02, Z: 10})
	s.keys.Crouch = true
	if gone := s.sprint(room, components.Crouching); gone < 11 || gone > 12.2 {
		t.Errorf("listed with no Max, it went %.2f m in 3 s", gone)
	}
	ecs.Get[components.SpeedLimit](room.Game.World(), s.body).Modes[0].Locked = true
	if gone := s.sprint(room, components.Crouching); gone < 11 || gone > 12.2 {
		t.Errorf("locked under a ceiling, it went %.2f m in 3 s", gone)
	}
}

func TestALockedCrouchLowersABodyOnlyWhileItIsGranted(t *testing.T) {
	room, s := openRange(t, components.Mode{Name: components.Crouching, Locked: true})
	crouched := func() bool {
		room.Run(time.Second)
		return game.Stance.Get(room.Game.On(s.body)).Crouched
	}
	s.keys = scripts.WalkInput{X: 1, Crouch: true}
	before := crouched()
	room.Game.Grant(s.body, components.Crouching, 1500*time.Millisecond)
	if during, after := crouched(), crouched(); before || !during || after {
		t.Errorf("it crouched before the grant: %v, during it: %v, and after it: %v", before, during, after)
	}
}

func TestTheGameMayWriteThePitchOfABodyThatSendsPositions(t *testing.T) {
	room, s := openRange(t)
	watcher := room.Join()
	ecs.Get[components.Stance](room.Game.World(), s.body).Pitch = 0.5
	s.keys.Crouch = true
	room.Run(time.Second)
	if stance, _ := s.seenBy(watcher); stance != (components.Stance{Crouched: true, Pitch: 0.5}) {
		t.Errorf("others see %+v", stance)
	}
}

// The oracle judges. The page crouches as it likes, claims what it likes, and pushes on into what stops it.
func TestFalseStancesAmongCeilingsBreakNoGuarantee(t *testing.T) {
	for seed, link := range []gametest.Link{{}, gametest.WiFi(), gametest.Mobile()} {
		random := rand.New(rand.NewPCG(uint64(seed), 3))
		room := openFloor(t)
		room.Oracle()
		s := enlist(room, false, r3.Vec{}, link)
		for i := range 64 {
			solidBox(room.Game, r3.Vec{X: float64(i%8)*5 - 17.5, Y: 1.2 + random.Float64()*0.8, Z: float64(i/8)*5 - 17.5}, r3.Vec{X: 3, Y: 0.4, Z: 3})
		}
		var claims, shove float64
		s.lie = func(k *bot.Control) {
			k.Position = r3.Add(k.Position, r3.Vec{X: shove * float64(s.keys.X), Z: shove * float64(s.keys.Z)})
			if k.Mode = ""; random.Float64() < claims {
				k.Mode = components.Crouching
			}
		}
		for range 1800 {
			if next := roam(random, s.keys); next != s.keys {
				s.keys, s.keys.Crouch = next, random.IntN(3) > 0
				claims, shove = []float64{0, 0.5, 0.9, 1}[random.IntN(4)], float64(random.IntN(2))*0.07
			}
			room.Step()
		}
		if len(room.Refusals) == 0 {
			t.Errorf("link %d: nothing was refused", seed)
		}
	}
}
