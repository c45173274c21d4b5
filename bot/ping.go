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
	if c.calls == nil {
		c.calls = map[uint64]func([]byte, error){}
	}
	c.callID++
	c.calls[c.callID] = func(_ []byte, err error) { reply.Done, reply.Value, reply.Err = true, time.Since(sent), err }
	c.send((&wire.Op{Kind: wire.OpPing, Number: c.callID}).Append(nil))
	return reply
}
