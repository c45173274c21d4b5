package gametest

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/host"
)

// longestBlend is how many seconds a silence may add to the age of a call, over its own length, in a room that extrapolates.
const longestBlend = 0.25

var (
	cooldown = guarantee{"cooldown", "s"}
	volley   = guarantee{"volley", "calls"}
	age      = guarantee{"age", "s"}
)

// An observer passes what the game does to the room's oracle, if it has one.
type observer struct{ room *Room }

func (b observer) Teleporting(e ecs.Entity, to r3.Vec) {
	if m := b.room.oracle.watch(e); m != nil {
		m.teleport(m.oracle.frame.In(to))
	}
}

func (b observer) Pushed(e ecs.Entity, velocity r3.Vec) {
	if m := b.room.oracle.watch(e); m != nil {
		m.push(m.oracle.frame.In(velocity))
	}
}

func (b observer) Granted(e ecs.Entity, mode string, d time.Duration) {
	if m := b.room.oracle.watch(e); m != nil {
		m.grant(mode, d.Seconds())
	}
}

func (b observer) Froze(e ecs.Entity, by int) {
	if m := b.room.oracle.watch(e); m != nil {
		m.freezeBy(by)
	}
}

func (b observer) Called(player, e ecs.Entity, rpc string, aim host.Aim) {
	o := b.room.oracle
	if o == nil {
		return
	}
	silence := o.linkOf(player).silence
	oldest := o.maxRewind + silence + 2*o.tick
	if o.guesses != nil {
		o.guesses.judge(o, player, e, aim, silence)
		oldest += min(silence, longestBlend)
	}
	o.note(age, e, (b.room.Game.Now() - aim.Time + aim.Guessed).Seconds(), oldest, silence)
	if _, limited := o.cooldowns[rpc]; !limited {
		return
	}
	key := effectsKey{entity: e, rpc: rpc, guest: player}
	if owner := o.ownerOf(e); owner != nil && owner.Player == player {
		key.guest = ecs.Entity{}
	}
	i := slices.IndexFunc(o.effects, func(f *effects) bool { return f.effectsKey == key })
	if i < 0 {
		i, o.effects = len(o.effects), append(o.effects, &effects{effectsKey: key})
	}
	o.effects[i].caller = player
	o.effects[i].inTick++
}

// An effectsKey names one cooldown. The guest is the caller, unless that is the entity's owner.
type effectsKey struct {
	entity, guest ecs.Entity
	rpc           string
}

// effects are the calls that share a cooldown.
type effects struct {
	effectsKey
	caller ecs.Entity // of the last
	inTick int
	time   timeCheck
}

// judge ends a tick. Windows open at effects, and each later effect needs a cooldown of time.
func (f *effects) judge(o *Oracle) {
	const early = 2 // ticks
	silence, each := o.linkOf(f.caller).silence, o.cooldowns[f.rpc]
	f.time.pass(o)
	for range f.inTick {
		f.time.charge(each, always)
		f.time.open(o)
	}
	f.time.excuse(o, silence, early*o.tick)
	if f.inTick > 0 {
		f.time.judge(o, cooldown, f.entity)
		most := 1.0
		if o.dt > o.tick || each < 2*o.tick-0.001 { // the tick makes up for a hitch, or steps are too coarse for the cooldown
			most = math.Ceil((o.dt*o.pace + o.tick) / each)
		}
		o.note(volley, f.entity, float64(f.inTick), most, silence)
		f.inTick = 0
	}
}
