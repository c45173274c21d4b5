package honest

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/bench/internal/arena"
	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/gametest"
	"github.com/umpire/umpire/internal/geom"
)

const (
	// settleTicks is how long a run goes on after the keys and the troubles, for all that is on its way to arrive.
	settleTicks = 4 * second
	// A player marks their timeline this many steps apart while they move, and while a cause waits for it.
	markEvery, markSoon = second / 2, second / 10
	// easeSteps is how many steps a player takes to apply a correction, at most.
	easeSteps = 7
)

// A run plays a case. It reads the room and the clients from outside, and shares no code with the rules.
type run struct {
	Case
	game    *arena.Game
	pages   []*page
	trace   io.Writer     // may be nil
	started time.Duration // the room's Elapsed at tick 0
	// In the case's ticks: when the run ends, and when the last hitch starts and ends.
	end, hitchedAt, hitched int

	causes      causes
	corrections []correction
	ledger      ledger
	marks       []mark
	path        []r3.Vec // where each of the owners' steps ended
	solids      solids
	// apartUntil is the last tick at which a predicted path may differ from the real one with nothing lost, as when only one meets a wall.
	apartUntil uint64
	outcome    Outcome
}

// A mark is a call that does nothing. When it plays, so has all that its player did before it.
type mark struct {
	heard  uint64 // the newest sync that the player had wholly applied
	moved  travel // by the owners, so far
	steps  int    // that they have taken
	played uint64 // the room's tick, or 0
}

// Run plays a case. Unless trace is nil, it gets a line for each tick and for all that happens.
func Run(c Case, trace io.Writer) (Outcome, error) {
	link, ok := links[c.Link]
	if !ok {
		return Outcome{}, fmt.Errorf("there is no link named %q", c.Link)
	}
	link.Stall = 0
	r := &run{Case: c, game: arena.Open(c.Plan, gametest.WithSeed(c.Seed)), trace: trace}
	defer r.game.Close()
	r.start(link)
	r.play()
	r.finish()
	return r.outcome, nil
}

func (r *run) start(link gametest.Link) {
	g := r.game
	clients := []*gametest.Client{g.Join(gametest.Over(link))}
	if slices.ContainsFunc(r.Plan.Script, func(e arena.Event) bool { return e.Do == arena.HandOver }) {
		clients = append(clients, g.Join(gametest.Over(link)))
	}
	for _, c := range clients {
		r.pages = append(r.pages, r.open(c))
	}
	g.Start(clients...)
	r.started, r.ledger.at, r.solids = g.Elapsed(), g.Position(), solids{game: g, stood: make([]int, len(r.Plan.Level))}
	g.OnEvent, g.OnEnd = r.gameDid, r.gameUndid
	g.Game.OnUpdate(math.MaxInt, r.watch)
	g.Game.OnRefusal(r.refused)
	arena.Mark.Handle(g.Game.On(g.Avatar), func(c *game.Call, number uint32) error {
		m := r.marks[number]
		r.marks[number].played = g.Game.Tick()
		r.ledger.settle(m.moved, c.Position, r.causes.moved(r.ledger.settledAt) || r.apartUntil > r.ledger.settledAt, g.Game.Tick())
		r.causes.heard(m.heard, g.Game.Tick())
		if r.causes.linkIsQuiet() {
			r.ledger.close()
		}
		return nil
	})
}

func (r *run) tick() int {
	return int((r.game.Elapsed() - r.started + time.Microsecond) * second / time.Second)
}

func (r *run) owner() *page { return r.pages[r.game.Owner()] }

func (r *run) play() {
	presses, troubles := r.Presses, r.Troubles
	r.end = r.Ticks + settleTicks
	for tick := 0; tick < r.end && r.game.Game.World().Alive(r.game.Avatar); tick = r.tick() {
		for ; len(presses) > 0 && presses[0].Tick <= tick; presses = presses[1:] {
			r.press(presses[0].Keys)
		}
		if tick >= r.Ticks {
			r.press(arena.Keys{})
			presses, troubles = nil, nil
		}
		for ; len(troubles) > 0 && troubles[0].Tick <= tick; troubles = troubles[1:] {
			t := troubles[0]
			if t.Is == Slow {
				t.For = min(t.For, r.Ticks-tick)
			}
			r.begin(t, tick)
			r.end = max(r.end, tick+t.For+settleTicks)
		}
		for _, p := range r.pages {
			p.endure(tick)
		}
		if tick < r.hitched {
			r.game.Hitch(arena.Time(1))
		} else if !r.reconnect(tick) {
			r.game.Step()
		}
	}
}

func (r *run) press(keys arena.Keys) {
	for _, p := range r.pages {
		p.Keys = keys
	}
}

func (r *run) begin(t Trouble, tick int) {
	r.log("%s for %d ticks", t.Is, t.For)
	if t.Is == Hitch {
		if tick > r.hitched {
			r.hitchedAt = tick
		}
		r.hitched = max(r.hitched, tick+t.For)
		return
	}
	r.owner().begin(t, tick)
}

// reconnect resumes a client whose time has come, which steps the room, and reports whether there was one.
func (r *run) reconnect(tick int) bool {
	for _, p := range r.pages {
		if p.dropped && tick >= p.until[Drop] && !p.Paused {
			p.Resume()
			p.dropped = false
			r.log("resumed")
			return true
		}
	}
	return false
}

// watch ends each of the room's ticks.
func (r *run) watch() {
	g := r.game
	if !g.Game.World().Alive(g.Avatar) {
		return
	}
	at, owner := g.Position(), r.owner()
	r.ledger.follow(at)
	if r.solids.touch(at, owner.Client) {
		r.causes.add(bySolid, g.Game.Tick(), g.Game.Tick())
	}
	if r.solids.fellThrough(at, owner.Client) {
		r.outcome.FellThrough++
		r.log("FELL THROUGH")
	}
	if r.Plan.Inputs && r.causes.lately(byOutage, g.Game.Tick()) {
		wide := arena.Body.Collider(r3.Add(at, r3.Vec{Y: 0.1}))
		wide.Shape.Radius += 0.02
		if _, touches := g.Game.Level().Penetration(wide); touches {
			r.apartUntil = g.Game.Tick() + 1
		}
	}
	_, grounded := arena.Body.Ground(g.Game.Level(), r3.Add(at, r3.Vec{Y: 0.1}), 0.15)
	owner.judgeAbsence(grounded)
	if r.trace != nil {
		own := "nothing"
		if avatar := owner.Entity(g.Avatar); avatar != nil {
			own = text(avatar.Drawn().Position)
		}
		r.log("server %s  owner %s with sync %d", text(at), own, owner.Tick())
	}
}

func (r *run) gameDid(e arena.Event) {
	r.log("the game does %+v", e)
	r.end = max(r.end, r.tick()+e.For+settleTicks)
	now := r.game.Game.Tick()
	switch e.Do {
	case arena.Push:
		r.causes.add(byPush, now, now+uint64(geom.Length(e.Vec)/arena.Body.Acceleration*second)+1)
	case arena.Nudge:
		r.causes.add(byNudge, now, now)
	case arena.Teleport:
		r.causes.add(byTeleport, now, now)
		clear(r.solids.stood)
	case arena.HandOver:
		r.causes.add(byHandOver, now, now)
		for _, p := range r.pages { // time in the air is the avatar's
			r.owner().stopped = max(r.owner().stopped, p.stopped+r.tick()-p.steppedAt)
		}
	case arena.Freeze:
		r.causes.add(byFreeze, now, now+uint64(e.For))
	case arena.Doors:
		r.solids.doorsMoved = now
	case arena.Grant, arena.SetSpeed, arena.SecondLimit:
		r.changedState(e)
	}
}

func (r *run) gameUndid(e arena.Event) {
	r.log("the game ends %+v", e)
	switch e.Do {
	case arena.Doors:
		r.solids.doorsMoved = r.game.Game.Tick()
	case arena.Grant, arena.SecondLimit:
		r.changedState(e)
	}
}

// changedState notes a new speed. An owner who predicts could not have known of it, and one who sends positions need not.
func (r *run) changedState(e arena.Event) {
	now := r.game.Game.Tick()
	switch {
	case r.Plan.Inputs && e.Do == arena.SecondLimit:
		r.causes.add(byNewScript, now, now)
	case r.Plan.Inputs:
		r.causes.add(byNewSpeed, now, now)
	case e.Do != arena.Grant && r.causes.inOutage():
		r.causes.add(byLateLimit, now, now)
	}
}

func (r *run) refused(refusal game.Refusal) {
	r.log("refused: %s, excused %v, %.3f for %.3f %s", refusal.Rule, refusal.Excused, refusal.Claimed, refusal.Allowed, refusal.Detail)
	switch {
	case refusal.Rule == "astray":
		if c, ok := r.causes.strayed(refusal.Tick); ok && c.isTheGames() {
			r.ledger.forget(c.first)
		}
	case refusal.Rule == "cooldown" && strings.HasPrefix(refusal.Detail, "dash"):
		r.causes.refusedDash(refusal.Tick)
	}
	if refusal.Excused {
		r.outcome.Excused = added(r.outcome.Excused, refusal.Rule, 1)
		return
	}
	if r.outcome.Blamed == 0 {
		r.outcome.firstBlame = refusal.Rule
	}
	r.outcome.Blamed++
}

func (r *run) finish() {
	g, o := r.game, &r.outcome
	o.Seconds = arena.Time(r.tick()).Seconds()
	for _, c := range r.corrections {
		switch why := r.causes.explain(c); why {
		case "":
			o.Corrected++
			r.log("WITHIN GRACE: the correction in sync %d", c.sync)
		case byOutage:
			o.PastGrace++
		default:
			o.Exempt = added(o.Exempt, string(why), 1)
		}
	}
	r.ledger.close()
	o.Loss, o.Moved, o.Judged = r.ledger.worst(), r.ledger.owners.seconds, r.ledger.judged

	if slices.ContainsFunc(r.pages, func(p *page) bool { return p.Err != nil }) {
		o.Stranded++
		r.log("STRANDED: a player has lost their seat")
		return
	}
	avatar := r.owner().Entity(g.Avatar)
	plays := avatar != nil && len(r.owner().Controlled())+len(r.owner().Driven()) > 0
	if !plays || !r.causes.moved(g.Game.Tick()-second) && apart(avatar.Drawn().Position, g.Position()) {
		o.Stranded++
		r.log("STRANDED: the owner and the server have not come to agree")
	}
}

// apart allows more in height, since the server's thinner body settles lower against a steep face.
func apart(a, b r3.Vec) bool { return geom.Horizontal(r3.Sub(a, b)) > 0.1 || math.Abs(a.Y-b.Y) > 0.2 }

func (r *run) corrected(p *page, c bot.Correction) {
	r.log("corrected in sync %d by %s, reset %v", p.Tick(), text(c.Offset), c.Reset)
	if r.Plan.Inputs && r.solids.crosses(r.undecided(p.Tick()), p.Client) {
		r.causes.add(bySolid, p.Tick(), p.Tick())
	}
	if i := slices.IndexFunc(r.causes, func(c cause) bool { return c.why == byPush && c.closed+strayTicks > p.Tick() }); i >= 0 && r.Plan.Inputs && r.causes.lately(byOutage, p.Tick()) {
		r.apartUntil = r.game.Game.Tick() + strayTicks
		r.ledger.forget(r.causes[i].first) // the server played the push, and held back the state that says so
	}
	if c.Reset && slices.ContainsFunc(r.causes, func(c cause) bool { return c.isTheGames() && c.why != byReset && c.covers(p.Tick()) }) {
		r.causes.add(byReset, p.Tick(), p.Tick())
	}
	r.corrections = append(r.corrections, correction{p.Tick(), c.Reset})
}

// undecided returns the part of the owners' path that may not have played by a sync.
func (r *run) undecided(sync uint64) []r3.Vec {
	for _, m := range slices.Backward(r.marks) {
		if m.played != 0 && m.played+lingerTicks < sync {
			return r.path[m.steps:]
		}
	}
	return r.path
}

// log starts a line with the case's tick and then the room's, by which syncs are numbered.
func (r *run) log(format string, args ...any) {
	if r.trace != nil {
		fmt.Fprintf(r.trace, "%4d %4d  %s\n", r.tick(), r.game.Game.Tick(), fmt.Sprintf(format, args...))
	}
}

func text(v r3.Vec) string { return fmt.Sprintf("(%.3f %.3f %.3f)", v.X, v.Y, v.Z) }
