// Package level holds the part of a game's world that never changes: its colliders, and the markers that say where
// things go. A [Level] is built once and shared by every room that uses it. Clients fetch its colliders by their hash
// and keep them, so a join does not grow with the level. Markers stay on the server.
package level

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/levelcode"
)

// A Level never changes, so any number of rooms and goroutines may share one.
type Level struct {
	solids     *collision.Level
	asset      func() *asset.Asset // made when it is first needed, and then kept
	bounds     r3.Box
	markers    []Marker
	properties Properties // of the whole map or scene, from a loader
	tiles      tileGrid
}

// New builds a level. Its colliders get the IDs from 1 up, in order.
func New(colliders []collision.Collider, markers ...Marker) *Level {
	l := &Level{solids: levelcode.Index(colliders), bounds: boundsOf(colliders), markers: slices.Clone(markers)}
	l.asset = sync.OnceValue(func() *asset.Asset { return asset.Publish(l.solids) })
	return l
}

// Solids returns the colliders, for queries outside a room. Do not change them.
func (l *Level) Solids() *collision.Level { return l.solids }

// Hash names the colliders, as clients fetch them. Markers and properties do not count.
func (l *Level) Hash() string { return l.asset().Info.ID }

// Bounds returns an upright box around the colliders, or the zero box if there are none.
// That of a Tiled map holds its cells too, and has no depth.
func (l *Level) Bounds() r3.Box { return l.bounds }

// Properties returns those of the whole map or scene. Do not change them.
func (l *Level) Properties() Properties { return l.properties }
