package arena_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
)

const ticks = 8 * arena.TickRate

func start(plan arena.Plan) (*arena.Game, []*arena.Player) {
	g := arena.Open(plan)
	players := []*arena.Player{g.Play(g.Join(gametest.Over(gametest.Broadband()))), g.Play(g.Join())}
	g.Start(players[0].Client, players[1].Client)
	return g, players
}

func play(plan arena.Plan, seen map[string]bool) r3.Vec {
	g, players := start(plan)
	defer g.Close()
	g.OnEvent = func(e arena.Event) { seen[string(e.Do)] = true }
	for _, p := range players {
		p.Keys = arena.Keys{Run: true, Goal: r3.Vec{X: 9}, Jump: true, Fire: true}
	}
	g.Run(arena.Time(ticks))
	return g.Position()
}

func TestPlansHaveEveryFeatureAndReplayFromTheirText(t *testing.T) {
	seen := map[string]bool{}
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		plan := arena.Generate(random, ticks).Mutate(random, ticks)
		for _, b := range plan.Level {
			seen[b.Of] = true
		}
		text, _ := json.Marshal(plan)
		var read arena.Plan
		if err := json.Unmarshal(text, &read); err != nil {
			t.Fatal(err)
		}
		if first, again := play(plan, seen), play(read, seen); first != again {
			t.Errorf("%s ended at %v, and then at %v", text, first, again)
		}
	}
	for _, want := range []string{
		"ledge", "stack", "corner", "wall", "slope", "lift", "platform", "door", "stairs", "rungs",
		"grant", "push", "teleport", "nudge", "set-speed", "second-limit", "rearm", "doors", "freeze", "hand-over",
	} {
		if !seen[want] {
			t.Errorf("no plan had a %s", want)
		}
	}
}

func TestThePlayerRunsDashesAndHitsUnrefused(t *testing.T) {
	for _, inputs := range []bool{false, true} {
		g, players := start(arena.Plan{Inputs: inputs, Script: []arena.Event{{Tick: 30, Do: arena.SetSpeed, Speed: 4}}})
		hits := 0
		g.OnHit = func(*scripts.Shot, game.Hit) { hits++ }
		g.Run(2 * time.Second)
		players[0].Keys = arena.Keys{Run: true, Goal: r3.Vec{X: 100}, Fire: true, Dash: true}
		g.Run(3 * time.Second)
		// 12 m at 4 m/s, and each of three dashes adds up to 4 m.
		if x := g.Position().X; math.Abs(x-23) > 1 || hits < 28 || len(g.Refusals) > 0 {
			t.Errorf("inputs=%v: ran %.2f m and hit %d times, with the refusals %+v", inputs, x, hits, g.Refusals)
		}
		g.Close()
	}
}

func TestShrinkKeepsOnlyWhatAFailureNeeds(t *testing.T) {
	plan := arena.Generate(rand.New(rand.NewPCG(1, 0)), ticks)
	plan.Script = []arena.Event{{Do: arena.Push}, {Do: arena.Rearm}, {Do: arena.Nudge}}
	box := plan.Level[1]
	want := arena.Plan{Inputs: plan.Inputs, Mesh: plan.Mesh, Start: plan.Start, Level: []arena.Box{box}, Script: []arena.Event{{Do: arena.Rearm}}}
	got := plan.Shrink(func(p arena.Plan) bool {
		return slices.Contains(p.Level, box) && slices.Contains(p.Script, want.Script[0])
	})
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
