package load

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"github.com/umpire/umpire/bench/internal/workload"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/internal/motion"
	"github.com/umpire/umpire/internal/replica"
	"github.com/umpire/umpire/internal/wire"
)

// What the SDK sends with its default settings.
const (
	drawingDelay = 50 * time.Millisecond
	ackEvery     = 200 * time.Millisecond
)

// A client is cheap. It decodes its first sync, to learn what it moves, and from
// then on only counts and acknowledges. What it sends is what the SDK would.
type client struct {
	socket  *websocket.Conn
	welcome wire.Welcome
	parts   wire.Parts // the reader owns these

	// The sender owns these.
	walker    workload.Walker
	entity    ecs.Entity // zero if it only watches
	epoch     uint32
	update    wire.Packer
	precision motion.Precision
	ackedAt   time.Time

	mu       sync.Mutex // guards the rest
	tick     uint64     // of the last sync
	lastSync time.Time
	traffic  traffic
	tape     [][]byte // every sync, if it is recording
}

// traffic is what clients received while it was being measured.
type traffic struct {
	bytes, syncs int
	gaps         []time.Duration
}

// join returns a client that has its first full state. An empty room is a new one.
func join(ctx context.Context, url string, w workload.Workload, id int, room string, record bool) (*client, error) {
	dialer := websocket.Dialer{Subprotocols: []string{wire.Subprotocol}}
	socket, _, err := dialer.DialContext(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	hello, _ := json.Marshal(wire.Hello{ // plain data, which cannot fail
		Protocol: wire.Version, Room: room, Create: room == "", Options: map[string]string{workload.IDOption: strconv.Itoa(id)},
	})
	if err := socket.WriteMessage(websocket.BinaryMessage, hello); err != nil {
		return nil, err
	}

	c := &client{socket: socket, walker: w.Player(id)}
	for {
		_, msg, err := socket.ReadMessage()
		switch {
		case err != nil:
			return nil, err
		case msg[0] == wire.KindWelcome:
			if err := json.Unmarshal(msg[1:], &c.welcome); err != nil {
				return nil, err
			}
		case msg[0] == wire.KindPart:
			c.parts.Add(msg)
		case msg[0] == wire.KindFullSync:
			msg = c.parts.Finish(msg)
			if record {
				c.tape = [][]byte{msg}
			}
			return c, c.takeControl(msg)
		}
	}
}

func (c *client) newDecoder() *replica.Decoder {
	return replica.NewDecoder(c.welcome.Schema, c.welcome.FramesPerSync)
}

func (c *client) takeControl(fullSync []byte) error {
	decoder := c.newDecoder()
	err := decoder.Decode(fullSync)
	c.tick, c.lastSync, c.update = decoder.Tick, time.Now(), wire.NewPacker(c.welcome.TickRate)
	for _, record := range decoder.Private {
		if record.Tag == wire.TagReset {
			c.entity, c.epoch, c.precision = record.Entity, record.Epoch, decoder.Copy(record.Entity).Track.Precision()
		}
	}
	return err
}

// listen counts messages until the connection ends.
func (c *client) listen() error {
	var buffer bytes.Buffer
	for {
		_, message, err := c.socket.NextReader()
		if err != nil {
			return err
		}
		buffer.Reset()
		if _, err := buffer.ReadFrom(message); err != nil {
			return err
		}
		c.count(buffer.Bytes(), time.Now())
	}
}

func (c *client) count(msg []byte, now time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.traffic.bytes += len(msg)
	if msg[0] == wire.KindPart {
		c.parts.Add(msg)
		return
	}
	msg = c.parts.Finish(msg)
	switch r := wire.NewReader(msg); r.Byte() {
	case wire.KindSync:
		c.tick += workload.FramesPerSync
	case wire.KindFullSync:
		c.tick = r.Uint()
	default:
		return
	}
	c.traffic.syncs++
	c.traffic.gaps, c.lastSync = append(c.traffic.gaps, now.Sub(c.lastSync)), now
	if c.tape != nil {
		c.tape = append(c.tape, bytes.Clone(msg))
	}
}

// drain adds the traffic since the last call to a total.
func (c *client) drain(total *traffic) {
	c.mu.Lock()
	defer c.mu.Unlock()
	total.bytes, total.syncs = total.bytes+c.traffic.bytes, total.syncs+c.traffic.syncs
	total.gaps, c.traffic = append(total.gaps, c.traffic.gaps...), traffic{gaps: c.traffic.gaps[:0]}
}

// send is the client's turn in a period: an update of two steps, or else an occasional ack.
func (c *client) send(walking bool, now time.Time) error {
	if walking = walking && !c.entity.IsZero(); !walking && now.Sub(c.ackedAt) < ackEvery {
		return nil
	}
	c.mu.Lock()
	c.update.Ack(c.tick, max(drawingDelay-now.Sub(c.lastSync), 0))
	c.mu.Unlock()
	c.ackedAt = now
	for step := 0; walking && step < workload.FramesPerSync; step++ {
		var at components.Transform
		c.walker.Step(1.0 / workload.TickRate)
		c.walker.Place(&at)
		format := c.update.MoveFormat(c.precision.Position, c.precision.Rotation)
		move := wire.Op{
			Kind: wire.OpMove, Entity: c.entity, Epoch: c.epoch,
			Has: wire.HasPosition | wire.Width(at.Position) | wire.HasRotation, Position: at.Position, Rotation: at.Rotation,
		}
		c.update.Step([]wire.Sample{{Op: move, Format: format[:]}})
	}
	return c.socket.WriteMessage(websocket.BinaryMessage, c.update.Take())
}

// replay decodes the tape, and returns how many transforms were in view at the mean of its last syncs.
func (c *client) replay(last int) (float64, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	decoder, seen := c.newDecoder(), 0
	last = min(last, len(c.tape))
	for i, msg := range c.tape {
		if err := decoder.Decode(msg); err != nil {
			return 0, fmt.Errorf("a recorded sync is malformed: %w", err)
		}
		if decoder.Mismatch {
			return 0, errors.New("a recorded client's state did not match its checksum")
		}
		for _, held := range decoder.Copies {
			if held.HasTrack && i >= len(c.tape)-last {
				seen++
			}
		}
	}
	return float64(seen) / float64(last), nil
}
