package core

import (
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/wire"
)

// A View is game.View.
type View struct {
	Enemies, All, Private, Events bool
	Delay                         time.Duration
}

// ShutEyes are what a player would see from, if they did not see as another. A new one means that they have respawned.
type ShutEyes struct {
	Noted bool // since they began to follow
	Eyes  []ecs.Entity
}

// watching is what a room keeps to settle whom its players watch.
type watching struct {
	used   bool // the game has called Follow or SetView
	stale  bool
	madeAt viewVersion
	told   bool // the author has been, of a delay that outgrew its bound
}

// Follow sets the entity that a player's view follows.
func (r *Room) Follow(p *Player, e ecs.Entity) {
	p.Eye, p.Shut.Noted = e, false
	r.watching.used, r.watching.stale = true, true
	r.NoteView(p)
}

// SetView sets what a player may see of others' views, and how late.
func (r *Room) SetView(p *Player, v View) {
	p.View = v
	r.watching.used, r.watching.stale = true, true
	if v.Delay > 0 || p.Seat.Delayed() {
		p.Seat.Delay(v.Delay, func() seat.Mirror {
			r.Encoder.Interrupt(p.Viewer)
			return replica.NewMirror(r.Schema(), r.Seat.FramesPerSync)
		})
	}
}

// CheckWatches is SettleWatches between syncs, if the game has changed a view or a watch may have ended. It comes before an audience is found.
func (r *Room) CheckWatches() {
	if w := &r.watching; w.stale || len(r.Encoder.Watchers()) > 0 && w.madeAt != r.watchVersion() {
		r.SettleWatches()
	}
}

func (r *Room) watchVersion() viewVersion {
	return viewVersion{tick: r.Tick, sets: r.owners.Version() + r.teams.Version()}
}

// SettleWatches decides through whose eyes each player sees. It comes before each sync.
func (r *Room) SettleWatches() {
	w := &r.watching
	w.stale = false
	if !w.used {
		return
	}
	w.madeAt = r.watchVersion()
	for _, p := range r.Players {
		watch := replica.Watch{All: p.View.All, Private: p.View.Private}
		if p.Watched = r.watched(p); p.Watched != nil {
			watch.Player, watch.Team = p.Watched.Entity, uint16(r.Team(p.Watched.Entity))
		}
		r.Encoder.SetWatch(p.Viewer, watch)
		if p.Seat.Overfull() && !w.told {
			w.told = true
			r.Log.Warn("a spectator misses part of the match, since their delay holds too much: shorten View.Delay, or narrow what they see",
				"player", p.Entity.String(), "delay", p.View.Delay)
		}
	}
}

// watched returns the player at the end of the chain that p follows, or nil. Each link must be allowed, and so must p's to the end.
// A loop has no end, and a spectator has no sight to pass on.
func (r *Room) watched(p *Player) *Player {
	end := p
	for range r.Players {
		next := r.leader(end)
		if next != nil {
			end = next
			continue
		}
		if end == p || end.Status.Spectator || !r.mayWatch(p, end) {
			return nil
		}
		return end
	}
	return nil
}

// leader returns the other player whose entity p follows, if p may see as they do.
func (r *Room) leader(p *Player) *Player {
	if owner, _ := r.Owner(p.Eye); owner != nil && owner != p && r.mayWatch(p, owner) {
		return owner
	}
	return nil
}

// mayWatch reports whether one player's seeing as another does is what the game has allowed, or helps nobody who is in play.
func (r *Room) mayWatch(p, other *Player) bool {
	if p.View.Enemies || p.View.All {
		return true
	}
	if team := r.Team(p.Entity); team != 0 {
		return team == r.Team(other.Entity)
	}
	return p.Status.Spectator || r.Standing(p) == Bodiless
}

// followsAs reports whether p's interest goes wherever the watched player's does, rather than to the entity that p was given.
func (r *Room) followsAs(p, watched *Player) bool {
	owner, _ := r.Owner(p.Eye)
	return owner != watched || r.Transform(p.Eye) == nil
}

// Overhears reports whether a player gets the events that are addressed to another.
func (p *Player) Overhears(to *Player) bool {
	return p.View.Events && !to.Status.Spectator && (p.View.All || p.Watched == to)
}

// PlaysOut reports whether a player stays once the room has ended, to be shown what their delay still holds.
func (r *Room) PlaysOut(p *Player) bool {
	return r.Ending != nil && r.Ending.Code == wire.CloseRoomClosed && p.Seat.Delayed() && !p.Seat.Ended()
}
