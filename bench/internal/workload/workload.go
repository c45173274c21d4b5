// Package workload is the game that the load benchmarks play. The server and
// the load share it, and it mirrors peers/colyseus/workloads.mjs.
package workload

import "math"

// The rates and speeds of every workload.
const (
	TickRate      = 60
	FramesPerSync = 2
	PlayerSpeed   = 8 // m/s
	SwarmSpeed    = 4 // m/s
)

const (
	halfField = 100 // metres

	worldSwarmPerPlayer = 10
	worldDensity        = 0.01 // entities to a square metre
	// These bring about 200 entities into view, counting the rest of the cells that the radius touches.
	worldRadius, worldCell = 44, 40
)

// A Workload is a number of rooms and what is in each.
type Workload struct {
	Name           string
	Rooms, Clients int
	Swarm          int     // entities that the server moves
	Watching       bool    // clients own nothing
	HalfField      float64 // metres from the centre to each wall
	Radius, Cell   float64 // of interest; with 0, everyone sees everything
}

// The workloads that Colyseus runs too.
var (
	Arena = Workload{Name: "arena", Rooms: 1, Clients: 100, HalfField: halfField}
	Swarm = Workload{Name: "swarm", Rooms: 1, Clients: 8, Swarm: 5000, Watching: true, HalfField: halfField}
	Rooms = Workload{Name: "rooms", Rooms: 50, Clients: 8, HalfField: halfField}
)

// World returns one room whose map grows with its players, at constant density.
func World(players int) Workload {
	swarm := players * worldSwarmPerPlayer
	return Workload{
		Name: "world", Rooms: 1, Clients: players, Swarm: swarm, Radius: worldRadius, Cell: worldCell,
		HalfField: math.Sqrt(float64(players+swarm)/worldDensity) / 2,
	}
}

// Player returns the walker of a client, numbered across all rooms.
func (w Workload) Player(id int) Walker { return newWalker(w.Swarm+id, PlayerSpeed, w.HalfField) }
