package gametest_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// firstFailure is a test that keeps its first failure.
type firstFailure struct {
	*testing.T
	message string
}

func (f *firstFailure) Fatalf(format string, args ...any) {
	if f.message == "" {
		f.message = fmt.Sprintf(format, args...)
	}
}

func TestCheckSnapshotsNamesWhatAGameForgets(t *testing.T) {
	type Hunger struct{ Bites int }
	type Score struct{ Points int }
	poke, runs := game.NewRPC[struct{}]("poke"), 0
	forgetting := func(what string) game.Type {
		attach := func(r *game.Room, pet ecs.Entity) {
			s, forgets := r.On(pet), func(this string) bool { return r.Restoring() && what == this }
			streak := 0
			if what != "variable" {
				s.Keep("streak", &streak)
			}
			if !forgets("script") {
				s.OnUpdate(0, func() { streak += r.Rand().IntN(3) })
			}
			if !forgets("handler") {
				poke.Handle(s, func(*game.Call, struct{}) error { return nil })
			}
			if !forgets("timer") {
				s.Every(time.Second, func() { ecs.Get[Score](r.World(), pet).Points = streak })
			}
			if !forgets("freeze") {
				r.Freeze(pet)
			}
		}
		hooks := game.Snapshot[ecs.Entity]{Take: func(r *game.Room) ecs.Entity { return r.World().Layout().Living[1] }, Restore: attach}
		if what != "component" {
			hooks.Carry = []game.Carried{game.Carry[Hunger]("hunger")}
		}
		return game.Type{Name: "pets", Schema: game.Schema{poke, game.Replicate[Score]("score")}, Snapshot: hooks, Setup: func(r *game.Room) {
			if what == "global" {
				runs++
			}
			attach(r, r.Spawn(ecs.With(components.At(0, 0, 0)), ecs.With(Score{}), ecs.With(Hunger{runs})))
		}}
	}
	for what, want := range map[string]string{
		"nothing":   `^$`,
		"script":    `restored at tick \d+.*\n\tthe entity 2v1 lacks an OnUpdate of order 0, from snapshots_test.go:\d+$`,
		"handler":   `the entity 2v1 lacks a handler of "poke"$`,
		"timer":     `the entity 2v1 lacks a timer that is due in \d+ms, from snapshots_test.go:\d+$`,
		"freeze":    `the entity 2v1 lacks a freeze$`,
		"component": `the entity 2v1 lacks the component gametest_test.Hunger \(game.Carry`,
		"variable":  `restored at tick \d+, the room differs from the unbroken one at tick \d+0:\n\tthe entity 2v1: Components.score.Points is \d+, and should be \d+$`,
		"global":    `two runs of the match differ`,
	} {
		f := &firstFailure{T: t}
		gametest.CheckSnapshots(f, forgetting(what), func(r *gametest.Room) { r.Run(5 * time.Second) })
		if !regexp.MustCompile(want).MatchString(f.message) {
			t.Errorf("forgetting %s gave %q", what, f.message)
		}
	}
}
