package game

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/umpire/umpire/internal/wire"
)

// maxTopicMessage bounds an encoded message, in bytes.
const maxTopicMessage = 64 << 10

// A Topic carries messages of type M between rooms of any type, on this server
// and on those that share its directory: global chat, say, or a lobby's news.
// Clients never see it, so it has no place in a [Schema]. M is any value that a
// Schema could hold.
//
// Each subscriber gets a message at most once, and one room's messages in order.
// Nothing is stored or sent again. A room misses what was published before it
// subscribed, what arrives while 1,024 messages wait for its next tick, and what
// other servers publish while the directory is out of reach. A room of
// gametest.Open hears only itself, and those of gametest.Serve hear each other.
type Topic[M any] struct {
	name    string
	channel string // the name and the type, so that servers whose types differ do not hear each other
	kind    *wire.Type
}

// NewTopic declares a topic.
func NewTopic[M any](name string) *Topic[M] {
	kind := declare[M](events, name).message.Args
	shape, _ := json.Marshal(kind) // plain data, which cannot fail
	return &Topic[M]{name: name, channel: fmt.Sprintf("%s:%.8x", name, sha256.Sum256(shape)), kind: kind}
}

// Publish sends a copy of the message to every subscriber, including any in
// this room. It never waits. It fails for a message over 64 KiB, and when 1,024
// messages already wait for a room on this server or for the directory; the other rooms still get it.
//
// A player who causes too many messages has their calls refused: see Limits.EventBytesPerSecond.
// In their timers, OnStart, AfterWrite and validators of moves and inputs, Publish may then send
// nothing and return an [Error] with the code "busy". It never does so in what follows [Room.Go].
func (t *Topic[M]) Publish(r *Room, message M) error {
	data := wire.Encode(nil, t.kind, &message)
	if len(data) > maxTopicMessage {
		return fmt.Errorf("a message on the topic %q has %d bytes, and may have %d", t.name, len(data), maxTopicMessage)
	}
	if err := r.chargePublish(len(data)); err != nil {
		return err
	}
	if err := r.host.Topics.Publish(t.channel, data); err != nil {
		return fmt.Errorf("a message on the topic %q did not reach every room: %w", t.name, err)
	}
	return nil
}

// Subscribe runs f with each message, on the room's goroutine between ticks,
// for as long as the target's scope lasts.
func (t *Topic[M]) Subscribe(target Target, f func(M)) {
	s := target.scope()
	if s.detached {
		return
	}
	s.room.subscribed[t.name]++
	s.OnDetach(func() { s.room.subscribed[t.name]-- })
	s.OnDetach(s.room.host.Topics.Subscribe(t.channel, func(data []byte) {
		if s.detached {
			return
		}
		var message M
		if err := t.kind.Decode(data, &message, nil); err != nil {
			s.room.Log().Warn("dropped a malformed message", "topic", t.name, "error", err)
			return
		}
		f(message)
	}))
}
