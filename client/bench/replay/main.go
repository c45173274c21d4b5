// Command replay has eight bots chase the kart game's ball. It prints what one of them receives, presses and draws
// in each frame, as JSON, for replay.js to play to the SDK in Chromium.
package main

import (
	"encoding/json"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/arena"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/step"
)

const (
	karts  = 8
	length = 20 * time.Second
	// delay is the recorded bot's, each way. With it a sync is followed by a replay of just over 30 ticks.
	delay = 220 * time.Millisecond
)

var play = game.NewSet("play", rules.Step)

// A member is a kart or the ball.
type member rules.State

func (m member) Attach(s *game.Scope) {
	s.Transform().Position, s.Transform().Rotation = m.Position, m.Rotation
	if m.Ball {
		play.Add(s, rules.State(m))
	} else {
		play.Drive(s, rules.State(m))
	}
}

func setup(r *game.Room) {
	r.Attach(r.Spawn(ecs.With(components.At(0, 0, 0))), member(arena.CentreSpot()))
	seats := 0
	r.OnJoin(func(p *game.Player) {
		r.Attach(p.Spawn(0, ecs.With(components.At(0, 0, 0))), member(arena.KickOff(seats%2, seats/2)))
		seats++
	})
}

// A frame is one of the recorded bot's.
type frame struct {
	Ms       float64       `json:"ms"`
	Messages [][]byte      `json:"messages"`
	Inputs   []rules.Input `json:"inputs"`
	Effects  int           `json:"effects"`
	Ball     r3.Vec        `json:"ball"`  // as drawn
	Ticks    float64       `json:"ticks"` // from the last sync to what is drawn
}

func ballOf(c *bot.Client) *bot.Entity {
	for _, e := range c.Entities() {
		if state, _ := bot.Member(e, play); state.Ball {
			return e
		}
	}
	return nil
}

func chase(c *bot.Client, kart rules.State, team int) rules.Input {
	if ball := ballOf(c); ball != nil {
		return rules.Chase(kart, ball.Drawn().Position, team)
	}
	return rules.Input{}
}

func record(pitch game.Type) (frames []frame) {
	room := gametest.Open(nil, pitch, gametest.WithSeed(1))
	for seat := range karts - 1 {
		c := room.Join()
		bot.PredictSet(c.Client, play, func(_ *bot.Entity, kart rules.State) rules.Input { return chase(c.Client, kart, seat%2) })
	}
	var f frame
	c := room.Join(gametest.Over(gametest.Link{Delay: delay}), gametest.Before(func(c *gametest.Client) {
		c.Hidden = true // so that its first frame is recorded
		c.OnReceive = func(msg []byte) { f.Messages = append(f.Messages, slices.Clone(msg)) }
		bot.PredictSet(c.Client, play, func(_ *bot.Entity, kart rules.State) rules.Input {
			f.Inputs = append(f.Inputs, chase(c.Client, kart, 1))
			return f.Inputs[len(f.Inputs)-1]
		})
	}))
	c.OnEffect(func(step.Effect) { f.Effects++ })
	c.Hidden = false
	for room.Elapsed() < length {
		room.Step()
		f.Ms = room.Elapsed().Seconds() * 1000
		if ball := ballOf(c.Client); ball != nil {
			f.Ball, f.Ticks = ball.Drawn().Position, ball.DrawnTick()-float64(c.Tick())
		}
		frames, f = append(frames, f), frame{}
	}
	return frames
}

func main() {
	pitch := game.Type{Name: "pitch", Schema: game.Schema{play}, Level: arena.Level, Setup: setup}
	// This is where `umpire gen` learns of the type.
	if _, err := umpire.NewServer(umpire.Config{}, pitch); err != nil {
		log.Fatal(err)
	}
	download := httptest.NewRecorder()
	asset.Built.Find(arena.Level.Hash()).ServeHTTP(download, httptest.NewRequest(http.MethodGet, "/", nil))
	if err := json.NewEncoder(os.Stdout).Encode(map[string]any{"frames": record(pitch), "level": download.Body.Bytes()}); err != nil {
		log.Fatal(err)
	}
}
