// Package game is what an author writes against: a room [Type] with its
// [Schema], the [Room] and its [Player]s, and [Script]s that act through a [Scope].
//
// One goroutine owns a room, and all of a game's code runs on it. There are no
// sockets here and no wall clock: time is the tick count and randomness is the
// room's own, so the same inputs give the same match. Slow work goes through
// [Room.Go].
//
// A programmer's mistake panics with a message that says what to change, and
// closes that room alone. A client's mistake never does.
package game

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/upright"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/level"
)

// None turns off a duration setting whose zero value means its default.
const None time.Duration = -1

// defaultCatchUp is under a speed limit's margin of 1.25 by enough that a sync's step stays within that once it is quantised.
const defaultCatchUp = 1.21

// A Type is a kind of room. Only Name is required.
type Type struct {
	// Name is what clients ask for: letters, digits, '-' and '_'.
	Name string
	// Schema is the whole wire contract. What it does not list stays on the server.
	Schema Schema
	// Saves lists the saves that the room uses. They are loaded before Setup and OnJoin, and need
	// the server's Config.Store. With a save of each account, OneSeat is NewSeatWins by default.
	Saves []AnySave
	// Version names the game's own version, such as "1.4" or "dunes-2", in up to 64
	// bytes. Change it when pages must reload although the Schema is the same, as
	// for a new rule or map, and run `umpire gen`. Two versions never share a room.
	Version string
	// Leaderboards lists those that its rooms use. The server then needs a store.
	Leaderboards []*Leaderboard
	// Level is the part of its rooms' world that never changes. They share it, and clients fetch it once and keep it.
	// Setup may give a room another with [Room.SetLevel].
	Level *level.Level
	// Setup runs once for each new room, before anyone joins. It may call [Room.Fail].
	Setup func(*Room)
	// Snapshot lets its rooms outlive their process, as through a restart. It is a game.Snapshot[T].
	Snapshot AnySnapshot
	// Persist makes each room that has a name a world. It is stored at this interval, such as 30 s, and when it empties,
	// and comes back when it is next asked for, after a crash too. It needs a Snapshot, and the server's Config.Store.
	Persist time.Duration
	// ServerMade leaves making and choosing its rooms to server code. A client can neither create one nor be
	// matched into one, and comes by a move, or by an id or invite, which [Room.SetLocked] limits to reserved seats.
	ServerMade bool

	MaxPlayers    int // default 16; a room's own bots do not count
	MaxSpectators int // default 0
	// OneSeat allows each account one seat, and says which wins. By default it may have many.
	OneSeat OneSeat

	TickRate      int // ticks a second; default 60
	FramesPerSync int // ticks between syncs; default 2
	// WaitForTick keeps a slow room, which has fewer than ten syncs a second, from acting between its ticks. By
	// default its handlers and hooks run at once and what they did is sent at once, before any system has seen it.
	WaitForTick bool

	// Grace is the longest stall of a link that costs a player nothing. Default
	// 1 s. With None, updates apply as they arrive and only the sync-frame limit checks server time.
	Grace time.Duration
	// CatchUp is the fastest that what a stall held up is played, from 1 to 1.25 times real time. Default 1.21. A cheat
	// that fakes a stall gets the same. With 1 nobody ever moves or fires faster, and a stall's delay lasts until the player pauses.
	CatchUp float64
	// ReconnectGrace is how long a dropped player keeps their seat and entities. Default 20 s, or None.
	ReconnectGrace time.Duration
	// MaxRewind is how old a shot may be when it arrives, counting the shooter's
	// interpolation delay. An older one is rewound only that far. Default 500 ms, or None.
	MaxRewind time.Duration
	// Extrapolate is how long clients keep entities moving when syncs are late, up to 500 ms. 250 ms suits runners. By default
	// they hold still. A components.Extrapolate overrides it for one entity, and with [PerEntity] only those move on.
	Extrapolate time.Duration

	// Parenting lets its rooms call [Room.SetParent]. Its pages then load the code that draws children.
	Parenting bool

	// Flat makes the type two-dimensional, on x and y and in units of your own, as in game.Flat{Unit: 16, YDown: true}.
	// Every length and speed is then in those units, z is always 0, and entities turn only about z.
	Flat Flat

	Precision components.Precision
	Interest  Interest
	Sight     Sight
}

// Interest limits what a player sees by distance along x and z, or in a Flat type along x and y. The zero value shows everything.
type Interest struct {
	// Radius is how far a player is sure to see, in metres. They also see the
	// rest of each grid cell that it touches, and a margin.
	Radius float64
	// Cell is the side of a grid cell, in metres. Default Radius/2. Smaller
	// cells send fewer entities from beyond the radius, and cost more to keep.
	Cell float64
}

func (t Type) compile() (*host.Type, error) {
	t.MaxPlayers, t.TickRate, t.FramesPerSync = cmp.Or(t.MaxPlayers, 16), cmp.Or(t.TickRate, 60), cmp.Or(t.FramesPerSync, 2)
	t.Grace, t.ReconnectGrace = cmp.Or(t.Grace, time.Second), cmp.Or(t.ReconnectGrace, 20*time.Second)
	t.MaxRewind = cmp.Or(t.MaxRewind, 500*time.Millisecond)
	t.CatchUp = cmp.Or(t.CatchUp, defaultCatchUp)
	t.Interest.Cell = cmp.Or(t.Interest.Cell, t.Interest.Radius/2)
	precision := motion.Precision{Position: cmp.Or(t.Precision.Position, defaultPrecision(t.Flat)), Rotation: cmp.Or(t.Precision.Rotation, 0.001), Flat: t.Flat.On()}

	contract, err := t.withParenting(t.withExtrapolation()).compile(t.Flat)
	saves, savesErr := compileSaves(t.Saves)
	snapshots, snapshotErr := t.compileSnapshot()
	snapshotErr = errors.Join(snapshotErr, t.checkPersist())
	if slices.ContainsFunc(saves, func(s host.Save) bool { return s.Kind == host.AccountSave }) {
		t.OneSeat = cmp.Or(t.OneSeat, NewSeatWins)
	}
	if err = errors.Join(t.check(precision), t.checkExtrapolate(), t.checkFlat(), t.checkSight(), t.checkLeaderboards(), checkLevel(t.Level, t.Flat), savesErr, snapshotErr, err); err != nil {
		return nil, fmt.Errorf("room type %q: %w", t.Name, err)
	}
	contract.snapshots = snapshots
	if t.extrapolates() {
		contract.plugins = append(contract.plugins, "extrapolate")
	}
	if t.Level != nil {
		contract.plugins = append(contract.plugins, "level")
	}
	if t.Level != nil && assetOf(t.Level).Meshes {
		contract.plugins = append(contract.plugins, "meshes")
	}
	if t.Parenting {
		contract.plugins = append(contract.plugins, "parenting")
	}
	settings := &core.Settings{
		Seat: seat.Config{
			TickRate: t.TickRate, FramesPerSync: t.FramesPerSync, Delta: time.Second / time.Duration(t.TickRate),
			Pace: t.CatchUp, Grace: max(t.Grace, 0), MaxRewind: max(t.MaxRewind, 0), Sets: contract.HasSets(),
			Extrapolates: t.extrapolates(), Level: t.Level != nil,
		},
		Prompt:      wire.Slow(t.TickRate, t.FramesPerSync) && !t.WaitForTick,
		Extrapolate: t.Extrapolate, Sight: t.sight(),
		Flat: t.Flat, Frame: upright.Of(t.Flat),
		ReconnectGrace: max(t.ReconnectGrace, 0), Slots: contract.bindings,
		Replica: replica.Config{Schema: contract.Schema, Precision: precision, Radius: t.Interest.Radius, Cell: t.Interest.Cell},
	}
	return &host.Type{
		Name: t.Name, Version: t.Version, Fingerprint: contract.fingerprint,
		MaxPlayers: t.MaxPlayers, MaxSpectators: t.MaxSpectators, TickRate: t.TickRate, FramesPerSync: t.FramesPerSync,
		Meshes:         t.Level != nil && assetOf(t.Level).Meshes,
		ServerMade:     t.ServerMade,
		Flat:           t.Flat,
		OneSeat:        host.OneSeat(t.OneSeat),
		ReconnectGrace: settings.ReconnectGrace, Schema: contract.Schema, Constants: contract.constants, Plugins: contract.plugins, Steps: contract.steps,
		Saves: saves, NeedsStore: len(saves)+len(t.Leaderboards) > 0 || t.Persist > 0, Prompt: settings.Prompt,
		Snapshots: snapshots != nil, Persist: t.Persist,
		Open: func(c host.Config) host.Room { return open(&t, contract, settings, c) },
	}, nil
}

func (t *Type) check(precision motion.Precision) error {
	var problems []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	require(validName(t.Name), "Name must be %s", nameRule)
	require(len(t.Version) <= 64 && utf8.ValidString(t.Version), "Version is %.80q: it must be text of at most 64 bytes", t.Version)
	require(t.MaxPlayers > 0, "MaxPlayers is %d: it must be positive", t.MaxPlayers)
	require(t.MaxSpectators >= 0, "MaxSpectators is %d: it must not be negative", t.MaxSpectators)
	require(t.OneSeat <= GuestPerTab, "OneSeat is %d: it must be game.NewSeatWins, OldSeatWins or GuestPerTab", t.OneSeat)
	require(t.TickRate >= 4 && t.TickRate <= 240, "TickRate is %d: it must be from 4 to 240", t.TickRate)
	require(t.FramesPerSync > 0 && t.FramesPerSync*2 <= max(t.TickRate, 4),
		"FramesPerSync is %d: it must be positive, and give at least two syncs a second", t.FramesPerSync)
	require(t.Grace == None || t.Grace >= time.Millisecond && t.Grace <= 10*time.Second,
		"Grace is %v: it must be from 1ms to 10s, or game.None", t.Grace)
	require(t.CatchUp >= 1 && t.CatchUp <= 1.25, "CatchUp is %v: it must be from 1 to 1.25", t.CatchUp)
	require(t.ReconnectGrace == None || t.ReconnectGrace >= time.Millisecond,
		"ReconnectGrace is %v: it must be 1ms or more, or game.None", t.ReconnectGrace)
	require(t.MaxRewind == None || t.MaxRewind >= time.Millisecond && t.MaxRewind <= 5*time.Second,
		"MaxRewind is %v: it must be from 1ms to 5s, or game.None", t.MaxRewind)
	in := t.Interest
	require(in == Interest{} || in.Radius > 0 && in.Radius <= 1e9 && in.Cell >= in.Radius/16 && in.Cell <= 1e9,
		"Interest is %+v: Radius must be positive, and Cell at least a sixteenth of it", in)
	err := replica.CheckPrecision(precision)
	require(err == nil, "Precision: %v", err)
	return errors.Join(problems...)
}
