package honest

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/validate"
)

// straight runs flat out over an empty floor for eight seconds.
func straight(inputs bool, script []arena.Event, troubles ...Trouble) Case {
	return Case{
		Link: "broadband", Ticks: 8 * second, Plan: arena.Plan{Inputs: inputs, Script: script},
		Presses: []Press{{0, arena.Keys{Run: true, Goal: r3.Vec{X: 1000}}}}, Troubles: troubles,
	}
}

// spoiled plays a case in a room that the test has made unfair.
func spoiled(c Case, spoil func(*run)) Outcome {
	r := &run{Case: c, game: arena.Open(c.Plan)}
	defer r.game.Close()
	r.start(gametest.Broadband())
	spoil(r)
	r.play()
	r.finish()
	return r.outcome
}

func TestWhatTheGameAsksForIsExemptAndCounted(t *testing.T) {
	script := []arena.Event{
		{Tick: 60, Do: arena.Push, Vec: r3.Vec{Z: 10}}, {Tick: 180, Do: arena.Teleport}, {Tick: 300, Do: arena.Nudge, Vec: r3.Vec{Z: 1}},
	}
	for _, inputs := range []bool{false, true} {
		o, err := Run(straight(inputs, script), nil)
		if err != nil || len(o.Faults()) > 0 || o.Exempt["push"] == 0 || o.Exempt["teleport"] != 1 || o.Exempt["nudge"] != 1 {
			t.Errorf("inputs=%v: %+v, %v", inputs, o, err)
		}
		if o.Judged < 5 || o.Judged > 7.5 || o.Loss > 0.02 {
			t.Errorf("inputs=%v: judged %.2f s of %.2f, and found %.3f lost", inputs, o.Judged, o.Moved, o.Loss)
		}
	}
}

func TestACorrectionSoonAfterAPushCounts(t *testing.T) {
	for _, inputs := range []bool{false, true} {
		o := spoiled(straight(inputs, []arena.Event{{Tick: 60, Do: arena.Push, Vec: r3.Vec{Z: 10}}}), func(r *run) {
			r.game.Game.After(arena.Time(105), func() { r.game.Game.On(r.game.Avatar).Transform().Position.Z++ })
		})
		if o.Corrected != 1 {
			t.Errorf("inputs=%v: %+v", inputs, o)
		}
	}
}

func TestRefusedMovesAreBlameCorrectionsAndLoss(t *testing.T) {
	o := spoiled(straight(false, nil), func(r *run) {
		r.game.Game.On(r.game.Avatar).ValidateMove(func(*validate.Move) validate.Result {
			if tick := r.game.Tick(); tick >= 125 && tick < 145 {
				return validate.Fail
			}
			return validate.Pass
		})
	})
	if want := []string{"blamed for validator", "corrected", "lost movement"}; !slices.Equal(o.Faults(), want) || math.Abs(o.Loss-0.38) > 0.07 {
		t.Errorf("%q: %+v", o.Faults(), o)
	}
}

func TestALongStallMayCostItsExcess(t *testing.T) {
	for _, inputs := range []bool{false, true} {
		o, _ := Run(straight(inputs, nil, Trouble{Tick: 60, Is: Stall, For: 150}), nil)
		if len(o.Faults()) > 0 || o.PastGrace == 0 || o.Moved-o.Judged > 0.1 {
			t.Errorf("inputs=%v: %+v", inputs, o)
		}
	}
}

func TestACaseReplaysFromItsTextWithATrace(t *testing.T) {
	for number := range uint64(10) {
		c := Generate(1, number)
		var read Case
		if err := json.Unmarshal([]byte(c.String()), &read); err != nil {
			t.Fatal(err)
		}
		var trace strings.Builder
		first, _ := Run(c, nil)
		again, _ := Run(read, &trace)
		if !reflect.DeepEqual(first, again) || strings.Count(trace.String(), "server (") < c.Ticks/2 {
			t.Errorf("%v gave %+v, and then %+v", c, first, again)
		}
	}
}

func TestShrinkingKeepsOnlyWhatAFailureNeeds(t *testing.T) {
	c := Generate(1, 0)
	hitch := Trouble{Tick: 10, Is: Hitch, For: 999}
	c.Troubles = append(c.Troubles, hitch)
	got := c.Shrink(func(c Case) bool { return slices.Contains(c.Troubles, hitch) })
	if got.Link != "direct" || got.Ticks != second || len(got.Troubles) != 1 || len(got.Presses)+len(got.Plan.Level)+len(got.Plan.Script) > 0 {
		t.Errorf("shrunk to %v", got)
	}
}
