package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/ticket"
	"github.com/umpire/umpire/internal/wire"
)

// with returns a turn that acts on a record's JSON.
func with[T any](r record, act func(T)) (func(), error) {
	var value T
	err := json.Unmarshal(r.data, &value)
	return func() { act(value) }, err
}

// prepare reads a record, and returns what runs the game's code for it, or nil.
func (p *Replay) prepare(r record) (act func(), err error) {
	room, span := p.Room, time.Duration(r.number)
	switch {
	case r.op == opNote:
		p.note(string(r.data))
		return nil, nil
	case r.op == opOpen && !p.opened:
		p.opened = true
		return func() { p.Room = p.kind.Open(p.config) }, nil
	case room == nil:
		return nil, errors.New("something is done to the room before it opens")
	}
	switch r.op {
	case opStep:
		return room.Step, nil
	case opWake:
		return room.Wake, nil
	case opStir:
		return room.Stir, nil
	case opJoin:
		link := p.outside.newLink()
		return with(r, func(kept join) {
			j := p.join(kept)
			j.Conn, j.Watcher = link, host.Unwatched{Conn: link}
			room.Join(j)
		})
	case opKick:
		return with(r, func(e ending) { room.Kick(e.Key, e.why()) })
	case opReserve:
		return with(r, p.reserve)
	case opUnreserve:
		return func() { room.Unreserve(string(r.data)) }, nil
	case opSend:
		return with(r, p.send)
	case opDrain:
		return func() { room.Drain(span) }, nil
	case opSkip:
		return func() { room.Skip(span) }, nil
	case opLate:
		return func() { room.Late(span) }, nil
	case opSaved:
		return with(r, func(n news) {
			n.SaveNews.Game, n.SaveNews.Lent = n.Game.saves(), n.Lent.loan()
			room.Saved(n.SaveNews)
		})
	case opLoan:
		return with(r, func(l loan) { p.outside.lend(l.loan()) })
	case opNotify:
		return with(r, func(n wire.Notice) { room.Notify(n) })
	case opMail:
		return with(r, func(m result) { room.Mail(m.Name, []byte(m.Data)) })
	case opLater:
		return func() { p.outside.answer(r, result{}) }, nil
	case opOutcome, opAnswer:
		return with(r, func(got result) {
			if got.Name != "" {
				p.note(fmt.Sprintf("Room.Go went on with %s, which the replay leaves out: use a game.Task", got.Name))
			}
			p.outside.answer(r, got)
		})
	case opMessage:
		return func() { p.outside.deliver(r) }, nil
	case opPosted:
		p.note(fmt.Sprintf("Room.Post ran %s, which the replay leaves out: use a game.Task", r.data))
		return nil, nil
	case opClose:
		return with(r, func(e ending) { room.Close(e.why()) })
	case opPause:
		return room.Pause, nil
	case opUnpause:
		return room.Unpause, nil
	case opSnapshot:
		return func() { _, _ = room.Snapshot(r.number == 1) }, nil // for whatever the game's hook does
	case opAbandon:
		return with(r, func(e ending) { room.Abandon(e.why()) })
	case opDigest:
		return nil, p.judgeDigest(r)
	case opCut:
		return nil, p.judgeCut(r)
	case opPanic:
		p.recordedPanic = &r.number
		return nil, nil
	}
	return nil, fmt.Errorf("a record of kind %d is out of place", r.op)
}

func (p *Replay) join(kept join) host.Join {
	return host.Join{
		Key: kept.Key, User: string(kept.User), FormerUsers: kept.FormerUsers, Options: kept.Options, Claims: p.claims(kept.Claims),
		Address: kept.Address, Saves: kept.Saves.saves(), Data: kept.Data.values(), From: kept.From, Progress: kept.Progress, Pace: host.Pace{Wait: kept.Wait},
		Resuming: kept.Resuming, Guest: kept.Guest, Spectator: kept.Spectator, Bot: kept.Bot, Opener: kept.Opener, Matched: kept.Matched,
	}
}

func (p *Replay) claims(kept map[string]json.RawMessage) map[string]any {
	if kept == nil {
		return nil
	}
	claims := map[string]any{}
	for name, data := range kept {
		var one ticket.Claims
		if err := json.Unmarshal(data, &one); err != nil {
			p.note(fmt.Sprintf("this program cannot read the claim %.64q: gob.Register its type", name))
			continue
		}
		claims[name] = one[name]
	}
	return claims
}

func (p *Replay) reserve(kept reserve) {
	request := host.Reserve{IgnoreLock: kept.IgnoreLock, Matched: kept.Matched, Done: func(*host.CloseError) {}}
	for _, seat := range kept.Seats {
		request.Seats = append(request.Seats, p.join(seat))
	}
	p.Room.Reserve(request)
}

func (p *Replay) send(keys []string) {
	request := host.Send{Done: func(error) {}}
	for _, key := range keys {
		request.Seats = append(request.Seats, host.Booking{From: &host.Origin{Key: key}})
	}
	p.Room.Send(request)
}
