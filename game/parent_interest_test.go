package game_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
)

// TestAChildIsSeenOnlyWithItsParent shuffles families, groups, teams and owners, and judges each view from the rule alone.
func TestAChildIsSeenOnlyWithItsParent(t *testing.T) {
	secret, clank := game.NewProp[int32]("secret", game.OwnerOnly), game.NewEvent[struct{}]("clank")
	choices := []components.Groups{nil, nil, nil, {}, {"a"}, {"b"}, {"a", "b"}, {components.Everyone}, {components.Teammates}, {components.Teammates, "b"}}
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 1))
		room := gametest.Open(t, game.Type{Name: "fog", Parenting: true, Interest: game.Interest{Radius: 20}, Schema: game.Schema{secret, clank}})
		r, w := room.Game, room.Game.World()
		var clients []*gametest.Client
		heard := make([][]ecs.Entity, 4)
		for i := range heard {
			c := room.Join()
			c.Immediate, clients = true, append(clients, c)
			c.Player.Follow(r.Spawn(ecs.With(components.At(float64(i%2)*500, 0, 0))))
			c.Player.SetTeam(components.Team(1 + i/2))
			for _, name := range [][]string{{}, {"a"}, {"b"}, {"a", "b"}}[i] {
				c.Player.Subscribe(name)
			}
			bot.On(c.Client, clank, func(e *bot.Entity, _ struct{}) { heard[i] = append(heard[i], e.ID()) })
		}
		var sees func(i int, e ecs.Entity) bool
		sees = func(i int, e ecs.Entity) bool {
			s, parent, groups := r.On(e), r.Parent(e), ecs.Get[components.Groups](w, e)
			switch {
			case !parent.IsZero() && !sees(i, parent):
				return false
			case s.Owner() == clients[i].Player:
				return true
			case groups == nil:
				return !parent.IsZero() || s.Transform().Position.X > 250 == (i%2 == 1)
			}
			return slices.ContainsFunc(*groups, func(name string) bool {
				return name == components.Everyone || name == components.Teammates && s.Team() == components.Team(1+i/2) || name == "a" && i%2 == 1 || name == "b" && i >= 2
			})
		}
		things := make([]ecs.Entity, 12)
		pick := func() ecs.Entity { return things[random.IntN(len(things))] }
		for round := range 150 {
			for i, e := range things {
				if !w.Alive(e) {
					things[i] = r.Spawn(ecs.With(components.At(0, 0, 0)))
					secret.Set(r.On(things[i]), 7)
				}
			}
			for range 3 {
				switch e := pick(); random.IntN(12) {
				case 0:
					r.Unparent(e)
				case 1:
					r.Teleport(e, r3.Vec{X: float64(random.IntN(2)) * 500})
				case 2, 3:
					ecs.Remove[components.Groups](w, e)
					if groups := choices[random.IntN(len(choices))]; groups != nil && w.Alive(e) {
						ecs.Set(w, e, groups)
					}
				case 4, 5:
					r.Give(e, append(r.Players()[:4:4], nil)[random.IntN(5)], 0)
				case 6:
					r.Despawn(e)
				default:
					_ = r.SetParent(e, pick(), r3.Vec{Y: random.Float64(), Z: 0.01}) // a cycle is one of the cases
				}
			}
			loud := pick()
			clank.Send(r.On(loud), struct{}{})
			room.Sync()
			room.Sync()
			for i, c := range clients {
				where := fmt.Sprintf("seed %d, round %d, client %d", seed, round, i)
				if w.Alive(loud) {
					expectEqual(t, where+": whether it heard", len(heard[i]) == 1, sees(i, loud))
				}
				heard[i] = nil
				for _, e := range things {
					seen := c.Entity(e)
					if want := w.Alive(e) && sees(i, e); want != (seen != nil) {
						t.Fatalf("%s: whether it sees %v is %v", where, e, !want)
					}
					if seen != nil {
						expectNear(t, where, seen.Latest().Position, r.On(e).Transform().Position, 0.05)
						expectEqual(t, where+": the parent", seen.Parent(), r.Parent(e))
						expectEqual(t, where+": whether it has the secret", bot.Has(seen, secret), r.On(e).Owner() == c.Player)
					}
				}
				expectEqual(t, where+": the count of desyncs", c.Desyncs(), 0)
			}
			if t.Failed() {
				return
			}
		}
	}
}

func TestAChildCrossesTheEdgeOfInterestWithItsParent(t *testing.T) {
	c := openCarry(t, "owner-sent", func(kind *game.Type) { kind.Interest.Radius = 8 })
	c.other.Player.Spawn(0, ecs.With(components.At(35, 0, 0)))
	kite := c.hold(c.Game.Spawn(), c.body, r3.Vec{Z: 30}) // often in cells of its own
	var views []bool
	for range 600 {
		c.Step()
		sees := c.other.Entity(c.body) != nil
		if sees != (c.other.Entity(kite) != nil) {
			t.Fatalf("whether the parent is in view at x = %.1f is %v, and not so for its child", c.at(c.body).X, sees)
		}
		views = append(views, sees)
	}
	expectList(t, "the views", slices.Compact(views), false, true, false)
}
