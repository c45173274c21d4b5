package game

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/core"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/savedata"
	"github.com/umpire/umpire/internal/seat"
	"github.com/umpire/umpire/internal/snapshot"
	"github.com/umpire/umpire/internal/wire"
)

type savedSeat struct {
	snapshot.Identity
	core.SavedPlayer
	Vacated bool // only the Key, User, Spectator and Entity are kept
	Left    bool // it is vacated, and OnLeave has run

	Events     []savedEvent
	Replies    []savedReply
	Unanswered []uint64 // calls whose handler had yet to reply
	Suspicion  float64
	SuspectAt  time.Duration
	Quotas     []savedQuota
	Saves      map[string]scratchSave
	Seat       seat.Saved
	Viewer     replica.SavedViewer
}

type savedApplicant struct {
	snapshot.Identity
	Admitted bool
}

// A savedEvent has its value by name, so that a build with another schema or protocol can send it.
type savedEvent struct {
	Name   string
	Entity ecs.Entity
	Mark   wire.Mark
	Value  snapshot.Value
	Data   []byte // in place of a Value that the wire's decoder refuses, such as a NaN
}

// A savedReply is as the wire has it. A page that has to reload for another schema has no use for it.
type savedReply struct {
	Call      uint64
	Mark      wire.Mark
	Failed    bool
	Code      string
	ForPlayer bool
	Data      []byte
}

// A scratchSave is a save that no store has: a bot's, or that of a room with no name.
type scratchSave struct {
	Version int
	JSON    []byte
}

func saveScratch(slots []saveSlot) (map[string]scratchSave, error) {
	saved := map[string]scratchSave{}
	for _, slot := range slots {
		if !slot.scratch || slot.value == nil {
			continue
		}
		data, err := savedata.Encode(slot.value)
		if err != nil {
			return nil, fmt.Errorf("a snapshot cannot hold %s: %w", &slot, err)
		}
		saved[slot.Name] = scratchSave{slot.Version, data}
	}
	return saved, nil
}

func loadScratch(slots []saveSlot, kind host.SaveKind, saved map[string]scratchSave) error {
	for i := range slots {
		slot := &slots[i]
		was, found := saved[slot.Name]
		if !found || !slot.scratch || slot.Kind != kind {
			continue
		}
		data, err := slot.Load(was.Version, was.JSON)
		if err != nil {
			return fmt.Errorf("%s: %w", slot, err)
		}
		slot.data = data
		slot.open()
	}
	return nil
}

// identity leaves out credentials, since a snapshot may go into a recording.
func (a *Applicant) identity(key string) snapshot.Identity {
	claims, options := maps.Clone(a.Claims), maps.Clone(a.Options)
	secret := func(name, text string) bool {
		return slices.Contains(a.secret, name) || text != "" && host.SecretName(name) || host.SecretText(text)
	}
	maps.DeleteFunc(options, secret)
	maps.DeleteFunc(claims, func(name string, value any) bool {
		text, _ := value.(string)
		return secret(name, text)
	})
	return snapshot.Identity{
		Key: key, User: a.User, FormerUsers: a.FormerUsers, Guest: a.guest, Spectator: a.Spectator, Bot: a.Bot, Reserved: a.Reserved,
		Address: a.address, Claims: claims, Options: options, Data: a.data, Secret: a.secret,
	}
}

func (r *Room) saveSeats(s *roomState, how extent) error {
	seats, spawned := how != withoutSeats, r.spawned()
	for _, p := range r.players {
		if !seats && !p.Bot {
			who := snapshot.Identity{Key: p.core.Key, User: p.User, Spectator: p.Spectator}
			s.Seats = append(s.Seats, savedSeat{Identity: who, SavedPlayer: core.SavedPlayer{Entity: p.Entity()}, Vacated: true})
			continue
		}
		saves, err := saveScratch(p.saves)
		if err != nil {
			return err
		}
		saved := savedSeat{
			Identity: p.identity(p.core.Key), SavedPlayer: p.core.Save(), Suspicion: p.suspicion.score, SuspectAt: p.suspicion.at,
			Saves: saves, Seat: p.core.Seat.Save(), Viewer: r.core.Encoder.SaveViewer(p.core.Viewer),
		}
		if how == outcomeOnly {
			saved.Seat, saved.Viewer = seat.Saved{Events: saved.Seat.Events, Replies: saved.Seat.Replies}, replica.SavedViewer{Groups: saved.Viewer.Groups}
		} else {
			saved.Quotas = p.caller.save(spawned)
		}
		if p.Bot { // it starts as a new client, which is owed nothing
			saved.Seat.Synced, saved.Viewer.Sightings = false, nil
		} else {
			r.saveMail(p, &saved)
		}
		s.Seats = append(s.Seats, saved)
	}
	for i := 0; seats && i < len(r.expected); i++ {
		held := r.expected[i]
		s.Expected = append(s.Expected, savedApplicant{held.applicant.identity(held.key), held.admitted})
	}
	return nil
}

func (r *Room) saveMail(p *Player, saved *savedSeat) {
	for _, owed := range saved.Seat.Events {
		kind := r.contract.Events[owed.Index]
		value := reflect.New(kind.Args.GoType()).Interface()
		event := savedEvent{Name: kind.Name, Entity: owed.Entity, Mark: owed.Mark, Value: snapshot.Of(value)}
		if snapshot.Check(kind.Args.GoType()) != nil || kind.Args.Decode(owed.Data, value, nil) != nil {
			event.Value, event.Data = snapshot.Value{}, append([]byte{}, owed.Data...)
		}
		saved.Events = append(saved.Events, event)
	}
	for _, owed := range saved.Seat.Replies {
		saved.Replies = append(saved.Replies, savedReply{owed.Number, owed.Mark, owed.Tag == wire.TagFailure, owed.Code, owed.ForPlayer, owed.Data})
	}
	saved.Unanswered = p.core.Seat.DelayedAnswers()
	for _, call := range p.unanswered {
		if call.caller == p.core.Caller && call.id != 0 {
			saved.Unanswered = append(saved.Unanswered, call.id)
		}
	}
}

// seatAgain makes the players. Those who have no seat now are among them, until the game has heard of it.
func (r *Room) seatAgain(x *restoration) error {
	for i := range x.Seats {
		saved := &x.Seats[i]
		if e := saved.Entity; !r.World().Alive(e) || e == r.entity || r.core.Player(e) != nil {
			return fmt.Errorf("it has a player whose entity, %v, is missing or another's", e)
		}
		j, given := saved.Join(), x.given.Seats[saved.Key]
		if given.Claims != nil {
			j.Claims = given.Claims
		}
		if given.Options != nil {
			j.Options = given.Options
		}
		seated := &core.Player{Key: j.Key, Entity: saved.Entity, Watcher: given.Watcher, Status: wire.PlayerSlot{Spectator: j.Spectator, Bot: j.Bot}}
		if given.Watcher == nil {
			seated.Watcher = host.Unwatched{}
		}
		r.core.SeatPlayer(seated, host.Pace{})
		p := &Player{
			Applicant: r.applicant(j), room: r, core: seated, suspicion: suspicion{saved.Suspicion, saved.SuspectAt},
			saves: r.saves.seat(host.Join{Key: j.Key, User: j.User, Saves: given.Saves, Bot: given.Saves == nil}),
		}
		p.Reserved = saved.Reserved
		r.seated[saved.Entity], r.players = p, append(r.players, p)
		if err := loadScratch(p.saves, host.AccountSave, saved.Saves); err != nil {
			return err
		}
	}
	for _, held := range x.Expected {
		a := r.applicant(held.Join())
		a.Reserved = true
		r.expected = append(r.expected, expected{held.Key, &a, held.Admitted})
	}
	return nil
}

// gone reports whether a player has no seat now.
func (x *restoration) gone(saved *savedSeat) bool {
	_, kept := x.given.Seats[saved.Key]
	return saved.Vacated || !kept && !saved.Bot
}

// dismissGone removes the players who have no seat now, as leaving would.
func (r *Room) dismissGone(x *restoration) {
	for _, saved := range x.Seats {
		if !x.gone(&saved) {
			continue
		}
		p := r.Player(saved.Entity)
		p.left, p.core.Status.Connected = true, false
		p.core.Seat.End(host.ErrNoSeat.Code, host.ErrNoSeat.Reason)
		r.players = slices.DeleteFunc(slices.Clone(r.players), func(other *Player) bool { return other == p })
		if gone := r.snapshots.gone; gone != nil && !saved.Left {
			gone(p)
		}
		p.core.Gone = true
		r.core.Dispossess(p.core)
		r.core.RemovePlayer(p.core)
		r.World().Despawn(p.Entity())
	}
}

// loadSeats gives the players' new seats what they had.
func (r *Room) loadSeats(x *restoration) error {
	for i := range x.Seats {
		saved := &x.Seats[i]
		p := r.core.Player(saved.Entity)
		if saved.Vacated {
			continue
		}
		r.loadMail(x, saved)
		r.playerOf(p).caller.load(r, saved.Quotas)
		r.core.LoadPlayer(p, saved.SavedPlayer)
		p.KeptUntil = r.Now() + x.given.Grace
		p.Seat.Load(saved.Seat, r.Now(), x.sameSchema)
		r.core.Encoder.LoadView(p.Viewer, saved.Viewer)
		for _, call := range saved.Unanswered {
			p.Fail(call, "interrupted", "the server restarted before the call was answered")
		}
	}
	var cooldowns map[ecs.Entity][]savedDues
	if err := x.Cooldowns.Decode(&cooldowns, r.findPlayer); err != nil {
		return err
	}
	for e, all := range cooldowns {
		for _, was := range all {
			if r.World().Alive(e) {
				d := r.On(e).duesOf(meterKey{was.RPC, was.Rule, was.Nth})
				maps.Copy(d.byCaller, was.Due)
				d.last, d.lastDue = &meter{caller: was.LastCaller}, was.LastDue
			}
		}
	}
	return nil
}

// loadMail encodes what a seat is owed for this build. An event that it no longer has, or cannot read, is a gap.
func (r *Room) loadMail(x *restoration, saved *savedSeat) {
	for _, event := range saved.Events {
		index := wire.Named(r.contract.Events, event.Name)
		if index < 0 {
			continue
		}
		data, err := event.encode(r.contract.Events[index].Args, x.sameSchema)
		if err != nil {
			r.Log().Warn("an event that a player was owed is lost", "event", event.Name, "error", err)
			saved.Seat.EventsLost = true
			continue
		}
		record := wire.Private{Tag: wire.TagEvent, Entity: event.Entity, Index: uint32(index), Data: data}
		saved.Seat.Events = append(saved.Seat.Events, seat.Owed{Private: record, Mark: event.Mark})
	}
	for _, reply := range saved.Replies {
		record := wire.Private{Tag: wire.TagReply, Number: reply.Call, Code: reply.Code, ForPlayer: reply.ForPlayer, Data: reply.Data}
		if reply.Failed {
			record.Tag = wire.TagFailure
		} else if !x.sameSchema {
			record = wire.Private{Tag: wire.TagFailure, Number: reply.Call, Code: "interrupted", Data: []byte("the call ran, and its answer is for another build")}
		}
		saved.Seat.Replies = append(saved.Seat.Replies, seat.Owed{Private: record, Mark: reply.Mark})
	}
}

func (e *savedEvent) encode(t *wire.Type, sameSchema bool) ([]byte, error) {
	switch {
	case e.Data != nil && sameSchema:
		return e.Data, nil
	case e.Data != nil:
		return nil, errors.New("its value is one that only the old schema can carry")
	}
	value := reflect.New(t.GoType())
	if err := e.Value.Decode(value.Interface(), nil); err != nil {
		return nil, err
	}
	return t.Append(nil, value.Elem()), nil
}

func (internals) Reseat(r *Room, key string, conn host.Conn) (string, ecs.Entity, bool) {
	i := slices.IndexFunc(r.core.Players, func(p *core.Player) bool {
		return p.Status.Bot && !p.Seat.Ended() && (p.Key == key || key == "" && !p.Seat.Connected())
	})
	if i < 0 || !r.reseating {
		return "", ecs.Entity{}, false
	}
	p := r.core.Players[i]
	p.Seat.Rewind(wire.Progress{})
	p.Seat.Connect(conn, callbacks{r}.Welcome(p, host.Join{}), r.Now())
	p.Status.Connected, p.Watcher = true, host.Unwatched{Conn: conn}
	p.Connection++
	p.Caller++
	return p.Key, p.Entity, true
}
