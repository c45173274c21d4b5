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
	ack := wire.Op{Kind: wire.OpAck, Number: 600}
	laterAck := wire.Op{Kind: wire.OpAck, Number: 602, Time: 33333 * time.Microsecond}
	step := wire.Op{Kind: wire.OpStep, Time: 16667 * time.Microsecond}
	updates := [][]wire.Op{
		{ack, {Kind: wire.OpPing, Number: 1}},
		{
			ack, step,
			{Kind: wire.OpMove, Entity: thing, Epoch: 7, Has: wire.HasPosition, Position: r3.Vec{X: 0.1, Y: -2, Z: 3}},
			step,
			{
				Kind: wire.OpMove, Entity: thing, Epoch: 7,
				Has:      wire.HasPosition | wire.Wide | wire.HasRotation | wire.HasScale | wire.HasMode,
				Position: r3.Vec{X: 2000.1, Y: -2, Z: 3}, Rotation: quat.Number{Jmag: 0.6, Real: 0.8},
				Scale: r3.Vec{X: 1, Y: 0.1, Z: 1}, Data: []byte("schwimmen"),
			},
		},
		{
			laterAck, step,
			{
				Kind: wire.OpMove, Entity: thing, Epoch: 7, Has: wire.HasPosition | wire.HasProgress,
				Position: r3.Vec{X: 1000.1, Y: -2, Z: 3}, Number: wire.ProgressUnit,
			},
			{Kind: wire.OpWrite, Entity: me, Index: 6, Data: wire.AppendText(nil, "Zoë")},
			laterAck,
			{Kind: wire.OpCall, Entity: thing, Number: 1, Data: []byte{200}},
			laterAck,
			{Kind: wire.OpCall, Entity: me, Index: 1},
			{Kind: wire.OpDestroy, Entity: thing},
		},
	}
	var text strings.Builder
	for _, ops := range updates {
		var message []byte
		for _, op := range ops {
			message = op.Append(message)
		}
		text.WriteString(hex.EncodeToString(message) + "\n")
	}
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
