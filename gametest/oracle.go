package gametest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/umpire/umpire/collision"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/systems"
)

// An Oracle watches a room from outside, and holds it to the guarantees in docs/referee.md. It sees where entities
// are in each tick, which calls took effect, what the links delivered and what the game asked for. It shares no
// code with the rules that it checks, and reads none of their state.
type Oracle struct {
	room                   *Room
	grace, maxRewind, pace float64 // seconds, but for the pace
	tick                   float64 // seconds

	// now is the server's time in seconds. Time that a hitch skipped joins it at up to three extra ticks a tick.
	now, dt       float64
	skipped, owed float64
	hitch         spell     // which counts as a silence of every link
	tickTimes     []float64 // when each tick from firstTick on ran, on the links' clock
	firstTick     uint64
	rulesRunning  bool // what moves now is moved by the rules, and not by the game

	frame     upright.Frame // in which it judges a flat room
	mirror    mirror
	level     *collision.Level // upright, as of this tick
	solids    solidHistory
	placed    *ecs.Query[components.Transform]
	movers    []*mover
	moverOf   map[ecs.Entity]*mover
	members   map[ecs.Entity]bool // of sets, as of the last step
	overrides map[ecs.Entity]func() components.SpeedLimit
	cooldowns map[string]float64 // seconds, by the RPC's name
	effects   []*effects
	guesses   *guesses // nil unless the room extrapolates

	best   map[bestKey]Finding
	broken []Finding
	asked  bool // the test has seen the violations, and judges them itself
}

// A Finding is how far an entity got against a guarantee. The guarantee is broken if Got is over Allowed.
type Finding struct {
	Guarantee    string // its name in docs/referee.md
	Entity       ecs.Entity
	Tick         uint64
	Got, Allowed float64
	Unit         string
	Live         bool // the link had no silence beyond the jitter buffer
}

func (f Finding) String() string {
	link := "after a silence"
	if f.Live {
		link = "on a live link"
	}
	return fmt.Sprintf("%s: %v got %.3f %s at tick %d %s, where %.3f is allowed", f.Guarantee, f.Entity, f.Got, f.Unit, f.Tick, link, f.Allowed)
}

// A guarantee has a name, and a unit for what is got against it.
type guarantee struct{ name, unit string }

type bestKey struct {
	name string
	live bool
}

// forcesOrder is where pushes, moving solids and gravity move bodies.
const forcesOrder = systems.History - 1

// Oracle returns the room's oracle, and starts it the first time, which must be before anybody joins.
// It watches each entity that has a SpeedLimit or is a scripts.Character, TopDown or Platformer, the inputs of sets' members, and every call.
// A broken guarantee fails the test when it ends, unless the test has asked for the Violations.
func (r *Room) Oracle() *Oracle {
	r.t.Helper()
	if r.oracle != nil {
		return r.oracle
	}
	if len(r.clients) > 0 {
		r.t.Fatalf("an oracle must see each link from its start: call Oracle before Join")
	}
	if r.rules.Grace == game.None {
		r.t.Fatalf("the guarantees need a timeline, and this type's Grace is game.None")
	}
	o := &Oracle{
		room: r, tick: r.Game.Delta(), pace: cmp.Or(r.rules.CatchUp, 1.21),
		grace: cmp.Or(r.rules.Grace, time.Second).Seconds(), maxRewind: max(cmp.Or(r.rules.MaxRewind, 500*time.Millisecond), 0).Seconds(),
		firstTick: r.Game.Tick() + 1, skipped: (r.now() - r.Game.Now()).Seconds(),
		frame:   upright.Of(r.rules.Flat),
		placed:  ecs.NewQuery[components.Transform](r.Game.World()),
		moverOf: map[ecs.Entity]*mover{}, overrides: map[ecs.Entity]func() components.SpeedLimit{},
		members: map[ecs.Entity]bool{}, cooldowns: map[string]float64{}, best: map[bestKey]Finding{},
	}
	if limit := r.rules.Extrapolate; limit != 0 && limit != game.None {
		o.guesses = newGuesses(o)
	}
	// The rules move entities in two stretches of a tick. All else that moves them is the game.
	r.Game.AddSystem("oracle: before owners", systems.OwnerUpdates-1, func(*game.Room) { o.beginTick() })
	r.Game.AddSystem("oracle: after owners", systems.RPCs-1, func(*game.Room) { o.look(false) })
	r.Game.AddSystem("oracle: before forces", forcesOrder-1, func(*game.Room) { o.look(true) })
	r.Game.AddSystem("oracle: after forces", forcesOrder, func(*game.Room) { o.endTick() })
	r.oracle = o
	return o
}

// Limit holds an entity to what a function returns in each tick, in place of its own SpeedLimit.
// Use it for an entity that your own step or validator checks, such as a member of a set. Zero fields have their defaults.
func (o *Oracle) Limit(e ecs.Entity, limit func() components.SpeedLimit) { o.overrides[e] = limit }

// Cooldown holds the calls of the RPC or trigger with a name to one in each d: an owner's
// for each entity, whoever owns it, and anybody else's for each caller.
func (o *Oracle) Cooldown(name string, d time.Duration) {
	o.room.t.Helper()
	if wire.Named(o.room.kind.Schema.RPCs, name) < 0 {
		o.room.t.Fatalf("the Schema has no RPC or trigger %q to hold to a cooldown", name)
	}
	o.cooldowns[name] = d.Seconds()
}

// Violations returns the worst breach of each guarantee by each entity, in the order that they began.
func (o *Oracle) Violations() []Finding {
	o.asked = true
	return slices.Clone(o.broken)
}

// Best returns the most that anybody got against each guarantee, on a live link and after a silence.
func (o *Oracle) Best() []Finding {
	return slices.SortedFunc(maps.Values(o.best), func(a, b Finding) int {
		if a.Guarantee == b.Guarantee && a.Live {
			return -1
		}
		return cmp.Or(cmp.Compare(a.Guarantee, b.Guarantee), 1)
	})
}

func (o *Oracle) failIfBroken() {
	if o != nil && !o.asked && len(o.broken) > 0 {
		o.room.t.Fatalf("the oracle found broken guarantees: %v", o.broken)
	}
}

// note records what an entity got, while its link's silence was so many seconds.
func (o *Oracle) note(g guarantee, e ecs.Entity, got, allowed, silence float64) {
	const rounding = 1e-6
	if got <= rounding && got <= allowed {
		return
	}
	f := Finding{g.name, e, o.room.Game.Tick(), got, allowed, g.unit, silence <= jitterBuffer}
	if key := (bestKey{g.name, f.Live}); got > o.best[key].Got {
		o.best[key] = f
	}
	if got <= allowed+rounding {
		return
	}
	i := slices.IndexFunc(o.broken, func(old Finding) bool { return old.Guarantee == g.name && old.Entity == e })
	if i < 0 {
		o.broken = append(o.broken, f)
	} else if got-allowed > o.broken[i].Got-o.broken[i].Allowed {
		o.broken[i] = f
	}
}

func (o *Oracle) beginTick() {
	const caughtUp = 0.25 // seconds of a hitch that the room runs, and does not skip
	linkTime := o.room.now().Seconds()
	skipped := max(linkTime-o.room.Game.Now().Seconds()-o.skipped-caughtUp, 0)
	o.skipped, o.owed = o.skipped+skipped, o.owed+skipped
	extra := min(o.owed, 3*o.tick)
	o.owed -= extra
	o.dt = o.tick + extra
	o.now += o.dt
	if extra > 0 { // what calls keep a timeline from making up is caught up as a silence is
		o.hitch = spell{min(max(o.hitch.left(o, 0), 0)+extra, o.grace+silenceMargin), o.now}
	}
	o.tickTimes = append(o.tickTimes, linkTime)

	o.placed.Each(func(e ecs.Entity, _ *components.Transform) { o.watch(e) })
	o.look(true)
	clear(o.members)
}

// watch returns an entity's mover, which begins when it first has limits. Without those, or an oracle, it returns nil.
func (o *Oracle) watch(e ecs.Entity) *mover {
	if o == nil {
		return nil
	}
	if m := o.moverOf[e]; m != nil {
		return m
	}
	promised, limited := o.limitOf(e)
	if !limited || !ecs.Has[components.Transform](o.room.Game.World(), e) {
		return nil
	}
	m := newMover(o, e, promised)
	o.moverOf[e], o.movers = m, append(o.movers, m)
	return m
}

// look takes in how entities have moved since the last look, and says who moves them until the next.
func (o *Oracle) look(rulesNext bool) {
	for _, m := range o.movers {
		m.look()
	}
	o.rulesRunning = rulesNext
}

func (o *Oracle) endTick() {
	o.look(false)
	o.level = o.updateLevel()
	o.solids.update(o)
	if o.guesses != nil {
		o.guesses.record(o)
	}
	o.movers = slices.DeleteFunc(o.movers, func(m *mover) bool {
		if m.transform() == nil || !m.judge() {
			delete(o.moverOf, m.entity)
		}
		return o.moverOf[m.entity] == nil
	})
	o.effects = slices.DeleteFunc(o.effects, func(f *effects) bool { return !o.room.Game.World().Alive(f.entity) })
	for _, f := range o.effects {
		f.judge(o)
	}
}

// limitOf returns the limits that an entity is meant to keep to, if it has any.
func (o *Oracle) limitOf(e ecs.Entity) (promise, bool) {
	r := o.room.Game
	if override := o.overrides[e]; override != nil {
		return promiseOf(filled(override(), r.Flat()), r.Flat()), true
	}
	if limit := ecs.Get[components.SpeedLimit](r.World(), e); limit != nil {
		return promiseOf(*limit, r.Flat()), true
	}
	if o.ownerOf(e) != nil {
		if walk := controllerOf(r.On(e)); walk != nil {
			p := promiseOf(filled(components.SpeedLimit{Body: walk}, r.Flat()), r.Flat())
			p.walk = walk
			return p, true
		}
	}
	return promise{}, false
}

func (o *Oracle) ownerOf(e ecs.Entity) *components.Owner {
	return ecs.Get[components.Owner](o.room.Game.World(), e)
}

// recordOf returns the record of a player's link, or nil for a bot in a seat.
func (o *Oracle) recordOf(player ecs.Entity) *linkRecord {
	for _, c := range o.room.clients {
		if c.Player != nil && c.Player.Entity() == player {
			return &c.heard
		}
	}
	return nil
}

// linkOf returns the state of a player's link. With no link it is a perfect one.
func (o *Oracle) linkOf(player ecs.Entity) linkState {
	if record := o.recordOf(player); record != nil {
		return record.state(o)
	}
	return linkState{lag: o.lag(0, 0)}
}
