package cluster

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
)

const (
	pingGap   = time.Second
	silence   = 3 * pingGap // after which a subscriber's connection is taken for dead
	redialGap = 500 * time.Millisecond
)

// A message whose call timed out may still be in a socket, for Redis to read
// after later ones. Its number shows that, and it is dropped.
var sendScript = redis.NewScript(`
if tonumber(ARGV[1]) <= tonumber(redis.call('GET', KEYS[1]) or 0) then return 0 end
redis.call('SET', KEYS[1], ARGV[1], 'EX', 600)
return redis.call('PUBLISH', ARGV[2], ARGV[3])`)

// Send passes a message to the topic's subscribers, at most once each.
func (r *store) Send(ctx context.Context, topic string, message []byte) error {
	if exchange.Uses(topic) { // so that neither a game's topics nor other questions hold it up
		if err := r.client.Publish(ctx, r.questions.channel(topic), message).Err(); err != nil {
			return r.explain(err)
		}
		return nil
	}
	select {
	case r.sending <- struct{}{}:
		defer func() { <-r.sending }()
	case <-ctx.Done():
		return ctx.Err()
	}
	r.sent++
	keys := []string{prefix + "sender:" + r.sender}
	if err := sendScript.Run(ctx, r.client, keys, r.sent, r.listener.channel(topic), message).Err(); err != nil {
		return r.explain(err)
	}
	return nil
}

// Subscribe has deliver called with the topic's messages until cancel. Redis
// keeps nothing for a subscriber, so those sent while it reconnects are lost.
func (r *store) Subscribe(topic string, deliver func(message []byte)) (cancel func()) {
	l := r.listener
	if exchange.Uses(topic) {
		l = r.questions
	}
	channel := l.channel(topic)
	cancelHere := l.hub.Subscribe(channel, deliver)
	l.count(channel, 1)
	return sync.OnceFunc(func() {
		cancelHere()
		l.count(channel, -1)
	})
}

// A listener keeps one connection subscribed to the channels that are wanted.
// go-redis's own Subscribe waits for the network, which a room must not.
type listener struct {
	client  *redis.Client
	hub     directory.Hub
	changed chan struct{}
	close   func() // returns when the listener has stopped

	mu     sync.Mutex
	wanted map[string]int // subscribers, by channel
}

func listen(client *redis.Client) *listener {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	l := &listener{client: client, changed: make(chan struct{}, 1), wanted: map[string]int{}}
	l.close = func() {
		cancel()
		running.Wait()
	}
	running.Go(func() {
		for ctx.Err() == nil {
			l.connect(ctx)
			select {
			case <-time.After(redialGap):
			case <-ctx.Done():
			}
		}
	})
	return l
}

// channel names the database, because all of a Redis's databases share its channels.
func (l *listener) channel(topic string) string {
	return fmt.Sprintf("%s%d:%s", prefix, l.client.Options().DB, topic)
}

func (l *listener) count(channel string, change int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.wanted[channel] += change; l.wanted[channel] == 0 {
		delete(l.wanted, channel)
	}
	select {
	case l.changed <- struct{}{}:
	default:
	}
}

// connect listens on one connection until it fails. go-redis's Channel would
// not notice one that has gone silent: it sends pings, but awaits no answer.
func (l *listener) connect(ctx context.Context) {
	pubsub, ended := l.client.Subscribe(ctx), make(chan struct{})
	if pubsub.Ping(ctx) != nil {
		_ = pubsub.Close() // it has failed already
		return
	}
	go func() {
		defer close(ended)
		l.receive(ctx, pubsub)
	}()
	defer func() { _, _ = pubsub.Close(), <-ended }()

	ping := time.NewTicker(pingGap)
	defer ping.Stop()
	subscribed := map[string]int{}
	for err := l.follow(ctx, pubsub, subscribed); err == nil; {
		select {
		case <-l.changed:
			err = l.follow(ctx, pubsub, subscribed)
		case <-ping.C:
			err = pubsub.Ping(ctx)
		case <-ended:
			return
		case <-ctx.Done():
			return
		}
	}
}

// follow brings the connection's subscriptions into line with what is wanted.
func (l *listener) follow(ctx context.Context, pubsub *redis.PubSub, subscribed map[string]int) error {
	l.mu.Lock()
	wanted := maps.Clone(l.wanted)
	l.mu.Unlock()
	// With no channels, Subscribe is an error and Unsubscribe means all.
	if added := missing(wanted, subscribed); len(added) > 0 {
		if err := pubsub.Subscribe(ctx, added...); err != nil {
			return err
		}
	}
	if dropped := missing(subscribed, wanted); len(dropped) > 0 {
		if err := pubsub.Unsubscribe(ctx, dropped...); err != nil {
			return err
		}
	}
	clear(subscribed)
	maps.Copy(subscribed, wanted)
	return nil
}

func missing(these, from map[string]int) (channels []string) {
	for channel := range these {
		if from[channel] == 0 {
			channels = append(channels, channel)
		}
	}
	return channels
}

func (l *listener) receive(ctx context.Context, pubsub *redis.PubSub) {
	for {
		received, err := pubsub.ReceiveTimeout(ctx, silence)
		if err != nil {
			return
		}
		if message, ok := received.(*redis.Message); ok {
			_ = l.hub.Send(ctx, message.Channel, []byte(message.Payload)) // a hub cannot fail
		}
	}
}
