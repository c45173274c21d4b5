package patch_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/validate"
)

var update = flag.Bool("update", false, "write the SDK's vector")

func alike[T any](a, b T) bool {
	typ := wire.MustTypeFor[T]("value")
	return bytes.Equal(wire.Encode(nil, typ, &a), wire.Encode(nil, typ, &b))
}

// syncFor returns the size of the whole message that takes a client from one value to another.
func syncFor[T any](t *testing.T, from, to T, access ...game.Access) (size int) {
	prop := game.NewProp[T]("value", access...)
	room := gametest.Open(t, game.Type{Name: "test", Schema: game.Schema{prop}})
	c := room.Join()
	prop.Set(c.Player, from)
	room.Run(300 * time.Millisecond)
	c.OnReceive = func(msg []byte) { size = max(size, len(msg)) }
	prop.Set(c.Player, to)
	room.Sync()
	if got := bot.Get(c.Me(), prop); !alike(got, to) {
		t.Errorf("the client has %v, want %v", got, to)
	}
	return size
}

func TestOneChangeIn200SlotsIsUnder20Bytes(t *testing.T) {
	type bag struct {
		Gold  int32
		Slots []slot
	}
	list := numbered(200)
	edit := func(i, j int, with ...slot) []slot { return slices.Replace(slices.Clone(list), i, j, with...) }
	sizes := map[string]int{
		"a byte":  syncFor(t, [200]byte{}, [200]byte{150: 1}),
		"a float": syncFor(t, [200]float64{}, [200]float64{150: 0.1}),
	}
	for name, to := range map[string][]slot{
		"a field": edit(150, 151, slot{"item150", 7}), "a slot": edit(150, 151, slot{"axe", 7}), "an append": edit(200, 200, slot{"axe", 7}),
		"an insertion": edit(0, 0, slot{"axe", 7}), "a removal at the front": edit(0, 1), "a removal in the middle": edit(100, 101),
	} {
		sizes[name] = syncFor(t, list, to)
		sizes[name+", for the owner"] = syncFor(t, list, to, game.OwnerOnly)
		sizes[name+", in a struct"] = syncFor(t, bag{1, list}, bag{1, to})
		sizes[name+", in a list"] = syncFor(t, [][]slot{list, list}, [][]slot{list, to})
	}
	counts := map[string]uint16{}
	for _, s := range list {
		counts[s.Item] = s.Count
	}
	for name, change := range map[string]func(map[string]uint16){
		"a map's item": func(m map[string]uint16) { m["item77"]++ },
		"a new key":    func(m map[string]uint16) { m["sword"] = 1 },
		"a key gone":   func(m map[string]uint16) { delete(m, "item77") },
	} {
		changed := maps.Clone(counts)
		change(changed)
		sizes[name] = syncFor(t, counts, changed)
	}
	for _, name := range slices.Sorted(maps.Keys(sizes)) {
		t.Logf("%s: %d bytes", name, sizes[name])
		if sizes[name] >= 20 {
			t.Errorf("%s takes a message of %d bytes", name, sizes[name])
		}
	}
}

func TestAChangeIsNeverLargerThanTheWhole(t *testing.T) {
	from, to := []slot{{"a", 1}, {"b", 2}}, []slot{{"c", 3}, {"d", 4}}
	// A string is always sent whole, and this one takes as many bytes as the list.
	if got, whole := syncFor(t, from, to), syncFor(t, "", "123456"); got != whole {
		t.Errorf("the change takes %d bytes, and the whole %d", got, whole)
	}
}

var (
	public = game.Replicate[hoard]("public")
	shared = game.NewProp[hoard]("shared", game.TeamOnly)
	secret = game.NewProp[map[string]slot]("secret", game.OwnerOnly)
	queue  = game.NewProp[[]slot]("queue")
	schema = game.Schema{public, shared, secret, queue}
)

// stir changes each of an entity's values in place, or now and then removes one.
func stir(rng *rand.Rand, s *game.Scope) {
	mine, ours, line := secret.Get(s), shared.Get(s), queue.Get(s)
	for range rng.IntN(4) {
		for _, value := range []any{ecs.Get[hoard](s.Room().World(), s.Entity()), &mine, &ours, &line} {
			mutate(rng, reflect.ValueOf(value).Elem())
		}
	}
	secret.Set(s, mine)
	shared.Set(s, ours)
	queue.Set(s, line)
	if rng.IntN(60) == 0 {
		secret.Delete(s)
	}
}

// mirror returns the items that a client's callbacks have told of, by entity.
func mirror[T any, K comparable](t *testing.T, c *gametest.Client, value bot.Value[T]) map[*bot.Entity]map[K]slot {
	told := map[*bot.Entity]map[K]slot{}
	bot.OnItem(c.Client, value, func(e *bot.Entity, key K, item, previous *slot) {
		held, has := told[e][key]
		if has != (previous != nil) || has && held != *previous || reflect.DeepEqual(item, previous) {
			t.Fatalf("the key %v went from %v to %v, and was last told as %v", key, previous, item, held)
		}
		if told[e] == nil {
			told[e] = map[K]slot{}
		}
		if item != nil {
			told[e][key] = *item
		} else {
			delete(told[e], key)
		}
	})
	return told
}

// Entities change team and cell, and are destroyed, while clients join, drop and resume.
func TestEveryClientHoldsWhatItMaySee(t *testing.T) {
	for seed, rate := range []int{60, 60, 4} { // a slow room has early syncs
		rng := rand.New(rand.NewPCG(uint64(seed), 0))
		room := gametest.Open(t, game.Type{Name: "test", Schema: schema, TickRate: rate, Interest: game.Interest{Radius: 10}})
		r := room.Game
		var things []ecs.Entity
		var clients []*gametest.Client
		var checks []func() int
		last := map[ecs.Entity]hoard{}
		for round := range 12 {
			if round < 4 {
				c := room.Join(gametest.Before(func(c *gametest.Client) { c.Immediate = round%2 == 0 }))
				c.Player.SetTeam(components.Team(1 + round%2))
				c.Player.Follow(r.Spawn(ecs.With(components.At(0, 0, 0))))
				c.OnRemove(func(e *bot.Entity, destroyed bool) {
					if want, noted := last[e.ID()]; destroyed && noted && !alike(bot.Get(e, public), want) {
						t.Errorf("an entity went with %v, want %v", bot.Get(e, public), want)
					}
				})
				clients, checks = append(clients, c), append(checks, checker(t, r, c))
			}
			things = append(things, clients[rng.IntN(len(clients))].Player.Spawn(0, ecs.With(components.At(0, 0, 0)), ecs.With(hoard{})))
			dropped := clients[rng.IntN(len(clients))]
			for step := range 30 {
				for _, e := range things {
					stir(rng, r.On(e))
				}
				switch step {
				case 5:
					r.On(things[rng.IntN(len(things))]).Transform().Position = r3.Vec{X: 40 * rng.Float64()}
				case 10:
					dropped.Drop()
				case 15:
					dropped.Resume()
				case 20:
					clients[rng.IntN(len(clients))].Player.SetTeam(components.Team(1 + rng.IntN(2)))
				}
				room.Step()
			}
			if len(things) > 3 {
				stir(rng, r.On(things[0]))
				last[things[0]] = public.Get(r.On(things[0]))
				r.Despawn(things[0])
				things = things[1:]
			}
			room.Run(time.Second)
			seen := 0
			for _, check := range checks {
				seen += check()
			}
			if seen < len(things) {
				t.Fatalf("clients see %d of %d entities, though each has an owner", seen, len(things))
			}
		}
	}
}

// checker returns a function that compares what a client holds, and what its callbacks have told, with the room.
// It counts the entities that it compared.
func checker(t *testing.T, r *game.Room, c *gametest.Client) func() int {
	secrets, queues := mirror[map[string]slot, string](t, c, secret), mirror[[]slot, int](t, c, queue)
	return func() (seen int) {
		for _, e := range c.Entities() {
			if !bot.Has(e, public) {
				continue
			}
			seen++
			s, want := r.On(e.ID()), struct {
				shared hoard
				secret map[string]slot
			}{}
			if e.Team() == c.Me().Team() {
				want.shared = shared.Get(s)
			}
			if e.Owner().Player == c.Me().ID() {
				want.secret = secret.Get(s)
			}
			if !alike(bot.Get(e, public), public.Get(s)) || !alike(bot.Get(e, shared), want.shared) || !alike(bot.Get(e, secret), want.secret) {
				t.Fatalf("a client's copy of %v differs from the room's", e.ID())
			}
			if !alike(secrets[e], want.secret) || !alike(queues[e], maps.Collect(slices.All(queue.Get(s)))) {
				t.Fatalf("the callbacks for %v told of %v and %v", e.ID(), secrets[e], queues[e])
			}
		}
		for e, items := range queues {
			if !e.Visible() && len(items) > 0 {
				t.Fatalf("%v has gone, and left the items %v", e.ID(), items)
			}
		}
		if c.Desyncs() > 0 {
			t.Fatalf("%d checksums did not match", c.Desyncs())
		}
		return seen
	}
}

func TestAnOwnersMapIsJudgedAndOthersGetWhatWasTaken(t *testing.T) {
	notes := game.NewProp[map[string]uint8]("notes", game.Writable)
	room := gametest.Open(t, game.Type{Name: "test", Schema: game.Schema{notes}})
	owner, other := room.Join(), room.Join()
	s := room.Game.On(owner.Player.Spawn(components.MayWrite))
	notes.Validate(s, func(value *map[string]uint8, _ time.Duration) validate.Result {
		delete(*value, "admin")
		(*value)["seen"] = 1 // never nil
		return validate.Pass
	})
	room.Sync()
	for _, written := range []map[string]uint8{nil, {"__proto__": 1, "admin": 1}, {"__proto__": 2}} {
		bot.Set(owner.Entity(s.Entity()), notes, written)
		room.Run(500 * time.Millisecond)
		want := map[string]uint8{"seen": 1}
		maps.Copy(want, written)
		delete(want, "admin")
		for _, c := range []*gametest.Client{owner, other} {
			if got := bot.Get(c.Entity(s.Entity()), notes); !maps.Equal(got, want) {
				t.Errorf("after writing %v, a client has %v", written, got)
			}
		}
	}
}

func TestMapsGoInCallsRepliesAndEvents(t *testing.T) {
	trade, traded := game.NewRequest[map[string]int, map[int]string]("trade"), game.NewEvent[map[string]int]("traded")
	room := gametest.Open(t, game.Type{Name: "test", Schema: game.Schema{trade, traded}})
	trade.Handle(room.Game, func(_ *game.Call, offer map[string]int) (map[int]string, error) {
		traded.Send(room.Game, offer)
		return map[int]string{offer["axe"]: "axe"}, nil
	})
	c := room.Join()
	var heard map[string]int
	bot.On(c.Client, traded, func(_ *bot.Entity, offer map[string]int) { heard = offer })
	reply := bot.Ask(c.Room(), trade, map[string]int{"axe": -3, "bow": 1})
	room.Run(500 * time.Millisecond)
	if got := fmt.Sprint(reply.Value, reply.Err, heard); got != "map[-3:axe] <nil> map[axe:-3 bow:1]" {
		t.Errorf("the client got %s", got)
	}
}

func TestACallbackOfTheWrongTypesIsToldTheRightOnes(t *testing.T) {
	c := gametest.Open(t, game.Type{Name: "test", Schema: schema}).Join()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, "a key of type string and items of type *patch_test.slot") {
			t.Errorf("the panic was %q", got)
		}
	}()
	bot.OnItem(c.Client, secret, func(*bot.Entity, int, *slot, *slot) {})
}

// The SDK's items.test.ts replays this recording of seeded changes, and must hold the same values after each message.
func TestTheSDKsVector(t *testing.T) {
	type frame struct {
		Message []byte `json:"message"`
		Hoard   []byte `json:"hoard,omitempty"`
	}
	var frames []frame
	room := gametest.Open(t, game.Type{Name: "test", Schema: schema})
	c := room.Join(gametest.Before(func(c *gametest.Client) {
		c.OnReceive = func(msg []byte) { frames = append(frames, frame{Message: slices.Clone(msg)}) }
	}))
	rng, s := rand.New(rand.NewPCG(1, 0)), room.Game.On(c.Player.Spawn(0, ecs.With(hoard{})))
	for range 150 {
		stir(rng, s)
		stir(rng, s)
		room.Sync()
		frames[len(frames)-1].Hoard = wire.Encode(nil, hoardType, ecs.Get[hoard](room.Game.World(), s.Entity()))
	}
	var text bytes.Buffer
	for _, f := range frames {
		if err := json.NewEncoder(&text).Encode(f); err != nil {
			t.Fatal(err)
		}
	}
	const path = "../../client/testdata/items.jsonl"
	if *update {
		if err := os.WriteFile(path, text.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if golden, err := os.ReadFile(path); err != nil || !bytes.Equal(golden, text.Bytes()) {
		t.Fatalf("the bytes differ from %s: if that is meant, run go test ./internal/patch -update, then the SDK's tests (%v)", path, err)
	}
}
