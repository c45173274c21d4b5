package delivery_test

import (
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// These are the changes that a match makes to its players and things.

// embody gives a player who has no body a flag, and then the body that their interest follows.
func (m *match) embody(p *player, seated *game.Player) {
	place := func() ecs.Part { return ecs.With(components.Transform{Position: m.somewhere()}) }
	p.flag = seated.Spawn(0, place())
	if p.follows {
		p.eye = seated.Spawn(0, place())
		seated.Follow(p.eye)
	} else {
		p.eye = seated.Spawn(components.MayMove, place())
	}
}

// eyeOf returns where a player sees from. With no body, that is where the last sync left them.
func (m *match) eyeOf(p *player) r3.Vec {
	if p.eye.IsZero() {
		return p.syncedAt
	}
	return m.Game.On(p.eye).Transform().Position
}

func (m *match) changeView(p *player) {
	r := m.Game
	switch roll := m.random.IntN(5); {
	case roll == 0 || p.eye.IsZero():
		m.met["a new body"]++
		r.Despawn(p.eye)
		r.Despawn(p.flag)
		m.embody(p, p.Player)
	case roll == 1 && !p.follows:
		m.met["a body given away"]++
		body := p.eye
		r.Despawn(p.flag)
		r.Give(body, nil, 0)
		r.Teleport(body, m.somewhere())
		r.After(time.Second, func() { r.Despawn(body) })
		p.eye = ecs.Entity{}
	case roll == 2:
		ecs.Set(r.World(), p.eye, components.Transform{Position: m.somewhere()})
	default:
		r.Teleport(p.eye, m.somewhere())
	}
}

// handOver passes a thing on within a tick, with its secrets changed between two events, and may then hide it.
func (m *match) handOver(e ecs.Entity, to *player) {
	m.met["a hand-over between two events"]++
	r := m.Game
	steps := []func(){
		func() { hand.Set(r.On(e), m.next()) },
		func() { m.send(e) },
		func() { hand.Set(r.On(e), m.next()) },
		func() { r.Give(e, to.Player, 0) },
		func() { m.send(e) },
		func() { r.Give(e, nil, 0) },
		func() { ecs.Set(r.World(), e, components.Groups{}) },
	}
	for _, step := range steps[:5+m.random.IntN(3)] {
		step()
		m.noteViews()
	}
}

func (m *match) changePlayer(p *player) {
	switch roll := m.random.IntN(100); {
	case roll < 30:
		group := pick(m, groups)
		p.subscribed[group] = !p.subscribed[group]
		if p.subscribed[group] {
			p.Player.Subscribe(group)
		} else {
			p.Player.Unsubscribe(group)
		}
	case roll < 40:
		p.Player.SetTeam(components.Team(m.random.IntN(3)))
	case roll < 50:
		m.changeView(p)
	case roll < 80:
		if p.Joined() {
			n := m.next()
			p.asked, p.replies = append(p.asked, n), append(p.replies, bot.Ask(p.Room(), echo, n))
		}
	case !p.steady:
		m.disturb(p)
	}
}

func (m *match) disturb(p *player) {
	span := time.Duration(m.random.IntN(3000)) * time.Millisecond
	switch roll := m.random.IntN(100); {
	case roll < 8:
		m.met["a kick"]++
		for _, e := range m.things { // so that the model need not follow what goes with them
			if m.Game.On(e).Owner() == p.Player {
				m.Game.Give(e, nil, 0)
				m.noteViews()
			}
		}
		if p.Err == nil && m.random.IntN(2) == 0 { // with syncs applied that the room has no word of
			p.Drop()
		}
		p.Player.Kick("out")
		p.kicked = true
	case p.Err != nil || roll < 14: // perhaps before the room has noticed anything
		m.met["a resume"]++
		if slices.ContainsFunc(p.replies, func(r *bot.Reply[int]) bool { return !r.Done }) {
			m.met["a call across a break"]++
		}
		p.Paused, p.wakeAt = false, 0
		p.Resume()
	case roll < 40:
		p.Stall(span)
	case roll < 60:
		p.wakeAt = m.Elapsed() + span
	default:
		p.Drop()
	}
}

func (m *match) changeThing(e ecs.Entity) {
	r, w := m.Game, m.Game.World()
	switch m.random.IntN(14) {
	case 0, 1:
		m.despawn(e)
	case 2:
		r.Give(e, pick(m, []*game.Player{pick(m, m.seated()).Player, nil}), 0)
	case 3, 4:
		var named components.Groups
		for range m.random.IntN(3) {
			named = append(named, pick(m, append([]string{components.Nearby, components.Everyone, components.Teammates}, groups...)))
		}
		ecs.Set(w, e, named)
	case 5:
		ecs.Set(w, e, components.Team(m.random.IntN(3)))
	case 6, 7, 8:
		pick(m, []*game.Prop[int]{health, hand, plan}).Set(r.On(e), m.next())
	case 9:
		pick(m, []*game.Prop[int]{health, hand, plan}).Delete(r.On(e))
	case 10:
		ecs.Get[armour](w, e).Dents = m.next()
	case 11:
		ecs.Set(w, e, components.Transform{Position: m.somewhere()})
	case 12:
		if r.On(e).Transform() != nil {
			r.Teleport(e, m.somewhere())
		}
	case 13:
		if m.random.IntN(2) == 0 {
			ecs.Remove[components.Transform](w, e)
		} else {
			ecs.Set(w, e, components.Precision{Position: pick(m, []float64{0.01, 0.001})})
		}
	}
}

func (m *match) despawn(e ecs.Entity) {
	for _, p := range m.seated() {
		if lost, seen := p.lostSight[e]; seen && !lost {
			last := m.stateFor(p, e)
			last.destroyed = true
			p.lastOwed[e] = last
		}
	}
	m.Game.Despawn(e)
	m.things = slices.DeleteFunc(m.things, func(other ecs.Entity) bool { return other == e })
}
