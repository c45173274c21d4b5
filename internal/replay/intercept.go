package replay

import (
	"encoding/binary"
	"fmt"
	"path"
	"reflect"
	"runtime"
	"time"

	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/wire"
)

// recorded is a room whose controls are logged. What it does not override only reads the room.
type recorded struct {
	host.Room
	log   *Recorder
	links uint64
}

func (r *recorded) Step() {
	r.log.begin(opStep, 0, nil)
	r.Room.Step()
	if status := r.Status(); status.Closed == nil && !status.Over { // or else a loan may be using the world
		r.log.stepped()
	}
}

func (r *recorded) Wake() {
	r.log.begin(opWake, 0, nil)
	r.Room.Wake()
}

func (r *recorded) Stir() {
	r.log.begin(opStir, 0, nil)
	r.Room.Stir()
}

func (r *recorded) Join(j host.Join) {
	r.log.begin(opJoin, 0, encode(r.log.secrets.join(j)))
	j.Conn, j.Watcher = &loggedLink{Conn: j.Conn, log: r.log, number: r.links}, kickWatcher{j.Watcher, r.log}
	r.links++
	r.Room.Join(j)
}

func (r *recorded) Kick(key string, why *host.CloseError) {
	r.log.begin(opKick, 0, endingOf(key, why))
	r.Room.Kick(key, why)
}

func (r *recorded) Reserve(request host.Reserve) {
	kept := reserve{IgnoreLock: request.IgnoreLock, Matched: request.Matched}
	for _, j := range request.Seats {
		kept.Seats = append(kept.Seats, r.log.secrets.join(j))
	}
	r.log.begin(opReserve, 0, encode(kept))
	r.Room.Reserve(request)
}

func (r *recorded) Unreserve(key string) {
	r.log.begin(opUnreserve, 0, []byte(key))
	r.Room.Unreserve(key)
}

// Send keeps only who is to go. The rest goes into a question, whose answer is logged.
func (r *recorded) Send(s host.Send) {
	var keys []string
	for _, seat := range s.Seats {
		keys = append(keys, seat.From.Key)
	}
	r.log.begin(opSend, 0, encode(keys))
	r.Room.Send(s)
}

func (r *recorded) Drain(left time.Duration) {
	r.log.begin(opDrain, uint64(left), nil)
	r.Room.Drain(left)
}

func (r *recorded) Skip(d time.Duration) {
	r.log.begin(opSkip, uint64(d), nil)
	r.Room.Skip(d)
}

func (r *recorded) Late(d time.Duration) {
	r.log.begin(opLate, uint64(d), nil)
	r.Room.Late(d)
}

func (r *recorded) Saved(n host.SaveNews) {
	r.log.begin(opSaved, 0, encode(news{n, convert[string](n.Game), loanOf(n.Lent)}))
	r.Room.Saved(n)
}

func (r *recorded) Notify(notice wire.Notice) {
	r.log.begin(opNotify, 0, encode(notice))
	r.Room.Notify(notice)
}

func (r *recorded) Mail(task string, data []byte) {
	r.log.begin(opMail, 0, encode(result{Name: task, Data: string(data)}))
	r.Room.Mail(task, data)
}

func (r *recorded) Close(why *host.CloseError) {
	r.log.begin(opClose, 0, endingOf("", why))
	r.Room.Close(why)
}

func (r *recorded) Pause() {
	r.log.begin(opPause, 0, nil)
	r.Room.Pause()
}

func (r *recorded) Unpause() {
	r.log.begin(opUnpause, 0, nil)
	r.Room.Unpause()
}

func (r *recorded) Snapshot(seats bool) ([]byte, error) {
	r.log.begin(opSnapshot, flag(seats), nil)
	return r.Room.Snapshot(seats)
}

func (r *recorded) Abandon(why *host.CloseError) {
	r.log.begin(opAbandon, 0, endingOf("", why))
	r.Room.Abandon(why)
}

// intercept returns a config whose callbacks are logged as they run. The room's calls of
// each kind are numbered from 1, so that a replay can tell which of them one answers.
func (r *Recorder) intercept(real host.Config) host.Config {
	var laters, works, questions uint64
	c := real
	c.Recorder, c.Restore = r, r.watchRestored(real.Restore)
	c.Post = func(f func()) {
		if f != nil {
			real.Post(func() {
				r.begin(opPosted, 0, []byte(nameOf(f)))
				f()
			})
		}
	}
	c.Later = func(f func()) {
		laters++
		number := laters
		real.Later(func() {
			r.begin(opLater, number, nil)
			f()
		})
	}
	c.Go = func(work func() host.Outcome, then func(host.Outcome)) {
		works++
		number := works
		real.Go(work, func(o host.Outcome) {
			r.begin(opOutcome, number, encode(result{Name: nameOf(o.Run), Data: string(o.Data), Err: failureOf(o.Err)}))
			then(o)
		})
	}
	c.Ask = func(method string, question []byte, then func([]byte, error)) {
		questions++
		number := questions
		real.Ask(method, question, func(answer []byte, err error) {
			r.begin(opAnswer, number, encode(result{Data: string(r.secrets.answer(method, answer)), Err: failureOf(err)}))
			then(answer, err)
		})
	}
	c.Topics = &loggedTopics{real: real.Topics, log: r}
	if real.Ledger != nil {
		c.Ledger = loggedLedger{real.Ledger, r}
	}
	return c
}

// nameOf returns a function's name and where it is, or "" for nil.
func nameOf(f func()) string {
	if f == nil {
		return ""
	}
	function := runtime.FuncForPC(reflect.ValueOf(f).Pointer())
	file, line := function.FileLine(function.Entry())
	return fmt.Sprintf("%s (%s:%d)", path.Base(function.Name()), path.Base(file), line)
}

type loggedTopics struct {
	real          host.Topics
	log           *Recorder
	subscriptions uint64
}

func (t *loggedTopics) Publish(topic string, message []byte) error {
	err := t.real.Publish(topic, message)
	switch {
	case t.log.closed: // it is a loan's, on another goroutine
	case err != nil:
		t.log.news(&t.log.publishes, opUnpublished, 0, nil)
	default:
		t.log.noNews(&t.log.publishes)
	}
	return err
}

func (t *loggedTopics) Subscribe(topic string, deliver func([]byte)) (cancel func()) {
	t.subscriptions++
	number := t.subscriptions
	return t.real.Subscribe(topic, func(message []byte) {
		t.log.begin(opMessage, number, message)
		deliver(message)
	})
}

type loggedLedger struct {
	host.Ledger
	log *Recorder
}

func (l loggedLedger) Record(entry host.SaveEntry) {
	r := l.log
	if entry.Closed && !r.closed {
		r.closed = true
	}
	if borrow := entry.Borrow; borrow != nil {
		entry.Borrow = func(lent *host.Loan) {
			r.last.Lock()
			defer r.last.Unlock()
			if !r.closed {
				r.begin(opLoan, 0, encode(loanOf(lent)))
			}
			borrow(lent)
		}
	}
	l.Ledger.Record(entry)
}

type loggedLink struct {
	host.Conn
	log    *Recorder
	number uint64
	unsent int
	closed bool

	receives, closes, unsents asking
}

func (l *loggedLink) Receive() ([]byte, bool) {
	msg, ok := l.Conn.Receive()
	if ok {
		l.log.news(&l.receives, opReceived, l.number, msg)
	} else {
		l.log.noNews(&l.receives)
	}
	return msg, ok
}

func (l *loggedLink) Closed() (code int, closed bool) {
	code, closed = l.Conn.Closed()
	if closed && !l.closed {
		l.closed = true
		l.tell(&l.closes, opClosed, code)
	} else {
		l.log.noNews(&l.closes)
	}
	return code, closed
}

// Unsent rounds down to a multiple of Limits.ReplyBytes, which is all that a room compares it with, so that it seldom changes.
func (l *loggedLink) Unsent() int {
	unsent := l.Conn.Unsent()
	unsent -= unsent % l.log.replyBytes
	if unsent != l.unsent {
		l.unsent = unsent
		l.tell(&l.unsents, opUnsent, unsent)
	} else {
		l.log.noNews(&l.unsents)
	}
	return unsent
}

func (l *loggedLink) tell(a *asking, o op, n int) {
	var data [binary.MaxVarintLen64]byte
	l.log.news(a, o, l.number, binary.AppendUvarint(data[:0], uint64(n)))
}

// A kickWatcher has the last minutes kept when its player is kicked or banned.
type kickWatcher struct {
	host.Watcher
	log *Recorder
}

func (w kickWatcher) Left(why *host.CloseError) {
	switch why.Code {
	case wire.CloseKicked:
		w.log.Keep("a kick")
	case wire.CloseBanned:
		w.log.Keep("a ban")
	}
	w.Watcher.Left(why)
}

func (w kickWatcher) Ban(reason string, duration time.Duration) {
	w.log.Keep("a ban")
	w.Watcher.Ban(reason, duration)
}
