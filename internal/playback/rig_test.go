package playback_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/playback"
	"github.com/umpire/umpire/internal/recording"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/level"
)

type Bag struct {
	Items []string
	Coins map[string]int32
}

var (
	label = game.NewProp[string]("name")
	bag   = game.Replicate[Bag]("bag")
	ammo  = game.NewProp[int]("ammo", game.OwnerOnly)
	plan  = game.NewProp[int]("plan", game.TeamOnly)
	shout = game.NewEvent[int]("shout")
	hint  = game.NewEvent[int]("hint")

	schema = game.Schema{label, bag, ammo, plan, shout, hint}
	wall   = level.New([]collision.Collider{{Shape: collision.Box(r3.Vec{X: 0.5, Y: 10, Z: 12})}})
)

// A sight is all that a client holds and has been told at one sync.
type sight struct {
	values map[ecs.Entity]string
	places map[ecs.Entity]r3.Vec
	news   []string
}

// A witness notes what a client is told.
type witness struct {
	*bot.Client
	news []string
}

func valuesOf(e *bot.Entity) string {
	return fmt.Sprintf("name=%q bag=%v ammo=%v plan=%v owner=%v team=%v", bot.Get(e, label), bot.Get(e, bag), bot.Get(e, ammo), bot.Get(e, plan), e.Owner().Player, e.Team())
}

func newWitness(c *bot.Client) *witness {
	w := &witness{Client: c}
	c.Immediate = true
	bot.On(c, shout, func(e *bot.Entity, n int) { w.news = append(w.news, fmt.Sprint("shout ", n, " on ", e.ID())) })
	bot.On(c, hint, func(e *bot.Entity, n int) { w.news = append(w.news, fmt.Sprint("hint ", n, " on ", e.ID())) })
	return w
}

// look returns what the client holds, less any spectator, and the news since the last look.
func (w *witness) look() sight {
	s := sight{values: map[ecs.Entity]string{}, places: map[ecs.Entity]r3.Vec{}, news: w.news}
	w.news = nil
	for _, e := range w.Entities() {
		if p, _ := e.Player(); !p.Spectator {
			s.values[e.ID()], s.places[e.ID()] = valuesOf(e), e.Latest().Position
		}
	}
	return s
}

// differsFrom allows each axis a centimetre and a half, and as much again for each parent.
func (s sight) differsFrom(live sight) string {
	for _, id := range slices.Concat(slices.Collect(maps.Keys(s.values)), slices.Collect(maps.Keys(live.values))) {
		if s.values[id] != live.values[id] {
			return fmt.Sprintf("%v has %q, and had %q", id, s.values[id], live.values[id])
		}
		if r3.Norm(r3.Sub(s.places[id], live.places[id])) > 0.03 {
			return fmt.Sprintf("%v is at %v, and was at %v", id, s.places[id], live.places[id])
		}
	}
	if !slices.Equal(s.news, live.news) {
		return fmt.Sprintf("it is told %q, and was told %q", s.news, live.news)
	}
	return ""
}

// busy is a game that does a little of everything, at random.
func busy() game.Type {
	return game.Type{Name: "busy", Schema: schema, Level: wall, Parenting: true, Interest: game.Interest{Radius: 12}, Setup: func(r *game.Room) {
		var things []ecs.Entity
		random := r.Rand()
		place := func() components.Transform { return components.At(random.Float64()*60-30, 0, random.Float64()*60-30) }
		r.OnJoin(func(p *game.Player) {
			p.SetTeam(components.Team(1 + len(r.Players())%2))
			label.Set(p, "player "+p.User)
			things = append(things, p.Spawn(0, ecs.With(place()), ecs.With(components.Standing(0.4, 1.8)), ecs.With(components.Hidden{})))
		})
		r.Every(time.Second/60, func() {
			things = slices.DeleteFunc(things, func(e ecs.Entity) bool { return !r.World().Alive(e) })
			if len(r.Players()) == 0 {
				return
			}
			if len(things) < 30 {
				things = append(things, r.Spawn(ecs.With(place())))
			}
			for i, e := range things {
				if t := ecs.Get[components.Transform](r.World(), e); i%3 > 0 && r.Parent(e).IsZero() {
					t.Position.X += float64(int(r.Tick()/120+uint64(i))%3-1) / 8
				}
			}
			meddle(r, things[random.IntN(len(things))], things[random.IntN(len(things))], place().Position)
		})
	}}
}

func meddle(r *game.Room, e, other ecs.Entity, place r3.Vec) {
	random, s := r.Rand(), r.On(e)
	p, n := r.Players()[random.IntN(len(r.Players()))], 1+random.IntN(1000)
	body := ecs.Get[components.Hitbox](r.World(), e) != nil
	switch choice := random.IntN(14); {
	case choice == 0:
		ecs.Set(r.World(), e, Bag{Items: slices.Repeat([]string{"rope", "lamp"}, n%5), Coins: map[string]int32{"gold": int32(n), "tin": 1}})
	case choice == 1:
		ammo.Set(s, n)
	case choice == 2:
		plan.Set(s, n)
	case choice == 3:
		shout.Send(s, n)
	case choice == 4:
		hint.SendTo(s, n, p)
	case choice == 5 && r.Parent(e).IsZero():
		r.Teleport(e, place)
	case choice == 6:
		flash := r.Spawn(ecs.With(components.At(place.X, 0, place.Z)))
		shout.Send(r.On(flash), n)
		r.Despawn(flash)
	case choice == 7 && n%8 == 0:
		p.SetTeam(components.Team(1 + n/8%2))
	case choice == 8 && n%2 == 0:
		p.Subscribe("club")
	case choice == 8:
		p.Unsubscribe("club")
	case body:
	case choice == 9:
		shout.Send(s, n)
		r.Despawn(e)
	case choice == 10:
		ecs.Set(r.World(), e, components.Groups{[]string{"club", components.Everyone, components.Teammates, components.Nearby}[n%4]})
	case choice == 11:
		r.Give(e, p, 0)
	case choice == 12 && len(r.Children(e)) == 0 && r.Parent(other).IsZero():
		_ = r.SetParent(e, other, r3.Vec{Y: 1}) // it may be its own
	case choice == 13:
		ecs.Remove[Bag](r.World(), e)
	}
}

// save writes what a room has played, and returns the path.
func save(t testing.TB, room *gametest.Room) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "match"+recording.Extension)
	room.SaveRecording(path)
	return path
}

// oneFile is a library that has one recording, whatever its id.
type oneFile string

func (f oneFile) Names(string) ([]string, bool)             { return []string{string(f)}, false }
func (f oneFile) Open(name string) (*recording.File, error) { return recording.OpenFile(name) }

// A screen is a client on a stream, with no socket.
type screen struct {
	*witness
	t       testing.TB
	stream  *playback.Stream
	welcome wire.Welcome
	cue     wire.Cue
	sent    []byte // every message
}

// open returns a screen for a part's id, or with whole for the whole file. It returns nil if the users may not watch.
func open(t testing.TB, path, id string, kind game.Type, users ...string) *screen {
	t.Helper()
	showing, err := theatre(path).Find(t.Context(), id)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { showing.Close() })
	terms, admitted := showing.TermsFor(users)
	if !admitted {
		return nil
	}
	compiled, err := game.Internals(host.Door{}).Compile(kind)
	if err != nil {
		t.Fatal(err)
	}
	s := &screen{t: t, witness: &witness{Client: new(bot.Client)}}
	if s.stream, err = playback.NewStream(showing.Recording, compiled, terms); err == nil {
		err = s.stream.Begin("", host.DefaultLimits, s.receive)
	}
	if err != nil {
		t.Fatal(err)
	}
	if kind.Name == "busy" {
		s.witness = newWitness(s.Client)
	}
	s.Immediate = true
	return s
}

const whole = "whole"

func theatre(path string) *playback.Theatre {
	return playback.NewTheatre(playback.Config{Library: oneFile(path), Local: playback.Local{ID: whole, Path: path}})
}

func (s *screen) receive(message []byte) {
	s.t.Helper()
	s.sent = append(s.sent, message...)
	if message[0] == wire.KindWelcome {
		_ = json.Unmarshal(message[1:], &s.welcome) // the client checks it
	}
	if message[0] == wire.KindCued {
		return
	}
	if err := bot.Internals(host.Door{}, s.Client).Receive(message, 0); err != nil {
		s.t.Fatal(err)
	}
}

func (s *screen) trySeek(tick uint64, view ecs.Entity) error {
	s.cue = wire.Cue{Serial: s.cue.Serial + 1, Tick: tick, View: [2]uint32{uint32(view.Bits()), uint32(view.Bits() >> 32)}, Until: 1 << 60}
	s.stream.Cue(s.cue)
	_, err := s.stream.Step(s.receive)
	return err
}

func (s *screen) seek(tick uint64, view ecs.Entity) {
	s.t.Helper()
	if err := s.trySeek(tick, view); err != nil {
		s.t.Fatal(err)
	}
}

// next plays one sync, after a seek, and reports whether there was one.
func (s *screen) next() bool {
	s.t.Helper()
	did, err := s.stream.Step(s.receive)
	if err != nil {
		s.t.Fatal(err)
	}
	return did == playback.Synced
}
