package fog

import (
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

// Hearers implements core.Fog.
func (f *Fog) Hearers(place r3.Vec, distance float64, listener func(*core.Player)) {
	r := f.room
	var teams []components.Team
	owners := map[*core.Player]bool{}
	f.eachEye(func(e ecs.Entity, owner *core.Player) {
		if r3.Norm2(r.Frame.Point(r3.Sub(r.Place(e).Position, place))) > distance*distance {
			return
		}
		team := r.Team(e)
		if owner != nil {
			owners[owner], team = true, r.Team(owner.Entity)
		}
		if team != 0 && (owner == nil || r.Sight.Shared) && !slices.Contains(teams, team) {
			teams = append(teams, team)
		}
	})
	hears := func(p *core.Player) bool { return p != nil && (owners[p] || slices.Contains(teams, r.Team(p.Entity))) }
	for _, p := range r.Players {
		if hears(p) || hears(p.Watched) || p.View.All && len(owners)+len(teams) > 0 {
			listener(p)
		}
	}
}
