package movement

import (
	"testing"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
)

func termsOf(t *testing.T, c *components.SpeedLimit) *terms {
	terms := &terms{}
	if err := terms.review(c, collision.Flat{}, 1); err != nil {
		t.Fatal(err)
	}
	return terms
}

func TestALowerLimitWaitsForTheOwnerToHear(t *testing.T) {
	c := &components.SpeedLimit{Max: 20}
	terms := termsOf(t, c)
	c.Max = 5
	_ = terms.review(c, collision.Flat{}, 10)
	for range 100 {
		near(t, "the limit before the news", terms.spend(nil, tick, tick, 9).horizontal, 20, 0)
	}
	steps := 0
	for terms.spend(nil, tick, tick, 10).horizontal == 20 {
		steps++
	}
	near(t, "the seconds to react", float64(steps)*tick.Seconds(), reaction.Seconds(), 1.1*tick.Seconds())
}

func TestALowerLimitDoesNotWaitForEver(t *testing.T) {
	c := &components.SpeedLimit{Max: 20}
	terms := termsOf(t, c)
	c.Max = 0
	_ = terms.review(c, collision.Flat{}, 10)
	terms.lapse(11)
	near(t, "the limit", terms.spend(nil, tick, tick, 0).horizontal, 0, 0)
}

func TestAGrantRunsWithoutABreakFromItsFirstUse(t *testing.T) {
	terms := termsOf(t, &components.SpeedLimit{Modes: []components.Mode{{Name: "dash", Max: 30, Locked: true}}})
	grants, dashed := []core.Grant{{Mode: "dash", Left: 12 * tick}}, 0
	for step := range 200 {
		terms.mode = ""
		if step >= 50 && step%4 == 2 {
			terms.mode = "dash"
		}
		if terms.spend(grants, tick, tick, 0).mode == "dash" {
			dashed++
		}
	}
	near(t, "the steps that dashed, of one in four", float64(dashed), 3, 0)
}
