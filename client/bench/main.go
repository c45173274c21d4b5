// Command bench prints what a client of a crowded room receives, as a JSON list
// of base64 messages, for decode.js to play to the SDK in Chromium.
package main

import (
	"encoding/json"
	"log"
	"math"
	"math/rand/v2"
	"os"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

const (
	entities      = 5000
	syncs         = 450
	syncRate      = 30
	speed         = 4 // metres a second
	checksumEvery = 60
)

// A walker runs along an arc, and picks another about once a second.
type walker struct {
	position      r3.Vec
	heading, turn float64
}

func (w *walker) step(random *rand.Rand) quat.Number {
	if random.IntN(syncRate) == 0 {
		w.turn = 4*random.Float64() - 2
	}
	w.heading += w.turn / syncRate
	w.position.X += math.Sin(w.heading) * speed / syncRate
	w.position.Z += math.Cos(w.heading) * speed / syncRate
	return quat.Number{Real: math.Cos(w.heading / 2), Jmag: math.Sin(w.heading / 2)}
}

func main() {
	id := func(index int) ecs.Entity { return ecs.FromBits(1<<32 | uint64(index)) }
	schema := wire.NewSchema()
	encoder := replica.NewEncoder(replica.Config{Schema: schema, Precision: motion.Precision{Position: 0.01, Rotation: 0.008}})
	viewer := encoder.AddViewer(id(1))
	messages := [][]byte{wire.JSON(wire.KindWelcome, wire.Welcome{
		Protocol: wire.Version, RoomEntity: [2]uint32{0, 1}, Player: [2]uint32{1, 1},
		TickRate: syncRate, FramesPerSync: 1, MaxMessage: 1 << 16, Schema: schema,
	})}

	random := rand.New(rand.NewPCG(1, 1))
	walkers := make([]walker, entities)
	for i := range walkers {
		walkers[i] = walker{r3.Vec{X: 200 * random.Float64(), Z: 200 * random.Float64()}, 2 * math.Pi * random.Float64(), 0}
	}
	for tick := range uint64(syncs) {
		encoder.Begin()
		for i := range walkers {
			rotation := walkers[i].step(random)
			encoder.Place(encoder.Record(id(i+2)), walkers[i].position, rotation)
		}
		encoder.End()
		messages = append(messages, encoder.Append(nil, viewer, tick, tick%checksumEvery == 0))
	}
	if err := json.NewEncoder(os.Stdout).Encode(messages); err != nil {
		log.Fatal(err)
	}
}
