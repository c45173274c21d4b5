package game

import (
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
)

const suspicionHalfLife = 30 * time.Second

// A Refusal is something that a client did and the room did not accept. The
// room corrects and logs it, and kicks nobody. Its text and amounts are for a developer, not for players.
type Refusal struct {
	Player *Player
	Entity ecs.Entity
	// Rule is one of a few fixed strings, such as "speed" or "not-owner". It labels metrics.
	Rule string
	// Claimed and Allowed are the amounts, for a rule that compares two. Movement rules use metres.
	Claimed, Allowed float64
	Detail           string
	// Excused says that lag, the server or honest haste explains it, so it adds no suspicion.
	Excused bool
	Tick    uint64

	move core.RefusedMove `snapshot:"-"`
}

// OnRefusal runs f for each refusal, after the system that made it. With
// [Player.Suspicion], it is where a game warns, kicks or bans.
//
// What f starts or sends counts against the refused player's limits. While they
// are past one that f adds to, it hears only one of their refusals a second, and none that is excused.
func (s *Scope) OnRefusal(f func(Refusal)) { listen(s, &s.room.hooks.refusal, 0, &refusalHook{run: f}) }

type refusalHook struct {
	run   func(Refusal)
	costs costs
}

// Refuse reports a refusal by the game's own rules, as the built-in systems report theirs. It sets Tick.
func (r *Room) Refuse(refusal Refusal) {
	if refusal.Player == nil {
		panic("umpire: a Refusal needs its Player")
	}
	refusal.Tick = r.Tick()
	if !refusal.Excused {
		refusal.Player.suspicion = suspicion{refusal.Player.Suspicion() + 1, r.Now()}
	}
	r.refusals = append(r.refusals, refusal)
}

type suspicion struct {
	score float64
	at    time.Duration
}

// Suspicion returns the player's score. Each refusal that is not excused adds
// 1, and the score halves every 30 s.
func (p *Player) Suspicion() float64 {
	return p.suspicion.score * math.Exp2(-float64(p.room.Now()-p.suspicion.at)/float64(suspicionHalfLife))
}

func (c callbacks) Refused(r core.Refusal) {
	c.Refuse(Refusal{
		Player: c.playerOf(r.Player), Entity: r.Entity, Rule: r.Rule,
		Claimed: r.Claimed, Allowed: r.Allowed, Detail: r.Detail, Excused: r.Excused, move: r.Move,
	})
}

func (r *Room) reportRefusals() {
	for i := 0; i < len(r.refusals); i++ { // a hook may refuse more
		refusal := r.refusals[i]
		r.logRefusal(refusal)
		r.markRefusal(refusal)
		if r.host.Refused != nil {
			r.host.Refused(host.Refusal{
				Tick: refusal.Tick, Player: refusal.Player.Entity(), User: refusal.Player.User, Name: refusal.Player.name(), Entity: refusal.Entity,
				Rule: refusal.Rule, Detail: refusal.Detail, Claimed: refusal.Claimed, Allowed: refusal.Allowed, Excused: refusal.Excused,
			})
		}
		r.runRefusalHooks(refusal)
	}
	clear(r.refusals)
	r.refusals = r.refusals[:0]
}

// runRefusalHooks skips those that the player cannot afford. It never does so for
// long, or a cheat could stay past a limit to hide from the hook that would kick them.
func (r *Room) runRefusalHooks(refusal Refusal) {
	c := &refusal.Player.caller
	due := r.Now() >= c.refusalDue && !refusal.Excused
	if due {
		c.refusalDue = r.Now() + time.Second
	}
	for hook := range r.hooks.refusal.All() {
		if due || c.refusals.object(r, &hook.costs) == nil {
			cause := r.newCause(refusal.Player, &c.refusals, &hook.costs)
			cause.exempt = due
			r.actFor(cause, func() { hook.run(refusal) })
		}
	}
}

func (r *Room) logRefusal(refusal Refusal) {
	unlogged, ok := r.refusalLog.take(r.Now(), &refusal.Player.refusalShare)
	if !ok {
		return
	}
	level := slog.LevelWarn
	if refusal.Excused {
		level = slog.LevelInfo
	}
	r.Log().Log(context.Background(), level, "refused", "rule", refusal.Rule,
		"player", refusal.Player.Entity().String(), "user", refusal.Player.User, "name", refusal.Player.name(), "entity", refusal.Entity.String(),
		"claimed", refusal.Claimed, "allowed", refusal.Allowed, "detail", refusal.Detail, "tick", refusal.Tick, "unlogged", unlogged)
}
