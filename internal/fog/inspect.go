package fog

import (
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/internal/core"
)

// Eyes implements core.Fog.
func (f *Fog) Eyes(p *core.Player, visit func(at r3.Vec, distance float64)) {
	if f.concealed.Count() == 0 { // so they have not been kept up
		return
	}
	if p.Watched != nil {
		p = p.Watched
	}
	team := f.room.Team(p.Entity)
	for _, party := range f.parties.list {
		if party.player == p.Entity || team != 0 && party.team == team {
			for i := range party.eyes {
				visit(party.eyes[i].at, party.eyes[i].distance)
			}
		}
	}
}
