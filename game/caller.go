package game

import (
	"fmt"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
)

const (
	// crowdedWork is how much unfinished Room.Go work leaves each player only one
	// piece at a time. Work outlasts its player, so rejoining would otherwise add to it without end.
	crowdedWork = 16 << 10
	// maxCharged is how many of one call's spawns count, and how many of its timers
	// and scripts, so that a call which starts a whole match is no flood.
	maxCharged = 64
	// pastSpawns is how long a player waits for each thing that they add past Limits.Spawns.
	pastSpawns = time.Second
)

// A caller accounts for what one player makes the room hold and send to others. Each kind
// of act has an account of its own, so that chatting too much never stops them moving.
type caller struct {
	calls    account
	refusals account // the OnRefusal hooks
	acts     [core.Acts]account

	refusalDue time.Duration // when every OnRefusal hook next hears of them, whatever it costs
	// Each in a row, while past a limit.
	busyResumes, busyRecoveries int
}

// An account holds what one kind of a player's acts has used of the limits.
type account struct {
	steps      bool   // it is for moves or inputs, which an honest client sends in every tick
	unanswered int    // calls to HandleLater
	working    int    // unfinished Room.Go work
	running    tally  // timers and scripts that have not ended
	spawns     *tally // living entities; apart, because those outlast the player
	events     debt   // for events and large values
	published  debt   // for topics' messages
	publisher  uint64 // the serial of the cause that last published
}

// A tally counts what a player has added against Limits.Spawns. Past that they are
// slowed and not stopped, since the call that adds may be the only one that removes.
type tally struct {
	count int
	paid  time.Duration // the server time by which what passed the limit is paid for
}

func (t *tally) add(r *Room) {
	if t.count < r.core.Limits.Spawns {
		t.paid = 0
	}
	t.count++
	t.paid = max(t.paid, r.Now()) + pastSpawns
}

func (t *tally) full(r *Room) bool {
	return t != nil && t.count >= r.core.Limits.Spawns && r.Now() < t.paid
}

// costs says what an RPC's handlers, or an OnRefusal hook, have been seen to do. A player
// who is past a limit is refused only what would add to it, and plays on with the rest.
type costs struct{ waits, works, starts, spawns, sendsEvents, publishes bool }

func (r *Room) costsOf(rpc int) *costs {
	if r.costs == nil {
		r.costs = map[int]*costs{}
	}
	if r.costs[rpc] == nil {
		r.costs[rpc] = new(costs)
	}
	return r.costs[rpc]
}

// A cause is the call or other act that the game's code is acting on. It is zero outside one.
type cause struct {
	player  *Player
	account *account
	costs   *costs
	serial  uint64 // shared with the timers and work that follow from it
	spawned int    // entities so far
	started int    // timers and scripts so far
	delayed bool   // the code runs from one of the call's timers
	// unchecked says that the code runs whatever the account has published, so Publish must check.
	unchecked bool
	exempt    bool // Publish is never refused, because the cause is rare
}

func (r *Room) newCause(p *Player, a *account, costs *costs) cause {
	r.causes++
	return cause{player: p, account: a, costs: costs, serial: r.causes}
}

// actFor runs the game's code, and charges what that starts to a call.
func (r *Room) actFor(c cause, run func()) {
	outer := r.cause
	defer func() { r.cause = outer }()
	r.cause = c
	run()
}

// working counts all players' unfinished Room.Go work. What steps start is
// counted apart, so that a room which is crowded with calls stops nobody moving.
type working struct{ steps, others int }

func (w *working) of(a *account) *int {
	if a.steps {
		return &w.steps
	}
	return &w.others
}

// object says why the player cannot afford to run code with some costs, if they cannot.
// A slow database or a busy match may be the reason, so it is excused.
func (a *account) object(r *Room, costs *costs) *objection {
	limits := &r.core.Limits
	var why string
	switch {
	case costs.waits && a.unanswered >= limits.PendingCalls,
		costs.works && (a.working >= limits.PendingCalls || a.working > 0 && *r.working.of(a) >= crowdedWork):
		why = fmt.Sprintf("%d of this player's calls are unfinished", max(a.unanswered, a.working))
	case costs.starts && a.running.full(r):
		why = fmt.Sprintf("this player's calls have started %d timers and scripts that have not ended", a.running.count)
	case costs.spawns && a.spawns.full(r):
		why = fmt.Sprintf("this player's calls have spawned %d entities that still exist", a.spawns.count)
	case costs.sendsEvents && a.events.over(r, sendBurst):
		why = fmt.Sprintf("this player's calls have sent over %d bytes of events and large values a second", a.bytesPerSecond(r))
	case costs.publishes && a.published.over(r, sendBurst):
		why = publishedTooMuch
	default:
		return nil
	}
	return &objection{code: "busy", why: why, excused: true}
}

// chargeWork counts Room.Go work against the call that starts it, if any. It
// returns a function that ends the charge and runs what follows the work.
func (r *Room) chargeWork() (finish func(then func())) {
	c := r.cause
	c.unchecked = false // Limits.PendingCalls bounds what follows work
	if c.player != nil {
		c.costs.works = true
		c.account.working++
		*r.working.of(c.account)++
	}
	return func(then func()) {
		if c.player != nil {
			c.account.working--
			*r.working.of(c.account)--
		}
		if then != nil {
			r.actFor(c, then)
		}
	}
}

// chargesStart reports whether a timer or script that starts now counts against a call.
func (r *Room) chargesStart() bool { return r.cause.player != nil && r.cause.started < maxCharged }

// chargeStart counts a timer or script against the call that starts it, if any, for as long as a scope lasts.
func (r *Room) chargeStart(life *Scope) {
	if !r.chargesStart() || life.detached {
		return
	}
	r.cause.started++
	r.cause.costs.starts = true
	a := r.cause.account
	a.running.add(r)
	life.OnDetach(func() { a.running.count-- })
}

// chargeLater returns f, such that what it does is charged to the current call.
// That reaches only one timer deep, or whoever began a match would pay for all its rounds.
func (r *Room) chargeLater(f func()) func() {
	c := r.cause
	if c.player == nil || c.delayed {
		return f
	}
	c.delayed, c.unchecked = true, true
	return func() { r.actFor(c, f) }
}

// chargeSoon is chargeLater for what runs in this tick, and so is no timer deep.
func (r *Room) chargeSoon(f func()) func() {
	if !r.chargesStart() {
		return f
	}
	c := r.cause
	c.unchecked = true
	return func() { r.actFor(c, f) }
}

// chargeSpawn counts an entity against the call that spawns it, if any, until refundSpawn.
func (r *Room) chargeSpawn(e ecs.Entity) {
	if r.cause.player == nil || r.cause.spawned == maxCharged {
		return
	}
	r.cause.spawned++
	r.cause.costs.spawns = true
	a := r.cause.account
	if a.spawns == nil {
		a.spawns = new(tally)
	}
	a.spawns.add(r)
	if r.spawnCounts == nil {
		r.spawnCounts = map[ecs.Entity]*tally{}
	}
	r.spawnCounts[e] = a.spawns
}

// noteGift keeps what a player gets through another's call from counting toward
// their own limit of entities, which would let others end their seat.
func (r *Room) noteGift(e ecs.Entity, to *Player) {
	if r.cause.player != nil && r.cause.player != to {
		*r.core.Gifts.Ensure(e) = to.Entity()
	}
}

func (r *Room) refundSpawn(e ecs.Entity) {
	if spawns := r.spawnCounts[e]; spawns != nil {
		spawns.count--
		delete(r.spawnCounts, e)
	}
}
