package bot

import (
	"time"

	"github.com/umpire/umpire/internal/wire"
)

// Ping measures the time until the room answers, which it does with its next sync. The room
// answers only the newest ping, so wait for one before making another.
func (c *Conn) Ping() *Reply[time.Duration] {
	if !c.Joined() {
		return &Reply[time.Duration]{Done: true, Err: c.ended}
	}
	reply, sent := &Reply[time.Duration]{}, time.Now()
	op := wire.Op{Kind: wire.OpPing}
	c.calls.add(&op, func(_ []byte, err error) { reply.Done, reply.Value, reply.Err = true, time.Since(sent), err })
	c.send(op.Append(nil))
	return reply
}
