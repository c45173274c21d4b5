package physics_test

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/physics"
)

// terrain adds a height field of 41 by 41 points, centred on the origin.
func (s *scene) terrain(cell float64, height func(x, z float64) float64) {
	var heights []float64
	for z := -20; z <= 20; z++ {
		for x := -20; x <= 20; x++ {
			heights = append(heights, height(float64(x)*cell, float64(z)*cell))
		}
	}
	mesh, err := collision.NewHeightField(heights, 41, cell)
	if err != nil {
		panic(err)
	}
	s.level.Add(collision.Collider{Mesh: mesh, Position: vec(-20*cell, 0, -20*cell)})
}

func TestAMeshsSeamsAreNotFelt(t *testing.T) {
	for _, height := range []float64{-0.0009, 0, 0.0019} {
		for _, kind := range []physics.Kind{{Radius: 0.3, Bounce: 1, Gravity: 20}, {Radius: 0.4, Height: 1.8, Gravity: 20}} {
			var s scene
			s.terrain(0.25, func(_, _ float64) float64 { return 0 })
			y := max(kind.Radius, kind.Height/2) + height
			body := s.add(kind, vec(-4, y, -2), vec(7.3, 0, 1.7))
			s.step(60)
			near(t, "the position", body.Position, vec(3.3, y, -0.3), 1e-6)
			if !body.Grounded || len(s.contacts) != 1 || s.contacts[0].Speed != 0 {
				t.Errorf("it ends as %+v, with the contacts %+v", body.Body, s.contacts)
			}
		}
	}
}

func TestABounceOnASeamGoesStraightUp(t *testing.T) {
	for _, x := range []float64{0, 0.001, 0.02, 0.1} {
		var s scene
		s.terrain(0.25, func(_, _ float64) float64 { return 0 })
		ball := s.add(physics.Kind{Radius: 0.5, Bounce: 1}, vec(x, 1, 0), r3.Vec{Y: -10})
		s.step(10)
		near(t, "the velocity", ball.Velocity, r3.Vec{Y: 10}, 1e-9)
	}
}

func TestABallRestsInAHollowOfOneMesh(t *testing.T) {
	for _, rounded := range []bool{false, true} {
		s := scene{rounded: rounded}
		s.terrain(0.25, func(x, z float64) float64 { return 0.75 * (math.Abs(x) + math.Abs(z)) })
		ball := s.add(physics.Kind{Radius: 0.5, Bounce: 0.3, Gravity: 20, Drag: 0.5}, vec(1.3, 4, -0.6), r3.Vec{})
		s.step(900)
		near(t, "the position", ball.Position, r3.Vec{Y: 0.5 * math.Sqrt(1+2*0.75*0.75)}, 0.004)
		rest := ball.Position
		s.step(60)
		if ball.Position != rest || ball.Velocity != (r3.Vec{}) {
			t.Errorf("from rest at %v it went to %+v", rest, ball.Body)
		}
	}
}

// roughScene has bodies in a cage, over crags.
func roughScene(seed uint64, speed float64) *scene {
	random := rand.New(rand.NewPCG(seed, 1))
	s := randomScene(seed, 6, speed, 20)
	s.terrain(0.5, func(_, _ float64) float64 { return float64(random.IntN(64))/64 - 3.875 })
	all := s.things
	for i, thing := range all {
		s.things = all[:i+1]
		for thing.Position.Y < -2 || s.deepest() > 0 {
			thing.Position = vec(float64(random.IntN(7)-3), float64(random.IntN(4)-1), float64(random.IntN(7)-3))
		}
	}
	return s
}

func TestNothingSinksIntoAMeshOrGainsEnergy(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		s := roughScene(seed, []float64{4, 32, 1024}[seed%3])
		least := s.energy()
		for range 100 {
			s.step(1)
			s.checkApart(t, 0.003)
			if now := s.energy(); now > least+1e-9*math.Abs(least)+0.1 {
				t.Fatalf("after %d steps the energy is %v, and it has been %v", s.steps, now, least)
			}
			least = min(least, s.energy())
			for _, thing := range s.things {
				if hit, under := s.level.Ray(thing.Position, r3.Add(thing.Position, r3.Vec{Y: 9})); under && hit.Triangle > 0 {
					t.Fatalf("after %d steps a body is under the mesh, at %v", s.steps, thing.Position)
				}
			}
		}
	})
}

func TestResultsOnAMeshAreTheSameOnEveryProcessor(t *testing.T) {
	hash := fnv.New64a()
	for seed := range uint64(4) {
		s := roughScene(seed, 16)
		s.step(200)
		for _, thing := range s.things {
			if err := binary.Write(hash, binary.LittleEndian, thing.Body); err != nil {
				t.Fatal(err)
			}
		}
	}
	if got, want := hash.Sum64(), uint64(0xa94834b9b46adfd4); got != want {
		t.Errorf("the bodies hash to %#x, want %#x", got, want)
	}
}
