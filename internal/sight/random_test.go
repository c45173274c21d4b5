package sight_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/internal/sight"
)

var seeds = flag.Int("seeds", 2, "random levels of each kind")

type dice struct{ *rand.Rand }

func newDice(seed int, stream uint64) dice { return dice{rand.New(rand.NewPCG(uint64(seed), stream))} }

func (d dice) in(low, high float64) float64 { return low + (high-low)*d.Float64() }
func (d dice) place(height float64) r3.Vec {
	return r3.Vec{X: d.in(-12, 12), Y: height, Z: d.in(-12, 12)}
}
func (d dice) tilt() quat.Number {
	return quat.Number{Real: d.NormFloat64(), Imag: d.NormFloat64(), Jmag: d.NormFloat64(), Kmag: d.NormFloat64()}
}

// edgy is from -1 to 1, and often at an end, where a wrong answer would show first.
func (d dice) edgy() float64 { return max(-1, min(1, d.in(-2, 2))) }

func (d dice) wall() collision.Collider {
	height := d.in(1, 6)
	return collision.Collider{Shape: collision.Box(r3.Vec{X: d.in(2, 14), Y: height, Z: d.in(0, 0.6)}), Position: d.place(height / 2), Rotation: yaw(d.in(0, 7))}
}

func many(n int, one func() collision.Collider) (all []collision.Collider) {
	for range n {
		all = append(all, one())
	}
	return all
}

// building has two storeys of rooms with doorways and windows, and holes in the floor between them.
func (d dice) building() (all []collision.Collider) {
	for y := 0.0; y < 6; y += 3 {
		for x := -12.0; x < 12; x += 6 {
			for z := -12.0; z < 12; z += 6 {
				if y == 0 || d.IntN(6) > 0 {
					all = append(all, block(x, y-0.25, z, x+6, y, z+6))
				}
				for _, along := range []r3.Vec{{X: 1}, {Z: 1}} {
					part := func(from, to, low, high float64) {
						all = append(all, block(x+from*along.X, y+low, z+from*along.Z, x+to*along.X+0.25*along.Z, y+high, z+to*along.Z+0.25*along.X))
					}
					part(0, 2, 0, 2.75)
					part(4, 6, 0, 2.75)
					part(2, 4, 2.25, 2.75)
					if sill := []float64{0, 1, 2.25, 2.25}[d.IntN(4)]; sill > 0 {
						part(2, 4, 0, sill)
					}
				}
			}
		}
	}
	return all
}

func (d dice) hills() collision.Collider {
	const side = 29
	heights, a, b := make([]float64, side*side), d.in(0, 7), d.in(0, 7)
	for i := range heights {
		heights[i] = 3*math.Sin(float64(i%side)/2.5+a)*math.Cos(float64(i/side)/3+b) + d.in(0, 0.3)
		if d.IntN(200) == 0 {
			heights[i] = math.NaN()
		}
	}
	mesh, _ := collision.NewHeightField(heights, side, 1)
	return collision.Collider{Mesh: mesh, Position: r3.Vec{X: -14, Z: -14}}
}

func turned(c collision.Collider, by quat.Number) []collision.Collider {
	c.Rotation = by
	return []collision.Collider{c}
}

// kinds has, for each kind of level, the least share of the pairs that rays find hidden which must be proved so.
var kinds = []struct {
	name  string
	flat  collision.Flat
	share float64
	make  func(dice) []collision.Collider
}{
	{"turned walls", collision.Flat{}, 0.8, func(d dice) []collision.Collider { return append(many(25, d.wall), floor) }},
	{"turned walls as a mesh", collision.Flat{}, 0.8, func(d dice) []collision.Collider { return soup(append(many(25, d.wall), floor)...) }},
	{"storeys", collision.Flat{}, 0.8, dice.building},
	{"storeys as a turned mesh", collision.Flat{}, 0.8, func(d dice) []collision.Collider { return turned(soup(d.building()...)[0], yaw(d.in(0, 7))) }},
	{"cubes", collision.Flat{}, 0.35, func(d dice) []collision.Collider {
		return many(500, func() collision.Collider {
			x, y, z := float64(d.IntN(24)-12), float64(d.IntN(6)), float64(d.IntN(4)*6-9)
			return block(x, y, z, x+1, y+1, z+1)
		})
	}},
	{"tilted boxes", collision.Flat{}, 0.5, func(d dice) []collision.Collider {
		return many(14, func() collision.Collider {
			return collision.Collider{Shape: collision.Shape{Half: r3.Vec{X: d.in(2, 6), Y: d.in(2, 6), Z: d.in(0, 1)}, Radius: float64(d.IntN(2)) / 2}, Position: d.place(2), Rotation: d.tilt()}
		})
	}},
	{"smoke", collision.Flat{}, 0.7, func(d dice) []collision.Collider {
		return many(12, func() collision.Collider {
			shape := []collision.Shape{collision.Sphere(d.in(1, 4)), collision.Capsule(d.in(1, 3), 9), {Half: r3.Vec{X: 2, Y: 2, Z: 0.5}, Radius: 1}}[d.IntN(3)]
			return collision.Collider{Shape: shape, Position: d.place(2), Rotation: yaw(d.in(0, 7)), Blocks: collision.Sight}
		})
	}},
	{"hills", collision.Flat{}, 0.35, func(d dice) []collision.Collider { return []collision.Collider{d.hills()} }},
	{"glass and fences", collision.Flat{}, 0.8, func(d dice) []collision.Collider {
		return append(many(30, func() collision.Collider {
			c := d.wall()
			c.Blocks = collision.Layers(d.IntN(8))
			return c
		}), floor)
	}},
	{"from above", collision.Flat{Unit: 1, YDown: true}, 0.85, dice.shapes2D},
	{"from the side", collision.Flat{Unit: 1, Side: true}, 0.85, dice.shapes2D},
}

func (d dice) shapes2D() []collision.Collider {
	return many(40, func() collision.Collider {
		c := collision.Collider{Shape: flat.Rect(d.in(1, 9), d.in(0.01, 1)), Position: r3.Vec{X: d.in(-12, 12), Y: d.in(-12, 12)}}
		switch d.IntN(4) {
		case 0:
			c.Shape = collision.Sphere(d.in(0.3, 1.5))
		case 1, 2:
			c.Rotation = flat.Turn(d.in(0, 7))
		}
		return c
	})
}

// body is clear of the level, and on the ground or a little over it if there is any.
func (d dice) body(level *collision.Level, in collision.Flat) sight.Body {
	for {
		b := sight.Body{Centre: d.place(d.in(1, 5)), Reach: d.in(0, 1.5), Up: d.in(0, 0.7), Down: d.in(0, 0.4)}
		if in.On() {
			b.Centre.Y, b.Centre.Z = b.Centre.Z, 0
		} else if hit, ok := level.Ray(b.Centre, r3.Add(b.Centre, r3.Vec{Y: -9})); ok {
			b.Centre.Y = hit.Point.Y + d.in(0.9, 1.6)
		}
		b.Shape = []collision.Shape{{}, collision.Capsule(0.4, 1.8), collision.Box(r3.Vec{X: 0.6, Y: 1, Z: 0.3})}[d.IntN(3)]
		if _, inside := level.Penetration(collision.Collider{Shape: collision.Sphere(0.3), Position: b.Centre}); !inside {
			return b
		}
	}
}

// within returns a point of a shape.
func (d dice) within(s collision.Shape, in collision.Flat) r3.Vec {
	out := r3.Unit(r3.Vec{X: d.NormFloat64(), Y: d.NormFloat64(), Z: d.NormFloat64()})
	v := r3.Add(r3.Vec{X: d.edgy() * s.Half.X, Y: d.edgy() * s.Half.Y, Z: d.edgy() * s.Half.Z}, r3.Scale(s.Radius, out))
	if in.On() {
		v.Z = 0
	}
	return v
}

// move returns one that a body may make.
func (d dice) move(b sight.Body, in collision.Flat) r3.Vec {
	sin, cos := math.Sincos(d.in(0, 7))
	reach, rise := b.Reach*math.Abs(d.edgy()), (b.Up-b.Down)/2+d.edgy()*(b.Up+b.Down)/2
	var drift r3.Vec
	if b.Drift != (r3.Vec{}) {
		drift = r3.Scale(math.Abs(d.edgy()), b.Drift)
	}
	switch {
	case in.Side:
		return r3.Vec{X: b.Reach * d.edgy(), Y: rise * in.Up()}
	case in.On():
		return r3.Add(drift, r3.Vec{X: reach * cos, Y: reach * sin})
	}
	return r3.Add(drift, r3.Vec{X: reach * cos, Y: rise, Z: reach * sin})
}

func TestNothingThatARayCanSeeIsHidden(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			proved, unseen := 0, 0
			for seed := range *seeds {
				d := newDice(seed, 1)
				colliders := kind.make(d)
				level := levelOf(colliders...)
				scene := sceneOf(kind.flat, seed%2 == 1, colliders...)
				var hint sight.Hint
				var eye, target sight.Body
				for i := range 90 {
					if i%3 == 0 {
						eye, target = d.body(level, kind.flat), d.body(level, kind.flat)
						if i%2 == 1 && !kind.flat.Side { // a distant pair
							eye.Centre.X, target.Centre.X = eye.Centre.X-12, target.Centre.X+12
						}
					} else { // the hint may answer
						eye.Centre, target.Centre = r3.Add(eye.Centre, d.move(eye, kind.flat)), r3.Add(target.Centre, d.move(target, kind.flat))
					}
					hidden, seen := hides(scene, eye, target, &hint), false
					for n := 0; n < 120 && !seen; n++ {
						from := r3.Add(r3.Add(eye.Centre, d.move(eye, kind.flat)), d.within(eye.Shape, kind.flat))
						to := r3.Add(r3.Add(target.Centre, d.move(target, kind.flat)), d.within(target.Shape, kind.flat))
						if seen = sees(level, from, to); seen && hidden {
							t.Fatalf("seed %d: %+v is hidden from %+v, but %v sees %v", seed, target, eye, from, to)
						}
					}
					if i%6 == 0 && !seen {
						unseen++
						if hidden {
							proved++
						}
					}
				}
			}
			t.Logf("proved %d of %d", proved, unseen)
			if unseen == 0 || float64(proved) < kind.share*float64(unseen) {
				t.Errorf("of %d pairs that no ray joined, %d were hidden; want a share of %v", unseen, proved, kind.share)
			}
		})
	}
}

// sees reports whether a line is open by more than a seam. One that grazes an edge may count as blocked.
func sees(level *collision.Level, from, to r3.Vec) bool {
	if _, blocked := level.For(collision.Sight).Ray(from, to); blocked {
		return false
	}
	ball := collision.Collider{Shape: collision.Sphere(0.001), Position: from}
	_, grazes := level.For(collision.Sight).Sweep(ball, to)
	_, touches := level.For(collision.Sight).Penetration(ball)
	return !grazes && !touches
}

func TestAWalkerNeverLeavesItsRegion(t *testing.T) {
	for _, kind := range kinds {
		t.Run(kind.name, func(t *testing.T) {
			for seed := range *seeds {
				d := newDice(seed, 2)
				colliders := kind.make(d)
				level, scene := levelOf(colliders...), sceneOf(kind.flat, seed%2 == 1, colliders...)
				for range 25 {
					b := d.body(level, kind.flat)
					b.Shape, b.Reach, b.Up, b.Down = collision.Capsule(0.4, 1.8), 2*b.Reach, 2*b.Up, 4*b.Down
					b.Walker = collision.Collider{Shape: b.Shape, Position: b.Centre}
					b.Drift = d.move(sight.Body{Reach: float64(d.IntN(3))}, kind.flat)
					if _, inside := level.Penetration(b.Walker); inside {
						continue
					}
					var region sight.Region
					scene.Reach(&region, b)
					walker := b.Walker
					for range 30 { // each leg ends within reach, and so all of it is
						to := r3.Add(b.Centre, d.move(b, kind.flat))
						if hit, ok := level.Sweep(walker, to); ok {
							to = r3.Add(walker.Position, r3.Scale(hit.Fraction*0.999, r3.Sub(to, walker.Position)))
						}
						walker.Position = to
						for range 8 {
							if point := r3.Add(to, r3.Scale(0.998, d.within(b.Shape, kind.flat))); !scene.Has(&region, point) {
								t.Fatalf("seed %d: %+v got to %v, and %v is outside its region", seed, b, to, point)
							}
						}
					}
				}
			}
		})
	}
}

func TestACharacterRisesNoHigherThanAJumpFromItsFooting(t *testing.T) {
	const steps = 18
	body := character.Config{}.WithDefaults()
	for seed := range *seeds {
		d := newDice(seed, 3)
		colliders := append(many(6, d.wall), floor, d.hills(), collision.Collider{Shape: collision.Sphere(4), Position: d.place(-1)})
		if seed%2 == 0 {
			colliders = append(many(400, func() collision.Collider {
				at := d.place(0)
				return block(at.X, 0, at.Z, at.X+1, 0.28*float64(1+d.IntN(4)), at.Z+1)
			}), floor)
		}
		level, scene := levelOf(colliders...), sceneOf(collision.Flat{}, false, colliders...)
		state := character.State{Position: r3.Vec{Y: 7}}
		for range 150 {
			from, rise := state.Position, max(0, state.Velocity.Y)
			flying := rise * rise / body.Gravity / 2
			footing := scene.Footing(from, sight.Climb{Across: body.Speed*steps/60 + body.Radius, Start: flying, Hop: body.StepHeight, Most: 5})
			heading := r3.Unit(r3.Sub(d.place(from.Y), from))
			for range steps {
				body.Step(level, &state, character.Input{X: float32(heading.X), Z: float32(heading.Z), Jump: d.IntN(20) == 0}, 1.0/60)
				if got, most := state.Position.Y-from.Y, max(flying, footing+body.JumpSpeed*body.JumpSpeed/body.Gravity/2); got > most+0.1 {
					t.Fatalf("seed %d: it rose %.2f from %v, whose footing is %.2f", seed, got, from, footing)
				}
			}
		}
	}
}
