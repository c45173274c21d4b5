package game

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/props"
)

// This file is what gametest.CheckSnapshots needs of a room.

func (internals) Rehearse(r *Room, given *host.Restore, why *host.CloseError) error {
	x, err := r.readSnapshot(given)
	if err != nil {
		return err
	}
	for _, p := range r.players {
		p.core.Seat.HangUp(why)
		p.core.Caller++ // an answer that comes late finds nobody
		p.unanswered, p.caller = nil, caller{}
	}
	for _, learned := range r.costs {
		*learned = costs{}
	}
	old, names := r.referee(), r.systems.Names()
	r.core.Renew()
	r.core.Tick = x.Tick
	r.systems = ecs.Schedule{}
	r.install()
	for _, name := range names {
		if added, found := r.addedSystems[name]; found {
			r.systems.Add(name, added.order, added.run)
		}
	}
	r.standOn(r.level)
	r.core.Load(&x.Tables)
	old.EachSimulation(func(e ecs.Entity, sim core.Simulation) {
		body := sim.Body()
		position, rotation := *body.Position, *body.Rotation
		r.core.Drivers.Drive(e, sim)
		*body.Position, *body.Rotation = position, rotation
	})
	r.dues = core.NewTable[map[meterKey]*dues](r.World())
	for _, handlers := range r.core.Handlers.Values() {
		for _, h := range handlers.RPCs {
			h.Forget()
		}
	}
	if err := r.loadSeats(x); err != nil {
		return err
	}
	r.reseating = true
	return r.finishRestore(x)
}

func (internals) Outcome(r *Room) ([]byte, error) { return r.encode(outcomeOnly) }

// forgetTurns leaves only when each timer is due.
func forgetTurns(saved map[ecs.Entity][]savedTimer) {
	for _, timers := range saved {
		for i := range timers {
			timers[i].Turn = 0
		}
		slices.SortStableFunc(timers, func(a, b savedTimer) int { return cmp.Compare(a.Due, b.Due) })
	}
}

func (internals) Wiring(r *Room) (all []host.Wire) {
	known := places{}
	add := func(e ecs.Entity, count int, code, format string, args ...any) {
		for range count {
			all = append(all, host.Wire{Entity: e, What: fmt.Sprintf(format, args...), Code: code})
		}
	}
	r.World().Each(func(e ecs.Entity) {
		r.wiringOf(e, func(count int, format string, args ...any) { add(e, count, "", format, args...) })
	})
	for _, t := range r.liveTimers() {
		add(t.scope.entity, 1, known.of(t.source), "a timer that is due in %v", (t.due - r.Now()).Round(timerSlack*1000))
	}
	for u := range r.updates.All() {
		add(u.entity, 1, known.of(u.run), "an OnUpdate of order %d", u.order)
	}
	for _, name := range r.systems.Names() {
		if life := r.systemScopes[name]; life != nil {
			add(life.entity, 1, "", "the system %q", name)
		}
	}
	if r.sensor != nil {
		for _, v := range r.sensor.Save() {
			add(v.Entity, 1, "", "a volume")
		}
	}
	h := &r.hooks
	for _, hook := range []struct {
		name string
		list interface{ Len() int }
	}{
		{"OnAdmit", &h.admit}, {"OnJoin", &h.join}, {"OnDrop", &h.drop}, {"OnResume", &h.resume}, {"OnLeave", &h.leave}, {"OnStall", &h.stall},
		{"OnRecover", &h.recover}, {"OnNoShow", &h.noShow}, {"OnRefusal", &h.refusal}, {"OnDrain", &h.drain},
	} {
		add(r.entity, hook.list.Len(), "", "an %s hook", hook.name)
	}
	for _, name := range slices.Sorted(maps.Keys(h.mail)) {
		add(r.entity, h.mail[name].Len(), "", "an OnPost hook of the task %q", name)
	}
	for _, name := range slices.Sorted(maps.Keys(r.subscribed)) {
		add(r.entity, r.subscribed[name], "", "a subscription to the topic %q", name)
	}
	return all
}

func (r *Room) wiringOf(e ecs.Entity, add func(count int, format string, args ...any)) {
	for _, pointer := range r.World().Components(e) {
		t := reflect.TypeOf(pointer).Elem()
		carried := slices.ContainsFunc(r.snapshots.components, func(c *carrier) bool { return c.newest == t })
		if properties, ok := pointer.(*components.Properties); ok {
			for key := range (*props.Table)(properties).All() {
				add(1, "the property %q (game.CarryProp lists one that the Schema does not)", key)
			}
		} else if carried {
			add(1, "the component %v", t)
		} else {
			add(1, "the component %v (game.Carry lists one that the Schema does not)", t)
		}
	}
	if h := r.core.Handlers.Get(e); h != nil {
		for _, index := range slices.Sorted(maps.Keys(h.RPCs)) {
			add(1, "a handler of %q", r.contract.RPCs[index].Name)
		}
		add(h.Moves.Len(), "a validator of moves")
		add(h.Properties.Len(), "a validator of properties")
		add(h.AfterWrite.Len(), "an AfterWrite rule")
	}
	if list := r.kept.Get(e); list != nil {
		for _, k := range *list {
			add(1, "the kept variable %q", k.name)
		}
	}
	if motion := r.core.Motions.Get(e); motion != nil {
		add(motion.Freezes, "a freeze")
	}
	if r.core.Drivers.Drives(e) {
		add(1, "an input that drives it")
	}
	if r.core.Member(e) != nil {
		add(1, "a place in a set")
	}
}
