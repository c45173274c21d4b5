package rules

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/step"
)

// A match has the ball as its first member. The karts' teams alternate.
type match = step.Tick[Input, State]

func newMatch(karts int) *match {
	m := &match{Level: new(collision.Level), Delta: 1.0 / 60}
	for _, solid := range Pitch() {
		m.Level.Add(solid)
	}
	m.Members = make([]step.Member[Input, State], 1+karts)
	kickOff(m)
	return m
}

func kickOff(m *match) {
	m.Members[0].State = new(CentreSpot())
	for i := range m.Members[1:] {
		m.Members[1+i].State = new(KickOff(i%2, i/2))
	}
}

func chase(m *match) {
	for i, kart := range m.Members[1:] {
		m.Members[1+i].Input = Chase(*kart.State, m.Members[0].State.Position, i%2)
	}
}

func play(m *match, ticks int) {
	for range ticks {
		m.Effects = m.Effects[:0]
		Step(m)
	}
}

func TestDriving(t *testing.T) {
	for name, c := range map[string]struct {
		input Input
		speed float64
	}{
		"at rest":            {Input{}, 0},
		"flat out":           {Input{Throttle: 1}, TopSpeed},
		"boosting":           {Input{Boost: true}, BoostSpeed},
		"a forged throttle":  {Input{Throttle: 1e30}, TopSpeed},
		"gently, in reverse": {Input{Throttle: -0.25}, -TopSpeed / 4},
	} {
		m := newMatch(1)
		m.Members[1].Input = c.input
		play(m, 60)
		if got := m.Members[1].State.Velocity; r3.Norm(r3.Sub(got, r3.Vec{Z: c.speed})) > 1e-6 {
			t.Errorf("%s: the velocity after a second is %v, want %v along Z", name, got, c.speed)
		}
	}
}

func TestSteeringRightTurnsRight(t *testing.T) {
	m := newMatch(1)
	m.Members[1].Input = Input{Throttle: 1, Steer: 1}
	play(m, 30)
	if v := m.Members[1].State.Velocity; v.X > -1 { // facing +Z with Y up, the right is -X
		t.Errorf("the velocity is %v", v)
	}
}

func TestBotsScoreAndNothingLeavesThePitch(t *testing.T) {
	for _, karts := range []int{1, 2, 4, 8} {
		m, goals := newMatch(karts), [2]int{}
		for range 5 * 60 * 60 {
			chase(m)
			play(m, 1)
			for _, member := range m.Members {
				p := member.State.Position
				if !(math.Abs(p.X) < Width/2 && p.Y > 0 && p.Y < Height && math.Abs(p.Z) < Length/2+GoalDepth) {
					t.Fatalf("%d karts: something is at %v", karts, p)
				}
			}
			if team, scored := Scorer(m.Members[0].State.Position); scored {
				goals[team]++
				kickOff(m)
			}
		}
		t.Logf("%d karts: %v in five minutes", karts, goals)
		if goals[0]+goals[1] < 3 || karts == 1 && goals[0] <= 3*goals[1] {
			t.Errorf("%d karts: the score after five minutes is %v", karts, goals)
		}
	}
}

// A page replays the step about this often when a sync arrives on a slow link.
func BenchmarkThirtyTicksOfEightKarts(b *testing.B) {
	m := newMatch(8)
	b.ReportAllocs()
	for b.Loop() {
		chase(m)
		play(m, 30)
	}
}
