package level_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/level"
)

func ExampleNew() {
	yard := level.New(
		[]collision.Collider{{Shape: collision.Box(r3.Vec{X: 40, Y: 2, Z: 40}), Position: r3.Vec{Y: -1}}},
		level.Marker{Name: "north", Class: "spawn", Position: r3.Vec{Z: -15}, Properties: level.Properties{"team": 1}},
		level.Marker{Name: "south", Class: "spawn", Position: r3.Vec{Z: 15}},
		level.Marker{Name: "well", Volume: collision.Collider{Shape: collision.Sphere(2)}},
	)
	for _, m := range yard.Markers("spawn") {
		fmt.Println(m.Name, m.Properties.Int("team", 0))
	}
	fmt.Println(yard.Marker("well").HasVolume(), yard.Bounds())
	// Output:
	// north 1
	// south 0
	// true {{-20 -2 -20} {20 0 20}}
}

func wantPanic(t *testing.T, mentions string, f func()) {
	t.Helper()
	defer func() {
		t.Helper()
		if got := fmt.Sprint(recover()); !strings.Contains(got, mentions) {
			t.Errorf("got the panic %q, want one with %q", got, mentions)
		}
	}()
	f()
}

func TestAMissingMarkerListsThoseThatThereAre(t *testing.T) {
	l := level.New(nil, level.Marker{Name: "well"}, level.Marker{}, level.Marker{Name: "gate"}, level.Marker{Name: "well"})
	wantPanic(t, `"wel"; the level has "gate", "well"`, func() { l.Marker("wel") })
	for _, name := range []string{"wel", ""} {
		if _, found := l.FindMarker(name); found {
			t.Errorf("FindMarker found %q", name)
		}
	}
}

func TestBoundsLeaveOutWhatTouchesNothing(t *testing.T) {
	empty, _ := collision.NewMesh(nil, nil)
	l := level.New([]collision.Collider{
		{Mesh: empty}, {Shape: collision.Sphere(1), Position: r3.Vec{X: 10}}, {Shape: collision.Sphere(1), Position: r3.Vec{Y: math.NaN()}},
	})
	if got, want := l.Bounds(), r3.NewBox(9, -1, -1, 11, 1, 1); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAPropertyOfAnotherTypeIsNotHiddenByTheFallback(t *testing.T) {
	p := level.Properties{"hp": "ten", "speed": 1.5, "boss": true, "loot": map[string]any{"gold": 3.0}}
	wantPanic(t, `"hp" is "ten", which is not a number`, func() { p.Int("hp", 1) })
	wantPanic(t, "not a whole number", func() { p.Int("speed", 1) })
	got := fmt.Sprintln(p.Text("hp", ""), p.Float("speed", 0), p.Bool("boss", false), p.Group("loot").Int("gold", 0), p.Group("none").Int("gold", 7))
	if got != "ten 1.5 true 3 7\n" {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheCollidersNameALevel(t *testing.T) {
	colliders := []collision.Collider{{Shape: collision.Sphere(1)}}
	plain, marked := level.New(colliders), level.New(colliders, level.Marker{Name: "secret"})
	colliders[0].Position.X = 1e-9
	if plain.Hash() != marked.Hash() || plain.Hash() == level.New(colliders).Hash() {
		t.Error("a marker changes the hash, or a collider does not")
	}
}
