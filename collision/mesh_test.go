package collision_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

// soup makes a mesh whose triangles share no vertices.
func soup(corners ...r3.Vec) *collision.Mesh {
	triangles := make([][3]uint32, len(corners)/3)
	for i := range triangles {
		triangles[i] = [3]uint32{uint32(3 * i), uint32(3*i + 1), uint32(3*i + 2)}
	}
	mesh, err := collision.NewMesh(corners, triangles)
	if err != nil {
		panic(err)
	}
	return mesh
}

// panel is two triangles, which face the way of u across v.
func panel(corner, u, v r3.Vec) []r3.Vec {
	far := r3.Add(corner, r3.Add(u, v))
	return []r3.Vec{corner, r3.Add(corner, u), far, corner, far, r3.Add(corner, v)}
}

// tiles is a floor of 8 by 8 m at y = 0, with a corner at the origin. Its strips are cut into pieces of different
// lengths, so that most corners lie in the middle of a neighbour's edge.
func tiles() (corners []r3.Vec) {
	for x := range 8 {
		pieces := 3 + x*x%7
		for z := range pieces {
			size := 8 / float64(pieces)
			corners = append(corners, panel(r3.Vec{X: float64(x), Z: float64(z) * size}, r3.Vec{Z: size}, r3.Vec{X: 1})...)
		}
	}
	return corners
}

func near(a, b r3.Vec) bool { return r3.Norm(r3.Sub(a, b)) < 1e-6 }

// A pose turns and then shifts.
type pose struct {
	turn  r3.Rotation
	shift r3.Vec
}

var poses = []pose{
	{turn: r3.Rotation{Real: 1}},
	{r3.NewRotation(0.6, r3.Vec{X: 1, Y: 2, Z: 3}), r3.Vec{X: 0.1, Y: 7, Z: -3}},
	{r3.NewRotation(2, r3.Vec{X: -1, Y: 2, Z: 1}), r3.Vec{X: 3e7, Y: -1e6, Z: 1e7}},
}

func (p pose) of(v r3.Vec) r3.Vec { return r3.Add(p.turn.Rotate(v), p.shift) }

func (p pose) all(corners []r3.Vec) (posed []r3.Vec) {
	for _, v := range corners {
		posed = append(posed, p.of(v))
	}
	return posed
}

// floors gives the tiles in a pose: as one mesh, as a mesh that its collider turns, and as two meshes.
func (p pose) floors() []*collision.Level {
	corners := tiles()
	half := len(corners) / 12 * 6
	levels := []*collision.Level{{}, {}, {}}
	levels[0].Add(collision.Collider{Mesh: soup(p.all(corners)...)})
	levels[1].Add(collision.Collider{Mesh: soup(corners...), Position: p.shift, Rotation: quat.Number(p.turn)})
	levels[2].Add(collision.Collider{Mesh: soup(p.all(corners[:half])...)})
	levels[2].Add(collision.Collider{Mesh: soup(corners[half:]...), Position: p.shift, Rotation: quat.Number(p.turn)})
	return levels
}

func TestSweepsGlideOverAMeshsSeams(t *testing.T) {
	d := newDice(1)
	for _, p := range poses {
		for kind, level := range p.floors() {
			for i := range 300 {
				height := []float64{0.5, -0.5}[i%2] // both sides collide
				from := r3.Vec{X: d.between(1, 7), Y: height, Z: d.between(1, 7)}
				to := r3.Vec{X: d.between(1, 7), Y: height, Z: d.between(1, 7)}
				c := collision.Collider{Shape: movers[i%3], Position: p.of(from), Rotation: quat.Number(p.turn)}
				if hit, ok := level.Sweep(c, p.of(to)); ok || len(overlaps(level, c)) > 0 {
					t.Fatalf("floor %d: %+v caught on a seam: %+v", kind, c, hit)
				}
				to.Y = 0
				hit, ok := level.Sweep(c, p.of(to))
				if !ok || hit.Fraction > 1e-6 || r3.Dot(hit.Normal, p.turn.Rotate(r3.Vec{Y: 2 * height})) < 1-1e-6 {
					t.Fatalf("floor %d: %+v pressed on the floor and got %+v, %v", kind, c, hit, ok)
				}
			}
		}
	}
}

func TestWhatStartsSunkInAMeshMovesAlongItButNoFurtherIn(t *testing.T) {
	room := collision.Collider{Mesh: soup(append(tiles(), panel(r3.Vec{X: 8}, r3.Vec{Y: 3}, r3.Vec{Z: 8})...)...)}
	for _, shape := range movers {
		c := collision.Collider{Shape: shape, Position: r3.Vec{X: 1, Y: 0.45, Z: 1}}
		for by, blocked := range map[r3.Vec]bool{{X: 5, Z: 4}: false, {X: 1, Y: 1}: false, {X: 1, Y: -0.01}: true} {
			if hit, ok := c.Sweep(r3.Add(c.Position, by), room); ok != blocked || hit.Fraction > 1e-9 {
				t.Errorf("%+v by %v: got %+v, %v", c, by, hit, ok)
			}
		}
		hit, _ := c.Sweep(r3.Vec{X: 11, Y: 0.45, Z: 1}, room)
		if want := (7 - shape.Half.X - shape.Radius) / 10; math.Abs(hit.Fraction-want) > 1e-9 || !near(hit.Normal, r3.Vec{X: -1}) {
			t.Errorf("%+v met the wall at %+v, want %v of the way", c, hit, want)
		}
	}
}

func TestRaysDoNotSlipBetweenTriangles(t *testing.T) {
	d, corners := newDice(2), tiles()
	for n, p := range poses {
		levels := p.floors()
		if n == 1 {
			// A model's 32-bit numbers open cracks where an edge meets the middle of another.
			rounded := p.all(corners)
			for i, v := range rounded {
				rounded[i] = r3.Vec{X: float64(float32(v.X)), Y: float64(float32(v.Y)), Z: float64(float32(v.Z))}
			}
			levels[0].Move(1, collision.Collider{Mesh: soup(rounded...)})
		}
		for i := range 6000 {
			first := d.IntN(len(corners)/3) * 3
			a, b := corners[first+i%3], corners[first+(i+1)%3]
			seam := r3.Add(a, r3.Scale(d.between(0, 1)*float64(d.IntN(2)), r3.Sub(b, a)))
			arm := d.vec(-3, 3)
			if min(seam.X, seam.Z) < 0.01 || max(seam.X, seam.Z) > 7.99 || arm.Y == 0 {
				continue
			}
			hit, ok := levels[d.IntN(3)].Ray(p.of(r3.Add(seam, arm)), p.of(r3.Sub(seam, arm)))
			if !ok || r3.Norm(r3.Sub(hit.Point, p.of(seam))) > 1e-3 || r3.Dot(hit.Normal, p.turn.Rotate(arm)) <= 0 {
				t.Fatalf("pose %d: a ray through %v from %v away got %+v, %v", n, seam, arm, hit, ok)
			}
		}
	}
}

func TestRayFromAMeshsSurface(t *testing.T) {
	floor, on := collision.Collider{Mesh: soup(tiles()...)}, r3.Vec{X: 2.25, Z: 3.5}
	for by, hits := range map[r3.Vec]bool{{Y: -1}: true, {Y: 1}: false, {X: 3}: false, {}: false} {
		if hit, ok := floor.Ray(on, r3.Add(on, by)); ok != hits || hit.Fraction != 0 {
			t.Errorf("by %v: got %+v, %v", by, hit, ok)
		}
	}
	for _, side := range []float64{1, -1} {
		from, beyond := r3.Add(on, r3.Vec{X: 1, Y: side}), r3.Sub(on, r3.Vec{Y: side})
		hit, ok := floor.Ray(from, on)
		_, back := floor.Ray(hit.Point, from)
		_, onward := floor.Ray(hit.Point, beyond)
		if !ok || back || !onward {
			t.Errorf("side %v: ending on it hits: %v; going back hits: %v; going on hits: %v", side, ok, back, onward)
		}
	}
}

func TestOneMeshIsManyContacts(t *testing.T) {
	x, y, z := r3.Vec{X: 4}, r3.Vec{Y: 4}, r3.Vec{Z: 4}
	corners := append(append(panel(r3.Vec{}, z, x), panel(r3.Vec{}, x, y)...), panel(r3.Vec{}, y, z)...)
	var level collision.Level
	id := level.Add(collision.Collider{Mesh: soup(corners...)})
	ball := collision.Collider{Shape: collision.Sphere(0.5), Position: r3.Vec{X: 0.4, Y: 0.45, Z: 0.48}}
	faced := map[r3.Vec]int{}
	level.Near(ball, 0, func(n collision.Neighbour) { faced[n.Normal] = 1 + n.Triangle/2 })
	if faced[r3.Vec{Y: 1}] != 1 || faced[r3.Vec{Z: 1}] != 2 || faced[r3.Vec{X: 1}] != 3 {
		t.Errorf("a ball in a corner faces %v", faced)
	}
	if out, _ := level.Penetration(ball); !near(out, r3.Vec{X: 0.1}) {
		t.Errorf("the way out is %v", out)
	}
	view := level.Without([]collision.ID{id})
	if got := overlaps(&level, ball); len(got) != 1 || len(overlaps(&view, ball)) != 0 {
		t.Errorf("it overlaps %v, and %v without the mesh", got, overlaps(&view, ball))
	}
}

func TestTheWayOutOfAFloorIsThroughItsFace(t *testing.T) {
	terrain, _ := collision.NewHeightField(make([]float64, 41*41), 41, 0.2)
	var level collision.Level
	floor := collision.Collider{Mesh: terrain}
	level.Add(floor)
	for _, shape := range []collision.Shape{collision.Capsule(0.2, 2), collision.Box(r3.Vec{X: 0.3, Y: 2, Z: 0.3})} {
		c := collision.Collider{Shape: shape, Position: r3.Vec{X: 4.03, Y: 0.1, Z: 3.91}}
		gap, normal := c.Gap(floor)
		if out, _ := level.Penetration(c); !near(out, r3.Vec{Y: 0.9}) || !near(r3.Scale(-gap, normal), out) {
			t.Errorf("%+v: the way out is %v, and the gap %v along %v", shape, out, gap, normal)
		}
	}
	// At the floor's rim, sideways is right.
	if out, _ := level.Penetration(box(r3.Vec{X: 1, Y: 2, Z: 1}, r3.Vec{X: 8.45, Z: 4})); !near(out, r3.Vec{X: 0.05}) {
		t.Errorf("the way out at the rim is %v", out)
	}
}

func TestDegenerateAndRepeatedTrianglesAreHarmless(t *testing.T) {
	p, q := r3.Vec{X: 2, Y: 1, Z: 2}, r3.Vec{X: 5, Y: 1, Z: 5}
	junk := []r3.Vec{p, p, p, p, q, q, p, r3.Scale(0.5, r3.Add(p, q)), q}
	corners := junk
	for range 200 {
		corners = append(corners, panel(r3.Vec{}, r3.Vec{Z: 8}, r3.Vec{X: 8})...)
	}
	for _, shape := range movers {
		c := collision.Collider{Shape: shape, Position: r3.Vec{X: 2, Y: 4.5, Z: 2}}
		hit, _ := c.Sweep(r3.Vec{X: 2, Y: -3.5, Z: 2}, collision.Collider{Mesh: soup(corners...)})
		if math.Abs(hit.Fraction-0.5) > 1e-9 || !near(hit.Normal, r3.Vec{Y: 1}) || hit.Triangle > 4 {
			t.Errorf("%+v: got %+v", shape, hit)
		}
		for _, empty := range []*collision.Mesh{soup(junk...), soup(), {}} {
			_, struck := c.Sweep(p, collision.Collider{Mesh: empty})
			if gap, _ := c.Gap(collision.Collider{Mesh: empty}); struck || !math.IsInf(gap, 1) {
				t.Errorf("a mesh with no area has a gap of %v", gap)
			}
		}
	}
}

func TestAMeshMayBeWhatMoves(t *testing.T) {
	floor := collision.Collider{Mesh: soup(tiles()...)}
	ball := collision.Collider{Shape: collision.Sphere(1), Position: r3.Vec{X: 3, Y: 3, Z: 3}}
	var level collision.Level
	level.Add(ball)
	level.Add(floor)
	hit, _ := level.Sweep(floor, r3.Vec{Y: 4})
	if hit.ID != 1 || math.Abs(hit.Fraction-0.5) > 1e-9 || !near(hit.Point, r3.Vec{X: 3, Y: 2, Z: 3}) || !near(hit.Normal, r3.Vec{Y: -1}) {
		t.Errorf("a rising floor met %+v", hit)
	}
	floor.Position.Y = 2.5
	if out, _ := level.Penetration(floor); !near(out, r3.Vec{Y: -0.5}) || !floor.Overlaps(ball) || floor.Overlaps(floor) {
		t.Errorf("its way out of the ball is %v", out)
	}
}

func TestHeightField(t *testing.T) {
	terrain, err := collision.NewHeightField([]float64{0, 2, math.NaN(), 4, 0, 1}, 3, 10)
	if err != nil {
		t.Fatal(err)
	}
	c := collision.Collider{Mesh: terrain, Position: r3.Vec{Y: 100}}
	for at, want := range map[r3.Vec]float64{{X: 5, Z: 5}: 100, {X: 5}: 101, {Z: 5}: 102, {X: 15, Z: 10}: 100.5, {X: 18, Z: 2}: 0} {
		if hit, _ := c.Ray(r3.Add(at, r3.Vec{Y: 200}), at); math.Abs(hit.Point.Y-want) > 1e-9 {
			t.Errorf("the ground at %v is at %v, want %v", at, hit.Point.Y, want)
		}
	}
	if low, high := c.Bounds(); low != (r3.Vec{Y: 100}) || high != (r3.Vec{X: 20, Y: 104, Z: 10}) {
		t.Errorf("its bounds are %v to %v", low, high)
	}
}

func TestBadMeshesAreRefusedWithTheCause(t *testing.T) {
	second := func(_ *collision.Mesh, err error) error { return err }
	for want, err := range map[string]error{
		"vertex 1 is at":            second(collision.NewMesh([]r3.Vec{{}, {Y: math.NaN()}}, nil)),
		"triangle 0 names vertex 3": second(collision.NewMesh(make([]r3.Vec, 3), [][3]uint32{{0, 3, 1}})),
		"5 heights in rows of 2":    second(collision.NewHeightField(make([]float64, 5), 2, 1)),
		"4 heights in rows of 0":    second(collision.NewHeightField(make([]float64, 4), 0, 1)),
		"cell is 0":                 second(collision.NewHeightField(make([]float64, 4), 2, 0)),
		"vertex 3 is at":            second(collision.NewHeightField([]float64{0, 0, 0, math.Inf(1)}, 2, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
