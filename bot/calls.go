package bot

import (
	"errors"
	"slices"

	"github.com/umpire/umpire/internal/wire"
)

// calls are a client's calls and pings that have no answer yet.
type calls struct {
	waiting []waitingCall // oldest first
	last    uint64        // id
}

type waitingCall struct {
	op   wire.Op
	done func(result []byte, err error)
}

// add gives an op the next id, and waits for its answer.
func (c *calls) add(op *wire.Op, done func([]byte, error)) {
	c.last++
	op.Number = c.last
	c.waiting = append(c.waiting, waitingCall{*op, done})
}

func (c *calls) answer(id uint64, result []byte, err error) {
	if i := slices.IndexFunc(c.waiting, func(w waitingCall) bool { return w.op.Number == id }); i >= 0 {
		done := c.waiting[i].done
		c.waiting = slices.Delete(c.waiting, i, i+1)
		done(result, err)
	}
}

// fail ends the wait for pings, which belong to one connection, and if final for calls too.
func (c *calls) fail(err error, final bool) {
	for _, w := range slices.Clone(c.waiting) {
		if final || w.op.Kind == wire.OpPing {
			c.answer(w.op.Number, nil, err)
		}
	}
}

// passing reports whether an error leaves the seat to be resumed. One that is no verdict of the server's does.
func passing(err error) bool {
	verdict, ok := errors.AsType[*Error](err)
	return !ok || verdict.Code == "lost" || verdict.Code == "timeout" || verdict.Code == "unavailable"
}

// repeatCalls opens a new connection with the calls that its first sync does not answer. The server skips those that have run.
func (c *Client) repeatCalls() {
	for _, w := range c.calls.waiting {
		answers := func(r wire.Private) bool {
			return (r.Tag == wire.TagReply || r.Tag == wire.TagFailure) && r.Number == w.op.Number
		}
		if !slices.ContainsFunc(c.decoder.Private, answers) {
			c.act(w.op)
		}
	}
}

// progress is what a resuming client tells the server.
func (c *Client) progress() wire.Progress {
	if c.applied.Mark() == 0 {
		return wire.Progress{}
	}
	return wire.Progress{Tick: c.applied.Tick, Early: c.applied.Early, NextCall: c.calls.last + 1}
}
