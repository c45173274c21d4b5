package gametest

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// The guarantees' numbers for guesses.
const (
	guessBudget  = 1.0   // seconds
	guessRefill  = 0.08  // of the time that passes
	longestSpell = 3.0   // seconds for which the whole budget could keep one gap open
	longestFall  = 0.375 // seconds for which a guess may fall
	hardestFall  = 40.0  // m/s²
)

var (
	pose  = guarantee{"pose", "m"}
	guess = guarantee{"guess", "s"}
)

// guesses holds the calls of a room that extrapolates to what they may be aimed at.
type guesses struct {
	targets *ecs.Query2[components.Hitbox, components.Transform]
	trails  map[ecs.Entity]*trail
	kept    int  // ticks in a trail
	hasSets bool // so that a target may be tested in the present
	callers map[ecs.Entity][]guessedCall
}

// A trail is where a hitbox's centre has been in each tick up to the last.
type trail struct {
	last    uint64
	centres []r3.Vec
}

// A guessedCall is a call that rested on a guess. Its times are in seconds.
type guessedCall struct {
	ran, drawn, guessed float64
	spent               float64 // the least that the caller's budget can have been down by after it
}

func newGuesses(o *Oracle) *guesses {
	return &guesses{
		targets: ecs.NewQuery2[components.Hitbox, components.Transform](o.room.Game.World()),
		trails:  map[ecs.Entity]*trail{}, callers: map[ecs.Entity][]guessedCall{},
		kept:    int((o.maxRewind + o.grace + 4) / o.tick), // more than a room remembers
		hasSets: slices.ContainsFunc(o.room.kind.Schema.Inputs, func(m wire.Message) bool { return m.Set }),
	}
}

// record ends a tick.
func (g *guesses) record(o *Oracle) {
	tick := o.room.Game.Tick()
	g.targets.Each(func(e ecs.Entity, hitbox *components.Hitbox, at *components.Transform) {
		t := cmp.Or(g.trails[e], &trail{})
		g.trails[e], t.last = t, tick
		t.centres = append(t.centres[max(len(t.centres)-g.kept, 0):], hitbox.At(*at).Position)
	})
	maps.DeleteFunc(g.trails, func(_ ecs.Entity, t *trail) bool { return t.last != tick })
}

// judge takes a player's call on an entity.
func (g *guesses) judge(o *Oracle, player, called ecs.Entity, aim host.Aim, silence float64) {
	room := o.room.Game
	for e, tested := range aim.Hitboxes {
		present := ecs.Get[components.Hitbox](room.World(), e).At(*ecs.Get[components.Transform](room.World(), e)).Position
		if t := g.trails[e]; t != nil && (!g.hasSets || tested.Position != present) {
			centres := append(slices.Clip(t.centres), present)
			then := len(t.centres) - 1 + int(math.Round(aim.Time.Seconds()/o.tick)) - int(t.last)
			truth := centres[min(max(then, 0), len(t.centres))]
			o.note(pose, called, r3.Norm(r3.Sub(tested.Position, truth)), furthestPose(o, centres, aim.Guessed.Seconds()), silence)
		}
	}
	if aim.Guessed > 0 {
		// The budget refills by when calls arrive, and they may wait on their timeline.
		waited := guessRefill * (o.grace + longestFrame)
		o.note(guess, called, g.spend(player, guessedCall{ran: room.Now().Seconds(), drawn: aim.Time.Seconds(), guessed: aim.Guessed.Seconds()}), guessBudget+waited, silence)
	}
}

// furthestPose returns how far from the truth a target may be tested, given its trail and the seconds that were guessed.
func furthestPose(o *Oracle, centres []r3.Vec, guessed float64) float64 {
	sync := o.tick * float64(o.room.Game.FramesPerSync())
	var speed, fall float64
	for i := 1; i < len(centres); i++ {
		step := r3.Sub(centres[i], centres[i-1])
		speed = max(speed, r3.Norm(step)/o.tick)
		if o.frame.In(step).Y != 0 {
			fall = o.frame.Metre() * hardestFall * (longestFall + max(sync, 0.05)) / 2
		}
	}
	grain := cmp.Or(o.room.rules.Precision.Position, 0.01*o.room.rules.Flat.Metre())
	const grainsASecond = 80 // by which rounded positions can put a guess's speed out
	return guessed*(2*speed+fall+grainsASecond*grain) + speed*(sync+o.tick)/2
}

// spend adds a call, and returns the least that the caller can have spent. It tries each way to split their calls into gaps.
// A gap costs its largest guess, or half of the time by which it outlasts a blend if that is more.
func (g *guesses) spend(player ecs.Entity, call guessedCall) float64 {
	calls := g.callers[player]
	if len(calls) == 0 {
		calls = []guessedCall{{}} // stands for all that came before
	}
	for len(calls) > 1 && calls[1].drawn < call.drawn-longestSpell {
		calls = calls[1:]
	}
	calls = append(calls, call)
	least, largest := math.Inf(1), 0.0
	for i := len(calls) - 1; i > 0; i-- {
		first, before := calls[i], calls[i-1]
		largest = max(largest, first.guessed)
		cost := max(largest, (call.drawn-first.drawn-longestBlend)/2)
		least = min(least, max(before.spent-guessRefill*(first.ran-before.ran), 0)+cost-guessRefill*(call.ran-first.ran))
	}
	calls[len(calls)-1].spent = max(least, 0)
	g.callers[player] = calls
	return least
}
