package game

import (
	"cmp"
	"log/slog"
	"slices"
	"time"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/delivery"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/systems"
)

// controls is a room as its host drives it.
type controls struct{ *Room }

func open(kind *Type, contract *contract, settings *core.Settings, config host.Config) host.Room {
	if config.Metadata == nil {
		config.Metadata = map[string]string{}
	}
	r := &Room{
		kind: kind, contract: contract, host: config,
		status:       host.Status{Private: config.Private, Metadata: config.Metadata},
		systemScopes: map[string]*Scope{}, addedSystems: map[string]addedSystem{}, seated: map[ecs.Entity]*Player{},
		snapshots: contract.snapshots, subscribed: map[string]int{},
	}
	r.random = r.newRandom(gameStream)
	r.core = core.NewRoom(settings, cmp.Or(config.Limits, host.DefaultLimits), cmp.Or(config.Log, slog.Default()), callbacks{r})
	_, r.core.Stances = r.contract.indexes[Stance.declared()]
	r.core.Ties = r.newRandom(tieStream)
	w := r.World()
	if config.Recorder != nil {
		config.Recorder.Watch(w, r.Tick)
	}
	w.OnDespawn(func(e ecs.Entity) { // before the table forgets the scope
		if r.sensor != nil {
			r.sensor.Despawning(e)
		}
		if s := r.scopes.Get(e); s != nil {
			s.end()
		}
		r.core.DespawnChildren(e)
		r.refundSpawn(e)
		if r.core.Player(e) == nil {
			delete(r.seated, e)
		}
	})
	r.courier = delivery.NewCourier(r.core)
	w.OnDespawn(r.core.ForgetNode)
	r.scopes, r.properties = core.NewTable[Scope](w), ecs.NewMap[components.Properties](w)
	r.dues = core.NewTable[map[meterKey]*dues](w)
	r.kept = core.NewTable[[]*kept](w)
	r.Scope = r.On(r.core.Entity)

	r.startTrack()
	r.standOn(kind.Level)
	r.saves.open(r)
	r.unplanned = config.Params[host.PlanParam] != nil

	r.install()
	if config.Restore != nil {
		r.restore(config.Restore)
		r.ready = true
		return controls{r}
	}
	r.survive(func() { // so that what Setup began before a fault is closed too
		if kind.Setup != nil {
			kind.Setup(r)
		}
		if r.unplanned && r.failure == nil {
			panic("umpire: a queue made this room: call matchmaking.NewMatch in its type's Setup")
		}
		r.settle()
	})
	r.ready = true
	if r.failure != nil {
		controls{r}.Close(r.failure)
	}
	return controls{r}
}

// install adds the built-in systems.
func (r *Room) install() {
	systems.Install(r.core, &r.systems)
	r.systems.Add("scripts", systems.Gameplay, r.runScripts)
	r.systems.Wrap(r.runSystem)
	r.core.Early.Systems.Wrap(r.runSystem)
}

func (r *Room) runSystem(name string, run func()) {
	if r.host.Time != nil {
		r.host.Time(name, run)
	} else {
		run()
	}
	r.settle()
	r.core.FollowParents()
}

func (c controls) Status() host.Status {
	if c.playOut != nil {
		return c.playingOut()
	}
	return c.status
}

func (c controls) Join(j host.Join) {
	if why := c.status.Closed; why != nil && (c.playOut == nil || !j.Resuming) {
		j.Watcher.Refused(why)
		return
	}
	c.core.Joins = append(c.core.Joins, j)
}

func (c controls) Kick(key string, why *host.CloseError) {
	if p := c.core.PlayerByKey(key); p != nil {
		if why.Explains() {
			c.courier.Dismiss(why, p)
		} else {
			p.Seat.End(why.Code, why.Reason)
		}
		return
	}
	waiting := slices.IndexFunc(c.core.Joins, func(j host.Join) bool { return j.Key == key })
	if waiting >= 0 {
		c.core.Joins[waiting].Watcher.Refused(why)
		c.core.Joins = slices.Delete(c.core.Joins, waiting, waiting+1)
	}
}

func (c controls) Step() {
	if c.playOut != nil {
		c.stepPlayOut()
	}
	if c.status.Closed != nil {
		return
	}
	c.settle() // for what posted functions attached
	c.core.BeginTick()
	if c.FramesUntilSync() == 0 {
		c.core.Ending = c.ending()
	}
	c.systems.Run()
	if c.saves.checkpointDue {
		c.saves.checkpoint()
	}
	c.saves.endTick()
	if why := c.core.Ending; why != nil {
		c.finish(why)
	} else if c.drained() {
		c.Close(host.ErrShutdown)
	}
}

func (c controls) Stir() { c.core.BeginEarly() }

func (c controls) Wake() {
	if c.status.Closed != nil || !c.core.Listen() {
		return
	}
	c.core.BeginEarly()
	c.settle()
	c.core.Early.Systems.Run()
	c.saves.endTick()
}

// ending returns why this tick's sync is the room's last, or nil.
func (c controls) ending() *host.CloseError {
	switch nextSync := c.core.Seat.Time(c.core.Tick + uint64(c.FramesPerSync())); {
	case c.closing != nil && c.moving == 0:
		return &host.CloseError{Code: wire.CloseRoomClosed, Reason: *c.closing}
	case c.draining && nextSync > c.drainEnds:
		return host.ErrShutdown
	}
	return nil
}

func (c controls) Skip(d time.Duration) {
	c.drainEnds -= d
	for _, p := range c.core.Players {
		p.Seat.Skip(d)
	}
}

func (c controls) Late(d time.Duration) {
	for _, p := range c.core.Players {
		p.Seat.Late(d)
	}
}

func (c controls) Notify(notice wire.Notice) {
	msg := wire.JSON(wire.KindNotice, notice)
	for _, p := range c.core.Players {
		p.Seat.Notify(msg)
	}
}

func (c controls) Close(why *host.CloseError) {
	if c.playOut != nil {
		c.stopPlayOut(why)
	}
	if c.status.Closed != nil {
		return
	}
	c.status.Closed = why
	c.status.Version++
	c.failed = c.failed || why.Code == wire.CloseRoomFailed

	c.endLinks(why) // first, since none of that runs the game's code
	for _, p := range c.players {
		callbacks(c).Leaving(p.core)
	}
	c.survive(c.saves.checkpoint)
	for _, s := range slices.Backward(c.scopes.Values()) { // the room's own comes last
		s.end()
	}
	c.survive(c.saves.endTick)
}

func (c controls) endLinks(why *host.CloseError) {
	for _, p := range c.core.Players {
		p.Seat.End(why.Code, why.Reason)
		p.Status.Connected = false
		p.Watcher.Left(p.Seat.Ending())
	}
	for _, j := range c.core.Joins {
		j.Watcher.Refused(why)
	}
	c.core.Joins = nil
}

// survive runs the game's code, and fails the room if it panics, without unwinding the caller.
func (r *Room) survive(f func()) {
	defer func() {
		if cause := recover(); cause != nil {
			r.failed = true
			r.host.Panicked(cause)
		}
	}()
	f()
}
