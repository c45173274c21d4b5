package scripts_test

import (
	"fmt"
	"math/rand/v2"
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
	"github.com/umpire/umpire/validate"
)

var (
	meddledProp  = game.NewProp[int]("mood", game.Writable, game.TeamOnly)
	meddledRPC   = game.NewRPC[struct{}]("prod")
	meddledEvent = game.NewEvent[int]("ouch")
	meddledGun   = game.NewTrigger("gun")
)

// A meddler is a game whose every hook may do anything to anyone.
type meddler struct {
	*game.Room
	random *rand.Rand
	pawns  []ecs.Entity
	scopes []*game.Scope
	depth  int
}

const pawnRights = components.MayMove | components.MayWrite | components.MayDestroy

func pick[T any](random *rand.Rand, from []T) (chosen T) {
	if len(from) > 0 {
		chosen = from[max(len(from)-1-random.IntN(8), 0)]
	}
	return chosen
}

// meddle does something, once in so many times, and as often as not to the hook's own entity.
func (m *meddler) meddle(self ecs.Entity, odds int) {
	if m.depth > 3 || m.random.IntN(odds) != 0 {
		return
	}
	m.depth++
	defer func() { m.depth-- }()
	e, p := pick(m.random, m.pawns), pick(m.random, m.Players())
	if !self.IsZero() && m.random.IntN(2) == 0 {
		e = self
	}
	switch alive := m.World().Alive(e); m.random.IntN(12) {
	case 0:
		m.Despawn(e)
	case 1:
		m.Teleport(e, r3.Vec{X: m.random.Float64() * 9})
	case 2:
		if alive {
			m.Give(e, p, pawnRights)
		}
	case 3:
		m.Give(e, nil, 0)
	case 4:
		if s := pick(m.random, m.scopes); s != nil {
			s.Detach()
			m.equip(s.Entity())
		}
	case 5:
		if p != nil && m.random.IntN(8) == 0 {
			p.Kick("meddling")
		}
	case 6:
		m.Push(e, r3.Vec{X: 2})
	case 7:
		meddledEvent.SendTo(m.On(e), 1, p)
		meddledProp.Set(m.On(e), m.random.Int())
	case 8:
		if p != nil {
			p.SetTeam(components.Team(m.random.IntN(3)))
		}
	default:
		if p != nil {
			m.spawn(p)
		}
	}
}

func (m *meddler) spawn(p *game.Player) {
	e := p.Spawn(pawnRights, ecs.With(components.At(0, 0, 0)), ecs.With(components.Hitbox{Shape: collision.Sphere(2)}))
	m.pawns = append(m.pawns, e)
	m.equip(e)
}

func (m *meddler) equip(e ecs.Entity) {
	if equipped := m.On(e); equipped.Detached() || meddledGun.State.Has(equipped) {
		return
	}
	limit := scripts.SpeedLimit{}
	if m.random.IntN(2) == 0 {
		limit.Body = &character.Config{}
	}
	hit := func(_ *scripts.Shot, hit game.Hit) { m.meddle(e, 3) }
	weapon := scripts.Weapon{Trigger: meddledGun, Hitscan: m.random.IntN(2) == 0, OnFire: func(*scripts.Shot) { m.meddle(e, 9) }, OnHit: hit, OnWall: hit}
	m.scopes = append(m.scopes, m.Attach(e, weapon, limit, game.ScriptFunc(func(s *game.Scope) {
		s.OnStart(func() { m.meddle(e, 9) })
		s.OnDetach(func() { m.meddle(e, 3) })
		s.Every(time.Second/4, func() { m.meddle(e, 20) })
		s.ValidateMove(func(*validate.Move) validate.Result { m.meddle(e, 60); return validate.Pass })
		s.ValidateProperty(func(*validate.Property) validate.Result { m.meddle(e, 20); return validate.Pass })
		s.AfterWrite(func([]string) { m.meddle(e, 20) })
		meddledRPC.Handle(s, func(*game.Call, struct{}) error { m.meddle(e, 20); return nil })
	})))
}

func TestHooksMayDoAnythingFromInsideOneAnother(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { meddleWith(t, seed) })
	}
}

func meddleWith(t *testing.T, seed uint64) {
	schema := game.Schema{meddledProp, meddledRPC, meddledEvent, meddledGun}
	room := gametest.Open(t, game.Type{Name: "meddled", Schema: schema, Interest: game.Interest{Radius: 6}, ReconnectGrace: time.Second}, gametest.WithSeed(seed))
	m := &meddler{Room: room.Game, random: rand.New(rand.NewPCG(seed, 1))}
	m.Spawn(ecs.With(components.At(0, -1, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 900, Y: 2, Z: 900})}))
	m.OnJoin(m.spawn)
	for _, hook := range []func(func(*game.Player)){m.OnJoin, m.OnDrop, m.OnResume, m.OnLeave} {
		hook(func(*game.Player) { m.meddle(ecs.Entity{}, 1) })
	}
	m.OnRefusal(func(r game.Refusal) {
		if !r.Excused {
			t.Errorf("an honest player is blamed: %+v", r)
		}
		m.meddle(ecs.Entity{}, 9)
	})

	var clients []*gametest.Client
	var replies []*bot.Reply[struct{}]
	playing := true
	play := func(c *gametest.Client) {
		steps := 0
		c.OnStep(func(dt float64) {
			steps++
			for _, e := range c.Controlled() {
				if e.Control().Position.X += 4 * dt; playing && steps%10 == 0 {
					replies = append(replies, bot.Call(e, meddledRPC, struct{}{}))
					bot.Set(e, meddledProp, steps)
					bot.Ask(e, meddledGun.Fire, game.Aim{Direction: r3.Vec{X: 1}})
				}
			}
		})
	}
	for range 12 {
		switch c := pick(m.random, clients); {
		case len(m.Players()) < 3:
			clients = append(clients, room.Join(gametest.Over(gametest.WiFi()), gametest.Before(play)))
		case c.Err != nil:
			c.Resume()
		case m.random.IntN(3) == 0:
			c.Drop()
		}
		room.Run(time.Second / 2)
	}
	playing = false
	room.Run(time.Second)
	for _, reply := range replies {
		if !reply.Done {
			t.Fatal("a call was never answered")
		}
	}
	ecs.NewQuery[components.Owner](m.World()).Each(func(e ecs.Entity, owner *components.Owner) {
		if m.Player(owner.Player) == nil {
			t.Errorf("%v has outlived its owner", e)
		}
	})
}
