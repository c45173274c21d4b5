package exchange

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"sync"
	"time"
)

const (
	maxWait   = 30 * time.Second // for another server's answer, whatever the context allows
	resendGap = 500 * time.Millisecond
	// An answer is kept for twice the longest wait, so that no copy of its question is taken for a new one.
	remembered = 2 * maxWait
)

// A Bus carries messages between servers, each at most once. A directory is one.
type Bus interface {
	Send(ctx context.Context, topic string, message []byte) error
	// Subscribe's deliver must not block.
	Subscribe(topic string, deliver func(message []byte)) (cancel func())
}

// A message is a question if it has a Method, and otherwise an answer.
type message struct {
	ID     string
	From   string          `json:",omitempty"`
	Method string          `json:",omitempty"`
	Wait   time.Duration   `json:",omitempty"` // how much longer the asker will
	Body   json.RawMessage `json:",omitempty"`
	Error  *Error          `json:",omitempty"`
	// Heard says, in place of an answer, that the method is running. The question is then repeated with no body.
	Heard bool `json:",omitempty"`
}

func (x *Exchange) send(ctx context.Context, node string, m message) {
	data, _ := json.Marshal(m)             // its Body is JSON already
	_ = x.bus.Send(ctx, topic(node), data) // a loss is made good by asking again
}

const topicPrefix = "node:"

func topic(node string) string { return topicPrefix + node }

// Uses reports whether a topic is the exchange's. Its messages need no order, and players are waiting for them.
func Uses(topic string) bool { return strings.HasPrefix(topic, topicPrefix) }

// askOther repeats a question until it is answered, since the bus may lose either.
func (x *Exchange) askOther(ctx context.Context, node, method string, question []byte) ([]byte, error) {
	if x.bus == nil {
		return nil, ErrNoAnswer
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	deadline, _ := ctx.Deadline()
	id, answered := rand.Text(), make(chan message, 2)
	x.waiting.Store(id, answered)
	defer x.waiting.Delete(id)
	asking, resend := message{ID: id, From: x.node, Method: method, Body: question}, time.After(0)
	for {
		select {
		case <-resend:
			asking.Wait = time.Until(deadline)
			x.send(ctx, node, asking)
			resend = time.After(resendGap)
		case m := <-answered:
			switch {
			case m.Heard:
				asking.Body, asking.Heard = nil, true
			case m.Error != nil:
				return nil, m.Error
			default:
				return m.Body, nil
			}
		case <-ctx.Done():
			return nil, ErrNoAnswer
		}
	}
}

// Start has the exchange hear from other servers. Stop waits for the methods that they are running.
func (x *Exchange) Start() (stop func()) {
	if x.bus == nil {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	l := &listener{exchange: x, answers: map[string]*message{}}
	unsubscribe := x.bus.Subscribe(topic(x.node), func(data []byte) { l.hear(ctx, data) })
	return func() {
		unsubscribe()
		l.mu.Lock()
		cancel()
		l.mu.Unlock()
		l.running.Wait()
	}
}

// A listener takes what other servers send to this one.
type listener struct {
	exchange *Exchange
	running  sync.WaitGroup

	mu      sync.Mutex
	answers map[string]*message // by the question's id; nil while its method runs
}

func (l *listener) hear(ctx context.Context, data []byte) {
	var m message
	if json.Unmarshal(data, &m) != nil {
		return
	}
	if m.Method == "" {
		if answered, ok := l.exchange.waiting.Load(m.ID); ok {
			select {
			case answered.(chan message) <- m:
			default: // the asker will ask again
			}
		}
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	switch answer, seen := l.answers[m.ID]; {
	case ctx.Err() != nil, !seen && m.Heard:
	case !seen:
		l.answers[m.ID] = nil
		l.running.Go(func() { l.serve(ctx, m) })
	case answer != nil:
		l.running.Go(func() { l.exchange.send(ctx, m.From, *answer) })
	case !m.Heard:
		l.running.Go(func() { l.exchange.send(ctx, m.From, message{ID: m.ID, Heard: true}) })
	}
}

func (l *listener) serve(ctx context.Context, question message) {
	ctx, cancel := context.WithTimeout(ctx, question.Wait)
	defer cancel()
	answer := message{ID: question.ID}
	answer.Body, answer.Error = l.exchange.answer(ctx, question.Method, question.Body)
	l.mu.Lock()
	l.answers[answer.ID] = &answer
	l.mu.Unlock()
	time.AfterFunc(remembered, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.answers, answer.ID)
	})
	l.exchange.send(ctx, question.From, answer)
}
