package host

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/plan"
)

// A Refusal is something that a client did and the room did not accept.
type Refusal struct {
	Tick             uint64
	Player, Entity   ecs.Entity
	User, Name       string
	Rule, Detail     string
	Claimed, Allowed float64
	Excused          bool
}

// An Inspection is a room at one moment. It shares nothing with the room, and
// every number in it is finite. Entities are named as ecs.Entity prints them.
type Inspection struct {
	Tick     uint64       `json:"tick"`
	Room     string       `json:"room"` // the room's own entity
	Entities int          `json:"entities"`
	Players  []Player     `json:"players"`
	Placed   int          `json:"placed"`          // entities that have a transform
	Markers  []Marker     `json:"markers"`         // the first few thousand of those
	Unplaced []string     `json:"unplaced"`        // the first few that have none, and are not the room or a player
	Level    string       `json:"level,omitempty"` // its hash
	Down     plan.View    `json:"down"`
	Volumes  []plan.Shape `json:"volumes"` // the first few thousand
	// Eyes are what the viewer who was asked for sees from, in a room that hides anything.
	Eyes    []plan.Eye `json:"eyes"`
	Systems []string   `json:"-"` // in the order that they run
	// Bytes counts what was sent of each slot's changes, and of transforms, since counting began.
	Bytes map[string]uint64 `json:"bytes"`
	// Focus holds the components of the entity that was asked for, or is nil if that is gone.
	Focus []Value `json:"focus"`
}

// A Player is a seated client.
type Player struct {
	Key         string  `json:"key"`
	Entity      string  `json:"entity"`
	User        string  `json:"user"` // whole, since a ban names it
	Name        string  `json:"name"` // their property "name", if it is a string
	Team        int     `json:"team"`
	Connected   bool    `json:"connected"`
	Stalled     bool    `json:"stalled"`
	Spectator   bool    `json:"spectator"`
	Bot         bool    `json:"bot"`
	RoundTripMs float64 `json:"roundTripMs"`
	BacklogMs   float64 `json:"backlogMs"` // of their timeline
	Suspicion   float64 `json:"suspicion"`
}

// A Marker is an entity on the map.
type Marker struct {
	Entity string `json:"entity"`
	Owner  string `json:"owner,omitempty"`
	Hidden bool   `json:"hidden,omitempty"` // unless seen
	Unsent bool   `json:"unsent,omitempty"` // to the viewer who was asked for
	plan.Shape
}

// A Value is a component or a part of one, as text.
type Value struct {
	Name  string  `json:"name"`
	Text  string  `json:"text,omitempty"`
	Parts []Value `json:"parts,omitempty"`
}
