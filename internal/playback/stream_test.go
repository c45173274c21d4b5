package playback_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/example_game/paint"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/wire"
)

// playBusy returns a match's file, and what each player held at each sync.
func playBusy(t testing.TB, kind game.Type, seed uint64, d time.Duration) (string, map[ecs.Entity]map[uint64]sight) {
	room := gametest.Open(t, kind, gametest.WithSeed(seed), gametest.WithRecording())
	var witnesses []*witness
	for i := range 3 {
		c := room.Join(gametest.As(fmt.Sprint(i), nil))
		witnesses = append(witnesses, newWitness(c.Client))
	}
	room.Sync()
	sights := map[ecs.Entity]map[uint64]sight{}
	for _, w := range witnesses {
		sights[w.Me().ID()] = map[uint64]sight{}
	}
	for room.Elapsed() < d {
		room.Step()
		for _, w := range witnesses {
			if _, looked := sights[w.Me().ID()][w.Tick()]; !looked {
				sights[w.Me().ID()][w.Tick()] = w.look()
			}
		}
	}
	return save(t, room), sights
}

func TestAPlayersViewIsWhatTheyWereSent(t *testing.T) {
	for seed := range uint64(4) {
		kind := busy()
		kind.FramesPerSync = 2 + 2*int(seed%2)
		path, sights := playBusy(t, kind, seed, 12*time.Second)
		s := open(t, path, whole, kind)
		for player, live := range sights {
			compared, told := 0, 0
			for s.seek(60, player); s.next(); {
				want, has := live[s.Tick()]
				if got := s.look(); has {
					if differs := got.differsFrom(want); differs != "" {
						t.Fatalf("seed %d, through the eyes of %v at tick %d: %s", seed, player, s.Tick(), differs)
					}
					compared, told = compared+1, told+len(got.news)
				}
			}
			if compared < 150 || told < 10 {
				t.Fatalf("only %d syncs and %d events were compared", compared, told)
			}
		}
	}
}

func TestSeekingLandsOnTheSyncAndTellsNoEvent(t *testing.T) {
	path, sights := playBusy(t, busy(), 9, 25*time.Second)
	s, random := open(t, path, whole, busy()), rand.New(rand.NewPCG(1, 1))
	for player, live := range sights {
		for _, tick := range append(random.Perm(1400)[:20], 540, 541, 542, 600, 602) {
			s.seek(uint64(60+tick), player)
			want := live[uint64(60+tick)/2*2]
			want.news = nil
			if differs := s.look().differsFrom(want); differs != "" || s.Tick() != uint64(60+tick)/2*2 {
				t.Fatalf("%v, sent to tick %d, is at %d: %s", player, 60+tick, s.Tick(), differs)
			}
		}
	}
}

func TestAnEntityEndsWithItsLastValuesOrOnlyLeavesTheView(t *testing.T) {
	room := gametest.Open(t, game.Type{Name: "plain", Schema: schema}, gametest.WithRecording())
	room.Join()
	r := room.Game
	doomed, shy := r.Spawn(ecs.With(components.At(1, 0, 0))), r.Spawn(ecs.With(components.At(2, 0, 0)))
	room.Run(time.Second)
	label.Set(r.On(doomed), "last words")
	r.Despawn(doomed)
	heir := r.Spawn(ecs.With(components.At(3, 0, 0)))
	ecs.Set(r.World(), shy, components.Groups{"nobody"})
	room.Run(time.Second)

	s := open(t, save(t, room), whole, game.Type{Name: "plain", Schema: schema})
	s.seek(30, ecs.Entity{})
	removed := map[ecs.Entity]string{}
	s.OnRemove(func(e *bot.Entity, destroyed bool) { removed[e.ID()] = fmt.Sprint(bot.Get(e, label), " ", destroyed) })
	for s.next() {
	}
	if len(removed) != 2 || removed[doomed] != "last words true" || removed[shy] != " false" {
		t.Errorf("removed: %q", removed)
	}
	if heir.Index() != doomed.Index() || s.Entity(heir) == nil {
		t.Errorf("%v, which should have the index of %v, is missing", heir, doomed)
	}
}

func TestAFlatRoomsSolidsAndPrecisionsArePlayed(t *testing.T) {
	kind := game.Type{Name: "side", Flat: game.Flat{Unit: 16, YDown: true, Side: true}}
	room := gametest.Open(t, kind, gametest.WithRecording())
	room.Join()
	r := room.Game
	lift := r.Spawn(ecs.With(components.At(0, 100, 0)), ecs.With(components.Solid{Shape: collision.Box(r3.Vec{X: 32, Y: 8, Z: 8})}))
	needle := r.Spawn(ecs.With(components.At(1.234, 0, 0)), ecs.With(components.Precision{Position: 0.001}))
	room.Run(15 * time.Second) // the lift rests through a key frame
	ecs.Get[components.Transform](r.World(), lift).Position.Y = 200
	room.Run(time.Second)

	s := open(t, save(t, room), whole, kind)
	top := func() float64 {
		hit, _ := s.Level().Ray(r3.Vec{}, r3.Vec{Y: 1000})
		return hit.Point.Y
	}
	s.seek(800, ecs.Entity{})
	before := top()
	for s.next() {
	}
	if x := s.Entity(needle).Latest().Position.X; math.Abs(before-96) > 0.01 || math.Abs(top()-196) > 0.01 || math.Abs(x-1.234) > 0.001 {
		t.Errorf("the lift's top went from %v to %v, and the needle is at %v", before, top(), x)
	}
}

func TestASlowRoomsEarlySyncsArePlayed(t *testing.T) {
	move := game.NewRPC[int]("move")
	kind := game.Type{Name: "board", TickRate: 4, FramesPerSync: 2, Schema: append(game.Schema{move}, schema...), Setup: func(r *game.Room) {
		piece := r.Spawn(ecs.With(components.At(0, 0, 0)))
		move.Handle(r, func(_ *game.Call, to int) error {
			ecs.Get[components.Transform](r.World(), piece).Position.X = float64(to)
			shout.Send(r.On(piece), to)
			return nil
		})
	}}
	room := gametest.Open(t, kind, gametest.WithRecording())
	c := room.Join()
	for n := 1; n <= 60; n++ {
		bot.Send(c.Room(), move, n)
		room.Run(250 * time.Millisecond)
	}
	room.Run(time.Second)

	s, last := open(t, save(t, room), whole, kind), 0
	if from := s.welcome.Replay.From; from != 2 || s.Tick() != 2 {
		t.Errorf("it starts at tick %d, with the sync of %d", from, s.Tick())
	}
	s.seek(0, ecs.Entity{})
	last = int(s.Entities()[slices.IndexFunc(s.Entities(), (*bot.Entity).HasTransform)].Latest().Position.X) // the moves before that sync
	bot.On(s.Client, shout, func(e *bot.Entity, n int) {
		if x := e.Latest().Position.X; n != last+1 || x != float64(n) {
			t.Errorf("move %d came after %d, with the piece at %v", n, last, x)
		}
		last = n
	})
	for s.seek(0, ecs.Entity{}); s.next(); {
	}
	if last != 60 {
		t.Errorf("the last move was %d", last)
	}
}

func TestALaterBuildShowsAnOldRecording(t *testing.T) {
	type Old struct {
		Dropped string
		Level   uint8
		Hit     int32
		Tags    []string
		Seen    map[string]uint16
	}
	type New struct {
		Added int
		Tags  [3]string
		Hit   int8
		Level float32
		Seen  map[int]uint16
	}
	oldStats, oldEvent := game.NewProp[Old]("stats"), game.NewEvent[Old]("levelled")
	gone, wasText, wasPublic := game.NewProp[int]("gone"), game.NewProp[string]("rank"), game.NewProp[int]("gold")
	value := Old{Dropped: "x", Level: 7, Hit: -1000, Tags: []string{"a", "b"}, Seen: map[string]uint16{"k": 1}}
	room := gametest.Open(t, game.Type{Name: "rpg", Level: wall, Schema: game.Schema{gone, oldStats, wasText, wasPublic, shout, oldEvent}}, gametest.WithRecording())
	room.Join()
	oldStats.Set(room.Game, value)
	gone.Set(room.Game, 1)
	wasText.Set(room.Game, "high")
	wasPublic.Set(room.Game, 5)
	room.Run(time.Second)
	shout.Send(room.Game, 1)
	oldEvent.Send(room.Game, value)
	room.Run(time.Second)
	id := room.Game.OpenReplay(game.Replay{Anyone: true})

	stats, event := game.NewProp[New]("stats"), game.NewEvent[New]("levelled")
	rank, gold := game.NewProp[int]("rank"), game.NewProp[int]("gold", game.OwnerOnly)
	s := open(t, save(t, room), id, game.Type{Name: "rpg", TickRate: 20, Schema: game.Schema{label, event, gold, rank, stats}})
	var told []New
	bot.On(s.Client, event, func(_ *bot.Entity, v New) { told = append(told, v) })
	for s.seek(0, ecs.Entity{}); s.next(); {
	}
	want := fmt.Sprint(New{Tags: [3]string{"a", "b"}, Hit: -128, Level: 7})
	if got := fmt.Sprint(bot.Get(s.Room(), stats)); got != want || fmt.Sprint(told) != "["+want+"]" {
		t.Errorf("the value is %s and the events are %v, want %s", got, told, want)
	}
	if bot.Has(s.Room(), rank) || bot.Has(s.Room(), gold) {
		t.Error("a value that is now of another kind, or private, was shown")
	}
	if w := s.welcome; w.TickRate != 60 || w.Level == nil || w.Level.ID != wall.Hash() || fmt.Sprint(w.Plugins) != "[lists level]" {
		t.Errorf("the welcome has %d ticks a second, the level %v and the plugins %v", w.TickRate, w.Level, w.Plugins)
	}
}

func FuzzPlayback(f *testing.F) {
	path, _ := playBusy(f, busy(), 1, 1500*time.Millisecond)
	file, err := recording.OpenFile(path)
	if err != nil {
		f.Fatal(err)
	}
	defer file.Close()
	first := func(kind recording.Kind) []byte {
		data, _ := file.Read(file.Entries(kind)[0])
		return data
	}
	kind, _ := game.Internals(host.Door{}).Compile(busy())
	f.Add(first(recording.Outline), first(recording.KeyFrame), first(recording.State), first(recording.Marks))
	f.Fuzz(func(t *testing.T, outline, key, state, marks []byte) {
		made, err := recording.OpenBytes(recording.AppendSecond(recording.AppendHeader(nil, file.Header),
			recording.Block{Kind: recording.Outline, Data: outline}, recording.Block{Kind: recording.KeyFrame, First: 2, Last: 2, Data: key},
			recording.Block{Kind: recording.State, First: 4, Last: 90, Data: state}, recording.Block{Kind: recording.Marks, Last: 90, Data: marks}))
		if err != nil {
			t.Fatal(err)
		}
		_, _ = track.Compare(made, file)
		showing, err := playback.Whole(made)
		if err != nil {
			return
		}
		terms, _ := showing.TermsFor(nil)
		stream, err := playback.NewStream(showing.Recording, kind, terms)
		if err != nil || stream.Begin("", host.DefaultLimits, func([]byte) {}) != nil {
			return
		}
		for serial, view := range [][2]uint32{{}, {1, 1}} {
			stream.Cue(wire.Cue{Serial: uint64(serial), View: view, Until: 1000})
			for did := playback.Synced; did != playback.Nothing; {
				if did, err = stream.Step(func([]byte) {}); err != nil {
					return
				}
			}
		}
	})
}

// BenchmarkSeek seeks in a ten-minute match of paint.
func BenchmarkSeek(b *testing.B) {
	kind := paint.New(paint.Defaults)
	room := gametest.Open(b, kind, gametest.WithRecording())
	room.Join()
	room.Run(10 * time.Minute)
	s, random := open(b, save(b, room), whole, kind), rand.New(rand.NewPCG(1, 1))
	var worst time.Duration
	for b.Loop() {
		began := time.Now()
		s.seek(random.Uint64N(36_000), ecs.Entity{})
		worst, s.sent = max(worst, time.Since(began)), nil
	}
	b.ReportMetric(worst.Seconds()*1000, "worst-ms")
}
