package game

import (
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"time"

	"gonum.org/v1/gonum/num/quat"
	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/delivery"
	"github.com/umpire/umpire/internal/geom"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/track"
	"github.com/umpire/umpire/internal/volumes"
	"github.com/umpire/umpire/level"
)

// A Room is one match. It is also the scope of its own entity, which holds the
// room's properties and answers its RPCs.
type Room struct {
	*Scope

	core      *core.Room
	kind      *Type
	level     *level.Level  // or nil
	track     *track.Writer // nil unless the room is recorded
	contract  *contract
	host      host.Config
	status    host.Status
	closing   *string // the reason, once Close is called
	closingAt uint64  // and the tick of that
	ready     bool    // Setup has returned
	unplanned bool    // a queue made it, and Setup has yet to take the plan
	failed    bool
	failure   *host.CloseError // of Setup

	playOut func() // the tick of a room that has closed, while delayed spectators still watch it

	draining  bool
	drainEnds time.Duration // in the room's time
	random    *rand.Rand
	sources   []*rand.ChaCha8 // of every generator, in the order that they were made

	systems      ecs.Schedule
	systemScopes map[string]*Scope
	addedSystems map[string]addedSystem
	properties   ecs.Map[components.Properties]
	scopes       *core.Table[Scope]
	dues         *core.Table[map[meterKey]*dues]
	players      []*Player
	expected     []expected
	moving       int                    // players whose moves are under way
	seated       map[ecs.Entity]*Player // by their own entity, until that goes

	starts       []scoped
	updates      core.List[onUpdate]
	timers       timerHeap
	timerSerial  uint64
	timerSweepAt int
	hooks        hooks

	refusals             []Refusal // waiting for their hooks
	refusalLog, errorLog logBudget

	cause       cause          // of what the game's code is doing
	causes      uint64         // so far
	costs       map[int]*costs // by the RPC's index
	actCosts    costs          // never read, since an act's account holds only its own debts
	measured    measured
	spawnCounts map[ecs.Entity]*tally // the account.spawns that each is counted in
	working     working

	saves  roomSaves
	sensor *volumes.Sensor // nil until the first volume

	snapshots   *snapshotHooks // nil unless the type has them
	restoration *restoration   // while Restore runs
	reseating   bool           // bots may take up their old seats
	kept        *core.Table[[]*kept]
	savedLevel  *savedLevel
	unfinished  int            // slow work
	subscribed  map[string]int // by the name of a topic

	courier  *delivery.Courier
	outgoing outgoing
}

// ID returns the id by which clients join the room.
func (r *Room) ID() string { return r.host.ID }

// World returns the room's entities and resources.
func (r *Room) World() *ecs.World { return r.core.World }

// Log returns a logger that names the room.
func (r *Room) Log() *slog.Logger { return r.core.Log }

// Rand returns the room's source of randomness. It is secure: what players have seen of
// it tells them nothing of the rest. In gametest a seed fixes it.
func (r *Room) Rand() *rand.Rand { return r.random }

// Tick returns the number of the current tick. It is 0 during Setup.
func (r *Room) Tick() uint64 { return r.core.Tick }

// Now returns the server time of the current tick.
func (r *Room) Now() time.Duration { return r.core.Now() }

// Delta returns the length of a tick, in seconds.
func (r *Room) Delta() float64 { return 1 / float64(r.kind.TickRate) }

// FramesPerSync returns the number of ticks from one sync to the next.
func (r *Room) FramesPerSync() int { return r.core.Seat.FramesPerSync }

// FramesUntilSync returns the number of ticks until the next sync, which is 0 on a sync frame.
func (r *Room) FramesUntilSync() int { return r.core.FramesUntilSync() }

// Spawn creates an entity, with empty Properties. Clients get it with the next
// sync if it has a transform, an owner, a team or anything in the Schema. If its
// Owner is a player who has gone, and it is not to Stay, the result is the zero Entity.
func (r *Room) Spawn(parts ...ecs.Part) ecs.Entity {
	var few [12]ecs.Part
	e := r.World().Spawn(append(append(few[:0], ecs.With(components.Properties{})), parts...)...)
	if r.core.Orphaned(e) {
		r.World().Despawn(e)
		return ecs.Entity{}
	}
	r.chargeSpawn(e)
	r.core.NoteOwner(e)
	return e
}

// Despawn destroys an entity and detaches its scripts. It does nothing to one that is gone.
func (r *Room) Despawn(e ecs.Entity) { r.World().Despawn(e) }

// Give makes a player the owner of an entity, or with nil takes it from its
// owner. Nothing jumps, and what the old owner had in flight is dropped without blame.
// An entity that was marked to Stay keeps the mark. It does nothing to an entity that is gone.
func (r *Room) Give(e ecs.Entity, p *Player, may components.Permission) {
	if !r.World().Alive(e) {
		return
	}
	if p != nil && may&components.MayMove != 0 && r.core.Member(e) != nil {
		panic(fmt.Sprintf("umpire: %v is in a set, so its owner must not have MayMove: give it without, or take it out of the set first", e))
	}
	if p == nil || p.core.Plays(may) {
		ecs.Remove[core.Inert](r.World(), e)
	}
	if p == nil || p.left {
		r.core.Disown(e)
		return
	}
	r.core.Own(e, p.core, may)
	r.noteGift(e, p)
	r.core.NoteOwner(e)
}

// Teleport puts an entity somewhere without its passing through the space
// between. Clients snap to it, and the owner's moves in flight are dropped.
// With a rotation, such as components.Yaw(angle), it is turned too.
// Its children go with it, and it leaves any parent. It does nothing to an entity that is gone.
func (r *Room) Teleport(e ecs.Entity, to r3.Vec, rotation ...quat.Number) {
	if len(rotation) > 1 || len(rotation) == 1 && !(geom.Dot(rotation[0], rotation[0]) <= math.MaxFloat32) {
		panic(fmt.Sprintf("umpire: Teleport got the rotations %v: give at most one, and keep it finite", rotation))
	}
	if !r.World().Alive(e) {
		return
	}
	t := r.core.Transform(e)
	if t == nil {
		panic("umpire: Teleport needs an entity that has a Transform")
	}
	if o := r.host.Observer; o != nil {
		o.Teleporting(e, to)
	}
	r.core.DropFor(e, to)
	t = r.core.Transform(e) // it may have moved in memory
	r.core.Passed(e, t.Position)
	t.Position = to
	if len(rotation) == 1 {
		t.Rotation = geom.Unit(components.Transform{Rotation: rotation[0]}.Filled().Rotation)
	}
	r.core.NoteTeleport(e)
	if len(rotation) == 1 && r.core.Drivers.Simulation(e) != nil { // the state may have turned on from a Transform that faced so already
		*r.core.Drivers.Simulation(e).Body().Rotation = t.Rotation
	}
}

// Post runs f on the room's goroutine before a later tick. Any goroutine may
// call it; no other method of a room is safe to call from outside. If the room
// has closed, f does not run. A nil f does nothing.
//
// A recording cannot hold a function, so a replay leaves f out. [Task.Post] can be replayed.
func (r *Room) Post(f func()) { r.host.Post(f) }

// Go runs slow work, such as a database call, on another goroutine, where it
// must not touch the room. The function that it returns, unless nil, then runs
// on the room's goroutine, if the room is still open.
//
// The context outlives the room, so that a save from OnLeave can finish. It ends
// at the deadline of the server's Shutdown, which waits for the work.
//
// A recording cannot hold a function, so a replay leaves out the one that work returns. [Task.Go] can be replayed.
func (r *Room) Go(work func(context.Context) (then func())) {
	r.startWork(func() host.Outcome { return host.Outcome{Run: work(r.host.Context)} }, func(o host.Outcome) {
		if o.Run != nil {
			o.Run()
		}
	})
}

// Close ends the room after the next sync, and gives its players the reason. It first
// waits for the moves that began by this tick. Spectators with a [View.Delay] get the reason when they have seen the end.
func (r *Room) Close(reason string) {
	if r.closing == nil {
		r.closingAt = r.Tick()
	}
	r.closing = &reason
}

// Failed reports whether the room is closing after a fault, such as a panic. OnLeave and OnDetach still run then,
// but the tick may have been cut short with the state half changed, so what they do to saves is not stored.
func (r *Room) Failed() bool { return r.failed }
