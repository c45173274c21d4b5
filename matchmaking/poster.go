package matchmaking

import (
	"time"

	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/queue"
)

// postGap bounds how often players can make a room post.
const postGap = 100 * time.Millisecond

// ask puts a question to the room's server.
func ask[Q, A any](r *game.Room, method exchange.Method[Q, A], q Q, then func(A, error)) {
	games.Ask(r, string(method), q, func(answer []byte, err error) { then(method.Decode(answer, err)) })
}

// after is a timer that also runs while the room is paused. It never runs once the server drains.
func after(r *game.Room, d time.Duration, f func()) {
	ask(r, queue.Wait, d, func(_ struct{}, err error) {
		if err == nil {
			f()
		}
	})
}

// A poster keeps a room's server told of the room's tickets in one queue, and hears what becomes of them.
type poster struct {
	room  *game.Room              `snapshot:"-"`
	id    string                  `snapshot:"-"`
	rules queue.Rules             `snapshot:"-"`
	list  func() []queue.Ticket   `snapshot:"-"`
	hear  func(queue.News, error) `snapshot:"-"`

	listen  bool // even with no tickets
	changed bool // since the last post
	serial  uint64
	next    time.Duration
}

// update runs on each tick, so that no post is charged to a player's call.
func (p *poster) update() {
	if !p.changed || p.room.Now() < p.next {
		return
	}
	p.serial++
	p.changed, p.next = false, p.room.Now()+postGap
	tickets := p.list() // which may set listen
	post := queue.Post{Poster: p.id, Serial: p.serial, Rules: p.rules, Tickets: tickets, Listen: p.listen}
	ask(p.room, queue.PostTickets, post, func(news queue.News, err error) {
		if post.Serial == p.serial && err == nil && (post.Listen || len(post.Tickets) > 0) {
			p.changed = true
		}
		p.hear(news, err)
	})
}

// withdraw takes down the tickets of a room that is closing, which would otherwise stand for a few seconds.
func (p *poster) withdraw() {
	if p.serial > 0 {
		p.serial++
		ask(p.room, queue.PostTickets, queue.Post{Poster: p.id, Serial: p.serial, Rules: p.rules}, func(queue.News, error) {})
	}
}
