package game_test

import (
	"fmt"
	"math"
	"math/rand/v2"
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

const churnRadius = 16

var churnGroups = []string{"red", "green", "blue"}

// A churn changes a room at random, and knows from first principles what each client should see.
type churn struct {
	*gametest.Room
	t        *testing.T
	random   *rand.Rand
	watchers []*watcher
	things   []ecs.Entity
	covered  map[string]int
}

type watcher struct {
	*gametest.Client
	eye        ecs.Entity
	subscribed map[string]bool
	wakeAt     time.Duration
	hiddenAt   map[ecs.Entity]uint64
	routes     map[ecs.Entity]int
	hands      map[ecs.Entity]bool
}

func TestEachClientHoldsExactlyItsView(t *testing.T) {
	covered := map[string]int{}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			kind := game.Type{Name: "churn", Schema: visible, Interest: game.Interest{Radius: churnRadius}}
			c := &churn{Room: gametest.Open(t, kind), t: t, random: rand.New(rand.NewPCG(seed, 0)), covered: covered}
			for range 900 {
				for range 1 + c.random.IntN(6) {
					c.act()
				}
				c.drift()
				c.Sync()
				c.check()
			}
			expectRules(t, c.Room) // a checksum that did not match would be one
		})
	}
	for _, situation := range []string{"returned at once", "kept by a second route", "field uncovered", "skipped ahead", "hidden", "destroyed"} {
		if covered[situation] < 10 {
			t.Errorf("the runs met %q only %d times", situation, covered[situation])
		}
	}
}

func pick[T any](c *churn, from []T) T { return from[c.random.IntN(len(from))] }

func (c *churn) somewhere() r3.Vec {
	return r3.Vec{X: c.random.Float64() * 90, Z: c.random.Float64() * 30}
}

func (c *churn) act() {
	switch {
	case len(c.watchers) < 4:
		c.join()
	case len(c.things) < 12:
		c.things = append(c.things, c.Game.Spawn(ecs.With(components.Transform{Position: c.somewhere()}), ecs.With(hero{})))
	case c.random.IntN(4) == 0:
		c.changeWatcher(pick(c, c.watchers))
	default:
		c.changeThing(pick(c, c.things))
	}
	c.things = slices.DeleteFunc(c.things, func(e ecs.Entity) bool { return !c.Game.World().Alive(e) })
}

func (c *churn) join() {
	w := &watcher{
		Client: c.Join(), subscribed: map[string]bool{},
		hiddenAt: map[ecs.Entity]uint64{}, routes: map[ecs.Entity]int{}, hands: map[ecs.Entity]bool{},
	}
	w.eye = w.Player.Spawn(0, ecs.With(components.Transform{Position: c.somewhere()}))
	w.Player.Follow(w.eye)
	w.OnRemove(func(e *bot.Entity, destroyed bool) {
		if destroyed && c.Game.World().Alive(e.ID()) {
			c.t.Fatalf("%v is alive, and was reported destroyed", e.ID())
		}
		c.covered[map[bool]string{false: "hidden", true: "destroyed"}[destroyed]]++
		w.hiddenAt[e.ID()] = w.Tick()
	})
	w.OnAdd(func(e *bot.Entity) {
		if at, ok := w.hiddenAt[e.ID()]; ok && w.Tick()-at <= 4 {
			c.covered["returned at once"]++
		}
	})
	c.watchers = append(c.watchers, w)
}

func (c *churn) changeWatcher(w *watcher) {
	switch roll := c.random.IntN(100); {
	case roll < 2:
		w.Player.Kick("")
		c.watchers = slices.DeleteFunc(c.watchers, func(other *watcher) bool { return other == w })
		c.Step()
	case roll < 4 && !w.Paused:
		w.Paused, w.wakeAt = true, c.Game.Now()+time.Duration(c.random.IntN(4000))*time.Millisecond
	case roll < 6 && !w.Paused:
		w.Drop()
		c.Sync()
		w.Resume()
	case roll < 15:
		w.Player.SetTeam(components.Team(c.random.IntN(3)))
	case roll < 25:
		c.Game.Teleport(w.eye, c.somewhere())
	default:
		group := pick(c, churnGroups)
		if w.subscribed[group] = !w.subscribed[group]; w.subscribed[group] {
			w.Player.Subscribe(group)
		} else {
			w.Player.Unsubscribe(group)
		}
	}
}

func (c *churn) changeThing(e ecs.Entity) {
	r, w, word := c.Game, c.Game.World(), fmt.Sprint(c.random.IntN(1000))
	switch c.random.IntN(16) {
	case 0:
		r.Despawn(e)
	case 1:
		r.Give(e, pick(c, c.watchers).Player, 0)
	case 2:
		r.Give(e, nil, 0)
	case 3, 4, 5:
		var groups components.Groups
		for range c.random.IntN(4) {
			groups = append(groups, pick(c, append([]string{components.Nearby, components.Everyone}, churnGroups...)))
		}
		ecs.Set(w, e, groups)
	case 6:
		ecs.Remove[components.Groups](w, e)
	case 7:
		ecs.Set(w, e, components.Team(c.random.IntN(3)))
	case 8:
		ecs.Remove[components.Team](w, e)
	case 9, 10, 11:
		pick(c, []*game.Prop[string]{motto, hand, plan}).Set(r.On(e), word)
	case 12:
		pick(c, []*game.Prop[string]{motto, hand, plan}).Delete(r.On(e))
	case 13:
		ecs.Get[hero](w, e).Name = word
	case 14:
		if c.random.IntN(4) > 0 {
			ecs.Set(w, e, components.Transform{Position: c.somewhere(), Scale: r3.Vec{X: 1, Y: float64(1 + c.random.IntN(2)), Z: 1}})
		} else {
			ecs.Remove[components.Transform](w, e)
		}
	case 15:
		ecs.Set(w, e, components.Precision{Position: pick(c, []float64{0.01, 0.001})})
	}
}

// drift moves everything on its own curve, across cells.
func (c *churn) drift() {
	ecs.NewQuery[components.Transform](c.Game.World()).Each(func(e ecs.Entity, t *components.Transform) {
		angle := c.Game.Now().Seconds() + float64(e.Index())
		t.Position, t.Rotation = r3.Add(t.Position, r3.Vec{X: 0.4 * math.Sin(angle), Z: 0.4 * math.Cos(angle)}), components.Yaw(angle)
	})
}

func (c *churn) check() {
	for _, w := range c.watchers {
		switch {
		case w.Err != nil:
			c.t.Fatalf("a client was closed: %v", w.Err)
		case w.Paused:
			w.Paused = c.Game.Now() < w.wakeAt
			if !w.Paused && c.Game.Tick()-w.Tick() > 120 {
				c.covered["skipped ahead"]++
			}
			w.wakeAt = max(w.wakeAt, c.Game.Now())
		case w.Tick() != c.Game.Tick():
			if c.Game.Now() > w.wakeAt+100*time.Millisecond {
				c.t.Fatalf("a client is at tick %d of %d", w.Tick(), c.Game.Tick())
			}
		default:
			for _, e := range w.Entities() {
				if !c.Game.World().Alive(e.ID()) {
					c.t.Fatalf("a client holds %v, which is gone", e.ID())
				}
			}
			for _, e := range c.things {
				if c.Game.World().Alive(e) {
					c.checkThing(w, c.Game.On(e))
				}
			}
		}
	}
}

// routes counts the ways in which a client must see a thing, and says whether the grid's margins may add one.
func (c *churn) routes(w *watcher, s *game.Scope) (routes int, maybe bool) {
	groups := components.Groups{components.Nearby}
	if listed := ecs.Get[components.Groups](c.Game.World(), s.Entity()); listed != nil {
		groups = slices.Compact(slices.Sorted(slices.Values(*listed)))
	}
	for _, group := range groups {
		distance := 0.0
		if t := s.Transform(); t != nil {
			distance = r3.Norm(r3.Sub(t.Position, c.Game.On(w.eye).Transform().Position))
		}
		if group == components.Everyone || w.subscribed[group] || group == components.Nearby && distance <= churnRadius {
			routes++
		}
		maybe = maybe || group == components.Nearby && distance <= 2.1*churnRadius
	}
	if s.Owner() == w.Player {
		routes++
	}
	return routes, maybe
}

func (c *churn) checkThing(w *watcher, s *game.Scope) {
	e := s.Entity()
	held := w.Entity(e)
	routes, maybe := c.routes(w, s)
	if routes > 0 && routes < w.routes[e] {
		c.covered["kept by a second route"]++
	}
	if w.routes[e] = routes; held == nil && routes > 0 || held != nil && routes == 0 && !maybe {
		c.t.Fatalf("at tick %d a client has %d routes to %v, and holds %v", c.Game.Tick(), routes, e, held)
	}
	if held == nil {
		delete(w.hands, e)
		return
	}
	type view struct {
		Hero              hero
		Motto, Hand, Plan string
		Owner             ecs.Entity
		Team              components.Team
		Scale             r3.Vec
	}
	got := view{bot.Get(held, heroes), bot.Get(held, motto), bot.Get(held, hand), bot.Get(held, plan), held.Owner().Player, held.Team(), held.Latest().Scale}
	want := view{Hero: heroes.Get(s), Motto: motto.Get(s), Team: s.Team(), Scale: r3.Vec{X: 1, Y: 1, Z: 1}}
	if s.Owner() != nil {
		want.Owner = s.Owner().Entity()
	}
	if s.Owner() == w.Player {
		want.Hand = hand.Get(s)
	}
	if s.Owner() == w.Player || s.Team() != 0 && s.Team() == w.Player.Team() {
		want.Plan = plan.Get(s)
	}
	t := s.Transform()
	if t != nil {
		want.Scale = t.Filled().Scale
		expectNear(c.t, "a client", held.Latest().Position, t.Position, 0.005*math.Sqrt2+1e-9)
	}
	if got != want || held.HasTransform() != (t != nil) || c.t.Failed() {
		c.t.Fatalf("at tick %d a client holds %v as %+v, want %+v", c.Game.Tick(), e, got, want)
	}
	if covered, known := w.hands[e]; known && covered && want.Hand != "" {
		c.covered["field uncovered"]++
	}
	w.hands[e] = hand.Has(s) && want.Hand == ""
}
