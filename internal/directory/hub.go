package directory

import (
	"context"
	"slices"
	"sync"
)

// A Hub carries topics within one process. Its zero value is ready.
type Hub struct {
	mu     sync.Mutex
	topics map[string][]*func([]byte) // each slice is replaced, never changed, so Send needs no lock to walk it
}

// Send implements [Directory]. It delivers before it returns, and never fails.
func (h *Hub) Send(_ context.Context, topic string, message []byte) error {
	h.mu.Lock()
	subscribers := h.topics[topic]
	h.mu.Unlock()
	message = slices.Clone(message)
	for _, deliver := range subscribers {
		(*deliver)(message)
	}
	return nil
}

// Subscribe implements [Directory].
func (h *Hub) Subscribe(topic string, deliver func([]byte)) (cancel func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.topics == nil {
		h.topics = map[string][]*func([]byte){}
	}
	h.topics[topic] = append(slices.Clip(h.topics[topic]), &deliver)
	return func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.topics[topic] = slices.DeleteFunc(slices.Clone(h.topics[topic]), func(d *func([]byte)) bool { return d == &deliver })
		if len(h.topics[topic]) == 0 {
			delete(h.topics, topic)
		}
	}
}
