package gametest

import (
	"encoding/json"
	"math/rand/v2"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/body"
	"github.com/umpire/umpire/internal/wire"
)

// A stepRun holds values as the wire encodes them, so that no digit is lost.
type stepRun struct {
	Input     wire.Message             `json:"input"`
	Delta     float64                  `json:"dt"`
	LevelType *wire.Type               `json:"levelType"`
	Level     []byte                   `json:"level"`
	Flat      collision.Flat           `json:"flat,omitzero"`
	OneWay    map[int]collision.OneWay `json:"oneWay,omitempty"` // by place in the level
	Blocks    map[int]collision.Layers `json:"blocks,omitempty"` // likewise
	Start     []byte                   `json:"start"`
	Steps     [][2][]byte              `json:"steps"` // the input, and the fields that it changed
}

// Record runs an input's step function from a state, in a room's level and at
// its tick rate, and returns the run as JSON. The SDK's firstDifference replays
// that with the TypeScript step, and names the step and field where they part.
//
// Choose gives each step's input. Its randomness follows the room's seed.
func Record[I, S any](r *Room, input *game.Input[I, S], state S, steps int, choose func(*rand.Rand, S) I) []byte {
	r.t.Helper()
	message, level := games.Describe(input), r.Game.Level()
	var colliders []collision.Collider
	oneWay, blocks := map[int]collision.OneWay{}, map[int]collision.Layers{}
	for _, collider := range level.All() {
		if collider.Mesh != nil {
			r.t.Fatalf("the room's level has a mesh, which a recording cannot hold: record in a level of boxes")
		}
		if collider.OneWay != 0 {
			oneWay[len(colliders)] = collider.OneWay
		}
		if collider.Blocks != 0 {
			blocks[len(colliders)] = collider.Blocks
		}
		colliders = append(colliders, collider)
	}
	run := stepRun{Input: message, Flat: level.Flat, OneWay: oneWay, Blocks: blocks, Delta: r.Game.Delta(), LevelType: wire.MustTypeFor[[]collision.Collider]("the level")}
	run.Level, run.Start = wire.Encode(nil, run.LevelType, &colliders), wire.Encode(nil, message.Reply, &state)

	random, before := rand.New(rand.NewPCG(r.seed, 0)), run.Start
	for step := range steps {
		chosen := choose(random, state)
		sent := wire.Encode([]byte{}, message.Args, &chosen)
		var received I
		if err := message.Args.Decode(sent, &received, &wire.DefaultValueLimits); err != nil {
			r.t.Fatalf("no client could send the input of step %d: %v", step, err)
		}
		input.Step(level, &state, received, run.Delta)
		after := wire.Encode(nil, message.Reply, &state)
		run.Steps, before = append(run.Steps, [2][]byte{sent, body.AppendChanges(nil, message.Reply, before, after, false)}), after
	}
	text, _ := json.Marshal(run) // plain data, which cannot fail
	return append(text, '\n')
}
