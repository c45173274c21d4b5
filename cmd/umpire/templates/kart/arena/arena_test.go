package arena

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/cmd/umpire/templates/kart/rules"
	"github.com/umpire/umpire/step"
)

// A match has the ball as its first member. The karts' teams alternate.
type match = step.Tick[rules.Input, rules.State]

func newMatch(karts int) *match {
	m := &match{Level: Level.Solids(), Delta: 1.0 / 60}
	m.Members = make([]step.Member[rules.Input, rules.State], 1+karts)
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
		m.Members[1+i].Input = rules.Chase(*kart.State, m.Members[0].State.Position, i%2)
	}
}

func play(m *match, ticks int) {
	for range ticks {
		m.Effects = m.Effects[:0]
		rules.Step(m)
	}
}

func TestTheRulesKnowTheArenasSize(t *testing.T) {
	if corner := Level.Bounds().Max; corner.X != rules.Width/2 || corner.Z != rules.Length/2+rules.GoalDepth {
		t.Errorf("the arena reaches %v", corner)
	}
}

func TestAGoalNeedsTheWholeBallOverTheLine(t *testing.T) {
	for z, want := range map[float64]int{29.2: -1, 29.3: 0, 30.75: 0, -29.2: -1, -29.3: 1} {
		if team, scored := Scorer(r3.Vec{X: 4.75, Y: rules.BallRadius, Z: z}); scored != (want >= 0) || scored && team != want {
			t.Errorf("at z = %v: team %d, %t", z, team, scored)
		}
	}
}

func TestDriving(t *testing.T) {
	for name, c := range map[string]struct {
		input rules.Input
		speed float64
	}{
		"at rest":            {rules.Input{}, 0},
		"flat out":           {rules.Input{Throttle: 1}, rules.TopSpeed},
		"boosting":           {rules.Input{Boost: true}, rules.BoostSpeed},
		"a forged throttle":  {rules.Input{Throttle: 1e30}, rules.TopSpeed},
		"gently, in reverse": {rules.Input{Throttle: -0.25}, -rules.TopSpeed / 4},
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
	m.Members[1].Input = rules.Input{Throttle: 1, Steer: 1}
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
				if !(math.Abs(p.X) < rules.Width/2 && p.Y > 0 && p.Y < Level.Bounds().Max.Y && math.Abs(p.Z) < rules.Length/2+rules.GoalDepth) {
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
