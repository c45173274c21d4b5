package game

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/movement"
	"github.com/umpire/umpire/internal/sets"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/internal/volumes"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/level"
)

// A roomState is a snapshot. The names of its fields, and of theirs, are the format: docs/formats.md lists them.
type roomState struct {
	Components, Props, States map[string]column
	Kept                      map[ecs.Entity]map[string]versioned
	Game                      versioned
	Timers                    map[ecs.Entity][]savedTimer
	Layout                    ecs.Layout
	Bare                      []ecs.Entity // that have no Properties

	snapshot.Head
	Closing   *string
	ClosingAt uint64
	Level     *savedLevel // if it is not the type's
	Saves     map[string]scratchSave
	Seats     []savedSeat
	Expected  []savedApplicant
	Random    [][]byte // by stream

	// What these name decides whether bytes of the wire can be sent again as they are.
	Protocol      int
	Fingerprint   string
	FramesPerSync int
	LastSync      wire.Mark

	Updates   []savedUpdate
	Cooldowns snapshot.Value // of a map[ecs.Entity][]savedDues, which names players
	Volumes   []volumes.Saved
	Sets      map[string][]sets.Saved
	Tables    core.Saved
	Movement  movement.Saved
}

type savedLevel struct {
	Colliders []byte
	Markers   []savedMarker
}

type savedMarker struct {
	Marker     level.Marker
	Properties []byte // JSON
}

func (c controls) Pause()   { c.hold(true) }
func (c controls) Unpause() { c.hold(false) }

func (r *Room) hold(held bool) {
	for _, p := range r.core.Players {
		p.Seat.Hold(held)
	}
}

func (c controls) Busy() string {
	anyone := func(is func(*Player) bool) bool { return slices.ContainsFunc(c.players, is) }
	switch saves := &c.saves; {
	case c.moving > 0:
		return host.BusyMove
	case len(saves.commits)+len(saves.updates)+len(saves.leavers) > 0 || saves.borrowing:
		return "a write of saves"
	case c.unfinished > 0:
		return "slow work"
	case anyone(func(p *Player) bool { return len(p.unanswered) > 0 }):
		return "an unanswered call"
	case len(c.core.Joins) > 0 || anyone((*Player).leaving):
		return "a join or a leave"
	case anyone(func(p *Player) bool { return p.core.Seat.Timeline.Playing() }):
		return host.BusyTimeline
	}
	return ""
}

func (c controls) Abandon(why *host.CloseError) {
	if c.status.Closed != nil {
		return
	}
	c.status.Closed = why
	c.status.Version++
	for _, p := range c.core.Players {
		p.Seat.HangUp(why)
	}
	for _, j := range c.core.Joins {
		j.Watcher.Refused(why)
	}
	c.core.Joins = nil
}

// An extent is how much of a room is written.
type extent int

const (
	wholeRoom extent = iota
	withoutSeats
	// outcomeOnly leaves out what may rightly differ between a restored room and a rehearsed one, or shows in the rest.
	outcomeOnly
)

func (c controls) Snapshot(seats bool) ([]byte, error) {
	if seats {
		return c.encode(wholeRoom)
	}
	return c.encode(withoutSeats)
}

func (r *Room) encode(how extent) (data []byte, err error) {
	defer errorFromPanic(&err)
	switch {
	case r.snapshots == nil:
		return nil, fmt.Errorf("the room type %q has no Snapshot", r.kind.Name)
	case r.status.Closed != nil && how != withoutSeats: // a world takes its last as it closes
		return nil, errors.New("the room has closed")
	case r.failed:
		return nil, errors.New("the room has failed, so its state may be half changed")
	}
	s, err := r.state(how)
	if err != nil {
		return nil, err
	}
	data, err = snapshot.Encode(s)
	if err != nil {
		return nil, fmt.Errorf("a snapshot cannot hold %w", err)
	}
	return data, nil
}

// state refers to the room's memory, so it is encoded at once.
func (r *Room) state(how extent) (*roomState, error) {
	status, c := &r.status, r.core
	s := &roomState{
		Head: snapshot.Head{
			Type: r.kind.Name, Version: r.kind.Version, Tick: c.Tick, TickRate: r.kind.TickRate, Params: r.host.Params,
			Metadata: status.Metadata, Listed: status.Listed, Private: status.Private, Locked: status.Locked, KeepOpen: status.KeepOpen, Awaiting: status.Awaiting,
		},
		Closing: r.closing, ClosingAt: r.closingAt,
		Protocol: wire.Version, Fingerprint: r.contract.fingerprint, FramesPerSync: r.kind.FramesPerSync, LastSync: c.Early.Mark(),
	}
	if c.Early.Begun { // that tick has yet to run
		s.Tick--
	}
	if take := r.snapshots.take; take != nil {
		s.Game = r.snapshots.value.of(take(r))
	} else {
		s.Game.Upgrades = len(r.snapshots.value.upgrades)
	}
	r.saveWorld(s)
	r.saveSimulations(s)
	s.Kept, s.Timers = r.saveKept(), r.saveTimers()
	if r.sensor != nil {
		s.Volumes = r.sensor.Save()
	}
	if how != withoutSeats { // a world may be brought back twice from one snapshot, and players must not know what it then draws
		for _, source := range r.sources {
			state, _ := source.MarshalBinary() // it never fails
			s.Random = append(s.Random, state)
		}
	}
	var levelErr, savesErr error
	if how == outcomeOnly {
		forgetTurns(s.Timers)
	} else {
		s.Updates, s.Cooldowns = r.saveUpdates(), snapshot.Of(new(r.saveDues()))
		s.Tables, s.Movement = c.Save(how == wholeRoom), r.referee().Save()
		s.Level, levelErr = r.saveLevel()
	}
	s.Saves, savesErr = saveScratch(r.saves.own)
	seatsErr := r.saveSeats(s, how)
	if how == withoutSeats {
		r.amendWorld(s)
	}
	return s, errors.Join(levelErr, savesErr, seatsErr)
}

func (r *Room) referee() *movement.Referee { return r.core.Drivers.(*movement.Referee) }

// A stateful simulation gives a pointer to its state.
type stateful interface{ statePointer() any }

func (s *simulation[I, S]) statePointer() any { return &s.state }

func (r *Room) saveSimulations(s *roomState) {
	s.States, s.Sets = map[string]column{}, map[string][]sets.Saved{}
	add := func(input int, e ecs.Entity, state any) {
		name := r.contract.Inputs[input].Name
		s.States[name] = column{Rows: append(s.States[name].Rows, snapshot.Row{Entity: e, Value: snapshot.Of(state)})}
	}
	r.referee().EachSimulation(func(e ecs.Entity, sim core.Simulation) { add(sim.Input(), e, sim.(stateful).statePointer()) })
	for _, set := range r.core.Sets {
		set := set.(sets.Portable)
		for _, m := range set.Save() {
			add(set.Input(), m.Entity, m.State)
			name := r.contract.Inputs[set.Input()].Name
			s.Sets[name] = append(s.Sets[name], m)
		}
	}
}

func (r *Room) saveLevel() (*savedLevel, error) {
	if r.level == r.kind.Level {
		return nil, nil
	}
	if r.savedLevel == nil {
		saved := &savedLevel{Colliders: assetOf(r.level).Data}
		for _, m := range r.level.Markers() {
			properties, err := json.Marshal(m.Properties)
			if err != nil {
				return nil, fmt.Errorf("a snapshot cannot hold the properties of the marker %q: %w", m.Name, err)
			}
			saved.Markers = append(saved.Markers, savedMarker{m, properties})
		}
		r.savedLevel = saved
	}
	return r.savedLevel, nil
}

type savedDues struct {
	RPC, Rule  string
	Nth        int
	Due        map[*Player]time.Duration
	LastCaller *Player
	LastDue    time.Duration
}

func (r *Room) saveDues() map[ecs.Entity][]savedDues {
	saved := map[ecs.Entity][]savedDues{}
	for e, all := range r.dues.Rows(r.World()) {
		for key, d := range all {
			if d.last != nil {
				saved[e] = append(saved[e], savedDues{key.rpc, key.code, key.nth, d.byCaller, d.last.caller, d.lastDue})
			}
		}
		slices.SortFunc(saved[e], func(a, b savedDues) int {
			return cmp.Or(cmp.Compare(a.RPC, b.RPC), cmp.Compare(a.Nth, b.Nth), cmp.Compare(a.Rule, b.Rule))
		})
	}
	return saved
}
