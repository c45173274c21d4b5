package game_test

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/systems"
)

type hero struct {
	Name   string
	HP     int16
	Secret string `umpire:"-"`
}

var (
	heroes   = game.Replicate[hero]("hero")
	hand     = game.NewProp[string]("hand", game.OwnerOnly)
	plan     = game.NewProp[string]("plan", game.TeamOnly)
	unlisted = game.NewProp[string]("unlisted")
	visible  = game.Schema{heroes, hand, plan, motto, boom}
)

// tap keeps all that a client receives from now on.
func tap(c *gametest.Client) *[][]byte {
	var messages [][]byte
	c.OnReceive = func(msg []byte) { messages = append(messages, slices.Clone(msg)) }
	return &messages
}

func roundTrip[T any](t *testing.T, value T) {
	t.Helper()
	p := game.NewProp[T]("value", game.Writable)
	d := openDuel(t, game.Schema{p}, gametest.Link{})
	p.Set(d.Game, value)
	p.Set(d.owner.Player, value)
	bot.Set(d.mine(), p, value)
	d.settle()
	late := d.Join()
	for _, c := range []*gametest.Client{d.other, late} {
		for _, e := range []*bot.Entity{c.Room(), c.Entity(d.owner.Player.Entity()), c.Entity(d.entity)} {
			if got := bot.Get(e, p); !reflect.DeepEqual(got, value) {
				t.Errorf("%v arrived as %v", value, got)
			}
		}
	}
	p.Delete(d.Game)
	d.Sync()
	expectEqual(t, "the presence of a deleted property", bot.Has(late.Room(), p), false)
}

func TestEveryKindOfValueCrossesBothWays(t *testing.T) {
	roundTrip(t, true)
	roundTrip(t, int8(math.MinInt8))
	roundTrip(t, int64(math.MinInt64))
	roundTrip(t, uint64(math.MaxUint64))
	roundTrip(t, float32(0.1))
	roundTrip(t, math.Pi)
	roundTrip(t, "<b>naïve 🎨")
	roundTrip(t, []byte{0, 255})
	roundTrip(t, [3]byte{1, 2, 3})
	roundTrip(t, r3.Vec{X: 0.1, Y: -2, Z: 1e12})
	roundTrip(t, quat.Number{Real: 1, Imag: 2, Jmag: 3, Kmag: 4})
	roundTrip(t, ecs.FromBits(7<<32|3))
	roundTrip(t, [][]r3.Vec{{{X: 1}}, {{Y: 2}, {Z: 3}}})
	roundTrip(t, []hero{{Name: "Ada", HP: -3}})
	roundTrip(t, struct{}{})
}

func TestOnlyChangesAreSent(t *testing.T) {
	d := openDuel(t, visible, gametest.Link{})
	ecs.Set(d.Game.World(), d.entity, hero{Name: "Methuselah", HP: 10})
	for i := range 1000 {
		d.Game.Spawn(ecs.With(components.At(float64(i), 0, 0)), ecs.With(hero{Name: "Extra"}))
	}
	d.Sync()
	messages := tap(d.other)
	var changed []string
	d.other.OnChange(func(_ *bot.Entity, name string) { changed = append(changed, name) })
	d.Sync()
	ecs.Get[hero](d.Game.World(), d.entity).HP--
	d.Sync()
	expectEqual(t, "the hero", bot.Get(d.seen(), heroes), hero{Name: "Methuselah", HP: 9})
	expectList(t, "the changes", changed, "hero")
	expectList(t, "the sizes of a quiet sync and of one changed field", []int{len((*messages)[0]), len((*messages)[1])}, 1, 9)
}

func TestWhatAPlayerMayNotSeeIsNeverInTheirBytes(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "secrets", Schema: visible, Interest: game.Interest{Radius: 20}})
	r := room.Game
	var taps []*[][]byte
	join := func(team components.Team) *gametest.Client {
		c := room.Join(gametest.Before(func(c *gametest.Client) { taps = append(taps, tap(c)) }))
		c.Player.SetTeam(team)
		c.Player.Spawn(0, ecs.With(components.At(0, 0, 0)))
		return c
	}
	owner, _, _ := join(1), join(1), join(2)
	spawn := func(x float64, parts ...ecs.Part) *game.Scope {
		return r.On(r.Spawn(append(parts, ecs.With(components.At(x, 0, 0)))...))
	}
	near, far, grouped := spawn(1, ecs.With(hero{Secret: "tagged"})), spawn(500), spawn(1, ecs.With(components.Groups{"den"}))
	r.Give(near.Entity(), owner.Player, 0)
	for _, round := range []string{"1", "2"} { // the first as whole state, the second as changes
		motto.Set(near, "public"+round)
		hand.Set(near, "aces"+round)
		plan.Set(near, "flank"+round)
		unlisted.Set(near, "unlisted")
		motto.Set(far, "distant")
		motto.Set(grouped, "grouped"+round)
		boom.Send(far, "distant")
		room.Sync()
	}
	// Hiding an entity and changing it in one tick gives nothing away, and nor does a late join.
	ecs.Set(r.World(), near.Entity(), components.Groups{})
	motto.Set(near, "hidden")
	room.Sync()
	join(2)
	room.Run(3 * time.Second)

	words := []string{"public1", "public2", "flank1", "flank2", "aces1", "aces2", "hidden", "tagged", "unlisted", "distant", "grouped"}
	for i, sees := range []int{7, 4, 2, 0} {
		stream := bytes.Join(*taps[i], nil)
		found := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !bytes.Contains(stream, []byte(word)) })
		expectList(t, "the words in a client's bytes", found, words[:sees]...)
	}
	expectRules(t, room)
}

func TestInterestHasHysteresisAndTellsLeavingFromDying(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "grid", Interest: game.Interest{Radius: 20}})
	r, c := room.Game, room.Join()
	eye, walker := r.On(r.Spawn(ecs.With(components.At(5, 0, 5)))), r.On(r.Spawn(ecs.With(components.At(0, 0, 0))))
	c.Player.Follow(eye.Entity())
	var story []string
	c.OnAdd(func(*bot.Entity) { story = append(story, "add") })
	c.OnRemove(func(_ *bot.Entity, destroyed bool) {
		story = append(story, map[bool]string{false: "hidden", true: "destroyed"}[destroyed])
	})
	room.Sync()
	story = nil
	for len(story) == 0 {
		walker.Transform().Position.X += 0.1
		room.Sync()
	}
	if x := walker.Transform().Position.X; x < 25 || x > 42 {
		t.Errorf("it left the view at x = %v", x)
	}
	for i := range 100 { // pacing across the place where it left
		walker.Transform().Position.X += float64(i%2*2 - 1)
		eye.Transform().Position.X -= float64(i%2*2 - 1)
		room.Sync()
	}
	walker.Transform().Position.X = 24
	room.Sync()
	r.Despawn(walker.Entity())
	room.Sync()
	expectList(t, "the story", story, "hidden", "add", "destroyed")
}

func TestAViewerCanJumpAnyNumberOfCells(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "grid", Interest: game.Interest{Radius: 20}})
	r, c := room.Game, room.Join()
	var posts []ecs.Entity
	for i := range 400 {
		posts = append(posts, r.Spawn(ecs.With(components.At(float64(i-200)*10+5, 0, 5))))
	}
	for at, jump := 0, 1; at < len(posts); at, jump = at+jump, jump+1 {
		c.Player.Follow(posts[at])
		room.Run(2 * time.Second) // long enough for a checksum
		for i, post := range posts {
			if apart := max(i-at, at-i); (c.Entity(post) != nil) != (apart <= 2) && (apart <= 2 || apart > 4) {
				t.Fatalf("from post %d, the client holds post %d as %v", at, i, c.Entity(post))
			}
		}
	}
	expectRules(t, room)
}

func TestPrecisionIsTheRoomsUnlessAnEntityOverridesIt(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "fine", Precision: components.Precision{Position: 0.5}})
	at := components.At(1.234, 0, 0)
	coarse, fine := room.Game.Spawn(ecs.With(at)), room.Game.Spawn(ecs.With(at))
	c := room.Join()
	ecs.Set(room.Game.World(), fine, components.Precision{Position: 0.001})
	room.Sync()
	expectNear(t, "the fine copy", c.Entity(fine).Latest().Position, at.Position, 0.0005)
	if miss := math.Abs(c.Entity(coarse).Latest().Position.X - 1.234); miss < 0.001 || miss > 0.25 {
		t.Errorf("the coarse copy is %v out", miss)
	}
}

func TestSolidsAreTheSameLevelOnBothSides(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "walls", Interest: game.Interest{Radius: 5}})
	r, c := room.Game, room.Join()
	wall := r.Spawn(ecs.With(components.At(100.123456, 0, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 2, Y: 2, Z: 2})}))
	for _, step := range []struct {
		change func()
		x      float64 // 0 for no hit
	}{
		{func() {}, 99.123456},
		{func() { r.On(wall).Transform().Position.X = 50.5 }, 49.5},
		{func() { r.Despawn(wall) }, 0},
	} {
		step.change()
		room.Sync()
		server, found := r.Level().Ray(r3.Vec{}, r3.Vec{X: 200})
		client, _ := c.Level().Ray(r3.Vec{}, r3.Vec{X: 200})
		expectNear(t, "the server's ray", server.Point, r3.Vec{X: step.x}, 1e-6)
		expectEqual(t, "the client's hit", client, server)
		expectEqual(t, "the hit names the wall", r.SolidEntity(server.ID) == wall, found)
	}
}

func TestASlowClientSkipsToThePresent(t *testing.T) {
	d := openDuel(t, visible, gametest.Link{})
	doomed := d.Game.Spawn(ecs.With(components.At(0, 0, 0)))
	d.Game.AddSystem("count", systems.Gameplay, func(r *game.Room) { motto.Set(r, r.Now().String()) })
	d.Sync()
	messages, destroyed := tap(d.other), false
	d.other.OnRemove(func(_ *bot.Entity, gone bool) { destroyed = gone })
	d.other.Paused = true
	d.Run(10 * time.Second)
	d.Game.Despawn(doomed)
	d.Run(10 * time.Second)
	d.other.Paused = false
	d.Sync()
	d.Sync()
	if n := len(*messages); n > 55 {
		t.Errorf("the client was sent %d syncs of 600", n)
	}
	expectEqual(t, "the client's state", bot.Get(d.other.Room(), motto), d.Game.Now().String())
	expectEqual(t, "what died meanwhile is reported as destroyed", destroyed, true)

	d.other.Paused = true
	d.Run(35 * time.Second)
	d.other.Paused = false
	d.Step()
	expectEqual(t, "a client that never catches up", d.other.Err.Error(), "lost: no sync was acknowledged for 30 s")
	expectEqual(t, "the other client's error", d.owner.Err, nil)
}

func TestFiveThousandSpawnsDoNotDropAHealthyClient(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "burst", Schema: visible})
	c := room.Join(gametest.Over(gametest.Mobile()))
	for i := range 5000 {
		room.Game.Spawn(ecs.With(components.At(float64(i), 0, 0)), ecs.With(hero{Name: "Extra"}))
	}
	room.Run(settling)
	expectEqual(t, "the error", c.Err, nil)
	expectEqual(t, "the entities, with the room and the player", len(c.Entities()), 5002)
}

func TestACorruptedClientIsFoundAndMended(t *testing.T) {
	d := openDuel(t, visible, gametest.Link{})
	d.other.OnReceive = func(msg []byte) { copy(msg, bytes.Replace(msg, []byte("truth"), []byte("fable"), 1)) }
	motto.Set(d.scope, "truth")
	d.Sync()
	expectEqual(t, "the corrupted motto", bot.Get(d.seen(), motto), "fable")
	messages := tap(d.other)
	d.Run(10 * time.Second)
	expectEqual(t, "the mended motto", bot.Get(d.seen(), motto), "truth")
	expectEqual(t, "who was recorded", d.Refusals[0].Player, d.other.Player)
	expectRules(t, d.Room, "desync")
	full := slices.DeleteFunc(*messages, func(msg []byte) bool { return msg[0] != wire.KindFullSync })
	expectEqual(t, "the number of full syncs", len(full), 1)
}

func TestTheSameInputsGiveTheSameBytes(t *testing.T) {
	play := func() []byte {
		room := gametest.Open(t, game.Type{Name: "dice", Schema: visible, Interest: game.Interest{Radius: 10}, Setup: func(r *game.Room) {
			r.OnJoin(func(p *game.Player) { p.Spawn(components.MayMoveUnchecked, ecs.With(components.At(0, 0, 0))) })
			r.Every(50*time.Millisecond, func() {
				s := r.On(r.Spawn(ecs.With(components.At(r.Rand().Float64()*40, 0, r.Rand().Float64()*40))))
				motto.Set(s, r.Now().String())
				s.After(time.Second, func() { r.Despawn(s.Entity()) })
			})
		}})
		c := room.Join(gametest.Over(gametest.WiFi()))
		walk(c, r3.Vec{X: 3, Z: 3})
		messages := tap(c)
		room.Run(10 * time.Second)
		return bytes.Join(*messages, nil)
	}
	if a, b := play(), play(); len(a) < 1000 || !bytes.Equal(a, b) {
		t.Errorf("two runs gave %d and %d bytes that differ", len(a), len(b))
	}
}
