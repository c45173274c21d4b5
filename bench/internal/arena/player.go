package arena

import (
	"math"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/scripts"
)

// longestFrame is the most time that a page runs steps for at once. A longer gap is skipped, and ends a dash.
const longestFrame = 500 * time.Millisecond

// Keys are what a player is doing, until they do something else.
type Keys struct {
	Run  bool   `json:"run,omitzero"` // toward Goal, and stop there
	Goal r3.Vec `json:"goal,omitzero"`
	Jump bool   `json:"jump,omitzero"`
	Fire bool   `json:"fire,omitzero"` // at the target that is in plain view, as it is drawn
	Dash bool   `json:"dash,omitzero"` // whenever the cooldown allows
}

// A Stride is the avatar's own movement in one of a player's steps, corrections left out.
type Stride struct {
	From, To r3.Vec
	Speed    float64 // the limit that the player kept to
	Airborne bool    // at its end
}

// A Player is the game's honest page, for either kind of movement. It acts only on what its client has been told.
type Player struct {
	*gametest.Client
	Keys Keys
	// OnMove, if set, gets each step that the player takes.
	OnMove func(Stride)

	game      *Game
	gun       bot.Weapon
	heading   float64
	steppedAt time.Duration
	control   *bot.Control
	owning    bool
	dashMode  string
	dashLeft  int // steps
	dashWait  int // steps
}

// Play has a client play the avatar whenever it is theirs.
func (g *Game) Play(c *gametest.Client) *Player {
	p := &Player{Client: c, game: g, gun: bot.Weapon{Trigger: Trigger}}
	c.OnStep(p.step)
	bot.Predict(c.Client, scripts.Walk, p.choose)
	c.OnCorrection(func(_ *bot.Entity, correction bot.Correction) {
		if correction.Reset { // which empties the claim to a mode
			p.dashLeft = 0
		}
	})
	bot.On(c.Client, Offered, func(e *bot.Entity, offer Offer) {
		// An offer that waited for a reconnect is stale, as its tick shows.
		if e.Mine() && c.Tick() <= uint64(offer.Tick)+uint64(g.Game.FramesPerSync()) {
			p.dashMode, p.dashLeft = OfferMode, int(offer.For)
		}
	})
	return p
}

func (p *Player) step(dt float64) {
	now := p.game.Elapsed()
	if now-p.steppedAt > longestFrame {
		p.dashLeft = 0
	}
	p.steppedAt = now
	avatar := p.Entity(p.game.Avatar)
	if avatar == nil || !avatar.Mine() {
		p.owning, p.dashLeft = false, 0
		return
	}
	cooldown := int(DashCooldown / Time(1))
	if !p.owning { // the last owner may just have dashed
		p.owning, p.dashWait = true, cooldown
	}
	k := avatar.Control()
	if k != p.control { // the call for a dash may have gone with the last link
		p.control, p.dashLeft = k, 0
	}
	if k != nil && !avatar.Frozen() {
		p.move(k, bot.Get(avatar, Speed), dt)
	}
	p.dashLeft = max(p.dashLeft-1, 0)
	// Calls follow the step's move, so the dash starts with the next.
	p.dashWait--
	if p.Keys.Dash && p.dashWait <= 0 {
		bot.Send(avatar, Dash, struct{}{})
		p.dashMode, p.dashLeft, p.dashWait = DashMode, DashTicks, cooldown
	}
	if target := p.Entity(p.game.Targets[1]); p.Keys.Fire && target != nil {
		p.gun.Fire(avatar, r3.Sub(target.Drawn().Position, r3.Add(avatar.Drawn().Position, r3.Vec{Y: 0.6})))
	}
}

func (p *Player) input(at r3.Vec) character.Input {
	in, way := character.Input{Jump: p.Keys.Jump}, r3.Sub(p.Keys.Goal, at)
	if p.Keys.Run && geom.Horizontal(way) > 0.5 {
		p.heading = math.Atan2(way.X, way.Z)
		x, z := math.Sincos(p.heading)
		in.X, in.Z = float32(x), float32(z)
	}
	return in
}

// move takes a step of owner-sent movement.
func (p *Player) move(k *bot.Control, speed, dt float64) {
	body, in := Body, p.input(k.Position)
	body.Speed, k.Mode = speed, ""
	if p.dashLeft > 0 {
		body.Speed, k.Mode = DashSpeed, p.dashMode
	}
	s := character.State{Position: k.Position, Velocity: k.Velocity}
	body.Step(p.Level(), &s, in, dt)
	if p.OnMove != nil {
		p.OnMove(Stride{k.Position, s.Position, body.Speed, s.Airborne})
	}
	k.Position, k.Velocity, k.Rotation = s.Position, s.Velocity, components.Yaw(p.heading)
}

// choose gives a step of input-driven movement its input.
func (p *Player) choose(_ *bot.Entity, s scripts.WalkState) scripts.WalkInput {
	keys := p.input(s.Position)
	in := scripts.WalkInput{X: keys.X, Z: keys.Z, Jump: keys.Jump, FaceX: keys.X, FaceZ: keys.Z}
	if p.OnMove != nil {
		after := s
		scripts.Walk.Step(p.Level(), &after, in, 1.0/TickRate)
		p.OnMove(Stride{s.Position, after.Position, s.Config.Speed, after.Airborne})
	}
	return in
}
