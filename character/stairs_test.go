package character_test

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
)

// A flight of steps rises along x from 0, to a long landing.
type flight struct {
	steps       int
	rise, tread float64
	open        bool    // its treads are planks that overlap, with no risers
	headroom    float64 // under a ceiling that follows the steps' edges; 0 for none
	lintel      float64 // the height of a level ceiling that begins just before the steps; 0 for none
	wall        bool    // across the way, at an angle to the steps
}

func (f flight) top() float64 { return float64(f.steps) * f.rise }

func (f flight) boxes() []collision.Collider {
	boxes := []collision.Collider{box(r3.Vec{X: 200, Y: 1, Z: 200}, r3.Vec{Y: -0.5})}
	for i := range f.steps {
		size := r3.Vec{X: 50, Y: f.rise, Z: 200}
		if f.open && i < f.steps-1 {
			size.X, size.Y = f.tread+0.03, 0.04
		}
		boxes = append(boxes, box(size, r3.Vec{X: float64(i)*f.tread + size.X/2, Y: float64(i+1)*f.rise - size.Y/2}))
	}
	if f.headroom > 0 {
		run := float64(f.steps) * f.tread
		ceiling := box(r3.Vec{X: math.Hypot(run, f.top()), Z: 200}, r3.Vec{X: run/2 - f.tread, Y: f.top()/2 + f.headroom})
		ceiling.Rotation = quat.Number(r3.NewRotation(math.Atan2(f.rise, f.tread), r3.Vec{Z: 1}))
		boxes = append(boxes, ceiling)
	}
	if f.lintel > 0 {
		boxes = append(boxes, box(r3.Vec{X: 2, Y: 1, Z: 200}, r3.Vec{X: 0.8, Y: f.lintel + 0.5}))
	}
	if f.wall {
		wall := box(r3.Vec{X: 40, Y: 20, Z: 0.2}, r3.Vec{Z: 1.4})
		wall.Rotation = quat.Number(r3.NewRotation(0.1, r3.Vec{Y: 1}))
		boxes = append(boxes, wall)
	}
	return boxes
}

// levelsOf returns some boxes as they are, and as one mesh of their faces.
func levelsOf(t *testing.T, boxes []collision.Collider) map[string]*collision.Level {
	solid, meshed := new(collision.Level), new(collision.Level)
	var vertices []r3.Vec
	var triangles [][3]uint32
	for _, b := range boxes {
		solid.Add(b)
		first := uint32(len(vertices))
		for i := range 8 {
			v := r3.Vec{X: b.Shape.Half.X * float64(i&1*2-1), Y: b.Shape.Half.Y * float64(i&2-1), Z: b.Shape.Half.Z * float64(i&4/2-1)}
			if b.Rotation != (quat.Number{}) {
				v = r3.Rotation(b.Rotation).Rotate(v)
			}
			v = r3.Add(v, b.Position)
			vertices = append(vertices, r3.Vec{X: float64(float32(v.X)), Y: float64(float32(v.Y)), Z: float64(float32(v.Z))})
		}
		for _, q := range [][4]uint32{{0, 1, 3, 2}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 3, 7, 6}, {0, 2, 6, 4}, {1, 3, 7, 5}} {
			triangles = append(triangles, [3]uint32{first + q[0], first + q[1], first + q[2]}, [3]uint32{first + q[0], first + q[2], first + q[3]})
		}
	}
	mesh, err := collision.NewMesh(vertices, triangles)
	if err != nil {
		t.Fatal(err)
	}
	meshed.Add(collision.Collider{Mesh: mesh})
	return map[string]*collision.Level{"boxes": solid, "mesh": meshed}
}

func TestWalksUpAndDownStairs(t *testing.T) {
	for _, c := range []struct {
		flight
		config character.Config
		pace   float64 // the least share of its speed that it keeps on the way up
	}{
		{flight: flight{steps: 10, rise: 0.18, tread: 0.28}, pace: 0.95},
		{flight: flight{steps: 10, rise: 0.18, tread: 1}, pace: 0.95},
		{flight: flight{steps: 10, rise: 0.18, tread: 0.15}, pace: 0.7},
		{flight: flight{steps: 10, rise: 0.18, tread: 0.28, open: true}, pace: 0.95},
		{flight: flight{steps: 10, rise: 0.18, tread: 0.28, headroom: 2}, pace: 0.7},
		{flight: flight{steps: 1, rise: 0.18, tread: 0.28, lintel: 1.99}, pace: 0.7},
		{flight: flight{steps: 10, rise: 0.18, tread: 0.28, wall: true}, pace: 0.4},
		{flight: flight{steps: 10, rise: 0.3, tread: 0.3}, pace: 0.6},
		{flight: flight{steps: 10, rise: 0.18, tread: 0.28}, config: character.Config{Radius: 0.15, Height: 1}, pace: 0.6},
		{flight: flight{steps: 10, rise: 0.18, tread: 0.28}, config: character.Config{MaxSlope: 0.5}, pace: 0.9},
		{flight: flight{steps: 10, rise: 0.18, tread: 0.28}, config: character.Config{Speed: 20}, pace: 0.7},
		{flight: flight{steps: 4, rise: 0.6, tread: 0.6}, config: character.Config{StepHeight: 0.6}, pace: 0.4},
	} {
		config := c.config.WithDefaults()
		for kind, level := range levelsOf(t, c.boxes()) {
			for _, rate := range []float64{60, 30, 120} {
				for _, stick := range []character.Input{{X: 1}, {X: 0.17}, {X: 0.7, Z: 0.7}, {X: 0.1, Z: 0.3}} {
					name := fmt.Sprintf("%v and %v of %s at %v Hz with %v", c.flight, c.config, kind, rate, stick)
					speed, run := config.Speed*float64(stick.X), float64(c.steps)*c.tread
					s := character.State{Position: r3.Vec{X: -1.03}, Velocity: r3.Vec{X: speed, Z: config.Speed * float64(stick.Z)}}
					walk := func(seconds float64, done func() bool) {
						for i := 0.0; !done(); i++ {
							from := s
							config.Step(level, &s, stick, 1/rate)
							if f := faultOf(config, 1/rate, level, from, s, stick); f != "" || s.Airborne || i > seconds*rate+1 {
								t.Errorf("%s: %s at step %v, from %.3v to %.3v", name, f, i, from, s)
								return
							}
						}
					}
					walk((run+2.03)/speed/c.pace, func() bool { return s.Position.X > run+1 })
					if math.Abs(s.Position.Y-c.top()) > 1e-5 {
						t.Errorf("%s: it ended at %v", name, s.Position)
						continue
					}
					if rate == 30 && (config.Speed > 8 || c.rise > 0.3) { // a straight line down would cut the edges, so it leaps
						continue
					}
					stick.X, stick.Z = -stick.X, -stick.Z
					walk(1.1*(run+3)/speed+0.6, func() bool { return s.Position.X < -1 })
				}
			}
		}
	}
}

func TestStandsStillAndJumpsAnywhereOnStairs(t *testing.T) {
	for kind, level := range levelsOf(t, flight{steps: 5, rise: 0.28, tread: 0.5}.boxes()) {
		for s := (character.State{Position: r3.Vec{X: -1}}); s.Position.X < 2; {
			hero.Step(level, &s, character.Input{X: 0.1}, dt)
			idle := character.State{Position: s.Position}
			jumper := idle
			hero.Step(level, &idle, character.Input{}, dt)
			hero.Step(level, &jumper, character.Input{Jump: true}, dt)
			if idle != (character.State{Position: s.Position}) || jumper.Velocity.Y < 8 || s.Velocity.X == 0 {
				t.Fatalf("%s: from %+v it idles to %+v and jumps to %+v", kind, s, idle, jumper)
			}
		}
	}
}

func TestStepsLeadUpNoWall(t *testing.T) {
	floor := flight{}.boxes()
	ladder := append(flight{}.boxes(), box(r3.Vec{X: 1, Y: 20, Z: 9}, r3.Vec{X: 0.7}))
	for y := 0.25; y < 9; y += 0.25 {
		ladder = append(ladder, box(r3.Vec{X: 0.4, Y: 0.02, Z: 9}, r3.Vec{X: 0.2, Y: y}))
	}
	lintel := append(flight{steps: 1, rise: 0.25}.boxes(), box(r3.Vec{X: 9, Y: 1, Z: 9}, r3.Vec{Y: 2.4}))
	steep := box(r3.Vec{X: 20, Y: 0.01, Z: 9}, r3.Vec{})
	steep.Rotation = quat.Number(r3.NewRotation(0.92, r3.Vec{Z: 1}))
	for name, c := range map[string]struct {
		boxes  []collision.Collider
		config character.Config
		jump   bool
	}{
		"a step that is too high":       {boxes: flight{steps: 1, rise: 0.31}.boxes()},
		"one that is, for this body":    {boxes: flight{steps: 1, rise: 0.52}.boxes(), config: character.Config{StepHeight: 0.5}},
		"no StepHeight":                 {boxes: flight{steps: 10, rise: 0.18, tread: 0.28}.boxes(), config: character.Config{StepHeight: -1}},
		"ledges thinner than a foot":    {boxes: flight{steps: 30, rise: 0.25, tread: 0.05}.boxes(), jump: true},
		"rungs":                         {boxes: ladder, jump: true},
		"a step at the top of a jump":   {boxes: flight{steps: 1, rise: 1.8}.boxes(), jump: true},
		"a steep face":                  {boxes: append(floor, steep), jump: true},
		"a step with no room above it":  {boxes: lintel},
		"a high step before a low step": {boxes: append(flight{steps: 1, rise: 0.4}.boxes(), box(r3.Vec{X: 2, Y: 1, Z: 9}, r3.Vec{X: 1.3}))},
	} {
		for kind, level := range levelsOf(t, c.boxes) {
			for _, rate := range []float64{60, 20} {
				s := character.State{Position: r3.Vec{X: -2}}
				for i := range 400 {
					c.config.Step(level, &s, character.Input{X: 1, Z: float32(math.Sin(float64(i) / 3)), Jump: c.jump && i > 60}, 1/rate)
					if !s.Airborne && s.Position.Y > 1e-5 || s.Position.X > 1.5 {
						t.Fatalf("%s, of %s at %v Hz: got to %+v", name, kind, rate, s)
					}
				}
			}
		}
	}
}

func TestFallsOffWhatIsHigherThanAStep(t *testing.T) {
	for kind, level := range levelsOf(t, flight{steps: 1, rise: 0.6}.boxes()) {
		s, fell := character.State{Position: r3.Vec{X: 1, Y: 0.6}}, false
		for range 60 {
			hero.Step(level, &s, character.Input{X: -1}, dt)
			fell = fell || s.Airborne
		}
		if !fell || s.Position.Y > 1e-5 {
			t.Errorf("%s: it ended at %+v, and fell: %v", kind, s, fell)
		}
	}
}

func BenchmarkStairs(b *testing.B) {
	level := new(collision.Level)
	for _, c := range (flight{steps: 10, rise: 0.18, tread: 0.28}).boxes() {
		level.Add(c)
	}
	s, in := character.State{Position: r3.Vec{X: -1}}, character.Input{X: 1}
	b.ReportAllocs()
	for b.Loop() {
		if s.Position.X*float64(in.X) > 1.4*float64(in.X)+1.4 {
			in.X = -in.X
		}
		hero.Step(level, &s, in, dt)
	}
}
