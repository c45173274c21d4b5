// Package sight plays two teams among rooms and corridors, once with hidden bodies and once without, and judges
// what each client drew. The judge shares no code with the culling.
package sight

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/scripts"
)

const (
	tickRate, syncRate = 60, 30
	timeToKill         = 3 // seconds in an enemy's view, on average
	warmup             = 2 * time.Second
	// recovery is how long after a stall its frames still count as in it: what was held up has yet to cross the link, both ways.
	recovery = 200 * time.Millisecond
)

// Options describe a match.
type Options struct {
	Link     gametest.Link
	Seed     uint64
	Players  int
	Walls    int  // at least
	Immortal bool // nobody dies, so the teams end up in one brawl
	Length   time.Duration
	Sight    game.Sight
	Mesh     bool // the level is one mesh, and not boxes
	Inputs   bool // clients send inputs, and not positions
}

// Result is explained in docs/sight.md.
type Result struct {
	Link    string  `json:"link"`
	Seed    uint64  `json:"seed"`
	Seconds float64 `json:"seconds"`
	Players int     `json:"players"`
	Walls   int     `json:"walls"`

	LateReveals int     `json:"late_reveals"`
	HiddenShare float64 `json:"hidden_share"`
	SyncUs      float64 `json:"sync_us"`
	BytesRatio  float64 `json:"bytes_ratio"`

	Reveals      int     `json:"reveals"`       // times that an enemy came into view
	InViewShare  float64 `json:"in_view_share"` // of the time
	LateInStalls int     `json:"late_in_stalls"`
	Refusals     int     `json:"refusals"`
}

var (
	health = game.NewProp[int32]("health")
	name   = game.NewProp[string]("name")
)

// A match is one room with its clients.
type match struct {
	*gametest.Room
	clients []*client
	bytes   int
	looking time.Duration // in the system that decides who sees what
	sending time.Duration // in replication, where the rest of hiding is
}

type client struct {
	*gametest.Client
	player
	body      ecs.Entity
	track     []r3.Vec // where the server had the body, by tick
	respawned float64  // the tick by which a sync tells of its last respawn
	watchers  int      // enemies who have it in view in this frame

	// The bench stalls the link itself, as the profile would, so that it knows when.
	stalls          *rand.Rand
	stallAt, calmAt time.Duration
	frames          []frame
	glances         [][]glance // by enemy
	lastWall        []int
}

// Run plays the match and its twin.
func Run(t gametest.TB, o Options) Result {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	m := newMaze(o.Walls, o.Seed)
	duels := rand.New(rand.NewPCG(o.Seed, 0))
	hiding, plain := open(t, o, m, true), open(t, o, m, false)
	ticks := int(o.Length.Seconds() * tickRate)
	for tick := -int(warmup.Seconds() * tickRate); tick < ticks; tick++ {
		for _, each := range [...]*match{hiding, plain} {
			if tick == 0 {
				each.bytes, each.looking, each.sending = 0, 0, 0
			}
			each.step(o.Link)
		}
		if tick >= 0 {
			hiding.judge(m)
		}
		for i, c := range hiding.clients {
			if !o.Immortal && duels.Float64() < float64(c.watchers)/(timeToKill*tickRate) {
				at := m.spawn(duels)
				hiding.respawn(i, at)
				plain.respawn(i, at)
			}
			c.watchers = 0
		}
	}

	var sum tally
	for _, c := range hiding.clients {
		for _, glances := range c.glances {
			sum.add(c.frames, glances)
		}
	}
	share := func(part, whole int) float64 { return math.Round(float64(part)/float64(max(whole, 1))*1e4) / 1e4 }
	// What hiding saves in replication is not set against it.
	cost := hiding.looking - plain.looking + max(0, hiding.sending-plain.sending)
	return Result{
		Seed: o.Seed, Seconds: o.Length.Seconds(), Players: o.Players, Walls: len(m.walls),
		LateReveals: sum.late, HiddenShare: share(sum.unsent, sum.unseen), BytesRatio: share(hiding.bytes, plain.bytes),
		SyncUs:  math.Round(cost.Seconds()*1e7/(o.Length.Seconds()*syncRate)) / 10,
		Reveals: sum.reveals, InViewShare: share(sum.inView, sum.all), LateInStalls: sum.lateInStalls, Refusals: len(hiding.Refusals),
	}
}

func open(t gametest.TB, o Options, maze *maze, hide bool) *match {
	kind := game.Type{Name: "sight", MaxPlayers: o.Players, Level: maze.level(o.Mesh), Schema: game.Schema{health, name, scripts.Walk}, Sight: o.Sight}
	m := &match{Room: gametest.Open(t, kind, gametest.WithSeed(o.Seed))}
	link := o.Link
	link.Stall, link.StallEvery = 0, 0
	for i := range o.Players {
		c := &client{Client: m.Join(gametest.Over(link)), stalls: rand.New(rand.NewPCG(o.Seed, uint64(2*i+2)))}
		c.OnReceive = func(msg []byte) { m.bytes += len(msg) }
		c.Player.SetTeam(components.Team(1 + i%2))
		random := rand.New(rand.NewPCG(o.Seed, uint64(2*i+3)))
		c.player = player{maze: maze, random: random, goal: random.IntN(len(maze.doors)), enemy: func() r3.Vec {
			return m.clients[random.IntN(o.Players/2)*2+1-i%2].at
		}}
		c.at = maze.spawn(random)
		m.clients = append(m.clients, c)
	}
	for i, c := range m.clients {
		parts := []ecs.Part{ecs.With(components.At(c.at.X, 0, c.at.Z)), ecs.With(components.Standing(radius, height))}
		if hide {
			parts = append(parts, ecs.With(components.Hidden{}))
		}
		may, script := components.MayMove, game.Script(scripts.SpeedLimit{Body: &character.Config{}})
		if o.Inputs {
			may, script = 0, scripts.Character{}
		}
		c.body = c.Player.Spawn(may, parts...)
		scope := m.Game.Attach(c.body, script)
		health.Set(scope, 100)
		name.Set(scope, fmt.Sprint("player ", i))
		c.glances, c.lastWall = make([][]glance, (o.Players+i%2)/2), make([]int, o.Players)
	}
	m.Run(time.Second)
	for _, c := range m.clients {
		c.play(c.Client.Client, o.Inputs)
	}
	timed := map[string]*time.Duration{"sight": &m.looking, "replication": &m.sending}
	game.Internals(host.Door{}).Schedule(m.Game).Wrap(func(system string, run func()) {
		total := timed[system]
		if total == nil {
			run()
			return
		}
		start := threadTime()
		run()
		*total += threadTime() - start
	})
	return m
}

func (m *match) step(link gametest.Link) {
	for _, c := range m.clients {
		if now := m.Elapsed(); link.Stall > 0 && now >= c.stallAt {
			if c.stallAt > 0 {
				c.Stall(link.Stall)
				c.calmAt = now + link.Stall + recovery
			}
			c.stallAt = now + time.Duration(float64(link.StallEvery)*(0.5+c.stalls.Float64()))
		}
	}
	m.Step()
	tick := int(m.Game.Tick())
	for _, c := range m.clients {
		for len(c.track) <= tick {
			c.track = append(c.track, ecs.Get[components.Transform](m.Game.World(), c.body).Position)
		}
	}
}

func (m *match) respawn(i int, at r3.Vec) {
	m.Game.Teleport(m.clients[i].body, at)
	m.clients[i].respawned = float64(m.Game.Tick() + tickRate/syncRate)
}

// judge looks from each client's drawn eye at where each enemy was at the moment that the client is drawing.
func (m *match) judge(maze *maze) {
	for i, c := range m.clients {
		drawing := bot.Internals(host.Door{}, c.Client.Client).Drawing().Seconds() * tickRate
		c.frames = append(c.frames, frame{drawing, c.Tick(), m.Elapsed() < c.calmAt})
		eye := r3.Add(c.Entity(c.body).Drawn().Position, r3.Vec{Y: eyeHeight})
		// A client that has respawned is drawn there at once. It cannot see from there what happened before it came.
		if newest := float64(c.Tick()); newest >= c.respawned-1 {
			drawing = max(drawing, min(newest, c.respawned))
		}
		// Clients draw straight lines between syncs.
		const every = tickRate / syncRate
		phase := float64(c.Tick() % every)
		sync, blend := math.Modf((drawing - phase) / every)
		tick := sync*every + phase
		for n := range c.glances {
			enemy := m.clients[2*n+1-i%2]
			last := len(enemy.track) - 1
			feet, to := enemy.track[min(int(tick), last)], enemy.track[min(int(tick)+every, last)]
			if step := r3.Sub(to, feet); r3.Norm(step) < 2 { // or else it respawns
				feet = r3.Add(feet, r3.Scale(blend, step))
			}
			g := glance{inView(maze.walls, eye, feet, &c.lastWall[n]), c.Entity(enemy.body) != nil}
			c.glances[n] = append(c.glances[n], g)
			if g.inView {
				enemy.watchers++
			}
		}
	}
}
