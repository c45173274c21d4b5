package gametest

import "github.com/umpire/umpire/internal/wire"

// A Hostile is a client under an attacker's control. The bot goes on playing, but what it
// sends passes through Rewrite and may be held back, and anything else can be sent beside it.
type Hostile struct {
	*Client
	// Rewrite, if set, replaces each op that the bot sends with any number of ops.
	Rewrite func(Op) []Op

	holding bool
	held    [][]Op // whole updates
}

// Hostile puts the client under the test's control for good, across reconnects.
// Until the result is used, the client stays honest. Later calls return the same one.
func (c *Client) Hostile() *Hostile {
	if c.hostile == nil {
		c.hostile = &Hostile{Client: c}
	}
	return c.hostile
}

// OnlyAcks is a Rewrite that keeps the link live, and leaves all else to Send.
func OnlyAcks(op Op) []Op {
	if _, ok := op.(Ack); ok {
		return []Op{op}
	}
	return nil
}

// Send sends ops as one update, which Rewrite does not see. Called from
// Rewrite, it goes ahead of the update that is being rewritten.
func (h *Hostile) Send(ops ...Op) {
	h.stage.t.Helper()
	switch {
	case len(ops) == 0:
	case h.holding:
		h.held = append(h.held, append([]Op(nil), ops...))
	default:
		var update []byte
		for _, op := range ops {
			long := op.toWire(h.Client)
			if long.Kind == wire.OpCall {
				h.controls.NoteCall(long.Number, long.Index)
			}
			update = long.Append(update)
		}
		h.SendRaw(update)
	}
}

// Hold keeps back all updates until Release, as a lag switch does. The server's messages still arrive.
func (h *Hostile) Hold() { h.holding = true }

// Release sends what was held, in order, and ends the hold.
func (h *Hostile) Release() {
	h.stage.t.Helper()
	held := h.held
	h.holding, h.held = false, nil
	for _, ops := range held {
		h.Send(ops...)
	}
}

// intercept takes one of the bot's updates in place of the link.
func (h *Hostile) intercept(update []wire.Op) {
	var forged []Op
	for _, long := range update {
		if op := h.typed(long); h.Rewrite == nil {
			forged = append(forged, op)
		} else {
			forged = append(forged, h.Rewrite(op)...)
		}
	}
	h.Send(forged...)
}
