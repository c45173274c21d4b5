// Package arena loads the model that the server collides with and the page draws.
package arena

import (
	"embed"
	"fmt"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
	"github.com/umpire/umpire/physics"
)

//go:embed arena.gltf
var files embed.FS

// Level has the walls, and markers for the starts, the goals and the centre spot.
var Level = level.MustLoad(files, "arena.gltf")

// goals are by the team that scores there.
var goals = []level.Marker{Level.Marker("goal0-volume"), Level.Marker("goal1-volume")}

// KickOff returns where a team's kart starts. Teams and seats count from 0.
func KickOff(team, seat int) rules.State {
	starts := Level.Markers(fmt.Sprint("start", team))
	start := starts[seat%len(starts)]
	return rules.State{Body: resting(start, rules.KartRadius), Rotation: start.Rotation, Boost: 1}
}

// CentreSpot returns where the ball starts.
func CentreSpot() rules.State {
	return rules.State{Body: resting(Level.Marker("centre"), rules.BallRadius), Rotation: quat.Number{Real: 1}, Ball: true}
}

func resting(on level.Marker, radius float64) physics.Body {
	return physics.Body{Position: r3.Add(on.Position, r3.Vec{Y: radius})}
}

// Scorer reports whether the ball's centre is in a goal, and for which team that counts.
func Scorer(ball r3.Vec) (team int, scored bool) {
	for i, goal := range goals {
		if goal.Volume.Overlaps(collision.Collider{Position: ball}) {
			return i, true
		}
	}
	return 0, false
}
