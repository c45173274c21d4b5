package physics_test

import (
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/physics"
)

const dt = 1.0 / 60

type thing struct {
	physics.Body
	kind physics.Kind
}

type scene struct {
	level    collision.Level
	things   []*thing
	contacts []physics.Contact // of the last step
	steps    int
	rounded  bool // to 2^-12 at every second step, as a set's states are
}

func vec(x, y, z float64) r3.Vec { return r3.Vec{X: x, Y: y, Z: z} }

func (s *scene) box(centre, size r3.Vec) collision.ID {
	return s.level.Add(collision.Collider{Shape: collision.Box(size), Position: centre})
}

func (s *scene) floor() collision.ID { return s.box(vec(0, -1, 0), vec(1000, 2, 1000)) }

// slope adds a plane through the origin that rises along X, and returns its normal.
func (s *scene) slope(rise float64) r3.Vec {
	turn := r3.NewRotation(math.Atan(rise), r3.Vec{Z: 1})
	up := turn.Rotate(r3.Vec{Y: 1})
	s.level.Add(collision.Collider{Shape: collision.Box(vec(200, 2, 200)), Position: r3.Scale(-1, up), Rotation: quat.Number(turn)})
	return up
}

// cage adds six walls with no thickness, half each way from the origin.
func (s *scene) cage(half float64) {
	for _, side := range []float64{-half, half} {
		s.box(vec(side, 0, 0), vec(0, 4*half, 4*half))
		s.box(vec(0, side, 0), vec(4*half, 0, 4*half))
		s.box(vec(0, 0, side), vec(4*half, 4*half, 0))
	}
}

func (s *scene) add(kind physics.Kind, position, velocity r3.Vec) *thing {
	t := &thing{physics.Body{Position: position, Velocity: velocity}, kind}
	s.things = append(s.things, t)
	return t
}

func (s *scene) step(n int) {
	round := func(v r3.Vec) r3.Vec {
		return vec(math.Round(v.X*4096)/4096, math.Round(v.Y*4096)/4096, math.Round(v.Z*4096)/4096)
	}
	for range n {
		s.contacts = s.contacts[:0]
		physics.Step(&s.level, dt, s.things,
			func(t *thing) (*physics.Body, physics.Kind) { return &t.Body, t.kind },
			func(c physics.Contact) { s.contacts = append(s.contacts, c) })
		s.steps++
		for _, t := range s.things {
			if s.rounded && s.steps%2 == 0 {
				t.Position, t.Velocity = round(t.Position), round(t.Velocity)
			}
		}
	}
}

func (t *thing) collider() collision.Collider {
	return collision.Collider{Shape: t.kind.Shape(), Position: t.Position}
}

func near(t *testing.T, what string, got, want r3.Vec, tolerance float64) {
	t.Helper()
	if !(r3.Norm(r3.Sub(got, want)) <= tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestImpactsFollowMassAndBounceAtAnySpeed(t *testing.T) {
	for _, speed := range []float64{2, 30, 1e3, 1e8} {
		for _, bounce := range []float64{0, 0.5, 1} {
			var s scene
			heavy := s.add(physics.Kind{Radius: 0.05, Height: 2, Mass: 3}, vec(-0.1-speed*dt/2, 0.4, 0), r3.Vec{X: speed})
			light := s.add(physics.Kind{Radius: 0.05, Bounce: bounce}, r3.Vec{}, r3.Vec{})
			s.step(1)
			near(t, "the heavy one's velocity", heavy.Velocity, r3.Vec{X: speed * (3 - bounce) / 4}, speed*1e-9)
			near(t, "the light one's velocity", light.Velocity, r3.Vec{X: speed * 3 * (1 + bounce) / 4}, speed*1e-9)
			near(t, "its position", light.Position, r3.Scale(dt/2, light.Velocity), speed*1e-9)
			if len(s.contacts) != 1 || s.contacts[0].A != 0 || s.contacts[0].B != 1 || math.Abs(s.contacts[0].Speed/speed-1) > 1e-9 {
				t.Fatalf("at %v m/s the contacts are %+v", speed, s.contacts)
			}
			near(t, "the point", s.contacts[0].Point, r3.Vec{X: -0.05}, 1e-5)
			near(t, "the normal", s.contacts[0].Normal, r3.Vec{X: -1}, 1e-9)
		}
	}
}

func TestABlowPassesAlongARow(t *testing.T) {
	var s scene
	ball := physics.Kind{Radius: 0.5, Bounce: 1}
	for i := range 4 {
		s.add(ball, r3.Vec{X: float64(i)}, r3.Vec{})
	}
	s.add(ball, r3.Vec{X: 5}, r3.Vec{X: -10})
	s.step(30)
	near(t, "the far ball's velocity", s.things[0].Velocity, r3.Vec{X: -10}, 1e-9)
	for _, other := range s.things[1:] {
		near(t, "another's", other.Velocity, r3.Vec{}, 1e-9)
	}
}

func TestABounceKeepsItsShareOfTheHeight(t *testing.T) {
	for _, bounce := range []float64{0.5, 1} {
		var s scene
		s.floor()
		ball := s.add(physics.Kind{Radius: 0.5, Bounce: bounce, Gravity: 20}, r3.Vec{Y: 4.5}, r3.Vec{})
		want, bounces := 4.0, 0
		for bounces < 2 || bounce == 1 && bounces < 200 {
			before := ball.Body
			s.step(1)
			if before.Velocity.Y > 0 && ball.Velocity.Y <= 0 {
				want, bounces = want*bounce*bounce, bounces+1
				if got := before.Position.Y - 0.5; math.Abs(got-want) > 0.003 {
					t.Fatalf("with Bounce %v, bounce %d reaches %v m, want %v", bounce, bounces, got, want)
				}
			}
		}
	}
}

func TestFrictionAndDragSlowABody(t *testing.T) {
	var s scene
	s.floor()
	puck := s.add(physics.Kind{Radius: 0.5, Friction: 0.25, Gravity: 20}, r3.Vec{Y: 0.5}, vec(6, 0, 8))
	balloon := s.add(physics.Kind{Radius: 0.5, Drag: 0.1}, r3.Vec{Y: 9}, r3.Vec{X: 1})
	s.step(60)
	near(t, "the puck's velocity", puck.Velocity, vec(3, 0, 4), 1e-9)
	near(t, "the balloon's", balloon.Velocity, r3.Vec{X: math.Exp(-0.1)}, 1e-3)
	if !puck.Grounded || balloon.Grounded {
		t.Errorf("grounded: the puck %v, the balloon %v", puck.Grounded, balloon.Grounded)
	}
}

func TestFrictionIsTheSteepestSlopeThatHolds(t *testing.T) {
	for rise, slides := range map[float64]bool{0.45: false, 0.55: true} {
		var s scene
		start := r3.Scale(0.5, s.slope(rise))
		ball := s.add(physics.Kind{Radius: 0.5, Friction: 0.5, Gravity: 20}, start, r3.Vec{})
		s.step(120)
		if moved := ball.Position != start; moved != slides {
			t.Errorf("on a slope of %v it went from %v to %v", rise, start, ball.Position)
		}
	}
}

func TestWhatRestsDoesNotMoveAtAll(t *testing.T) {
	ball := physics.Kind{Radius: 0.5, Bounce: 0.7, Friction: 0.8, Gravity: 20}
	heavy := physics.Kind{Radius: 0.5, Height: 2, Mass: 500, Friction: 0.8, Gravity: 20}
	for name, build := range map[string]func(*scene){
		"a dropped ball": func(s *scene) { s.floor(); s.add(ball, vec(0.1, 3.3, 0), r3.Vec{X: 2}) },
		"on a slope":     func(s *scene) { s.slope(0.4); s.add(ball, vec(0, 2, 0), r3.Vec{}) },
		"in a smooth groove": func(s *scene) {
			s.slope(0.7)
			s.slope(-1.5)
			s.add(physics.Kind{Radius: 0.5, Gravity: 20}, vec(0.3, 2, 0), r3.Vec{})
		},
		"a heavy one on a stack": func(s *scene) {
			s.floor()
			for i := range 4 {
				s.add(ball, r3.Vec{Y: 0.6 + 1.1*float64(i)}, r3.Vec{})
			}
			s.add(heavy, r3.Vec{Y: 6}, r3.Vec{})
		},
		"a pyramid": func(s *scene) {
			s.floor()
			for _, at := range []r3.Vec{{X: 0.51}, {X: -0.51}, {Z: 0.88}, {Y: 0.82, Z: 0.29}} {
				s.add(ball, r3.Add(at, r3.Vec{Y: 0.5}), r3.Vec{})
			}
		},
	} {
		for _, rounded := range []bool{false, true} {
			s := scene{rounded: rounded}
			build(&s)
			s.step(600)
			var rest []physics.Body
			for _, thing := range s.things {
				rest = append(rest, physics.Body{Position: thing.Position, Grounded: thing.Grounded})
			}
			for range 600 {
				s.step(1)
				for i, thing := range s.things {
					if thing.Body != rest[i] {
						t.Fatalf("%s (rounded: %v): body %d went from %+v to %+v", name, rounded, i, rest[i], thing.Body)
					}
				}
				for _, c := range s.contacts {
					if c.Speed != 0 {
						t.Fatalf("%s: an impact at rest: %+v", name, c)
					}
				}
			}
			if top := rest[len(rest)-1].Position.Y; len(rest) > 1 && top < 1.2 {
				t.Errorf("%s fell apart: its top is at %v", name, top)
			}
		}
	}
}

func TestSeamsInAFloorAreNotFelt(t *testing.T) {
	for _, height := range []float64{-0.0009, -0.0001, 0, 0.0019} {
		for _, kind := range []physics.Kind{{Radius: 0.3, Bounce: 1, Gravity: 20}, {Radius: 0.4, Height: 1.8, Gravity: 20}} {
			var s scene
			for x := range 40 {
				for z := range 10 {
					s.box(vec(float64(x), -0.5, float64(z)), vec(1, 1, 1))
				}
			}
			y := max(kind.Radius, kind.Height/2) + height
			body := s.add(kind, r3.Vec{Y: y}, vec(7.3, 0, 1.7))
			s.step(300)
			near(t, "the position", body.Position, vec(36.5, y, 8.5), 1e-6)
		}
	}
}

func TestASqueezedBallStaysBetweenTheKartAndTheWall(t *testing.T) {
	for _, mass := range []float64{1, 6, 1e3, 1e6} {
		for _, speed := range []float64{1, 20, 1e4} {
			for _, bounce := range []float64{0, 0.7, 1} {
				s := scene{rounded: true}
				s.cage(5)
				ball := s.add(physics.Kind{Radius: 0.5, Bounce: bounce}, r3.Vec{X: 4}, r3.Vec{})
				kart := s.add(physics.Kind{Radius: 1, Mass: mass}, r3.Vec{X: 2}, r3.Vec{})
				for range 120 {
					kart.Velocity = r3.Vec{X: speed}
					s.step(1)
					if ball.Position.X > 4.502 || ball.Position.X-kart.Position.X < 1.498 {
						t.Fatalf("mass %v, speed %v, bounce %v: the ball is at %v and the kart at %v", mass, speed, bounce, ball.Position, kart.Position)
					}
				}
			}
		}
	}
}

func TestOverlapsAreUndoneWithoutSpeed(t *testing.T) {
	var s scene
	s.cage(5)
	for range 5 {
		s.add(physics.Kind{Radius: 0.5, Bounce: 1}, vec(4.9, -4.8, 0), r3.Vec{})
	}
	s.step(90)
	s.checkApart(t, 0.002)
	for _, thing := range s.things {
		if thing.Velocity != (r3.Vec{}) || thing.Position.X > 5 || thing.Position.Y < -5 {
			t.Errorf("a body is %+v", thing.Body)
		}
	}
}

func TestARisingSolidLiftsABody(t *testing.T) {
	var s scene
	lift := s.floor()
	ball := s.add(physics.Kind{Radius: 0.5, Gravity: 20}, r3.Vec{Y: 0.5}, r3.Vec{})
	for range 60 {
		c, _ := s.level.Get(lift)
		c.Position.Y += 3 * dt
		s.level.Move(lift, c)
		s.step(1)
	}
	near(t, "the position", ball.Position, r3.Vec{Y: 3.5}, 0.002)
	if len(s.contacts) != 1 || s.contacts[0].Solid != lift || s.contacts[0].B != -1 {
		t.Errorf("the contacts are %+v", s.contacts)
	}
}

func TestAJumpLeavesTheGroundAtOnce(t *testing.T) {
	var s scene
	s.floor()
	body := s.add(physics.Kind{Radius: 0.5, Gravity: 20}, r3.Vec{Y: 0.5}, r3.Vec{Y: 5})
	s.step(1)
	if body.Grounded || len(s.contacts) > 0 {
		t.Errorf("it is %+v, with the contacts %+v", body.Body, s.contacts)
	}
}

func TestABrokenBodyDoesNotSpread(t *testing.T) {
	for _, bad := range []float64{math.NaN(), math.Inf(1), 1e200} {
		var s scene
		ball := physics.Kind{Radius: 1}
		broken := s.add(ball, r3.Vec{}, r3.Vec{X: bad})
		s.add(ball, r3.Vec{Y: bad}, r3.Vec{})
		sound := s.add(ball, r3.Vec{X: 1}, r3.Vec{X: -1})
		s.step(60)
		near(t, "the broken one's position", broken.Position, r3.Vec{}, 0)
		near(t, "the sound one's", sound.Position, r3.Vec{}, 1e-9)
	}
}

func TestItemsThatAreLeftOutKeepTheirIndexes(t *testing.T) {
	bodies := []*physics.Body{nil, {}, nil, {Position: r3.Vec{X: 2}}}
	var got []physics.Contact
	physics.Step(nil, dt, bodies, func(b *physics.Body) (*physics.Body, physics.Kind) { return b, physics.Kind{Radius: 1} },
		func(c physics.Contact) { got = append(got, c) })
	if len(got) != 1 || got[0].A != 1 || got[0].B != 3 {
		t.Errorf("the contacts are %+v", got)
	}
}

func TestABadKindPanics(t *testing.T) {
	for _, kind := range []physics.Kind{{}, {Radius: 1, Bounce: 1.1}, {Radius: 1, Mass: -1}, {Radius: 1, Mass: math.Inf(1)}, {Radius: 1, Gravity: math.NaN()}} {
		func() {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, "item 0 has the Kind") {
					t.Errorf("%+v: the panic is %q", kind, message)
				}
			}()
			var s scene
			s.add(kind, r3.Vec{}, r3.Vec{})
			s.step(1)
		}()
	}
}
