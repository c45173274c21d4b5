package replay

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"

	"github.com/umpire/umpire/internal/host"
)

var errUnpublished = errors.New("it failed when it was recorded")

// outside is the world as a replayed room finds it. It answers from the recording, and does nothing.
//
// A room whose code has changed may ask for other things than were recorded. It then
// gets what there is, in order, so that a test can play a recording past a fix.
type outside struct {
	*watched
	turn  uint64
	after uint64 // for the next record
	links []*laidLink

	seeds, publishes, admissions answers

	asked       map[op]uint64 // how many calls of each kind the room has made
	waiting     map[call]func(result)
	subscribers map[uint64]func([]byte)
	borrow      func(*host.Loan)
}

type call struct {
	op     op
	number uint64
}

// answers are the news that one of a room's questions will get.
type answers struct {
	laid []answer
	next int
}

type answer struct {
	turn, after uint64
	data        []byte
}

func (a *answers) take(turn uint64) (data []byte, news bool) {
	if a.next == len(a.laid) {
		return nil, false
	}
	first := &a.laid[a.next]
	if first.turn == turn && first.after > 0 {
		first.after--
		return nil, false
	}
	data = first.data
	*first = answer{}
	a.next++
	if a.next == len(a.laid) {
		a.laid, a.next = a.laid[:0], 0
	}
	return data, true
}

func (o *outside) connect(c *host.Config, w *watched, ledger bool) {
	*o = outside{watched: w, asked: map[op]uint64{}, waiting: map[call]func(result){}, subscribers: map[uint64]func([]byte){}}
	c.Recorder, c.Topics = o, o
	c.Post, c.Mail = func(func()) {}, func(string, []byte) {} // the recording has what was posted
	c.Later = func(f func()) { o.await(opLater, func(result) { f() }) }
	c.Go = func(_ func() host.Outcome, then func(host.Outcome)) {
		o.await(opOutcome, func(r result) { then(host.Outcome{Data: []byte(r.Data), Err: r.Err.err()}) })
	}
	c.Ask = func(_ string, _ []byte, then func([]byte, error)) {
		o.await(opAnswer, func(r result) { then([]byte(r.Data), r.Err.err()) })
	}
	if ledger {
		c.Ledger = o
	}
}

func (o *outside) await(kind op, then func(result)) {
	o.asked[kind]++
	o.waiting[call{kind, o.asked[kind]}] = then
}

func (o *outside) answer(r record, with result) {
	if then := o.waiting[call{r.op, r.number}]; then != nil {
		delete(o.waiting, call{r.op, r.number})
		then(with)
	}
}

func (o *outside) beginTurn() { o.turn++ }

// lay puts out an answer for this turn.
func (o *outside) lay(r record) error {
	var to *answers
	switch r.op {
	case opAfter:
		o.after = r.number
		return nil
	case opSeed:
		to = &o.seeds
	case opUnpublished:
		to = &o.publishes
	case opAdmitted:
		to = &o.admissions
	case opReceived, opClosed, opUnsent:
		if r.number >= uint64(len(o.links)) {
			return fmt.Errorf("link %d has not joined", r.number)
		}
		to = &o.links[r.number].answers[r.op-opReceived]
	default:
		return fmt.Errorf("a record is of the unknown kind %d", r.op)
	}
	to.laid, o.after = append(to.laid, answer{o.turn, o.after, r.data}), 0
	return nil
}

func (*outside) Keep(string)             {}
func (*outside) Mask(data []byte) []byte { return data }

// Seed gives a generator that the recorded room did not have a fixed state, so that two replays are alike.
func (o *outside) Seed(source *rand.ChaCha8) {
	state, _ := o.seeds.take(o.turn)
	if source.UnmarshalBinary(state) != nil {
		source.Seed([32]byte{})
	}
	o.sources = append(o.sources, source)
}

func (o *outside) Admits(verdict bool) bool {
	_, admitted := o.admissions.take(o.turn)
	return verdict || admitted
}

func (o *outside) Publish(string, []byte) error {
	if _, failed := o.publishes.take(o.turn); failed {
		return errUnpublished
	}
	return nil
}

func (o *outside) Subscribe(_ string, deliver func([]byte)) (cancel func()) {
	o.asked[opMessage]++
	number := o.asked[opMessage]
	o.subscribers[number] = deliver
	return func() { delete(o.subscribers, number) }
}

func (o *outside) deliver(r record) {
	if deliver := o.subscribers[r.number]; deliver != nil {
		deliver(r.data)
	}
}

func (o *outside) Record(entry host.SaveEntry) {
	if entry.Borrow != nil {
		o.borrow = entry.Borrow
	}
}

func (o *outside) lend(l *host.Loan) {
	if borrow := o.borrow; borrow != nil {
		o.borrow = nil
		borrow(l)
	}
}

// A laidLink is a host.Conn that tells what a real one told.
type laidLink struct {
	outside      *outside
	answers      [3]answers // of opReceived, opClosed and opUnsent
	code, unsent int
	closed       bool
}

func (o *outside) newLink() *laidLink {
	l := &laidLink{outside: o}
	o.links = append(o.links, l)
	return l
}

func (l *laidLink) take(o op) ([]byte, bool) { return l.answers[o-opReceived].take(l.outside.turn) }

func (l *laidLink) Receive() ([]byte, bool) { return l.take(opReceived) }

func (l *laidLink) Closed() (code int, closed bool) {
	if data, news := l.take(opClosed); news {
		l.code, l.closed = numberIn(data), true
	}
	return l.code, l.closed
}

func (l *laidLink) Unsent() int {
	if data, news := l.take(opUnsent); news {
		l.unsent = numberIn(data)
	}
	return l.unsent
}

func numberIn(data []byte) int {
	n, _ := binary.Uvarint(data)
	return int(n)
}

func (*laidLink) Send([]byte)       {}
func (*laidLink) SendPart([]byte)   {}
func (*laidLink) Close(int, string) {}
