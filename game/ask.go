package game

import (
	"encoding/json"

	"github.com/umpire/umpire/internal/exchange"
)

// ask puts a question to the room's server, and is charged like Room.Go.
// Then gets the answer before a later tick, if the room is still open.
func ask[Q, A any](r *Room, method exchange.Method[Q, A], q Q, then func(A, error)) {
	finish := r.chargeWork()
	answered := func(answer []byte, err error) {
		finish(func() { then(method.Decode(answer, err)) })
	}
	question, err := json.Marshal(q)
	if err != nil {
		r.host.Later(func() { answered(nil, err) })
		return
	}
	r.host.Ask(string(method), question, answered)
}
