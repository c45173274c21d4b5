package game_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/flat"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/scripts"
	"github.com/umpire/umpire/step"
)

var grip = r3.Vec{X: 0.4, Y: 1.2, Z: 0.3}

type skate struct{ Position r3.Vec }

func stepSkates(t *step.Tick[float32, skate]) {
	for _, m := range t.Members {
		m.State.Position.X += float64(m.Input) * t.Delta
	}
}

var skating = game.NewSet("skating", stepSkates)

// A carry is a room in which one player's body runs along x, watched by another.
type carry struct {
	*gametest.Room
	t              *testing.T
	carrier, other *gametest.Client
	body           ecs.Entity
}

// gaits are the ways in which a parent can move.
var gaits = map[string]func(*carry){
	"owner-sent": func(c *carry) {
		c.Game.Give(c.body, c.carrier.Player, components.MayMoveUnchecked)
		c.carrier.OnStep(func(dt float64) {
			for _, e := range c.carrier.Controlled() {
				e.Control().Position.X += 6 * dt
				e.Control().Rotation = components.Yaw(e.Control().Position.X / 4)
			}
		})
	},
	"input-driven": func(c *carry) {
		c.Game.Spawn(ecs.With(components.At(0, -0.5, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 500, Y: 1, Z: 9})}))
		c.Game.Attach(c.body, scripts.Character{})
		bot.Predict(c.carrier.Client, scripts.Walk, func(*bot.Entity, scripts.WalkState) scripts.WalkInput { return scripts.WalkInput{X: 1, FaceX: 1} })
	},
	"in a set": func(c *carry) {
		skating.Drive(c.Game.On(c.body), skate{})
		bot.PredictSet(c.carrier.Client, skating, func(*bot.Entity, skate) float32 { return 6 })
	},
	"server-moved": func(c *carry) {
		s := c.Game.On(c.body)
		s.OnUpdate(0, func() { s.Transform().Position.X += 0.1 })
	},
}

func openCarry(t *testing.T, gait string, change ...func(*game.Type)) *carry {
	t.Helper()
	kind := game.Type{Name: "carry", Parenting: true, Schema: game.Schema{scripts.Walk, glance}}
	if gait == "in a set" {
		kind.Schema = append(kind.Schema, skating)
	}
	for _, f := range change {
		f(&kind)
	}
	c := &carry{Room: gametest.Open(t, kind), t: t}
	c.carrier, c.other = c.Join(gametest.Over(gametest.WiFi())), c.Join(gametest.Over(gametest.WiFi()))
	c.body = c.carrier.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
	if gait != "" {
		gaits[gait](c)
	}
	c.Run(settling)
	t.Cleanup(func() { expectEqual(t, "the count of desyncs", c.carrier.Desyncs()+c.other.Desyncs(), 0) })
	return c
}

func (c *carry) clients() map[string]*gametest.Client {
	return map[string]*gametest.Client{"the carrier": c.carrier, "the other player": c.other}
}

func (c *carry) at(e ecs.Entity) r3.Vec {
	return ecs.Get[components.Transform](c.Game.World(), e).Position
}

func (c *carry) spawnAt(p r3.Vec, parts ...ecs.Part) ecs.Entity {
	return c.Game.Spawn(append(parts, ecs.With(components.Transform{Position: p}))...)
}

func (c *carry) hold(child, parent ecs.Entity, offset r3.Vec) ecs.Entity {
	c.t.Helper()
	if err := c.Game.SetParent(child, parent, offset); err != nil {
		c.t.Fatal(err)
	}
	return child
}

// handOf returns where an offset from an entity is drawn.
func handOf(e *bot.Entity, offset r3.Vec) r3.Vec {
	t := e.Drawn()
	return r3.Add(t.Position, r3.Rotation(t.Rotation).Rotate(offset))
}

func TestAHeldItemIsInTheHandForEverybody(t *testing.T) {
	for gait := range gaits {
		t.Run(gait, func(t *testing.T) {
			c := openCarry(t, gait, func(kind *game.Type) { kind.Extrapolate = 250 * time.Millisecond })
			sword := c.hold(c.Game.Spawn(), c.body, grip)
			gem := c.hold(c.Game.Spawn(), sword, r3.Vec{Z: 1})
			c.Run(settling)
			from := c.at(c.body)
			for i := 0; i < 240 && !t.Failed(); i++ {
				if i == 100 {
					c.other.Stall(300 * time.Millisecond)
				}
				c.Step()
				for who, client := range c.clients() {
					body := client.Entity(c.body)
					expectNear(t, who, client.Entity(sword).Drawn().Position, handOf(body, grip), 0.002)
					expectNear(t, who, client.Entity(gem).Drawn().Position, handOf(body, r3.Add(grip, r3.Vec{Z: 1})), 0.005)
					expectEqual(t, "the parent", client.Entity(gem).Parent(), sword)
				}
			}
			if ran := c.at(c.body).X - from.X; ran < 15 {
				t.Errorf("the carrier ran only %.1f m", ran)
			}
			expectNear(t, "the last sync", c.other.Entity(gem).Latest().Position, c.at(gem), 1)
		})
	}
}

func TestAChildThatKeepsItsPlaceCostsNoMoreThanAStatue(t *testing.T) {
	received := func(add func(*carry)) (bytes int) {
		c := openCarry(t, "owner-sent")
		add(c)
		c.Run(settling)
		c.other.OnReceive = func(msg []byte) { bytes += len(msg) }
		c.Run(10 * time.Second)
		return bytes
	}
	alone := received(func(*carry) {})
	statue := received(func(c *carry) { c.spawnAt(grip) })
	held := received(func(c *carry) { c.hold(c.spawnAt(grip), c.body, grip) })
	t.Logf("bytes in 10 s: %d alone, %d with a statue, %d with a child", alone, statue, held)
	if held != statue || held > alone+10 {
		t.Errorf("10 s took %d bytes with a child, %d with a statue and %d with neither", held, statue, alone)
	}
}

func TestPickingUpAndDroppingAreSmoothAndOnTime(t *testing.T) {
	for gait := range gaits {
		t.Run(gait, func(t *testing.T) {
			c := openCarry(t, gait, func(kind *game.Type) { kind.Extrapolate = 250 * time.Millisecond })
			c.Run(4 * time.Second) // far from the origin, which is where an offset would be drawn by mistake
			ground := r3.Add(c.at(c.body), r3.Vec{X: 9, Y: 1})
			item := c.spawnAt(ground)
			c.Until(5*time.Second, func() bool { return c.at(c.body).X > ground.X-0.5 })
			last := map[string]r3.Vec{"the carrier": ground, "the other player": ground}
			watch := func(frames int, check func(who string, item, body *bot.Entity)) {
				for range frames {
					c.Step()
					for who, client := range c.clients() {
						e := client.Entity(item)
						expectNear(t, who+", a frame later,", e.Drawn().Position, last[who], 0.6)
						last[who] = e.Drawn().Position
						check(who, e, client.Entity(c.body))
					}
				}
			}
			c.hold(item, c.body, grip)
			picked := float64(c.Game.Tick())
			watch(60, func(who string, item, body *bot.Entity) {
				switch past := who == "the other player"; {
				case past && item.DrawnTick() < picked-1:
					expectNear(t, who, item.Drawn().Position, ground, 0.01)
				case past && !item.Parent().IsZero(), c.Game.Tick() > uint64(picked)+30:
					expectNear(t, who, item.Drawn().Position, handOf(body, grip), 0.002)
				}
			})
			c.Game.Unparent(item)
			ground = c.at(item)
			watch(60, func(who string, item, body *bot.Entity) {
				if who == "the other player" && item.Parent().IsZero() {
					expectNear(t, who, item.Drawn().Position, ground, 0.01)
				}
			})
			expectNear(t, "the carrier", last["the carrier"], ground, 0.01)

			// A client that guesses on through a stall carries the item too far, and must ease it back.
			c.Game.Teleport(item, r3.Add(c.at(c.body), grip))
			c.hold(item, c.body, grip)
			c.Run(settling)
			for who, client := range c.clients() {
				last[who] = client.Entity(item).Drawn().Position
			}
			c.Game.Unparent(item)
			c.other.Stall(200 * time.Millisecond)
			watch(60, func(string, *bot.Entity, *bot.Entity) {})
			expectNear(t, "the other player", last["the other player"], c.at(item), 0.01)
		})
	}
}

func TestAnItemFromFarAwayIsNeverDrawnOnTheWay(t *testing.T) {
	c := openCarry(t, "owner-sent")
	far := r3.Vec{Z: 80}
	item := c.spawnAt(far)
	c.Run(settling)
	for _, change := range []func(){func() { c.hold(item, c.body, grip) }, func() { c.Game.Teleport(item, far) }} {
		change()
		for range 40 {
			c.Step()
			for who, client := range c.clients() {
				if at := client.Entity(item).Drawn().Position; at.Z > 40 {
					expectNear(t, who, at, far, 0.01)
				} else {
					expectNear(t, who, at, handOf(client.Entity(c.body), grip), 0.002)
				}
			}
		}
	}
	expectEqual(t, "the parent after a teleport", c.Game.Parent(item), ecs.Entity{})
	expectNear(t, "the carrier", c.carrier.Entity(item).Drawn().Position, far, 0.01)
}

func TestAChangingOffsetIsAsSmoothAsAnyMove(t *testing.T) {
	c := openCarry(t, "input-driven")
	item, balloon, lift := c.Game.Spawn(), c.spawnAt(r3.Vec{}), 0.0
	c.Game.OnUpdate(0, func() {
		lift += 0.05
		c.hold(item, c.body, r3.Vec{Y: lift})
		c.Game.On(balloon).Transform().Position.Y = lift
	})
	c.Run(settling)
	for range 60 {
		c.Step()
		offset := r3.Vec{Y: c.carrier.Entity(balloon).Drawn().Position.Y}
		expectNear(t, "the carrier", c.carrier.Entity(item).Drawn().Position, handOf(c.carrier.Entity(c.body), offset), 0.01)
	}
}

func TestAChildIsInPlaceOnTheServerWithinTheTick(t *testing.T) {
	c := openCarry(t, "owner-sent")
	sword := c.hold(c.Game.Spawn(), c.body, r3.Vec{Y: 1})
	gem := c.hold(c.carrier.Player.Spawn(0), sword, r3.Vec{Y: 1})
	checks := 0
	check := func(who string) {
		checks++
		expectNear(t, who, c.at(gem), r3.Add(c.at(c.body), r3.Vec{Y: 2}), 1e-9)
	}
	check("the caller of SetParent")
	for _, order := range []int{300, 400, 600, 700} {
		c.Game.AddSystem(fmt.Sprint("check ", order), order, func(*game.Room) { check("a system") })
	}
	glance.Handle(c.Game.On(gem), func(call *game.Call, _ struct{}) error {
		check("a handler")
		c.Game.On(c.body).Transform().Position.Z += 3
		expectEqual(t, "z, just after the parent's has changed", c.Game.On(gem).Transform().Position.Z, 3)
		c.Game.Teleport(c.body, r3.Vec{X: 99})
		check("the caller of Teleport")
		checks += 1000
		return nil
	})
	c.Run(settling)
	bot.Send(c.carrier.Entity(gem), glance, struct{}{})
	for range 60 {
		c.Step()
		for who, client := range c.clients() {
			expectNear(t, who, client.Entity(gem).Drawn().Position, handOf(client.Entity(c.body), r3.Vec{Y: 2}), 0.002)
		}
	}
	expectEqual(t, "whether the handler ran", checks > 1000, true)
}

func TestWhatCannotBeAChildIsRefusedByName(t *testing.T) {
	c := openCarry(t, "in a set")
	r, origin := c.Game, ecs.With(components.At(0, 0, 0))
	chain := []ecs.Entity{c.spawnAt(r3.Vec{})}
	for i := range 8 {
		chain = append(chain, c.hold(r.Spawn(), chain[i], r3.Vec{X: 1}))
	}
	gone, walker, free := r.Spawn(origin), c.other.Player.Spawn(0, origin), r.Spawn(origin)
	r.Despawn(gone)
	r.Attach(walker, scripts.Character{})
	for _, bad := range []struct {
		child, parent ecs.Entity
		mentions      string
	}{
		{free, free, "cycle"}, {chain[0], chain[1], "cycle"}, {chain[2], chain[7], "cycle"},
		{free, chain[8], "more than 8 ancestors"}, {chain[0], free, "more than 8 ancestors"},
		{gone, free, "child is gone"}, {free, gone, "parent is gone"}, {free, ecs.Entity{}, "parent is gone"},
		{free, r.Spawn(), "no Transform"}, {r.Entity(), free, "the room"}, {c.other.Player.Entity(), free, "player's own entity"},
		{c.other.Player.Spawn(components.MayMoveUnchecked, origin), free, "MayMove"}, {walker, free, "input"}, {c.body, free, "set"},
		{raiseWall(r, 0, 9, 1), free, "Solid"},
	} {
		before := r.Parent(bad.child)
		if err := r.SetParent(bad.child, bad.parent, grip); err == nil || !strings.Contains(err.Error(), bad.mentions) {
			t.Errorf("the error is %v, want one that mentions %q", err, bad.mentions)
		}
		expectEqual(t, "the parent after an error", r.Parent(bad.child), before)
	}
	if err := r.SetParent(free, chain[0], r3.Vec{X: math.NaN()}); err == nil {
		t.Error("an offset that is no number was taken")
	}
	c.Run(settling)
	expectNear(t, "a client", c.other.Entity(chain[8]).Drawn().Position, r3.Vec{X: 8}, 0.001)
	expectList(t, "the children", r.Children(chain[0]), chain[1])

	plain := gametest.Open(t, game.Type{Name: "plain"}).Game
	expectPanic(t, "Parenting: true", func() { _ = plain.SetParent(plain.Spawn(origin), plain.Spawn(origin), grip) })
	expectPanic(t, "call Room.Unparent", func() {
		room := gametest.Open(nil, game.Type{Name: "late", Parenting: true})
		child := room.Game.Spawn()
		_ = room.Game.SetParent(child, room.Game.Spawn(origin), grip)
		room.Game.Give(child, room.Join().Player, components.MayMoveUnchecked)
		room.Sync()
	})
}

func TestChildrenComeAndGoInTheSameFrameAsTheirParent(t *testing.T) {
	for name, end := range map[string]func(*carry){
		"a despawn": func(c *carry) { c.Game.Despawn(c.body) },
		"a leave":   func(c *carry) { c.carrier.Leave() },
	} {
		t.Run(name, func(t *testing.T) {
			c := openCarry(t, "")
			c.body = c.carrier.Player.Spawn(0, ecs.With(components.At(50, 0, 0)))
			gaits["owner-sent"](c)
			sword := c.hold(c.other.Player.Spawn(0), c.body, grip)
			gem, loot := c.hold(c.Game.Spawn(), sword, r3.Vec{}), c.hold(c.Game.Spawn(), c.body, grip)
			c.Game.On(c.body).OnDetach(func() { c.Game.Unparent(loot) })
			var destroyed []ecs.Entity
			c.other.OnRemove(func(e *bot.Entity, gone bool) {
				if gone && e.ID() == gem {
					destroyed = append(destroyed, gem)
					expectNear(t, "the last callback", e.Drawn().Position, c.at(loot), 0.2)
				}
			})
			for i := range 120 {
				if i == 60 {
					end(c)
				}
				c.Step()
				for who, client := range c.clients() {
					if there := client.Entity(c.body) != nil; there != (client.Entity(sword) != nil) || there != (client.Entity(gem) != nil) {
						t.Fatalf("in frame %d %s has only part of the family", i, who)
					}
				}
			}
			expectList(t, "the destroyed", destroyed, gem)
			w := c.Game.World()
			expectList(t, "the living", []bool{w.Alive(sword), w.Alive(gem), w.Alive(loot)}, false, false, true)
			expectNear(t, "the other player", c.other.Entity(loot).Drawn().Position, c.at(loot), 0.01)
		})
	}
}

func TestAPassengerBoardsAndLandsWithNoRefusal(t *testing.T) {
	c := openCarry(t, "owner-sent")
	c.Game.Attach(c.body, scripts.SpeedLimit{Max: 7})
	hat, boat := c.hold(c.Game.Spawn(), c.body, grip), spawnCruising(c.Game)
	c.Run(settling)
	c.Game.Give(c.body, c.carrier.Player, 0)
	c.hold(c.body, boat, r3.Vec{Y: 0.5})
	c.Run(settling)
	for who, client := range c.clients() {
		expectNear(t, who, client.Entity(hat).Drawn().Position, r3.Add(handOf(client.Entity(boat), grip), r3.Vec{Y: 0.5}), 0.002)
	}
	c.Game.Teleport(c.body, r3.Vec{Z: 9})
	c.Game.Give(c.body, c.carrier.Player, components.MayMove)
	for range 90 {
		c.Step()
		for who, client := range c.clients() {
			expectNear(t, who, client.Entity(hat).Drawn().Position, handOf(client.Entity(c.body), grip), 0.002)
		}
	}
	if at := c.at(c.body); at.X < 6 || at.Z != 9 {
		t.Errorf("the passenger has walked on to %v", at)
	}
	expectRules(t, c.Room)
}

func TestAChildTeleportsPastAVolumeWithItsParent(t *testing.T) {
	c := openCarry(t, "")
	item := c.hold(c.Game.Spawn(), c.body, r3.Vec{Y: 5})
	var entered []float64
	for _, x := range []float64{10, 20, 30} {
		volume := c.Game.AddVolume(collision.Collider{Shape: collision.Sphere(1), Position: r3.Vec{X: x, Y: 5}})
		volume.OnEnter(func(e ecs.Entity) {
			expectEqual(t, "what entered", e, item)
			entered = append(entered, x)
		})
	}
	c.Step()
	c.Game.Teleport(c.body, r3.Vec{X: 20})
	c.Step()
	c.Game.On(c.body).Transform().Position.X = 40
	c.Step()
	expectList(t, "the volumes that were entered", entered, 20, 30)
}

func TestAChildsOwnEndMayDespawnItsParent(t *testing.T) {
	c := openCarry(t, "")
	ecs.Set(c.Game.World(), c.body, components.Groups{})
	bomb, fuse := c.hold(c.Game.Spawn(), c.body, grip), c.hold(c.Game.Spawn(), c.body, grip)
	c.Game.On(bomb).OnDetach(func() {
		c.Game.Despawn(c.body)
		if c.Game.SetParent(c.Game.Spawn(), bomb, grip) == nil {
			t.Error("an entity that is going took a child")
		}
	})
	c.other.OnAdd(func(e *bot.Entity) { t.Errorf("%v was shown to a player who may not see it", e.ID()) })
	c.Run(settling)
	c.Game.Despawn(bomb)
	c.Run(settling)
	for _, e := range []ecs.Entity{c.body, bomb, fuse} {
		expectEqual(t, "whether one of the family is left", c.Game.World().Alive(e) || c.carrier.Entity(e) != nil, false)
	}
}

func TestAFlatRoomsChildrenAreInItsUnits(t *testing.T) {
	c := openCarry(t, "", func(kind *game.Type) { kind.Flat = game.Flat{Unit: 16, YDown: true} })
	c.Game.Teleport(c.body, r3.Vec{X: 300, Y: 200}, flat.Turn(math.Pi/2))
	near, far := c.spawnAt(r3.Vec{X: 300, Y: 250}), c.spawnAt(r3.Vec{X: 300, Y: 300})
	c.Run(settling)
	for _, item := range []ecs.Entity{near, far} {
		if err := c.Game.SetParent(item, c.body, r3.Vec{X: 10, Z: 7}, flat.Turn(0.5)); err != nil {
			t.Fatal(err)
		}
	}
	glided := map[ecs.Entity]bool{}
	for range 60 {
		c.Step()
		for _, item := range []ecs.Entity{near, far} {
			y := c.other.Entity(item).Drawn().Position.Y
			glided[item] = glided[item] || y > 211 && y < 249
		}
	}
	expectList(t, "whether each was drawn on its way", []bool{glided[near], glided[far]}, true, false)
	drawn := c.other.Entity(near).Drawn()
	expectNear(t, "the server", c.at(near), r3.Vec{X: 300, Y: 210}, 1e-9)
	expectNear(t, "a client", drawn.Position, c.at(near), 0.2)
	if angle := flat.Angle(drawn.Rotation); math.Abs(angle-math.Pi/2-0.5) > 0.005 {
		t.Errorf("it is drawn at the angle %.3f", angle)
	}
}

func TestAChildIsLetGoWhenItsParentLosesItsTransform(t *testing.T) {
	c := openCarry(t, "")
	c.Game.Teleport(c.body, r3.Vec{X: 9})
	item := c.hold(c.Game.Spawn(), c.body, grip)
	c.Run(settling)
	ecs.Remove[components.Transform](c.Game.World(), c.body)
	c.Run(settling)
	expectEqual(t, "the parent", c.other.Entity(item).Parent(), ecs.Entity{})
	expectNear(t, "the other player", c.other.Entity(item).Drawn().Position, r3.Add(grip, r3.Vec{X: 9}), 0.01)
}

func TestAHeldItemSurvivesAResumeAndTheLastSync(t *testing.T) {
	c := openCarry(t, "server-moved")
	sword, shield := c.hold(c.Game.Spawn(), c.body, grip), c.spawnAt(r3.Vec{Z: 2})
	c.Run(settling)
	c.other.Drop()
	c.Game.Unparent(sword)
	c.hold(shield, c.body, grip)
	c.Run(settling)
	c.other.Resume()
	check := func() {
		t.Helper()
		expectNear(t, "the other player", c.other.Entity(sword).Drawn().Position, c.at(sword), 0.01)
		expectNear(t, "the other player", c.other.Entity(shield).Drawn().Position, handOf(c.other.Entity(c.body), grip), 0.002)
	}
	c.Run(100 * time.Millisecond)
	check()
	c.Game.Close("over")
	c.Run(settling)
	check()
	expectEqual(t, "the parent at the end", c.other.Entity(shield).Parent(), c.body)
}

func TestASlowRoomShowsAPickupAtOnce(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "board", Parenting: true, TickRate: 4, Schema: game.Schema{glance}})
	r, client := room.Game, room.Join()
	pawn, hat := r.Spawn(ecs.With(components.At(30, 0, 0))), r.Spawn(ecs.With(components.At(31, 0, 0)))
	moves := []func(){
		func() { _ = r.SetParent(hat, pawn, r3.Vec{X: 1}) }, // where it is already
		func() { r.On(pawn).Transform().Position.X = 40 },
		func() { _ = r.SetParent(hat, pawn, r3.Vec{X: 2}) },
		func() { r.Unparent(hat) },
	}
	glance.Handle(r, func(*game.Call, struct{}) error {
		moves[0]()
		moves = moves[1:]
		return nil
	})
	room.Run(2 * time.Second)
	for _, x := range []float64{31, 41, 42, 42} {
		reply := bot.Call(client.Room(), glance, struct{}{})
		room.Until(time.Second, func() bool { return reply.Done })
		for range 8 {
			expectNear(t, "the client", client.Entity(hat).Drawn().Position, r3.Vec{X: x}, 0.01)
			expectEqual(t, "the parent", client.Entity(hat).Parent(), r.Parent(hat))
			room.Step()
		}
	}
}

func TestAChildIsRewoundToWhereItWasDrawn(t *testing.T) {
	for gait := range gaits {
		t.Run(gait, func(t *testing.T) {
			c := openCarry(t, gait, func(kind *game.Type) { kind.Extrapolate = 250 * time.Millisecond })
			shield := c.hold(c.Game.Spawn(ecs.With(unitBall)), c.body, r3.Vec{Z: 3})
			var rewound, drawn []r3.Vec
			glance.Handle(c.Game, func(call *game.Call, _ struct{}) error {
				for _, hitbox := range call.Rewind().Hitboxes() {
					rewound = append(rewound, hitbox.Position)
				}
				return nil
			})
			c.Run(settling)
			for i := range 60 {
				if i == 20 {
					c.other.Stall(200 * time.Millisecond)
				}
				if i%4 == 0 {
					drawn = append(drawn, c.other.Entity(shield).Drawn().Position)
					bot.Send(c.other.Room(), glance, struct{}{})
				}
				c.Step()
			}
			c.Run(settling)
			if !slices.EqualFunc(rewound, drawn, func(a, b r3.Vec) bool { return r3.Norm(r3.Sub(a, b)) < 0.03 }) {
				t.Errorf("rewound to %.2f\ndrawn at   %.2f", rewound, drawn)
			}
		})
	}
}

func TestAShotFromAHeldGunIsHiddenWithItsCarrier(t *testing.T) {
	trigger := game.NewTrigger("gun")
	for _, k := range []struct {
		body, gun components.Groups
		seen      bool
	}{
		{nil, components.Groups{"a"}, true},
		{components.Groups{"a", "b"}, components.Groups{"a"}, true},
		{components.Groups{"b"}, components.Groups{components.Everyone}, false},
		{components.Groups{"b"}, components.Groups{"a"}, false},
	} {
		c := openCarry(t, "", func(kind *game.Type) { kind.Schema = append(kind.Schema, trigger) })
		c.other.Player.Subscribe("a")
		if k.body != nil {
			ecs.Set(c.Game.World(), c.body, k.body)
		}
		gun, projectile := c.hold(c.carrier.Player.Spawn(0, ecs.With(k.gun)), c.body, grip), ecs.Entity{}
		c.Game.Attach(gun, scripts.Weapon{Trigger: trigger, Speed: 1, OnFire: func(shot *scripts.Shot) { projectile = shot.Projectile }})
		c.Run(settling)
		bot.Ask(c.carrier.Entity(gun), trigger.Fire, game.Aim{Shot: 1, Direction: r3.Vec{Z: 1}})
		c.Run(settling)
		if c.carrier.Entity(projectile) == nil || (c.other.Entity(projectile) != nil) != k.seen {
			t.Errorf("with a body in %v and a gun in %v, the carrier has %v and the other %v", k.body, k.gun, c.carrier.Entity(projectile) != nil, !k.seen)
		}
	}
}

func TestAShotPassesWhatItsShooterCarriesAndRides(t *testing.T) {
	trigger := game.NewTrigger("gun")
	for _, onGun := range []bool{false, true} {
		c := openCarry(t, "", func(kind *game.Type) { kind.Schema = append(kind.Schema, trigger) })
		ball := func(parent ecs.Entity, z float64) ecs.Entity {
			return c.hold(c.Game.Spawn(ecs.With(unitBall)), parent, r3.Vec{Y: 1.5, Z: z})
		}
		ship := c.spawnAt(r3.Vec{}, ecs.With(components.Hitbox{Shape: collision.Sphere(20)}))
		ecs.Set(c.Game.World(), c.hold(c.body, ship, r3.Vec{}), components.Standing(0.4, 1.8))
		gun := c.hold(c.carrier.Player.Spawn(0), c.body, r3.Vec{})
		ball(c.body, 1)
		friend, enemy := c.hold(c.Game.Spawn(ecs.With(components.Team(1))), ship, r3.Vec{Z: 4}), c.hold(c.Game.Spawn(), ship, r3.Vec{Z: 8})
		ball(friend, -1)
		shield := ball(enemy, -1)
		c.carrier.Player.SetTeam(1)
		shooter := map[bool]ecs.Entity{false: c.body, true: gun}[onGun]
		var hits []ecs.Entity
		c.Game.Attach(shooter, scripts.Weapon{Trigger: trigger, Hitscan: true, OnHit: func(_ *scripts.Shot, hit game.Hit) { hits = append(hits, hit.Entity) }})
		c.Run(settling)
		bot.Ask(c.carrier.Entity(shooter), trigger.Fire, game.Aim{Shot: 1, Direction: r3.Vec{Z: 1}})
		c.Run(settling)
		expectList(t, "the hits", hits, shield)
	}
}
