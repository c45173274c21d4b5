package fog_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// tap keeps each message that a client gets from now on, with its time.
func (y *yard) tap(c *gametest.Client) *[]string {
	var messages []string
	c.OnReceive = func(msg []byte) { messages = append(messages, fmt.Sprintf("%v %x", y.Elapsed(), msg)) }
	return &messages
}

func sameMessages(t *testing.T, who string, a, b []string) {
	t.Helper()
	for i := range max(len(a), len(b), 10) {
		if i >= min(len(a), len(b)) || a[i] != b[i] {
			t.Fatalf("%s: of %d and %d messages, number %d differs:\n%v\n%v", who, len(a), len(b), i, a[min(i, len(a)):min(i+1, len(a))], b[min(i, len(b)):min(i+1, len(b))])
		}
	}
}

// scatter puts something that anyone may see in each cell of the grid.
func (y *yard) scatter() {
	for x := -150.0; x <= 150; x += 10 {
		for z := -40.0; z <= 40; z += 10 {
			y.Game.Spawn(at(r3.Vec{X: x, Z: z}))
		}
	}
}

// The grid has groups around a hidden enemy. Neither their order nor their count may show.
func TestGroupsDoNotTellWhereAnEnemyLooksFrom(t *testing.T) {
	var worlds [2][]string
	for i, x := range []float64{-60, 60} {
		y := openYard(t, game.Type{Interest: game.Interest{Radius: 20}, Sight: game.Sight{Range: 10}})
		y.scatter()
		viewer := y.person(r3.Vec{}, 0)
		rival := y.person(r3.Vec{X: x, Z: -15 - x/10}, 0)
		y.Run(time.Second)
		messages := y.tap(viewer.Client)
		for _, to := range []float64{30, 40, 20} {
			y.Game.Teleport(viewer.body, r3.Vec{X: to})
			y.Run(300 * time.Millisecond)
		}
		viewer.Player.Subscribe("late")
		y.Game.Spawn(at(south), ecs.With(components.Groups{"late"}))
		y.Run(300 * time.Millisecond)
		viewer.NeverTold(rival.body)
		worlds[i] = *messages
	}
	sameMessages(t, "the viewer", worlds[0], worlds[1])
}

func TestFollowingWhatIsHiddenDoesNotTrackIt(t *testing.T) {
	var worlds [2][]string
	for i, x := range []float64{-100, 100} {
		y := openYard(t, game.Type{Interest: game.Interest{Radius: 20}, Sight: game.Sight{Range: 10}})
		y.scatter()
		viewer, rival := y.person(south, 1), y.person(r3.Vec{X: -12}, 2)
		viewer.Player.Follow(rival.body)
		y.expect(viewer.Client, rival.body, true, "beside the viewer")
		messages := y.tap(viewer.Client)
		y.Game.Teleport(rival.body, r3.Vec{X: x})
		flash.Send(y.Game.On(y.Game.Spawn(at(r3.Vec{X: 100}))), struct{}{})
		y.Run(time.Second)
		worlds[i] = slices.Clone(*messages)

		landmark := y.Game.Spawn(at(r3.Vec{X: x}))
		y.expect(viewer.Client, landmark, false, "beside the hidden rival")
		y.Game.Reveal(rival.body, time.Second)
		y.expect(viewer.Client, landmark, true, "beside the revealed rival")
	}
	sameMessages(t, "the follower", worlds[0], worlds[1])
}

func TestLastWordsReachThoseWhoSawTheEnd(t *testing.T) {
	for _, seen := range []bool{false, true} {
		y := openYard(t, game.Type{})
		places := map[bool]r3.Vec{false: north, true: northEast}
		viewer, first := y.person(south, 0), y.monster(places[seen])
		y.expect(viewer.Client, first, seen, "alive")
		heard := false
		bot.On(viewer.Client.Client, shout, func(e *bot.Entity, _ string) { heard = heard || e.ID() == first })
		scope := y.Game.On(first)
		y.Game.Despawn(first)
		shout.Send(y.Game.On(y.monster(places[!seen])), "I have its index")
		shout.Send(scope, "I am gone")
		y.Run(time.Second)
		if heard != seen || viewer.Told(first) != seen {
			t.Errorf("seen %v, but heard %v and told %v", seen, heard, viewer.Told(first))
		}
	}
}

func TestChildrenGoWithAHiddenEntityBeyondTheInterestRadius(t *testing.T) {
	y := openYard(t, game.Type{Parenting: true, Interest: game.Interest{Radius: 20}, Sight: game.Sight{Range: 150}})
	viewer, monster := y.person(south, 0), y.monster(r3.Vec{X: 120})
	caster := y.Join(gametest.Spectating())
	caster.Player.SetView(game.View{All: true})
	hat, feather := y.Game.Spawn(), y.Game.Spawn()
	if y.Game.SetParent(hat, monster, r3.Vec{Y: 2}) != nil || y.Game.SetParent(feather, hat, r3.Vec{}) != nil {
		t.Fatal("no parent was set")
	}
	for _, c := range []*gametest.Client{viewer.Client, caster} {
		heard := 0
		bot.On(c.Client, shout, func(*bot.Entity, string) { heard++ })
		shout.Send(y.Game.On(feather), "")
		y.expect(c, feather, true, "on a monster in sight")
		if heard != 1 {
			t.Errorf("its event came %d times", heard)
		}
	}
	y.Game.Teleport(monster, north)
	y.expect(viewer.Client, feather, false, "behind the wall")
}

func TestWatchersGetWhatIsHiddenInTheirOwnGroups(t *testing.T) {
	for _, view := range []game.View{{}, {All: true}} {
		y := openYard(t, game.Type{})
		red, fan := y.person(south, 1), y.Join(gametest.Spectating())
		monster := y.monster(northEast, ecs.With(components.Groups{"cellar"}))
		heard := 0
		bot.On(fan.Client, shout, func(*bot.Entity, string) { heard++ })
		red.Player.Subscribe("cellar")
		fan.Player.SetView(view)
		fan.Player.Follow(red.body)
		shout.Send(y.Game.On(monster), "")
		y.expect(fan, monster, false, "outside its group")
		fan.Player.Subscribe("cellar")
		shout.Send(y.Game.On(monster), "")
		y.expect(fan, monster, true, "in its group")
		y.Game.Teleport(monster, north)
		y.expect(fan, monster, view.All, "behind the wall")
		if heard != 1 {
			t.Errorf("%+v: heard %d events", view, heard)
		}
	}
}

// A runner is revealed and hidden again at full speed. From its first frame to its last, the server has it where it is drawn.
func TestARewindHasATargetWhereItIsDrawnToItsLastFrame(t *testing.T) {
	for name, kind := range map[string]game.Type{"plain": {}, "guessing": {Extrapolate: 250 * time.Millisecond}} {
		y := openYard(t, kind)
		shooter, runner := y.person(south, 0, gametest.Over(steady)), y.monster(north)
		y.Game.On(runner).OnUpdate(0, func() { y.transform(runner).Position.Z = 10 + 10*y.Game.Now().Seconds() })
		var drawn, rewound []float64
		poke.Handle(y.Game, func(c *game.Call, _ struct{}) (ecs.Entity, error) {
			for e, hitbox := range c.Rewind().Hitboxes() {
				if e == runner {
					rewound = append(rewound, hitbox.Position.Z)
				}
			}
			return ecs.Entity{}, nil
		})
		y.Run(2 * time.Second)
		y.Game.Reveal(runner, 300*time.Millisecond)
		for range 60 {
			y.Step()
			if e := shooter.Entity(runner); e != nil {
				drawn = append(drawn, e.Drawn().Position.Z)
				bot.Ask(shooter.Room(), poke, struct{}{})
			}
		}
		if len(drawn) < 10 || !slices.EqualFunc(drawn, rewound, func(a, b float64) bool { return math.Abs(a-b) < 0.03 }) {
			t.Errorf("%s: drawn at %.2f\nand rewound to %.2f", name, drawn, rewound)
		}
	}
}

// Whether an unseen rival has the viewer in sight, and where they go, changes no byte of the viewer's, and so no length.
func TestBeingWatchedDoesNotShow(t *testing.T) {
	ammo, plan := game.NewProp[int32]("ammo", game.OwnerOnly), game.NewProp[int32]("plan", game.TeamOnly)
	for _, shared := range []bool{false, true} {
		var worlds [2][]string
		for i, z := range []float64{-30, -150} {
			y := openYard(t, game.Type{
				Schema: game.Schema{ammo, plan}, Parenting: true, Interest: game.Interest{Radius: 20}, Sight: game.Sight{Range: 10, Shared: shared},
			})
			viewer, mate, rival := y.person(south, 1), y.person(r3.Vec{X: -12}, 1), y.Join()
			rival.Player.SetTeam(2)
			scout := rival.Player.Spawn(0, at(r3.Vec{Z: z}), hitbox, hidden, ecs.With(components.Eye{Range: 40}))
			hat := y.Game.Spawn(ecs.With(components.Groups{components.Nearby}))
			if err := y.Game.SetParent(hat, viewer.body, r3.Vec{Y: 2}); err != nil {
				t.Fatal(err)
			}
			y.Run(time.Second)
			messages := y.tap(viewer.Client)
			viewer.walk(pacing(-15, -5))
			for n := range int32(12) {
				y.Game.Teleport(scout, r3.Vec{X: float64(n%2) * 100, Z: z})
				for _, e := range []ecs.Entity{viewer.body, mate.body, hat, scout} {
					ammo.Set(y.Game.On(e), n)
					plan.Set(y.Game.On(e), n/2)
					shout.Send(y.Game.On(e), "")
				}
				y.Run(250 * time.Millisecond)
			}
			if rival.Told(viewer.body) != (i == 0) {
				t.Fatalf("from z = %v the rival was told of the viewer: %v", z, rival.Told(viewer.body))
			}
			worlds[i] = *messages
		}
		sameMessages(t, "the viewer", worlds[0], worlds[1])
	}
}
