package umpire

import (
	"bytes"
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/directory"
)

const (
	relayBacklog = 1024    // messages waiting for a shared directory; later ones reach only this server
	maxUnheard   = 1024    // messages waiting for a room's next tick; it misses later ones
	gameTopics   = "game:" // keeps a game's topics apart from the server's own
)

// A relay carries topics' messages. This server's subscribers get them
// directly, so they go on working while a shared directory is away.
type relay struct {
	here   directory.Hub
	shared directory.Directory // nil on a lone server
	sender []byte              // starts each shared message, so that this server can skip its own
	queue  chan relayed
	log    *slog.Logger
	warn   rate.Sometimes
}

type relayed struct {
	topic   string
	message []byte
}

func newRelay(node string, shared directory.Directory, log *slog.Logger) *relay {
	return &relay{
		shared: shared, sender: []byte(node), log: log,
		queue: make(chan relayed, relayBacklog), warn: rate.Sometimes{Interval: 10 * time.Second},
	}
}

// send does not block, and does not keep the message.
func (r *relay) send(topic string, message []byte) {
	_ = r.here.Send(context.Background(), topic, message) // a hub cannot fail
	if r.shared == nil {
		return
	}
	select {
	case r.queue <- relayed{topic, append(bytes.Clone(r.sender), message...)}:
	default:
		r.lost(topic, "too many are waiting for the directory")
	}
}

func (r *relay) lost(topic string, cause any) {
	r.warn.Do(func() { r.log.Warn("a topic's messages are being lost", "topic", topic, "cause", cause) })
}

// subscribe has deliver called with every message. It must not block.
func (r *relay) subscribe(topic string, deliver func([]byte)) (cancel func()) {
	cancelHere, cancelOthers := r.here.Subscribe(topic, deliver), r.subscribeToOthers(topic, deliver)
	return func() { cancelHere(); cancelOthers() }
}

func (r *relay) subscribeToOthers(topic string, deliver func([]byte)) (cancel func()) {
	if r.shared == nil {
		return func() {}
	}
	return r.shared.Subscribe(topic, func(message []byte) {
		if len(message) >= len(r.sender) && !bytes.HasPrefix(message, r.sender) {
			deliver(message[len(r.sender):]) // every node's id is as long
		}
	})
}

// Publish implements host.Topics.
func (r *room) Publish(topic string, message []byte) { r.server.relay.send(gameTopics+topic, message) }

// Subscribe implements host.Topics.
func (r *room) Subscribe(topic string, deliver func([]byte)) func() {
	cancel := r.server.relay.subscribe(gameTopics+topic, func(message []byte) {
		if r.inbox.unheard.Add(1) > maxUnheard {
			r.inbox.unheard.Add(-1)
			r.server.relay.lost(topic, "too many are waiting for room "+r.id)
			return
		}
		r.post(func() {
			r.inbox.unheard.Add(-1)
			deliver(message)
		})
	})
	r.topics[&cancel] = struct{}{}
	return func() {
		delete(r.topics, &cancel)
		cancel()
	}
}

func (r *relay) run(ctx context.Context) {
	for {
		select {
		case m := <-r.queue:
			ctx, cancel := context.WithTimeout(ctx, directoryTimeout)
			if err := r.shared.Send(ctx, m.topic, m.message); err != nil {
				r.lost(m.topic, err)
			}
			cancel()
		case <-ctx.Done():
			return
		}
	}
}
