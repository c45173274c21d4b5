package gametest_test

import (
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/physics"
	"github.com/umpire/umpire/step"
	"github.com/umpire/umpire/validate"
)

func TestTheOracleJudgesAMemberOfASet(t *testing.T) {
	type stick struct{ X float32 }
	sliders := game.NewSet("sliders", func(t *step.Tick[stick, physics.Body]) {
		for _, m := range t.Members {
			m.State.Position.X += 8 * float64(m.Input.X) * t.Delta // it forgets to clamp
		}
	})
	clamp := func(in *stick) validate.Result {
		in.X = min(in.X, 1)
		return validate.Pass
	}
	for name, c := range map[string]struct {
		x          float32
		validators []func(*stick) validate.Result
		breaks     bool
	}{
		"honest":  {x: 1},
		"forged":  {x: 1.1, breaks: true}, // less than a jitter buffer would hide
		"amended": {x: 1.1, validators: []func(*stick) validate.Result{clamp}},
	} {
		room := gametest.Open(t, game.Type{Name: "slide", Schema: game.Schema{sliders}})
		oracle := room.Oracle()
		client := room.Join(gametest.Over(gametest.Broadband()))
		slider := room.Game.On(client.Player.Spawn(0, ecs.With(components.At(0, 0, 0))))
		sliders.Drive(slider, physics.Body{}, c.validators...)
		oracle.Limit(slider.Entity(), func() components.SpeedLimit { return components.SpeedLimit{Max: 8} })
		bot.PredictSet(client.Client, sliders, func(*bot.Entity, physics.Body) stick { return stick{c.x} })
		room.Run(time.Second)
		client.Hostile().Hold()
		room.Run(time.Second)

		broken := oracle.Violations()
		if c.breaks != (len(broken) > 0) || c.breaks && broken[0].Guarantee != "distance" {
			t.Errorf("%s: the violations are %v", name, broken)
		}
		if !slices.ContainsFunc(oracle.Best(), func(f gametest.Finding) bool { return f.Guarantee == "input" && f.Got > 0.2 }) {
			t.Errorf("%s: it did not see the last input stand in for those that were held: %v", name, oracle.Best())
		}
	}
}
