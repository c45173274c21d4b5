package levelcode_test

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/internal/levelcode"
)

func sample(t testing.TB) []collision.Collider {
	hill, err := collision.NewHeightField([]float64{0, 0.1, math.Pi, float64(float32(1.1)), math.NaN(), -7}, 3, 2)
	if err != nil {
		t.Fatal(err)
	}
	return []collision.Collider{
		{Shape: collision.Box(r3.Vec{X: 1, Y: 2, Z: 3}), Position: r3.Vec{X: -0.07, Y: 1e8, Z: 1.0 / 3}},
		{Mesh: hill},
		{Shape: collision.Capsule(0.4, 1.8), Rotation: quat.Number{Real: math.Sqrt(0.5), Jmag: -math.Sqrt(0.5)}},
		{Mesh: hill, Position: r3.Vec{X: 4}},
		{OneWay: collision.NoDrop},
		{},
	}
}

func TestALevelComesBackWhole(t *testing.T) {
	want := sample(t)
	got, err := levelcode.Decode(levelcode.Encode(want))
	if err != nil {
		t.Fatal(err)
	}
	mesh := got[1].Mesh
	if got[3].Mesh != mesh || !slices.Equal(mesh.Vertices(), want[1].Mesh.Vertices()) || !slices.Equal(mesh.Triangles(), want[1].Mesh.Triangles()) {
		t.Errorf("the mesh is %v and %v, or is not shared", mesh.Vertices(), mesh.Triangles())
	}
	want[1].Mesh, want[3].Mesh = mesh, mesh
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryBitOfANumberIsKept(t *testing.T) {
	for _, x := range []float64{math.Copysign(0, -1), 0.1, 0.1 + 0.2, -999999.99, 1e6, 1e300, 5e-324, math.Inf(-1), math.NaN()} {
		got, err := levelcode.Decode(levelcode.Encode([]collision.Collider{{Position: r3.Vec{Y: x}}}))
		if err != nil || math.Float64bits(got[0].Position.Y) != math.Float64bits(x) {
			t.Errorf("%v came back as %v, %v", x, got, err)
		}
	}
}

func TestALevelThatIsCutShortOrAddedToIsRefused(t *testing.T) {
	data := levelcode.Encode(sample(t))
	for size := range data {
		if _, err := levelcode.Decode(data[:size]); err == nil {
			t.Errorf("the first %d of %d bytes were accepted", size, len(data))
		}
	}
	if _, err := levelcode.Decode(append(data, 0)); err == nil {
		t.Error("a byte too many was accepted")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(levelcode.Encode(sample(f)))
	f.Add([]byte("UMPL\x01\x00\xff\xff\xff\xff\x0f"))
	f.Fuzz(func(t *testing.T, data []byte) {
		colliders, err := levelcode.Decode(data)
		if err != nil {
			return
		}
		levelcode.Index(colliders).Ray(r3.Vec{Y: 9}, r3.Vec{X: 1, Y: -9, Z: 1})
		canonical := levelcode.Encode(colliders)
		again, err := levelcode.Decode(canonical)
		if err != nil || !bytes.Equal(levelcode.Encode(again), canonical) {
			t.Fatalf("what was read does not survive being written: %v", err)
		}
	})
}
