package main

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/gametest"
)

// A town is a whole server in simulated time.
type town struct {
	*gametest.Server
	t *testing.T
}

func inTown(t *testing.T, test func(town)) {
	synctest.Test(t, func(t *testing.T) { test(town{gametest.Serve(t, umpire.Config{}, village, crypt), t}) })
}

// A player is a client who walks as the page does, along a route.
type player struct {
	*gametest.Client
	town
	user  string
	route []r3.Vec
}

// arrive has someone join the village with some items in their save.
func (s town) arrive(user string, items Items, options ...gametest.JoinOption) *player {
	if items != nil {
		gametest.PutSave(s.Store, profile, user, Profile{Name: user, Items: items})
	}
	p := &player{town: s, user: user}
	p.Client = s.Join(bot.Options{Type: "village"}, append(options, gametest.As(user, nil))...)
	steer := func() {
		p.route = nil
		p.OnStep(p.step)
	}
	steer()
	p.OnMove(steer)
	return p
}

func (p *player) step(dt float64) {
	if len(p.route) == 0 || len(p.Controlled()) == 0 || p.body().Frozen() {
		return
	}
	control := p.body().Control()
	way := along(bearing(control.Position, p.route[0]), 1)
	state := flat.State{Position: control.Position, Velocity: control.Velocity}
	flat.TopDown(walker, p.Level(), &state, flat.Input{X: float32(way.X), Y: float32(way.Y)}, dt)
	control.Position, control.Velocity = state.Position, state.Velocity
	if distance(state.Position, p.route[0]) < 2 {
		p.route = p.route[1:]
	}
}

func (p *player) body() *bot.Entity { return p.Controlled()[0] }
func (p *player) at() r3.Vec        { return p.body().Control().Position }
func (p *player) bag() Items        { return bot.Get(p.body(), bag) }
func (p *player) saved() Items      { return gametest.Saved(p.Store, profile, p.user).Items }
func (p *player) world() *world     { return ecs.Resource[world](p.Player.Room().World()) }
func (p *player) hero() *hero       { return p.world().heroOf(p.Player) }

// sees returns the nearest entity that passes a test, or nil.
func (p *player) sees(wanted func(*bot.Entity) bool) (nearest *bot.Entity) {
	for _, e := range p.Entities() {
		if wanted(e) && (nearest == nil || distance(p.at(), e.Drawn().Position) < distance(p.at(), nearest.Drawn().Position)) {
			nearest = e
		}
	}
	return nearest
}

func drawnAs(picture string) func(*bot.Entity) bool {
	return func(e *bot.Entity) bool { return bot.Get(e, sprite) == picture && e.Parent().IsZero() }
}

// place puts a player's hero somewhere in their room.
func (p *player) place(at r3.Vec) {
	p.world().Teleport(p.hero().Entity(), at)
	p.Run(time.Second / 4)
}

func (p *player) headFor(to r3.Vec) { p.route, _ = p.world().grid.Path(p.at(), to) }

func (p *player) walkTo(to r3.Vec) {
	p.headFor(to)
	p.Until(time.Minute, func() bool { return distance(p.at(), to) < 20 })
	p.route = nil
	p.Run(time.Second / 2)
}

func (p *player) takeTheDoor() {
	from := p.RoomType()
	door := p.world().ground.Markers("door")[0].Position
	p.headFor(door)
	p.route = append(p.route, door)
	p.Until(time.Minute, func() bool { return p.RoomType() != from && len(p.Controlled()) > 0 })
}

// done waits for a call's answer, and returns the reason if it was refused.
func (s town) done(reply *bot.Reply[struct{}]) string {
	s.Until(5*time.Second, func() bool { return reply.Done })
	if refusal, refused := errors.AsType[*bot.Error](reply.Err); refused {
		return refusal.Message
	}
	return ""
}
