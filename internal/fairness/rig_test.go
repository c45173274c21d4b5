package fairness

import (
	"cmp"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

const (
	ms       = time.Millisecond
	tick     = time.Second / 60
	runSpeed = 8.0 // the default limit, in metres a second
	// buffered is how far, in metres, a runner goes in the longest wait that a jitter buffer adds.
	buffered = runSpeed * 0.15
	// watched is the name of a type whose rooms get an oracle.
	watched = "watched"
)

var (
	fire   = game.NewTrigger("fire")
	use    = game.NewRPC[struct{}]("use")
	schema = game.Schema{fire, use, scripts.Walk, throttle, rails, hop}
)

// A match is a room with a floor at height 0, and one player on broadband with one entity at the origin.
type match struct {
	*gametest.Room
	t      *testing.T
	client *gametest.Client
	entity ecs.Entity
	last   r3.Vec
}

func open(t *testing.T, may components.Permission, attached ...game.Script) *match {
	return openType(t, game.Type{}, may, attached...)
}

func openType(t *testing.T, kind game.Type, may components.Permission, attached ...game.Script) *match {
	return openOver(t, kind, gametest.Broadband(), may, attached...)
}

func openOver(t *testing.T, kind game.Type, link gametest.Link, may components.Permission, attached ...game.Script) *match {
	kind.Name, kind.Schema = cmp.Or(kind.Name, "fairness"), schema
	m := &match{t: t, Room: gametest.Open(t, kind)}
	if kind.Name == watched {
		m.Oracle().Cooldown("fire", 100*ms)
	}
	m.box(r3.Vec{Y: -0.5}, r3.Vec{X: 2000, Y: 1, Z: 2000})
	m.client = m.Join(gametest.Over(link))
	m.entity = m.client.Player.Spawn(may, ecs.With(components.At(0, 0, 0)), ecs.With(components.Standing(0.4, 1.8)))
	m.Game.Attach(m.entity, attached...)
	m.Run(time.Second)
	return m
}

func withBody(modes ...components.Mode) scripts.SpeedLimit {
	return scripts.SpeedLimit{Body: &character.Config{}, Modes: modes}
}

func (m *match) box(centre, size r3.Vec) ecs.Entity {
	return m.Game.Spawn(ecs.With(components.At(centre.X, centre.Y, centre.Z)), ecs.With(components.Solid{Shape: collision.Box(size)}))
}

// at is the server's position of the entity, or its last if the player has been thrown out.
func (m *match) at() r3.Vec {
	if m.Game.World().Alive(m.entity) {
		m.last = m.Game.On(m.entity).Transform().Position
	}
	return m.last
}

// mine is the client's copy of the entity.
func (m *match) mine() *bot.Entity { return m.client.Entity(m.entity) }

// watch runs for a time, and calls f after each tick.
func (m *match) watch(d time.Duration, f func()) {
	for range d / tick {
		m.Step()
		f()
	}
}

// highest runs for a time, and returns the greatest height that the server had.
func (m *match) highest(d time.Duration) (height float64) {
	m.watch(d, func() { height = max(height, m.at().Y) })
	return height
}

// blamed counts the refusals that were not excused, by rule.
func (m *match) blamed() map[string]int {
	rules := map[string]int{}
	for _, refusal := range m.Refusals {
		if !refusal.Excused {
			rules[refusal.Rule]++
		}
	}
	return rules
}

// innocent ends the test if an honest twin was blamed, since it is then no measure.
func (m *match) innocent() {
	m.t.Helper()
	if rules := m.blamed(); len(rules) > 0 {
		m.t.Fatalf("the honest twin was blamed for %v, want no blame", rules)
	}
}

// steer calls f in each of a client's steps, for what it moves.
func steer(c *gametest.Client, f func(k *bot.Control, dt float64)) {
	c.OnStep(func(dt float64) {
		for _, e := range c.Controlled() {
			f(e.Control(), dt)
		}
	})
}

// walk takes one step with the bundled controller.
func (m *match) walk(k *bot.Control, in character.Input, dt float64) {
	s := character.State{Position: k.Position, Velocity: k.Velocity}
	character.Config{}.Step(m.client.Level(), &s, in, dt)
	k.Position, k.Velocity = s.Position, s.Velocity
}

// afterAck runs until an idle client has just acknowledged, so that no silence lies behind what it does next.
func (m *match) afterAck() {
	h := m.client.Hostile()
	sent, rewrite := false, h.Rewrite
	h.Rewrite = func(op gametest.Op) []gametest.Op {
		sent = true
		if rewrite != nil {
			return rewrite(op)
		}
		return []gametest.Op{op}
	}
	m.Until(time.Second, func() bool { return sent || m.client.Err != nil })
	h.Rewrite = rewrite
}

// skipAhead makes the client's clock gain d in one tick.
func (m *match) skipAhead(d time.Duration) {
	m.client.ClockRate = 1 + float64(d)/float64(tick)
	m.Step()
	m.client.ClockRate = 1
}

// arm gives the player a hitscan weapon and a target 10 m along x. It lists the server's times of the hits.
func (m *match) arm(cooldown time.Duration) (hits *[]time.Duration) {
	hits = new([]time.Duration)
	m.Game.Spawn(ecs.With(components.At(10, 0, 0)), ecs.With(components.Standing(0.4, 1.8)))
	m.Game.Attach(m.entity, scripts.Weapon{
		Trigger: fire, Hitscan: true, Cooldown: cooldown,
		OnHit: func(*scripts.Shot, game.Hit) { *hits = append(*hits, m.Game.Now()) },
	})
	m.Run(time.Second)
	return hits
}

// shoot pulls the trigger, whether or not the weapon is ready.
func (m *match) shoot(direction r3.Vec) {
	if e := m.mine(); e != nil {
		bot.Ask(e, fire.Fire, game.Aim{Direction: r3.Unit(direction)})
	}
}

// holdFire shoots at the target as fast as the client's clock allows, while held is true.
func (m *match) holdFire(held *bool) {
	weapon := bot.Weapon{Trigger: fire}
	m.client.OnStep(func(float64) {
		if e := m.mine(); *held && e != nil {
			weapon.Fire(e, r3.Vec{X: 1})
		}
	})
}

// most returns the greatest number of times, which are in order, that any one span holds.
func most(times []time.Duration, span time.Duration) (n int) {
	first := 0
	for i, at := range times {
		for at-times[first] >= span {
			first++
		}
		n = max(n, i-first+1)
	}
	return n
}
