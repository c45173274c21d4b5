package cheats

import (
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/systems"
)

// An Outcome is what the oracle made of a run.
type Outcome struct {
	Violations, Best []gametest.Finding
}

// Breaks reports whether the run broke a guarantee.
func (o Outcome) Breaks(guarantee string) bool {
	return slices.ContainsFunc(o.Violations, func(f gametest.Finding) bool { return f.Guarantee == guarantee })
}

// Run plays a script. Unless trace is nil, it gets a line for each tick, event, shot and refusal.
func Run(s Script, trace io.Writer) Outcome {
	g := arena.Open(s.Plan)
	defer g.Close()
	oracle := g.Oracle()
	oracle.Cooldown("fire", arena.ShotCooldown)
	oracle.Cooldown("dash", arena.DashCooldown)

	clients := []*gametest.Client{g.Join(gametest.Over(links[s.Link]))}
	if slices.ContainsFunc(s.Plan.Script, func(e arena.Event) bool { return e.Do == arena.HandOver }) {
		clients = append(clients, g.Join(gametest.Over(links[s.Link])))
	}
	var pages []*page
	for _, c := range clients {
		pages = append(pages, newPage(g, c))
	}
	g.Start(clients...)
	arena.Mark.Handle(g.Game.On(g.Avatar), func(*game.Call, uint32) error { return nil })
	if s.Plan.Set {
		oracle.Limit(g.Avatar, func() components.SpeedLimit {
			body := g.WalkState().Config
			return components.SpeedLimit{Body: &body}
		})
	} else if !s.Plan.Inputs {
		oracle.Limit(g.Avatar, intended(g))
	}
	if trace != nil {
		follow(g, trace)
	}
	// The room's own count would stop if it closed.
	for start := g.Elapsed(); g.Elapsed()-start < arena.Time(s.Ticks) && g.Game.World().Alive(g.Avatar); g.Step() {
		for _, p := range pages {
			p.wish(s.Tricks, g.Tick())
			p.act()
		}
	}
	return Outcome{oracle.Violations(), oracle.Best()}
}

// intended returns the limit that the game means the avatar to have, whatever its scripts have made of the component.
func intended(g *arena.Game) func() components.SpeedLimit {
	var limit components.SpeedLimit
	return func() components.SpeedLimit {
		if held := ecs.Get[components.SpeedLimit](g.Game.World(), g.Avatar); held != nil {
			limit = *held
		}
		limit.Max = g.Speed()
		return limit
	}
}

func follow(g *arena.Game, trace io.Writer) {
	line := func(format string, args ...any) {
		_, _ = fmt.Fprintf(trace, "%4d %s\n", g.Game.Tick(), fmt.Sprintf(format, args...)) // a trace is only for reading
	}
	line("the script's tick 0")
	g.OnEvent = func(e arena.Event) { line("%+v", e) }
	g.OnEnd = func(e arena.Event) { line("the end of %s", e.Do) }
	g.OnShot = func(s *scripts.Shot) { line("a shot, rewound by %v", g.Game.Now()-s.Rewind.Time) }
	g.Game.OnRefusal(func(r game.Refusal) {
		line("refused: %s, excused %v, %.3f for %.3f", r.Rule, r.Excused, r.Claimed, r.Allowed)
	})
	last := g.Position()
	g.Game.AddSystem("trace", systems.Replication, func(r *game.Room) {
		if r.World().Alive(g.Avatar) && g.Position() != last {
			at := g.Position()
			v := r3.Scale(arena.TickRate, r3.Sub(at, last))
			line("at %.3f %.3f %.3f, %.2f m/s across and %.2f up", at.X, at.Y, at.Z, geom.Horizontal(v), v.Y)
			last = at
		}
	})
}
