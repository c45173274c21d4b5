package ball

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/arena"
	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/step"
	"github.com/umpire/umpire/systems"
)

const (
	tickRate  = 60              // and the frames that each player draws in a second
	countdown = 3 * time.Second // from the last join until play and measuring begin
	cheering  = tickRate        // ticks of play from a goal until the kick-off
)

var karts = game.NewSet("karts", stampedStep)

type match struct {
	*gametest.Room
	ball    *game.Scope
	shown   ecs.Entity // what players draw as the ball
	players []*player
	playing bool

	goalAt   uint64   // the tick of a goal that has had no kick-off yet, or 0
	kickOffs []uint64 // their ticks, but for the first
	truth    []r3.Vec // the server's ball, by tick
	eye      eye      // on that
	ear      ear      // on the server's effects
	from, to int      // the ticks of play
}

type player struct {
	*gametest.Client
	kart *game.Scope

	eye         eye
	ear         ear
	round       int // the kick-offs that it has drawn
	frames      []frame
	leads       []float64 // in ticks
	corrections int
	bytes       int
}

// A frame is where a player drew the ball, and the server's tick which that stands for.
type frame struct {
	tick   float64
	round  int
	ball   r3.Vec
	popped bool
}

func play(t gametest.TB, o Options, players int) *match {
	m := &match{Room: gametest.Open(t, game.Type{Name: "ball", Schema: game.Schema{karts}, TickRate: tickRate, Level: arena.Level}, gametest.WithSeed(o.Seed))}
	r := m.Game
	m.ball = r.On(r.Spawn(placed(arena.CentreSpot())))
	karts.Add(m.ball, arena.CentreSpot())
	m.shown = m.ball.Entity()
	if o.Unpredicted {
		m.shown = r.Spawn(placed(arena.CentreSpot()))
	}
	m.ear = ear{}
	karts.OnEffect(r, func(e step.Effect) { m.ear.hear(e, 0) })
	r.OnUpdate(0, m.referee)
	r.AddSystem("truth", systems.Replication+1, func(*game.Room) { m.record() })
	for i := range players {
		m.join(o.Link, i%2, i/2)
	}
	m.Run(countdown)

	m.playing, m.from = true, int(r.Tick())
	for range int(o.Length.Seconds() * tickRate) {
		m.Step()
		for _, p := range m.players {
			m.watch(p)
		}
	}
	m.playing, m.to = false, int(r.Tick())
	m.Run(2 * time.Second) // so that the server reaches every tick that was drawn
	return m
}

func placed(s rules.State) ecs.Part {
	return ecs.With(components.Transform{Position: s.Position, Rotation: s.Rotation})
}

func (m *match) join(link gametest.Link, team, seat int) {
	p := &player{Client: m.Join(gametest.Over(link)), ear: ear{}}
	start := arena.KickOff(team, seat)
	p.kart = m.Game.On(p.Player.Spawn(0, placed(start)))
	karts.Drive(p.kart, start)
	m.players = append(m.players, p)

	bot.PredictSet(p.Client.Client, karts, func(e *bot.Entity, kart rules.State) rules.Input {
		if !m.playing {
			return rules.Input{}
		}
		drawn := e.Drawn()
		kart.Position, kart.Rotation = drawn.Position, drawn.Rotation
		return rules.Chase(kart, p.Entity(m.shown).Drawn().Position, team)
	})
	p.OnEffect(func(e step.Effect) { p.ear.hear(e, p.Entity(m.ball.Entity()).DrawnTick()) })
	p.OnCorrection(func(_ *bot.Entity, c bot.Correction) {
		if m.playing && !c.Reset {
			p.corrections++
		}
	})
	p.OnReceive = func(msg []byte) {
		if !m.playing {
			return
		}
		p.bytes += len(msg) + 2 // and a WebSocket frame's header
		if len(msg) > 125 {
			p.bytes += 2
		}
	}
}

func (m *match) referee() {
	r := m.Game
	if _, scored := arena.Scorer(m.ball.Transform().Position); scored && m.goalAt == 0 {
		m.goalAt = r.Tick()
	}
	if m.playing && m.goalAt != 0 && r.Tick() >= m.goalAt+cheering && r.Tick()%uint64(r.FramesPerSync()) == 0 {
		m.kickOff()
	}
	if m.shown != m.ball.Entity() {
		r.On(m.shown).Transform().Position = m.ball.Transform().Position
	}
}

// kickOff puts the ball a little off the spot, or bots would play the same point again and again.
func (m *match) kickOff() {
	r := m.Game
	m.goalAt, m.kickOffs = 0, append(m.kickOffs, r.Tick())
	m.eye.cut()
	reset := func(member *game.Scope, to rules.State) {
		r.Teleport(member.Entity(), to.Position)
		*karts.State(member) = to
	}
	spot := arena.CentreSpot()
	spot.Position.X, spot.Position.Z = 8*r.Rand().Float64()-4, 8*r.Rand().Float64()-4
	reset(m.ball, spot)
	if m.shown != m.ball.Entity() {
		r.Teleport(m.shown, spot.Position)
	}
	for i, p := range m.players {
		reset(p.kart, arena.KickOff(i%2, i/2))
	}
}

func (m *match) record() {
	at := m.ball.Transform().Position
	for uint64(len(m.truth)) <= m.Game.Tick() {
		m.truth = append(m.truth, at)
	}
	if m.playing {
		m.eye.see(at, r3.Vec{Y: math.Inf(1)})
	}
}

// roundAt returns how many kick-offs there have been by a tick.
func (m *match) roundAt(tick float64) int {
	n, _ := slices.BinarySearch(m.kickOffs, uint64(tick+1e-6)+1)
	return n
}

// watch takes a player's frame.
func (m *match) watch(p *player) {
	ball := p.Entity(m.shown)
	f := frame{tick: ball.DrawnTick(), ball: ball.Drawn().Position}
	f.round = m.roundAt(min(f.tick, float64(p.Tick())))
	if f.round != p.round {
		p.round = f.round
		p.eye.cut()
	}
	f.popped = p.eye.see(f.ball, p.Entity(p.kart.Entity()).Drawn().Position)
	p.frames, p.leads = append(p.frames, f), append(p.leads, f.tick-float64(m.Game.Tick()))
}

// errors returns how far each frame's ball was from the server's. Those past a kick-off that the player had yet to hear of are left out.
func (m *match) errors(p *player) (metres []float64) {
	for _, f := range p.frames {
		before, fraction := math.Modf(f.tick)
		if m.roundAt(before+1) == f.round {
			metres = append(metres, r3.Norm(r3.Sub(f.ball, geom.Lerp(m.truth[int(before)], m.truth[int(before)+1], fraction))))
		}
	}
	return metres
}

// falsePops counts a player's pops that are no bounce: within 50 ms of them, the server's ball has none of half a pop's size.
func (m *match) falsePops(p *player) (n int) {
	for _, f := range p.frames {
		if !f.popped {
			continue
		}
		sharpest := 0.0
		for tick := int(f.tick) - 3; tick <= int(f.tick)+3; tick++ {
			led := track{at: m.truth[tick-1]}.to(m.truth[tick]).next()
			sharpest = max(sharpest, r3.Norm(r3.Sub(m.truth[tick+1], led)))
		}
		if sharpest < popSize/2 {
			n++
		}
	}
	return n
}
