package fairness

import (
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

func TestNothingRefillsACooldown(t *testing.T) {
	for _, by := range []string{"a new script", "a new owner"} {
		t.Run(by, func(t *testing.T) {
			m, hits := open(t, 0), 0
			friend := m.Join()
			weapon := scripts.Weapon{Trigger: fire, Hitscan: true, Cooldown: 2 * time.Second, OnFire: func(*scripts.Shot) { hits++ }}
			armed := m.Game.Attach(m.entity, weapon)
			m.shoot(r3.Vec{X: 1})
			m.Run(200 * ms)
			if by == "a new owner" {
				m.client = friend
				m.Game.Give(m.entity, friend.Player, 0)
			} else {
				armed.Detach()
				m.Game.Attach(m.entity, weapon)
			}
			for _, want := range []int{1, 1, 2} {
				m.Run(500 * ms)
				m.shoot(r3.Vec{X: 1})
				m.Run(200 * ms)
				if hits != want {
					t.Fatalf("%d shots by %v, want %d", hits, m.Game.Now(), want)
				}
			}
			if r := m.Refusals; len(r) != 2 || !r[0].Excused || r[1].Excused {
				t.Errorf("refused for %+v, want blame only for the shot that followed their own too soon", r)
			}
		})
	}
}

func TestACallThatIsOpenToAllHasACooldownForEach(t *testing.T) {
	m, uses := open(t, 0), 0
	other := m.Join()
	use.Handle(m.Game.On(m.entity), func(*game.Call, struct{}) error { uses++; return nil }, game.Anyone(), game.Cooldown(time.Minute))
	for _, c := range []*gametest.Client{m.client, other, other} {
		bot.Send(c.Entity(m.entity), use, struct{}{})
		m.Run(200 * ms)
	}
	if uses != 2 || m.blamed()["cooldown"] != 1 {
		t.Errorf("%d uses, and blame for %v", uses, m.blamed())
	}
}
