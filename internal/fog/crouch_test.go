package fog_test

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/character"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

// croucher returns a person whose body can crouch and hardly jump, and what sets whether it does.
func (y *yard) croucher(p r3.Vec, team components.Team) (person, func(bool)) {
	who, mode := y.person(p, team, gametest.Over(gametest.Broadband())), ""
	y.Game.Attach(who.body, scripts.SpeedLimit{Body: &character.Config{CrouchHeight: 1, JumpSpeed: 0.1, StepHeight: -1}})
	who.OnStep(func(float64) {
		for _, e := range who.Controlled() {
			e.Control().Mode = mode
		}
	})
	return who, func(down bool) {
		mode = map[bool]string{true: components.Crouching}[down]
		y.Run(time.Second)
	}
}

func TestWhoeverCrouchesBehindCoverIsHiddenAndIsReadyToStandUp(t *testing.T) {
	y := openYard(t, game.Type{Schema: game.Schema{game.Stance}})
	y.box(r3.Vec{X: 50, Y: 0.75, Z: 29}, r3.Vec{X: 40, Y: 1.5, Z: 0.5}, 0)
	viewer, _ := y.croucher(r3.Vec{X: 50}, 1)
	target, crouch := y.croucher(r3.Vec{X: 50, Z: 30}, 2)
	crouch(false)
	y.expect(viewer.Client, target.body, true, "with its head over the wall")
	crouch(true)
	y.expect(viewer.Client, target.body, false, "crouching")
	y.expect(target.Client, viewer.body, true, "to the one who may stand up and look")
	crouch(false)
	y.expect(viewer.Client, target.body, true, "standing again")
}

func TestWhoeverMayCrouchIsSentWhatIsUnderAHangingWallAndNothingOverAVent(t *testing.T) {
	y := openYard(t, game.Type{Schema: game.Schema{game.Stance}})
	y.box(r3.Vec{X: 50, Y: 6.05, Z: 20}, r3.Vec{X: 60, Y: 10, Z: 30}, 0)
	viewer, _ := y.croucher(r3.Vec{X: 50}, 1)
	onAShelf := y.Game.Spawn(at(r3.Vec{X: 50, Y: 1.3, Z: 70}), hitbox, hidden)
	y.Run(time.Second)
	y.expect(viewer.Client, onAShelf, true, "in view only from a crouch")

	crawler, crouch := y.croucher(r3.Vec{X: -100}, 1)
	crouch(true)
	y.box(r3.Vec{X: -100, Y: 1.15}, r3.Vec{X: 40, Y: 0.1, Z: 40}, 0)
	upstairs := y.monster(r3.Vec{X: -100, Y: 1.3, Z: 5})
	y.Run(time.Second)
	y.expect(crawler.Client, upstairs, false, "over the vent")
}
