package bot_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

var (
	health = game.NewProp[int]("health")
	shout  = game.NewRPC[struct{}]("shout")
)

// An elimination is a round between two teams of bots, in which people get no body of their own.
type elimination struct {
	*gametest.Room
	bodies map[*game.Player]ecs.Entity
}

func eliminate(t *testing.T, fill bot.Fill) elimination {
	bodies := map[*game.Player]ecs.Entity{}
	room := gametest.Open(t, game.Type{Name: "elimination", Schema: game.Schema{health, shout}, Setup: func(r *game.Room) {
		r.Attach(r.Entity(), scripts.Teams{}, fill)
		r.OnJoin(func(p *game.Player) {
			if p.Bot {
				bodies[p] = p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0)))
				body := r.Attach(bodies[p], scripts.SpeedLimit{})
				health.Set(body, 37)
				shout.Handle(body, func(*game.Call, struct{}) error { return nil })
			}
		})
	}})
	room.Run(time.Second)
	return elimination{room, bodies}
}

// bodiesSeenBy counts the bodies of each team.
func (e elimination) bodiesSeenBy(c *gametest.Client) (count [2]int) {
	for _, body := range c.Entities() {
		if bot.Has(body, health) {
			count[e.Game.On(body.ID()).Team()-1]++
		}
	}
	return count
}

func TestJoinsDoNotRemoveATeamsLastLivingPlayer(t *testing.T) {
	for name, yield := range map[string]func([]*game.Player) *game.Player{"the newest": nil, "by team": scripts.Teams{}.Yield} {
		t.Run(name, func(t *testing.T) {
			room := eliminate(t, bot.Fill{Players: 4, Yield: yield})
			people := []*gametest.Client{room.Join(), room.Join(), room.Join(), room.Join()}
			room.Run(time.Second)
			if got := room.bodiesSeenBy(people[0]); got != [2]int{1, 1} {
				t.Errorf("in mid-round the teams have %v bodies", got)
			}
			for _, c := range people { // the next round
				c.Player.Spawn(components.MayMoveUnchecked, ecs.With(components.At(0, 0, 0)))
			}
			room.Run(time.Second)
			if n := botsSeenBy(people[0]); n != 0 {
				t.Errorf("%d bots stayed once everyone could play", n)
			}
		})
	}
}

func TestABotThatIsOutLeavesBeforeItsTeamsLast(t *testing.T) {
	for name, knockOut := range map[string]func(*game.Room, ecs.Entity){
		"despawned": (*game.Room).Despawn,
		"frozen":    func(r *game.Room, e ecs.Entity) { r.Freeze(e) },
		"held":      func(r *game.Room, e ecs.Entity) { r.Give(e, r.On(e).Owner(), 0) },
	} {
		t.Run(name, func(t *testing.T) {
			room := eliminate(t, bot.Fill{Players: 4})
			bots := room.Game.Players()
			for _, out := range bots[:2] { // the older of each team
				knockOut(room.Game, room.bodies[out])
				out.Spawn(0, ecs.With(components.At(0, 0, 0)), ecs.With(components.NoFollow{})) // its last shot
			}
			c := room.Join()
			room.Run(time.Second)
			if botsSeenBy(c) != 3 || !bots[2].Connected() || !bots[3].Connected() {
				t.Errorf("of %d bots, the living are there: %v and %v", botsSeenBy(c), bots[2].Connected(), bots[3].Connected())
			}
		})
	}
}

func TestTheGameSaysWhenABotLeaves(t *testing.T) {
	between := false
	room := eliminate(t, bot.Fill{
		Players: 2, MayLeave: func(*game.Player) bool { return between },
		HandOver: func(_, _ *game.Player) ecs.Entity { return ecs.Entity{} },
	})
	c := room.Join()
	c.Player.Spawn(components.MayMoveUnchecked, ecs.With(components.At(0, 0, 0)))
	room.Run(time.Second)
	during := botsSeenBy(c)
	between = true
	room.Run(time.Second)
	if after := botsSeenBy(c); during != 2 || after != 1 {
		t.Errorf("there were %d bots during the round, and %d after it", during, after)
	}
}

func TestANewcomerTakesOverARunningBotsBody(t *testing.T) {
	run := func(c *bot.Client) {
		c.OnStep(func(dt float64) {
			for _, e := range c.Controlled() {
				e.Control().Position.X += 7 * dt
				bot.Call(e, shout, struct{}{})
			}
		})
	}
	var room elimination
	var body ecs.Entity
	var team components.Team
	var x float64
	room = eliminate(t, bot.Fill{Players: 2, Setup: run, HandOver: func(b, _ *game.Player) ecs.Entity {
		body, team = room.bodies[b], b.Team()
		x = room.Game.On(body).Transform().Position.X
		return body
	}})
	c := room.Join(gametest.Over(gametest.Mobile()))
	c.OnCorrection(func(_ *bot.Entity, correction bot.Correction) { t.Errorf("corrected: %+v", correction) })
	room.Run(time.Second)
	if len(c.Controlled()) != 1 {
		t.Fatalf("the newcomer controls %d entities", len(c.Controlled()))
	}
	mine := c.Controlled()[0]
	got := fmt.Sprintf("%v at %.1f with %d on team %d", mine.ID(), mine.Control().Position.X, bot.Get(mine, health), c.Player.Team())
	if want := fmt.Sprintf("%v at %.1f with 37 on team %d", body, x, team); got != want || x < 5 {
		t.Errorf("the newcomer has %s, want %s", got, want)
	}
	run(c.Client)
	room.Run(2 * time.Second)
	if moved := room.Game.On(body).Transform().Position.X - x; moved < 10 || botsSeenBy(c) != 1 || len(room.Refusals) > 0 {
		t.Errorf("they ran %.1f m beside %d bots, with the refusals %+v", moved, botsSeenBy(c), room.Refusals)
	}
}
