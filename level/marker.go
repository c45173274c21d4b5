package level

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// A Marker is a place in a level that means something to the game, such as a spawn point or a door. It does not
// collide, and clients never get it.
type Marker struct {
	Name     string // several may have the same, or none
	Class    string // what kind of thing it is
	Position r3.Vec
	Rotation quat.Number // zero means none
	// Volume is the space that it covers, in the level's coordinates. It is zero for a point.
	Volume     collision.Collider
	Properties Properties `snapshot:"-"`

	// These come from Tiled.
	ID     int // the object's, which a property of the type object refers to
	Layer  string
	Points []r3.Vec // of a polygon or a polyline, in the level's coordinates
}

// HasVolume reports whether the marker covers a space, rather than being a point.
func (m Marker) HasVolume() bool { return m.Volume.Shape != collision.Shape{} }

// Markers returns the markers of the given classes, or all if none is given, in the level's order.
func (l *Level) Markers(classes ...string) []Marker {
	var found []Marker
	for _, m := range l.markers {
		if len(classes) == 0 || slices.Contains(classes, m.Class) {
			found = append(found, m)
		}
	}
	return found
}

// FindMarker returns the first marker with a name. Use it for a name that a client has chosen. An empty name finds none.
func (l *Level) FindMarker(name string) (Marker, bool) {
	i := slices.IndexFunc(l.markers, func(m Marker) bool { return m.Name == name })
	if i < 0 || name == "" {
		return Marker{}, false
	}
	return l.markers[i], true
}

// Marker returns the first marker with a name. If there is none it panics, and lists the names that there are.
func (l *Level) Marker(name string) Marker {
	m, found := l.FindMarker(name)
	if !found {
		var names []string
		for _, m := range l.markers {
			if m.Name != "" {
				names = append(names, m.Name)
			}
		}
		panic(fmt.Sprintf("level: no marker is named %q; the level has %s", name, listed(names)))
	}
	return m
}

// listed sorts names and words them for a message.
func listed(names []string) string {
	const most = 40
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 {
		return "none"
	}
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, strconv.Quote(name))
	}
	if len(names) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(quoted, ", ")
}
