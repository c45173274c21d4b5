package bot_test

import (
	"slices"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

func botsSeenBy(c *gametest.Client) (count int) {
	for _, e := range c.Entities() {
		if status, _ := e.Player(); status.Bot {
			count++
		}
	}
	return count
}

func TestBotsFillEmptySeatsAndGiveWay(t *testing.T) {
	room := gametest.Open(t, harbour)
	var yielded *game.Player
	fill := room.Game.Attach(room.Game.Entity(), bot.Fill{Players: 3, Yield: func(bots []*game.Player) *game.Player {
		yielded = bots[0]
		return yielded
	}})
	watcher := room.Join(gametest.Spectating())
	var counts []int
	count := func() {
		room.Run(time.Second)
		counts = append(counts, botsSeenBy(watcher))
	}
	count()
	person := room.Join()
	count()
	person.Leave()
	count()
	fill.Detach()
	count()
	if !slices.Equal(counts, []int{3, 2, 3, 0}) || yielded == nil {
		t.Errorf("the numbers of bots were %v, and %v gave way", counts, yielded)
	}
}

func TestASeatedBotPassesTheSameChecksAsPeople(t *testing.T) {
	room := gametest.Open(t, harbour)
	b := bot.Seat(room.Game, nil)
	b.OnStep(func(dt float64) { b.Controlled()[0].Control().Position.X += 80 * dt })
	room.Run(time.Second)
	x := room.Game.On(b.Controlled()[0].ID()).Transform().Position.X
	if x < 7 || x > 8.1 || len(room.Refusals) == 0 || !room.Refusals[0].Player.Bot {
		t.Errorf("a bot that ran at 80 m/s for a second reached %v m, with %d refusals", x, len(room.Refusals))
	}
}

func TestFillAsksARefusingRoomLessAndLessOften(t *testing.T) {
	for name, refuse := range map[string]func(r *game.Room, refuses func() bool){
		"in OnAdmit": func(r *game.Room, refuses func() bool) {
			r.OnAdmit(func(*game.Applicant) error {
				if refuses() {
					return &game.Error{Code: "no-bots"}
				}
				return nil
			})
		},
		"by a kick": func(r *game.Room, refuses func() bool) {
			r.OnJoin(func(p *game.Player) {
				if refuses() {
					p.Kick("no bots")
				}
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			room, asked, open := gametest.Open(t, game.Type{Name: "filled"}), 0, false
			refuse(room.Game, func() bool {
				asked++
				return !open
			})
			room.Game.Attach(room.Game.Entity(), bot.Fill{Players: 8})
			room.Run(time.Minute)
			if asked > 8 {
				t.Errorf("the room was asked %d times in a minute", asked)
			}
			open = true
			room.Run(17 * time.Second)
			if n := len(room.Game.Players()); n != 8 {
				t.Errorf("once the room allowed bots, it got %d", n)
			}
		})
	}
}
