package client_test

import (
	"bytes"
	"encoding/hex"
	"flag"
	"os"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/wire"
)

var update = flag.Bool("update", false, "rewrite the vectors in testdata")

// test/updates.test.ts plays the same actions through the SDK, and must send the same bytes.
func TestUpdateVectors(t *testing.T) {
	me, thing := ecs.FromBits(1<<32|1), ecs.FromBits(1<<32|2)
	var text strings.Builder
	p := wire.NewPacker(60)
	send := func() { text.WriteString(hex.EncodeToString(p.Take()) + "\n") }
	move := func(op wire.Op) {
		op.Kind, op.Entity, op.Epoch = wire.OpMove, thing, 7
		format := p.MoveFormat(0.01, 0.001)
		p.Step([]wire.Sample{{Op: op, Format: format[:]}})
	}
	const delay = 33333 * time.Microsecond

	p.Ack(600, 0)
	p.Long(&wire.Op{Kind: wire.OpPing, Number: 1})
	send()

	p.Ack(600, 0)
	move(wire.Op{Has: wire.HasPosition, Position: r3.Vec{X: 0.1, Y: -2, Z: 3}})
	move(wire.Op{
		Has:      wire.HasPosition | wire.Wide | wire.HasRotation | wire.HasScale | wire.HasMode,
		Position: r3.Vec{X: 2000.1, Y: -2, Z: 3}, Rotation: quat.Number{Jmag: 0.6, Real: 0.8},
		Scale: r3.Vec{X: 1, Y: 0.1, Z: 1}, Data: []byte("schwimmen"),
	})
	send()

	p.Ack(602, delay)
	move(wire.Op{Has: wire.HasPosition | wire.HasProgress, Position: r3.Vec{X: 1000.1, Y: -2, Z: 3}, Number: wire.ProgressUnit})
	p.Long(&wire.Op{Kind: wire.OpWrite, Entity: me, Index: 6, Data: wire.AppendText(nil, "Zoë")})
	for _, call := range []wire.Op{{Kind: wire.OpCall, Entity: thing, Number: 1, Data: []byte{200}}, {Kind: wire.OpCall, Entity: me, Index: 1}} {
		p.Long(&wire.Op{Kind: wire.OpAck, Number: 602, Time: delay})
		p.Long(&call)
	}
	p.Long(&wire.Op{Kind: wire.OpDestroy, Entity: thing})
	move(wire.Op{
		Has:      wire.HasPosition | wire.HasRotation,
		Position: r3.Vec{X: 1000.2, Y: -2, Z: 2.9}, Rotation: quat.Number{Jmag: 0.8, Real: 0.6},
	})
	send()
	compare(t, "testdata/updates.hex", []byte(text.String()))
}

func compare(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, got, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	golden, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(golden, got) {
		t.Fatalf("the bytes differ from %s: if that is meant, run go test ./client -update, then the SDK's tests", path)
	}
}
