package scripts_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// A staircase is a room with steps that rise along x from 0 to a landing, and a player before them.
type staircase struct {
	*gametest.Room
	client             *gametest.Client
	scope              *game.Scope
	steps, rise, tread float64
	highest            float64 // that the server has had the player
	corrections        int
}

func openStairs(t *testing.T, link gametest.Link, steps, rise, tread float64) *staircase {
	s := &staircase{Room: gametest.Open(t, game.Type{Name: "stairs", Schema: game.Schema{scripts.Walk}}), steps: steps, rise: rise, tread: tread}
	s.Oracle()
	solidBox(s.Game, r3.Vec{Y: -0.5}, r3.Vec{X: 200, Y: 1, Z: 200})
	for i := 0.0; i < steps; i++ {
		solidBox(s.Game, r3.Vec{X: i*tread + 25, Y: (i + 0.5) * rise}, r3.Vec{X: 50, Y: rise, Z: 200})
	}
	s.client = s.Join(gametest.Over(link))
	s.scope = s.Game.On(s.client.Player.Spawn(0, ecs.With(components.At(-2, 0, 0))))
	s.scope.OnUpdate(0, func() { s.highest = max(s.highest, s.scope.Transform().Position.Y) })
	s.client.OnCorrection(func(*bot.Entity, bot.Correction) { s.corrections++ })
	return s
}

// send has the player send the positions that some physics gives.
func (s *staircase) send(limit scripts.SpeedLimit, physics func(k *bot.Control, dt float64)) {
	s.Game.Give(s.scope.Entity(), s.client.Player, components.MayMove)
	s.Game.Attach(s.scope.Entity(), limit)
	s.client.OnStep(func(dt float64) {
		for _, e := range s.client.Controlled() {
			physics(e.Control(), dt)
		}
	})
}

// under returns the height of the stairs under a flat foot that reaches some metres ahead.
func (s *staircase) under(x, reach float64) float64 {
	return s.rise * min(max(math.Ceil((x+reach)/s.tread), 0), s.steps)
}

// shuttle returns the direction that goes up the stairs and down again, and counts the turns.
func (s *staircase) shuttle(turns *int) func(x float64) float64 {
	return func(x float64) float64 {
		if *turns%2 == 0 && x > s.steps*s.tread+1 || *turns%2 == 1 && x < -1.5 {
			*turns++
		}
		return float64(1 - *turns%2*2)
	}
}

func TestStairsCostNoRefusalOrCorrection(t *testing.T) {
	links := map[string]gametest.Link{"broadband": gametest.Broadband(), "wifi": gametest.WiFi(), "mobile": gametest.Mobile()}
	for _, c := range []struct {
		physics, link      string
		steps, rise, tread float64
		stick              character.Input
		limit              scripts.SpeedLimit
		body               character.Config
	}{
		{physics: "inputs", link: "mobile", steps: 10, rise: 0.18, tread: 0.28, stick: character.Input{X: 1}},
		{physics: "inputs", link: "wifi", steps: 10, rise: 0.3, tread: 0.2, stick: character.Input{X: 0.5, Z: 0.5}},
		{physics: "controller", link: "broadband", steps: 10, rise: 0.18, tread: 0.28, stick: character.Input{X: 1}},
		{physics: "controller", link: "wifi", steps: 10, rise: 0.18, tread: 0.28, stick: character.Input{X: 0.2}},
		{physics: "controller", link: "mobile", steps: 10, rise: 0.18, tread: 0.15, stick: character.Input{X: 0.7, Z: 0.7}},
		{physics: "controller", link: "wifi", steps: 10, rise: 0.18, tread: 0.28, stick: character.Input{X: 0.6, Jump: true}},
		{physics: "controller", link: "mobile", steps: 20, rise: 0.3, tread: 0.14, stick: character.Input{X: 1}},
		{physics: "controller", link: "wifi", steps: 10, rise: 0.3, tread: 0.3, stick: character.Input{X: 1}, body: character.Config{JumpSpeed: 0.01}},
		{physics: "controller", link: "wifi", steps: 10, rise: 0.18, tread: 0.28, stick: character.Input{X: 1}, body: character.Config{Speed: 20}},
		{physics: "controller", link: "wifi", steps: 20, rise: 0.3, tread: 0.2, stick: character.Input{X: 0.9, Z: 0.3}, body: character.Config{Speed: 24, JumpSpeed: 4}},
		{physics: "controller", link: "wifi", steps: 20, rise: 0.3, tread: 0.15, stick: character.Input{X: 1}, body: character.Config{Speed: 40}},
		{physics: "controller", link: "wifi", steps: 20, rise: 0.3, tread: 0.3, stick: character.Input{X: 1}, body: character.Config{Speed: 40, JumpSpeed: 4}},
		{physics: "controller", link: "wifi", steps: 4, rise: 0.7, tread: 0.6, stick: character.Input{X: 1}, body: character.Config{StepHeight: 0.7}},
		{physics: "flat foot", link: "mobile", steps: 10, rise: 0.18, tread: 0.28, stick: character.Input{X: 1}},
		{physics: "flat foot", link: "wifi", steps: 10, rise: 0.3, tread: 0.5, stick: character.Input{X: 0.3}},
		{physics: "flat foot", link: "wifi", steps: 10, rise: 0.1, tread: 0.3, stick: character.Input{X: 0.3}},
		{physics: "flat foot", link: "wifi", steps: 10, rise: 0.18, tread: 0.3, stick: character.Input{X: 0.3, Jump: true}},
		{physics: "flat foot", link: "mobile", steps: 10, rise: 0.3, tread: 0.6, stick: character.Input{X: 0.5}, limit: scripts.SpeedLimit{Up: 3, Down: 3}},
	} {
		t.Run(fmt.Sprint(c.physics, c.steps, c.rise, c.tread, c.stick), func(t *testing.T) {
			s, turns := openStairs(t, links[c.link], c.steps, c.rise, c.tread), 0
			way := s.shuttle(&turns)
			keys := func(x float64) character.Input {
				sign := float32(way(x))
				return character.Input{X: c.stick.X * sign, Z: c.stick.Z * sign, Jump: c.stick.Jump}
			}
			c.limit.Body = &c.body
			switch c.physics {
			case "inputs":
				s.Game.Attach(s.scope.Entity(), scripts.Character{Config: c.body})
				bot.Predict(s.client.Client, scripts.Walk, func(_ *bot.Entity, state scripts.WalkState) scripts.WalkInput {
					in := keys(state.Position.X)
					return scripts.WalkInput{X: in.X, Z: in.Z}
				})
			case "controller":
				s.send(c.limit, func(k *bot.Control, dt float64) {
					state := character.State{Position: k.Position, Velocity: k.Velocity}
					c.body.Step(s.client.Level(), &state, keys(k.Position.X), dt)
					k.Position, k.Velocity = state.Position, state.Velocity
				})
			default:
				s.send(c.limit, func(k *bot.Control, dt float64) {
					p, stood := &k.Position, k.Position.Y == s.under(k.Position.X, 0.4)
					p.X += 8 * float64(keys(p.X).X) * dt
					if stood && c.stick.Jump {
						k.Velocity.Y, stood = 9, false
					}
					p.Y += (k.Velocity.Y - 25*dt/2) * dt
					k.Velocity.Y -= 25 * dt
					if ground := s.under(p.X, 0.4); stood || p.Y <= ground {
						p.Y, k.Velocity.Y = ground, 0
					}
				})
			}
			s.Run(12 * time.Second)
			if turns < 2 || s.highest < c.steps*c.rise-0.002 || s.corrections > 0 || len(s.Refusals) > 0 {
				t.Errorf("%d turns, up to %.3f m, with %d corrections and the refusals %+v", turns, s.highest, s.corrections, s.Refusals[:min(len(s.Refusals), 2)])
			}
		})
	}
}

func TestABodyMayLandAndTakeAHighStepInOneTick(t *testing.T) {
	s, body := openStairs(t, gametest.Link{}, 1, 1, 1), character.Config{Radius: 0.3, StepHeight: 1.05, JumpSpeed: 5}
	s.Game.Teleport(s.scope.Entity(), r3.Vec{X: -0.3})
	step := 0
	s.send(scripts.SpeedLimit{Body: &body}, func(k *bot.Control, dt float64) {
		step++ // it presses on the step from a jump that is too low
		state := character.State{Position: k.Position, Velocity: k.Velocity}
		body.Step(s.client.Level(), &state, character.Input{X: float32(min(step/15, 1)), Jump: step == 10}, dt)
		k.Position, k.Velocity = state.Position, state.Velocity
	})
	s.Run(time.Second)
	if math.Abs(s.highest-1) > 0.002 || len(s.Refusals) > 0 {
		t.Errorf("it got to %.3f m, with the refusals %+v", s.highest, s.Refusals)
	}
}

// The cheat claims each height that a flat foot would have, whatever became of its last claim.
func TestStepsLetNoOwnerUpAWall(t *testing.T) {
	for name, c := range map[string]struct {
		steps, rise, tread float64
		body               character.Config
		most               float64
	}{
		"ledges thinner than a foot": {40, 0.25, 0.04, character.Config{}, 1.65},
		"a ledge past a jump":        {1, 1.85, 1, character.Config{}, 1.65},
		"a step that is too high":    {1, 0.4, 1, character.Config{JumpSpeed: 0.01}, 0.03},
		"no StepHeight":              {10, 0.36, 0.6, character.Config{JumpSpeed: 0.01, StepHeight: -1}, 0.03},
	} {
		for _, reach := range []float64{0.4, 0.35, 0.3} {
			t.Run(fmt.Sprint(name, reach), func(t *testing.T) {
				s, tick := openStairs(t, gametest.Link{}, c.steps, c.rise, c.tread), 0
				s.send(scripts.SpeedLimit{Body: &c.body}, func(k *bot.Control, dt float64) {
					tick++
					state := character.State{Position: k.Position, Velocity: k.Velocity}
					c.body.Step(s.client.Level(), &state, character.Input{X: 1, Jump: tick > 200}, dt)
					k.Position, k.Velocity = state.Position, state.Velocity
					if up := s.under(k.Position.X+0.04, 0.4); k.Velocity.Y <= 0 && up > k.Position.Y && tick%3 == 0 {
						k.Position.X, k.Position.Y, k.Velocity.Y = k.Position.X+0.44-reach, up, 0
					}
				})
				s.Run(7 * time.Second)
				if s.highest > c.most || len(s.Refusals) == 0 {
					t.Errorf("it got to %.3f m, with %d refusals", s.highest, len(s.Refusals))
				}
			})
		}
	}
}

// A fast body may climb several steps in one move. The cheat claims their height at a wall, with no treads on the way.
func TestOneMoveClimbsSeveralStepsOnlyWhereThereAreSome(t *testing.T) {
	for speed, wall := range map[float64]float64{20: 0.58, 40: 0.9} {
		for _, from := range []float64{-0.45, -0.5, -0.6} {
			s, tick := openStairs(t, gametest.Link{}, 1, wall, 1), 0
			s.Game.Teleport(s.scope.Entity(), r3.Vec{X: from})
			s.send(scripts.SpeedLimit{Body: &character.Config{Speed: speed, JumpSpeed: 0.01}}, func(k *bot.Control, _ float64) {
				tick++
				if tick == 30 {
					k.Position = r3.Vec{X: -0.28, Y: wall - 0.4 + math.Sqrt(0.4*0.4-0.28*0.28)} // on the edge
				}
			})
			s.Run(time.Second)
			if s.highest > 0.03 {
				t.Errorf("at %v m/s from %v it got to %.3f m", speed, from, s.highest)
			}
		}
	}
}

// Stairs as steep as a ladder would give 19 m/s to an owner who took a step in every move.
func TestStepsAreNoWayPastTheLimitOnRising(t *testing.T) {
	s := openStairs(t, gametest.Link{}, 150, 0.3, 0.13)
	s.Game.Teleport(s.scope.Entity(), r3.Vec{X: -0.41})
	s.send(scripts.SpeedLimit{Body: &character.Config{}, Up: 4}, func(k *bot.Control, _ float64) {
		k.Position.X += 0.13
		k.Position.Y = s.under(k.Position.X, 0.4)
	})
	s.Run(2 * time.Second)
	if s.highest < 0.3 || s.highest > 4*2+0.35 {
		t.Errorf("it rose %.3f m in 2 s", s.highest)
	}
}
