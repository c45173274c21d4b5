// Package trace plays recorded motion through a room and a decoding client, and
// measures the bytes between them.
package trace

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/replica"
)

// A Result is what a trace cost, and how well it arrived.
type Result struct {
	Entities     int   `json:"entities"`
	Syncs        int   `json:"syncs"`
	MissingSyncs int64 `json:"missing_syncs"`
	// Transforms and Bytes count what follows the first full state.
	Transforms        int     `json:"transforms"`
	Bytes             int     `json:"bytes"`
	BytesPerTransform float64 `json:"bytes_per_transform"`
	// The errors are the largest in any component at any sync.
	PositionError float64 `json:"max_position_error"`
	RotationError float64 `json:"max_rotation_error"`
}

// A failure is what gametest would fail a test with.
type failure struct{ error }

// outsideTest lets gametest run in a program.
type outsideTest struct{}

func (outsideTest) Helper()                           {}
func (outsideTest) Cleanup(func())                    {}
func (outsideTest) Fatalf(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

// Play sends one sync for each that the trace has, so a gap in their numbers is
// a jump. An entity exists while it has rows, and is spawned again if it returns.
func (t *Trace) Play(precision components.Precision) (result Result, err error) {
	if err := replica.CheckPrecision(motion.Precision{Position: precision.Position, Rotation: precision.Rotation}); err != nil {
		return result, err
	}
	defer func() {
		if cause := recover(); cause != nil {
			f, ok := cause.(failure)
			if !ok {
				panic(cause)
			}
			err = f.error
		}
	}()
	room := gametest.Open(outsideTest{}, game.Type{Name: "trace", Precision: precision})
	s := stage{room: room.Game, entities: make([]ecs.Entity, t.entities)}
	s.show(t.syncs[0])
	client := room.Join()
	client.OnReceive = func(msg []byte) { result.Bytes += len(msg) }

	for i, rows := range t.syncs {
		if i > 0 {
			s.show(rows)
			room.Sync()
			result.Transforms += len(rows)
		}
		for _, r := range rows {
			e := client.Entity(s.entities[r.entity])
			if e == nil {
				return result, fmt.Errorf("line %d: the client does not hold this entity", r.line)
			}
			got := e.Latest()
			off := r3.Sub(got.Position, r.position)
			result.PositionError = max(result.PositionError, math.Abs(off.X), math.Abs(off.Y), math.Abs(off.Z))
			result.RotationError = max(result.RotationError, rotationError(got.Rotation, r.rotation))
			if result.PositionError > precision.Position {
				return result, fmt.Errorf("line %d: the position arrived as %v: is it beyond the range of a precision of %v?", r.line, got.Position, precision.Position)
			}
		}
	}
	if len(room.Refusals) > 0 {
		return result, fmt.Errorf("the room refused the client: %s", room.Refusals[0].Detail)
	}
	result.Entities, result.Syncs, result.MissingSyncs = t.entities, len(t.syncs), t.missing
	result.BytesPerTransform = math.Round(float64(result.Bytes)/float64(result.Transforms)*1e4) / 1e4
	return result, nil
}

// rotationError allows for the sign, since q and -q are one rotation.
func rotationError(got, want quat.Number) float64 {
	if dot(got, want) < 0 {
		got = quat.Scale(-1, got)
	}
	off := quat.Sub(got, want)
	return max(math.Abs(off.Real), math.Abs(off.Imag), math.Abs(off.Jmag), math.Abs(off.Kmag))
}

// A stage keeps a room's entities in step with a trace.
type stage struct {
	room     *game.Room
	entities []ecs.Entity // by the trace's number for each; zero while absent
	shown    []row
}

// show takes rows in order of entity.
func (s *stage) show(rows []row) {
	next := 0
	for _, was := range s.shown {
		for next < len(rows) && rows[next].entity < was.entity {
			next++
		}
		if next == len(rows) || rows[next].entity != was.entity {
			s.room.Despawn(s.entities[was.entity])
			s.entities[was.entity] = ecs.Entity{}
		}
	}
	for _, r := range rows {
		at := components.Transform{Position: r.position, Rotation: r.rotation}
		if e := &s.entities[r.entity]; e.IsZero() {
			*e = s.room.Spawn(ecs.With(at))
		} else {
			ecs.Set(s.room.World(), *e, at)
		}
	}
	s.shown = rows
}
