// Package systems holds the built-in systems, and the orders that place a
// game's own among them. Systems run by order, and then by when they were
// added, so a game's system at a built-in order runs just after the built-in one.
package systems

import (
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/fog"
	"github.com/umpire/umpire/internal/movement"
)

// The orders of a tick.
const (
	Joins        = 100 // players join, drop, resume and leave
	OwnerUpdates = 200 // each player's timeline releases what is due
	Validation   = 300 // validators run, what passes is committed, and sets step
	SpeedLimit   = 400 // on sync frames, owners' movement is clamped in server time
	RPCs         = 500 // handlers run, unless a later write or destroy by the caller needed one run in Validation
	Gameplay     = 600 // timers, scripts' updates and, by default, a game's systems
	History      = 700 // on sync frames, transforms are recorded for lag compensation
	Replication  = 800 // on sync frames, and early in a slow room, clients are told
)

// Install adds the built-in systems to a room. Package game calls it.
func Install(room *core.Room, schedule *ecs.Schedule) {
	referee := movement.NewReferee(room)
	rpcs := &dispatch{Room: room, referee: referee}
	sight := fog.New(room, referee)
	joins, validation, replication := newJoins(room), newValidation(room, referee, rpcs), newReplication(room, referee, sight)
	room.Survey = replication.survey

	schedule.Add("joins", Joins, joins.run)
	schedule.Add("level", OwnerUpdates, room.RefreshLevel)
	schedule.Add("owner updates", OwnerUpdates, newOwnerUpdates(room, referee))
	schedule.Add("validation", Validation, validation.run)
	if room.Seat.Sets {
		schedule.Add("sets", Validation, newSets(room))
		schedule.Add("members", History-1, newMembers(room))
	}
	schedule.Add("speed limit", SpeedLimit, newSpeedLimit(room, referee))
	schedule.Add("rpcs", RPCs, rpcs.run)
	schedule.Add("forces", History-1, newForces(referee))
	schedule.Add("history", History, room.OnSync(newHistory(room)))
	schedule.Add("sight", Replication, room.OnSync(sight.Look))
	schedule.Add("replication", Replication, replication.run)
	if room.Seat.Extrapolates {
		schedule.Add("extrapolation", Replication, room.OnSync(newSentHistory(room)))
	}

	early := &room.Early.Systems
	early.Add("joins", Joins, joins.run)
	early.Add("level", OwnerUpdates, room.RefreshLevel)
	early.Add("owner updates", OwnerUpdates, newEarlyUpdates(room))
	early.Add("validation", Validation, validation.run)
	early.Add("rpcs", RPCs, rpcs.run)
	early.Add("replication", Replication, replication.syncEarly)
}
