package runner

import (
	"fmt"

	"github.com/umpire/umpire/internal/core"
)

// A Broker carries topics' messages between rooms. Neither method blocks.
type Broker interface {
	// Publish keeps the message, and fails if it knows that a subscriber will miss it.
	Publish(topic string, message []byte) error
	// Subscribe has deliver called with each message, on any goroutine, until cancel.
	Subscribe(topic string, deliver func(message []byte) error) (cancel func())
}

// A topic is a room's one subscription to a name, which its subscribers share.
// So a message waits in the inbox once, however many will hear it.
type topic struct {
	subscribers core.List[subscriber]
	count       int
	cancel      func()
}

type subscriber struct {
	after   uint64 // the serial of the last message that came before it
	deliver func([]byte)
}

// topics is a room as host.Topics.
type topics struct{ room *Room }

func (t topics) Publish(name string, message []byte) error {
	return t.room.publish(name, message)
}

func (t topics) Subscribe(name string, deliver func([]byte)) (cancel func()) {
	r := t.room
	shared := r.topics[name]
	if shared == nil {
		shared = &topic{cancel: r.config.Broker.Subscribe(name, func(data []byte) error {
			if !r.inbox.putMessage(name, data) {
				return fmt.Errorf("%d messages are waiting for room %s", maxMessages, r.config.Room.ID)
			}
			r.Nudge()
			return nil
		})}
		r.topics[name] = shared
	}
	remove := shared.subscribers.Add(0, subscriber{r.inbox.newestMessage(), deliver})
	shared.count++
	return func() {
		remove()
		shared.count--
		if shared.count == 0 {
			shared.cancel()
			delete(r.topics, name)
		}
	}
}

func (r *Room) deliver(m message) {
	shared := r.topics[m.topic]
	if shared == nil {
		return
	}
	for s := range shared.subscribers.All() {
		if m.serial > s.after {
			s.deliver(m.data)
		}
	}
}

// leaveTopics ends the subscriptions that a panic kept the game from ending.
func (r *Room) leaveTopics() {
	for _, shared := range r.topics {
		shared.cancel()
	}
	clear(r.topics)
}
