package physics_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/physics"
)

var seeds = flag.Uint64("seeds", 60, "random scenes for each property")

// randomScene has bodies that start apart, in a cage with some obstacles. Its numbers are whole 1024ths,
// so that it is the same on every processor.
func randomScene(seed uint64, bodies int, speed, gravity float64) *scene {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + float64((high-low)*float64(random.IntN(1025))/1024) }
	around := func(size float64) r3.Vec {
		return vec(between(-size, size), between(-size, size), between(-size, size))
	}
	s := new(scene)
	s.cage(4)
	for range random.IntN(6) {
		axis := around(1)
		s.level.Add(collision.Collider{
			Shape:    collision.Shape{Half: vec(between(0, 2), between(0, 0.25), between(0, 2)), Radius: between(0, 0.25)},
			Position: around(4), Rotation: quat.Number{Real: 1, Imag: axis.X, Jmag: axis.Y, Kmag: axis.Z},
		})
	}
	for len(s.things) < bodies {
		s.add(physics.Kind{
			Radius: between(0.125, 0.75), Height: between(0, 2), Mass: math.Ldexp(1, random.IntN(10)),
			Bounce: min(max(between(-0.5, 1.25), 0), 1), Friction: max(between(-0.5, 1), 0), Gravity: gravity,
		}, around(3), around(speed))
		if s.deepest() > 0 {
			s.things = s.things[:len(s.things)-1]
		}
	}
	return s
}

// deepest is the worst overlap, as package collision measures it.
func (s *scene) deepest() (depth float64) {
	for i, a := range s.things {
		out, _ := s.level.Penetration(a.collider())
		depth = max(depth, r3.Norm(out))
		for _, b := range s.things[:i] {
			gap, _ := a.collider().Gap(b.collider())
			depth = max(depth, -gap)
		}
	}
	return depth
}

func (s *scene) checkApart(t *testing.T, tolerance float64) {
	t.Helper()
	if depth := s.deepest(); !(depth <= tolerance) {
		t.Fatalf("after %d steps something is %v m into something else", s.steps, depth)
	}
}

// energy is for each unit of mass. A velocity is half a step older than its position.
func (s *scene) energy() float64 {
	var sum, mass float64
	for _, t := range s.things {
		height := t.Position.Y - t.Velocity.Y*dt/2
		sum += t.kind.Mass * (r3.Norm2(t.Velocity)/2 + t.kind.Gravity*height)
		mass += t.kind.Mass
	}
	return sum / mass
}

func eachSeed(t *testing.T, test func(t *testing.T, seed uint64)) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { test(t, seed) })
	}
}

func TestNothingSinksInOrGetsOut(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		s := randomScene(seed, 8, []float64{4, 32, 1024, 1 << 20}[seed%4], 20)
		s.rounded = seed%8 < 4
		for range 120 {
			s.step(1)
			s.checkApart(t, 0.003)
			for _, thing := range s.things {
				if p := thing.Position; max(math.Abs(p.X), math.Abs(p.Y), math.Abs(p.Z)) > 4 {
					t.Fatalf("after %d steps a body is at %v", s.steps, p)
				}
			}
		}
	})
}

func TestEnergyNeverGrows(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		gravity := float64(20 * (seed % 2))
		s := randomScene(seed, 8, []float64{4, 32, 512}[seed%3], gravity)
		least := s.energy()
		for range 240 {
			s.step(1)
			// With gravity, the measure itself is uncertain by a few millimetres of height.
			if now := s.energy(); now > least+1e-9*math.Abs(least)+gravity*0.005 {
				t.Fatalf("after %d steps the energy is %v, and it has been %v", s.steps, now, least)
			}
			least = min(least, s.energy())
		}
	})
}

func TestBodiesKeepTheirMomentum(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		s := randomScene(seed, 12, 1, 0)
		s.level = collision.Level{}
		momentum := func() (sum r3.Vec) {
			for _, thing := range s.things {
				sum = r3.Add(sum, r3.Scale(thing.kind.Mass, thing.Velocity))
			}
			return sum
		}
		for _, thing := range s.things {
			thing.Velocity = r3.Scale(-2, thing.Position) // all make for the middle
		}
		want := momentum()
		s.step(60)
		near(t, "the momentum", momentum(), want, 1e-5)
	})
}

func TestBodiesThatDoNotMeetDoNotAffectEachOther(t *testing.T) {
	alone, together := randomScene(1, 4, 32, 20), randomScene(1, 4, 32, 20)
	for i := range 4 {
		together.add(physics.Kind{Radius: 1, Bounce: 1}, vec(100+3*float64(i), 0, 0), r3.Vec{X: -float64(i)})
	}
	alone.step(200)
	together.step(200)
	for i, thing := range alone.things {
		if thing.Body != together.things[i].Body {
			t.Errorf("body %d is %+v alone, and %+v with others far away", i, thing.Body, together.things[i].Body)
		}
	}
}

// Any difference in rounding grows until it shows. To try another processor's arithmetic, set GOAMD64=v3.
func TestResultsAreTheSameOnEveryProcessor(t *testing.T) {
	hash := fnv.New64a()
	for seed := range uint64(8) {
		s := randomScene(seed, 10, 16, 20)
		s.things[0].Position, s.things[0].kind.Drag = s.things[1].Position, 0.25
		s.step(200)
		for _, thing := range s.things {
			if err := binary.Write(hash, binary.LittleEndian, thing.Body); err != nil {
				t.Fatal(err)
			}
		}
	}
	if got, want := hash.Sum64(), uint64(0xa1ceba13f02563d3); got != want {
		t.Errorf("the bodies hash to %#x, want %#x", got, want)
	}
}

func TestAStepDoesNotAllocate(t *testing.T) {
	s := randomScene(2, 12, 16, 20)
	s.step(100)
	// The race detector empties pools at random, so one clean step among several is the proof.
	for range 20 {
		if testing.AllocsPerRun(1, func() { s.step(1) }) == 0 {
			return
		}
	}
	t.Error("every step allocates")
}

func BenchmarkStep(b *testing.B) {
	for _, bodies := range []int{8, 32, 64} {
		b.Run(fmt.Sprint(bodies, " poured into a box"), func(b *testing.B) {
			s := randomScene(3, bodies, 8, 20)
			var start []physics.Body
			for _, thing := range s.things {
				start = append(start, thing.Body)
			}
			for b.Loop() {
				for i, thing := range s.things {
					thing.Body = start[i]
				}
				s.step(300)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(s.steps), "µs/step")
		})
	}
}
