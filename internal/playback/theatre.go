package playback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/umpire/umpire/internal/address"
	"github.com/umpire/umpire/internal/fault"
	"github.com/umpire/umpire/internal/host"
	"github.com/umpire/umpire/internal/limits"
	"github.com/umpire/umpire/internal/wire"
	"github.com/umpire/umpire/net"
)

const (
	// The share of one core that a watcher may use, and of all cores that a server's watchers may.
	watcherShare, serverShare = 0.1, 0.25
	// burst is how much work either may save up.
	burst = time.Second
	// However little they take, syncs are charged so that they come at most maxSpeed times as fast as they were played, and a seek is charged seekCost.
	maxSpeed = 32
	seekCost = 10 * time.Millisecond

	// maxUnsent is the backlog, in bytes, at which a client gets no more until it has read some.
	maxUnsent = 256 << 10
	drainGap  = 20 * time.Millisecond
	// pollGap is the longest time between two looks at the link, and at bans.
	pollGap = time.Second
	// maxIdle is how long a client that asks for nothing keeps its place.
	maxIdle = 15 * time.Minute
)

var (
	errFull    = host.Plain(wire.CloseFull, "too many are watching replays; try again later")
	errIdle    = host.Plain(wire.CloseTimeout, "the replay was paused for too long")
	errCue     = host.Errorf(wire.CloseProtocol, "a client that watches a replay sends only cues, as JSON")
	errDamaged = host.Plain(wire.CloseUnavailable, "the replay cannot be read")
)

// Config is what a theatre needs of its server.
type Config struct {
	Library Library
	Local   Local
	URL     string // the server's public one, if it is in a cluster
	Limits  limits.Limits
	Log     *slog.Logger
}

// A Theatre shows a server's replays, and keeps them from taking what its rooms need. It is safe for concurrent use.
type Theatre struct {
	Config
	places    chan struct{}
	byAddress *limits.Quota
	shared    allowance
}

// NewTheatre returns one that nobody is watching in.
func NewTheatre(config Config) *Theatre {
	most := config.Limits.Watchers
	return &Theatre{
		Config: config, places: make(chan struct{}, most),
		byAddress: config.Limits.Quota("replays", min(max(most/4, 1), config.Limits.PerAddress)),
		shared:    newAllowance(serverShare * float64(runtime.GOMAXPROCS(0))),
	}
}

// Enter takes a place for a client, until leave.
func (t *Theatre) Enter(client address.Client) (leave func(), err error) {
	if err := t.byAddress.Take(client); err != nil {
		return nil, err
	}
	select {
	case t.places <- struct{}{}:
	default:
		t.byAddress.Give(client)
		return nil, errFull
	}
	return sync.OnceFunc(func() {
		<-t.places
		t.byAddress.Give(client)
	}), nil
}

// An allowance is a share of a core's time.
type allowance struct{ microseconds *rate.Limiter }

func newAllowance(cores float64) allowance {
	return allowance{rate.NewLimiter(rate.Limit(cores*1e6), int(burst.Microseconds()))}
}

// charge takes work that has been done, and returns how long to rest for it.
func (a allowance) charge(work time.Duration) time.Duration {
	return a.microseconds.ReserveN(time.Now(), int(min(work, burst).Microseconds())).Delay()
}

// pause reports false if the context ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// A Watcher is a client that has a place and may watch.
type Watcher struct {
	Socket *net.Socket
	Kind   *host.Type
	Terms  Terms
	Banned func() error // which must not wait
}

// Show plays a part to a client until either ends, or ctx does. It closes the socket and the showing.
func (t *Theatre) Show(ctx context.Context, showing *Showing, w Watcher) {
	defer showing.Close()
	arrived := make(chan struct{}, 1)
	s := &screening{Theatre: t, Watcher: w, own: newAllowance(watcherShare), arrived: arrived}
	s.poller.OnArrival = func() {
		select {
		case arrived <- struct{}{}:
		default:
		}
	}
	s.poller.Add(w.Socket)
	defer s.poller.Close()
	if err := s.run(ctx, showing); err != nil {
		t.Explain(err).Close(w.Socket)
	}
}

// Explain returns what a client is told of an error, and logs one that is about a file.
func (t *Theatre) Explain(err error) *host.CloseError {
	if why, ok := errors.AsType[*host.CloseError](err); ok {
		return why
	}
	t.Log.Warn("a replay cannot be shown", "error", err)
	return errDamaged
}

// A screening is one watcher's time in the theatre.
type screening struct {
	*Theatre
	Watcher
	poller  net.Poller
	arrived <-chan struct{}
	stream  *Stream
	own     allowance
	cuedAt  time.Time
	restEnd time.Time
}

func (s *screening) run(ctx context.Context, showing *Showing) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // a file must not end the server's matches
			fault.Log(s.Log, "a replay panicked", fmt.Sprint(cause))
			err = errDamaged
		}
	}()
	s.cuedAt = time.Now()
	if s.stream, err = NewStream(showing.Recording, s.Kind, s.Terms); err != nil {
		return err
	}
	if err := s.stream.Begin(s.URL, s.Limits.OfRoom(), s.send); err != nil {
		return err
	}
	s.charge(s.cuedAt, seekCost)
	for {
		if err := s.listen(); err != nil {
			return err
		}
		if _, closed := s.Socket.Closed(); closed {
			return nil
		}
		wait, err := s.work()
		if err != nil {
			return err
		}
		s.poller.Flush()
		select {
		case <-s.arrived:
		case <-time.After(min(wait, pollGap)):
		case <-ctx.Done():
			return host.ErrShutdown
		}
	}
}

// listen takes the client's cues, and returns why it may watch no longer.
func (s *screening) listen() error {
	s.poller.Poll()
	for message, ok := s.Socket.Receive(); ok; message, ok = s.Socket.Receive() {
		var cue wire.Cue
		if json.Unmarshal(message, &cue) != nil {
			return errCue
		}
		s.stream.Cue(cue)
		s.cuedAt = time.Now()
	}
	if time.Since(s.cuedAt) > maxIdle {
		return errIdle
	}
	return s.Banned()
}

// work does some of what the client has asked for, and returns how long to wait before doing more.
func (s *screening) work() (wait time.Duration, err error) {
	const batch = 32 // steps between two looks for a newer cue
	for range batch {
		began := time.Now()
		if began.Before(s.restEnd) {
			return s.restEnd.Sub(began), nil
		}
		if s.Socket.Unsent() > maxUnsent {
			return drainGap, nil
		}
		did, err := s.stream.Step(s.send)
		switch {
		case err != nil || did == Nothing:
			return pollGap, err
		case did == Sought:
			s.charge(began, seekCost)
		default:
			r := s.stream.recording
			s.charge(began, time.Duration(float64(r.Time(uint64(r.FramesPerSync)))*watcherShare/maxSpeed))
		}
	}
	return 0, nil
}

// charge pays for the work since a time, which counts against the watcher as least or more.
func (s *screening) charge(began time.Time, least time.Duration) {
	took := time.Since(began)
	s.restEnd = time.Now().Add(max(s.own.charge(max(took, least)), s.shared.charge(took)))
}

func (s *screening) send(message []byte) {
	if message[0] != wire.KindSync && message[0] != wire.KindFullSync {
		s.Socket.Send(message)
		return
	}
	for part := range wire.Split(message) {
		if part[0] == wire.KindPart {
			s.Socket.SendPart(part)
		} else {
			s.Socket.Send(part)
		}
	}
}
