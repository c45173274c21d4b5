package flat_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/physics"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/step"
	"github.com/umpire/umpire/validate"
)

func going(velocity r3.Vec) func(*bot.Control, float64) {
	return func(c *bot.Control, dt float64) { c.Position = r3.Add(c.Position, r3.Scale(dt, velocity)) }
}

func still() flat.Input { return flat.Input{} }

func TestASpeedLimitIsInTheRoomsUnitsAlongXAndY(t *testing.T) {
	for _, f := range []game.Flat{above, side, {Unit: 1}, {Unit: 100}} {
		for _, way := range []r3.Vec{at(0, 1), at(0, -1), at(-1, 0), at(0.6, 0.8)} {
			if f.Side && way.X*way.Y != 0 { // from the side each axis has a limit of its own
				continue
			}
			s := open(t, game.Type{Flat: f}, gametest.WiFi(), nil)
			s.own(at(0, 0), scripts.SpeedLimit{Max: 300}, going(r3.Scale(200, way)))
			s.Run(5 * time.Second)
			s.undisturbed()
			near(t, "the walk", r3.Dot(s.seen(), way), 970, 30)

			s = open(t, game.Type{Flat: f}, gametest.Broadband(), nil)
			s.own(at(0, 0), scripts.SpeedLimit{Max: 300}, going(r3.Scale(400, way)))
			s.Run(2 * time.Second)
			near(t, "the sprint", r3.Norm(s.seen()), 580, 25)
			last := s.refusals[len(s.refusals)-1]
			near(t, "what a refusal says was claimed", last.Claimed, 400.0/60, 0.1)
		}
	}
}

func TestNoClientLeavesThePlane(t *testing.T) {
	s := open(t, game.Type{Flat: above}, gametest.Broadband(), nil)
	s.own(at(0, 0), scripts.SpeedLimit{Body: &character.Config{}}, func(c *bot.Control, _ float64) {
		c.Position.X++
		c.Rotation = flat.Turn(c.Position.X / 100)
	})
	s.player.Hostile().Rewrite = func(op gametest.Op) []gametest.Op {
		if m, ok := op.(gametest.Move); ok && m.Position != nil {
			m.Position.Z, m.Rotation = 50, new(quat.Mul(flat.Turn(1), components.Yaw(1)))
			op = m
		}
		return []gametest.Op{op}
	}
	s.Run(time.Second)
	s.Game.Push(s.entity, r3.Vec{Z: 100})
	s.Run(time.Second)
	if got := *s.transform(); got.Position.X < 100 || got.Position.Z != 0 || got.Rotation.Imag != 0 || got.Rotation.Jmag != 0 {
		t.Errorf("the transform is %+v", got)
	}
	near(t, "the angle that others see", flat.Angle(s.watcher.Entity(s.entity).Latest().Rotation), 1, 0.002)
}

func TestTheGameSeesAndMovesABodyInItsOwnUnits(t *testing.T) {
	s := open(t, game.Type{Flat: side}, gametest.WiFi(), nil)
	s.own(at(100, 50), scripts.SpeedLimit{}, going(at(0, 60)))
	s.Game.Attach(s.entity, scripts.Floor(80))
	var to r3.Vec
	s.Game.On(s.entity).ValidateMove(func(m *validate.Move) validate.Result {
		to = m.To.Position
		return validate.Pass
	})
	s.Run(2 * time.Second)
	if head := ecs.Get[components.CorrectionState](s.Game.World(), s.entity).Head; to != at(100, 80) || head != to || s.transform().Position != to {
		t.Errorf("a validator saw %v, the head is %v and the transform %v, want all on the floor", to, head, s.transform().Position)
	}
	s.transform().Position.X += 30
	s.Run(time.Second)
	near(t, "the owner's x after a nudge", s.player.Controlled()[0].Control().Position.X, 130, 0.01)
	s.Game.Teleport(s.entity, at(-7, 80), flat.Turn(2))
	s.Run(time.Second)
	near(t, "the owner's x after a teleport", s.player.Controlled()[0].Control().Position.X, -7, 0)
	near(t, "the owner's angle", flat.Angle(s.player.Controlled()[0].Control().Rotation), 2, 1e-6)
	s.blameless()
}

func TestAnOwnerMirrorsASpriteByItsScale(t *testing.T) {
	s := open(t, game.Type{Flat: above}, gametest.WiFi(), nil)
	s.own(at(0, 0), scripts.SpeedLimit{}, func(c *bot.Control, _ float64) { c.Scale = at(-1, 2) })
	s.Game.Give(s.entity, s.player.Player, components.MayMove|components.MayScale)
	s.Run(time.Second)
	if got, want := s.watcher.Entity(s.entity).Latest().Scale, (r3.Vec{X: -1, Y: 2, Z: 1}); got != want || s.transform().Scale != want {
		t.Errorf("others see the scale %v and the server has %v, want %v", got, s.transform().Scale, want)
	}
	s.undisturbed()
}

type piece struct {
	physics.Body
	Ball bool
}

func TestASetOfBodiesIsPredictedInTheRoomsUnits(t *testing.T) {
	play := game.NewSet("play", func(tick *step.Tick[flat.Input, piece]) {
		physics.Step(tick.Level, tick.Delta, tick.Members, func(m step.Member[flat.Input, piece]) (*physics.Body, physics.Kind) {
			if m.Driven && m.State.Grounded {
				m.State.Velocity.X = 100 * float64(m.Input.X)
			}
			return &m.State.Body, physics.Kind{Radius: 8, Gravity: 400, Bounce: 0.3}
		}, nil)
	})
	s := open(t, game.Type{Flat: side, Schema: game.Schema{play}}, gametest.WiFi(), []collision.Collider{rect(-50, 0, 400, 16), rect(200, -99, 16, 99)})
	ball := s.Game.On(s.Game.Spawn(ecs.With(components.At(60, -50, 0))))
	play.Add(ball, piece{Ball: true})
	s.entity = s.player.Player.Spawn(0, ecs.With(components.At(0, -30, 0)))
	play.Drive(s.Game.On(s.entity), piece{})
	var in flat.Input
	bot.PredictSet(s.player.Client, play, func(*bot.Entity, piece) flat.Input { return in })
	s.Run(2 * time.Second)
	in.X, s.corrections = 1, 0
	s.Run(4 * time.Second)
	for _, c := range []*gametest.Client{s.player, s.watcher} {
		near(t, "the ball's distance from the corner", r3.Norm(r3.Sub(c.Entity(ball.Entity()).Drawn().Position, at(192, -8))), 0, 0.2)
	}
	s.undisturbed()
}

func TestATiledMapsFloorsAreOneWay(t *testing.T) {
	const tiles = `<map width="1" height="5" tilewidth="16" tileheight="16">
	 <tileset firstgid="1" name="floors">
	  <tile id="0"><properties><property name="collides" type="bool" value="true"/></properties></tile>
	  <tile id="1"><properties><property name="oneWay" type="bool" value="true"/><property name="noDrop" type="bool" value="true"/></properties></tile>
	  <tile id="2"><properties><property name="oneWay" type="bool" value="true"/></properties></tile>
	 </tileset>
	 <layer name="ground" width="1" height="5"><data encoding="csv">3,3,2,0,1</data></layer>
	</map>`
	var colliders []collision.Collider
	for _, c := range level.MustLoad(fstest.MapFS{"tower.tmx": {Data: []byte(tiles)}}, "tower.tmx").Solids().All() {
		colliders = append(colliders, c)
	}
	for kind, start := range kinds {
		s := open(t, game.Type{Flat: side}, gametest.WiFi(), colliders)
		var in flat.Input
		start(s, at(8, 64), character.Config{JumpSpeed: 170}, func() flat.Input { return in })
		for i, move := range []struct {
			flat.Input
			y float64
		}{{flat.Input{}, 64}, {flat.Input{Jump: true}, 32}, {flat.Input{Drop: true}, 32}, {flat.Input{Jump: true}, 0}, {flat.Input{Drop: true}, 32}} {
			in = move.Input
			s.Run(1500 * time.Millisecond)
			near(t, fmt.Sprintf("%s: y after move %d", kind, i), s.seen().Y, move.y, 0.1)
		}
		s.undisturbed()
	}
}

func TestPushesAndFreezes(t *testing.T) {
	for kind, start := range kinds {
		t.Run(kind, func(t *testing.T) {
			s := open(t, game.Type{Flat: above}, gametest.WiFi(), []collision.Collider{rect(-50, 40, 100, 16)})
			start(s, at(0, 0), character.Config{}, still)
			s.Game.Freeze(s.entity)
			s.Run(time.Second / 2)
			s.Game.Push(s.entity, at(0, 600))
			s.Run(time.Second)
			near(t, "y after a push into a wall", s.seen().Y, 40-6.4, 0.1)
			s.blameless()

			s = open(t, game.Type{Flat: side}, gametest.WiFi(), []collision.Collider{rect(-50, 0, 100, 16)})
			start(s, at(0, 0), character.Config{}, still)
			s.Run(time.Second / 2)
			s.Game.Push(s.entity, at(0, -200))
			top := 0.0
			s.Until(time.Second, func() bool {
				top = min(top, s.seen().Y)
				return top < -49
			})
			s.Game.Freeze(s.entity)
			s.Run(time.Second)
			near(t, "y after a frozen fall", s.seen().Y, 0, 0.1)
			s.blameless()
		})
	}
}

func TestInterestIsAlongXAndY(t *testing.T) {
	s := open(t, game.Type{Flat: above, Interest: game.Interest{Radius: 200}}, gametest.Broadband(), nil)
	s.own(at(0, 0), scripts.SpeedLimit{Max: 1000}, going(at(0, 500)))
	first, last := s.Game.Spawn(ecs.With(components.At(0, 0, 0))), s.Game.Spawn(ecs.With(components.At(0, 1000, 0)))
	for _, want := range [][2]bool{{true, false}, {false, false}, {false, true}} {
		s.Run(time.Second / 10)
		if got := [2]bool{s.player.Entity(first) != nil, s.player.Entity(last) != nil}; got != want {
			t.Errorf("at %v it sees %v, want %v", s.transform().Position, got, want)
		}
		s.Run(900 * time.Millisecond)
	}
}

func TestShotsFollowTheRoom(t *testing.T) {
	trigger := game.NewTrigger("fire")
	for f, want := range map[game.Flat]r3.Vec{above: at(300-6.4, 0), side: at(300-6.4, -24+10*0.54/2)} {
		s := open(t, game.Type{Flat: f, Schema: game.Schema{trigger}}, gametest.WiFi(), nil)
		s.own(at(0, 0), scripts.SpeedLimit{}, going(r3.Vec{}))
		target := s.Game.Spawn(ecs.With(components.At(300, 0, 0)), ecs.With(components.BodyHitbox(character.Config{}, f)))
		var hit game.Hit
		weapon := scripts.Weapon{Trigger: trigger, OnHit: func(_ *scripts.Shot, h game.Hit) { hit = h }}
		if f.Side {
			weapon.Gravity = 10
		}
		s.Game.Attach(s.entity, weapon)
		s.Run(time.Second)
		bot.Ask(s.player.Entity(s.entity), trigger.Fire, game.Aim{Direction: r3.Vec{X: 1, Z: 0.3}, Shot: 1})
		s.Run(time.Second)
		if hit.Entity != target || r3.Norm(r3.Sub(hit.Point, want)) > 0.1 {
			t.Errorf("in %+v the hit is %+v, want one at %v", f, hit, want)
		}
	}
}

func TestGuessesGoOnAlongYAndFallDownTheScreen(t *testing.T) {
	// Each path is for a time in seconds. A guess of 400 ms keeps its pace for 200.
	for f, path := range map[game.Flat]func(t float64) r3.Vec{
		above: func(t float64) r3.Vec { return at(0, 200*t) },
		side:  func(t float64) r3.Vec { return at(100*t, 200*t*t) },
	} {
		s := open(t, game.Type{Flat: f, Extrapolate: 400 * time.Millisecond}, gametest.Broadband(), nil)
		e := s.Game.On(s.Game.Spawn(ecs.With(components.At(0, 0, 0))))
		e.OnUpdate(0, func() { e.Transform().Position = path(s.Game.Now().Seconds()) })
		s.Run(2 * time.Second)
		s.player.Stall(time.Second)
		s.Run(900 * time.Millisecond)
		drawn := s.player.Entity(e.Entity())
		want := path(float64(s.player.Tick())/60 + 0.3)
		near(t, "the distance from where the guess should end", r3.Norm(r3.Sub(drawn.Drawn().Position, want)), 0, 3)
	}
}

func TestAVolumeSensesAFlatBody(t *testing.T) {
	for f, y := range map[game.Flat]float64{above: -6, side: -28} {
		var floor []collision.Collider
		if f.Side {
			floor = append(floor, rect(-20, 0, 400, 4))
		}
		s := open(t, game.Type{Flat: f}, gametest.Broadband(), floor)
		s.walk(at(0, 0), character.Config{}, func() flat.Input { return flat.Input{X: 1} })
		var met []float64
		for _, bottom := range []float64{y, y - 1} {
			s.Game.AddVolume(rect(100, bottom-10, 0.5, 10)).OnEnter(func(ecs.Entity) { met = append(met, bottom) })
		}
		s.Run(2 * time.Second)
		if len(met) != 1 || met[0] != y {
			t.Errorf("in %+v it met the volumes that end at %v, want only the one at %v", f, met, y)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for f, script := range map[game.Flat]game.Script{above: scripts.Platformer{}, side: scripts.Character{}, {}: scripts.TopDown{}} {
		s := open(t, game.Type{Flat: f}, gametest.Broadband(), nil)
		func() {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, "Flat") {
					t.Errorf("%T in %+v panicked with %q", script, f, message)
				}
			}()
			s.Game.Attach(s.Game.Spawn(ecs.With(components.At(0, 0, 0))), script)
		}()
	}
}
