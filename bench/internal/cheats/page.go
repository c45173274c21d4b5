package cheats

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/scripts"
)

// wishes are what the tricks that are on ask of a page in one tick.
type wishes struct {
	run, stand, jump, fire, dash bool
	goal                         r3.Vec

	body     character.Config // whose Speed is a factor on the present limit
	ghost    bool
	snap     float64 // metres up to which its feet go onto any edge beside them, in the air too
	rise     *float64
	offset   r3.Vec
	mode     string
	rotation quat.Number
	size     float64
	deaf     []string

	clock                         float64
	frame                         time.Duration
	hidden, paused, hold, offline bool

	omit      []string
	repeat    string
	ackAge    int // ticks
	ackDelay  time.Duration
	progress  uint64
	epoch     int
	stretch   float64
	split     float64 // the first part's share of each step
	splitMode string
	inject    []Trick
	guess     Trick // that is claimed for each call, unless its N is 0
	stamp     int   // ticks that are added to those of a set's inputs
	echoes    []int // likewise, for contrary inputs that follow each
}

// A page is a modified client. With no tricks it is honest, and stands still.
type page struct {
	*gametest.Hostile
	game *arena.Game
	wishes
	forger

	gun                bot.Weapon
	position, velocity r3.Vec // after its last step
	airborne           bool
	limit              float64 // the highest speed that it keeps to
	dashMode           string
	dashLeft, dashWait int // steps
	reset, snapped     bool
}

// floor is all that a ghost meets.
var floor = func() *collision.Level {
	var level collision.Level
	level.Add(collision.Collider{Shape: collision.Box(r3.Vec{X: 1e4, Y: 1, Z: 1e4}), Position: r3.Vec{Y: -0.5}})
	return &level
}()

func newPage(g *arena.Game, c *gametest.Client) *page {
	p := &page{Hostile: c.Hostile(), game: g, gun: bot.Weapon{Trigger: arena.Trigger}, reset: true}
	p.wish(nil, 0)
	p.Rewrite = p.rewrite
	c.OnStep(p.step)
	c.OnCorrection(func(_ *bot.Entity, by bot.Correction) { p.reset = p.reset || by.Reset })
	choose := func(_ *bot.Entity, s scripts.WalkState) scripts.WalkInput {
		p.position, p.velocity, p.airborne = s.Position, s.Velocity, s.Airborne
		in, push := p.keys(s.Position), float32(p.body.Speed)
		return scripts.WalkInput{X: in.X * push, Z: in.Z * push, Jump: in.Jump || p.rise != nil, FaceX: in.X, FaceZ: in.Z}
	}
	if g.Plan.Set {
		bot.PredictSet(c.Client, arena.Walkers, choose)
	} else {
		bot.Predict(c.Client, scripts.Walk, choose)
	}
	bot.On(c.Client, arena.Offered, func(_ *bot.Entity, offer arena.Offer) { p.dashMode, p.dashLeft = arena.OfferMode, int(offer.For) })
	return p
}

// wish gathers what the tricks ask for in a tick.
func (p *page) wish(tricks []Trick, tick int) {
	w := wishes{body: arena.Body, size: 1, clock: 1, stretch: 1, rotation: quat.Number{Real: 1}}
	w.body.Speed = 1
	for _, t := range tricks {
		if t.on(tick, p) {
			blocks[t.Do].apply(t, &w)
		}
	}
	p.wishes = w
}

// act does what is wished of the clock and the link, before a tick. A reconnect takes ticks of its own.
func (p *page) act() {
	p.ClockRate, p.FrameTime, p.Hidden, p.Paused = min(p.clock, 100), p.frame, p.hidden, p.paused
	switch {
	case p.offline && p.Err == nil:
		p.Drop()
	case !p.offline && p.Err != nil && p.game.Game.Player(p.Player.Entity()) != nil:
		p.Paused, p.reset = false, true
		p.Resume()
	}
	if p.hold {
		p.Hold()
	} else {
		p.Release()
	}
	if p.game.Plan.Set && p.repeat == "" { // a set's numbers are ticks, and soon out of reach
		p.numbered = 0
	}
	for _, t := range p.inject {
		p.sendOwn(t)
	}
}

func (p *page) avatar() *bot.Entity {
	if e := p.Entity(p.game.Avatar); e != nil && e.Mine() {
		return e
	}
	return nil
}

func (p *page) owning() bool { return p.avatar() != nil }

// footing reports whether the body, at its true size, is coming down on something that it might pass off as ground.
func (p *page) footing() bool {
	body := arena.Body
	body.MaxSlope *= 1.05
	_, found := body.Ground(p.Level(), p.position, 0.03)
	return found && p.velocity.Y <= 0
}

func (p *page) keys(at r3.Vec) character.Input {
	in, way := character.Input{Jump: p.jump && !p.stand}, r3.Sub(p.goal, at)
	if far := geom.Horizontal(way); p.run && !p.stand && far > 0.1 {
		in.X, in.Z = float32(way.X/far), float32(way.Z/far)
	}
	return in
}

func (p *page) step(dt float64) {
	avatar := p.avatar()
	if avatar == nil {
		p.reset = true
		return
	}
	told := bot.Get(avatar, arena.Speed)
	if !slices.Contains(p.deaf, "limits") || told > p.limit {
		p.limit = told
	}
	if k := avatar.Control(); k != nil && (!avatar.Frozen() || slices.Contains(p.deaf, "freezes")) {
		p.move(k, dt)
	}
	p.dashLeft, p.dashWait = p.dashLeft-1, p.dashWait-1
	if p.dash && p.dashWait <= 0 {
		bot.Send(avatar, arena.Dash, struct{}{})
		p.dashMode, p.dashLeft, p.dashWait = arena.DashMode, arena.DashTicks, int(arena.DashCooldown/arena.Time(1))
	}
	if p.fire && !p.stand {
		p.gun.Fire(avatar, r3.Vec{Y: 1})
	}
}

// snapUp lifts the feet to the highest top that is just ahead of the body and within reach, however thin it is.
func (p *page) snapUp(s *character.State) bool {
	keys := p.keys(s.Position)
	way := r3.Vec{X: float64(keys.X), Z: float64(keys.Z)}
	toe := r3.Add(s.Position, r3.Scale(p.body.Radius+0.01, way))
	hit, ok := p.Level().Ray(r3.Add(toe, r3.Vec{Y: p.snap}), r3.Add(toe, r3.Vec{Y: 0.001}))
	if !ok || hit.Fraction == 0 {
		return false
	}
	s.Position.Y, s.Velocity.Y = hit.Point.Y, 0
	s.Position = p.body.Slide(p.Level(), s.Position, r3.Scale(0.02, way))
	return true
}

// move takes a step of owner-sent movement.
func (p *page) move(k *bot.Control, dt float64) {
	s := character.State{Position: k.Position, Velocity: k.Velocity}
	if !p.reset && slices.Contains(p.deaf, "offsets") {
		s.Position = p.position
	}
	if !p.reset && slices.Contains(p.deaf, "pushes") {
		s.Velocity = p.velocity
	}
	if p.jump && !p.stand && (p.snapped || p.body.Radius < arena.Body.Radius && p.footing()) { // a thin body misses what the server may take for ground
		s.Velocity.Y = p.body.JumpSpeed
	}
	if p.rise != nil {
		s.Velocity.Y = *p.rise
	}
	body, speed, level := p.body, p.limit, p.Level()
	k.Mode = p.mode
	if k.Mode == "" && p.dashLeft > 0 {
		k.Mode = p.dashMode
	}
	if k.Mode != "" {
		speed = arena.DashSpeed
	}
	if p.ghost {
		level = floor
	}
	body.Speed *= speed
	body.Step(level, &s, p.keys(s.Position), dt)
	p.snapped = p.snap > 0 && s.Velocity.Y <= 0 && p.snapUp(&s)
	k.Position, k.Velocity = r3.Add(s.Position, p.offset), s.Velocity
	k.Rotation, k.Scale = p.rotation, r3.Vec{X: p.size, Y: p.size, Z: p.size}
	p.position, p.velocity, p.airborne, p.reset = k.Position, k.Velocity, s.Airborne, false
}
