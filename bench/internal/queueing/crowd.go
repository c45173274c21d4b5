package queueing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/umpire/umpire/bot"
	"github.com/umpire/umpire/matchmaking"
)

// A group is a party, or one player who waits in a lobby.
type group struct {
	users   []string
	ratings []float64
	region  string
	// stays sends it back from its match to sit idle, where a ticket that was left behind would match it again.
	stays bool

	// What became of it:
	failedJoins int
	cutOff      int           // times that the killed node took its link
	waited      time.Duration // until it played
	lost        error         // why it never did
}

// newGroups makes players, of whom 57% come alone, 29% in twos and 14% in threes, on average.
func newGroups(seed uint64, players int) (groups []*group) {
	r := rand.New(rand.NewPCG(seed, 0))
	for n := 0; n < players; {
		g := &group{region: []string{"eu", "eu", "us", "us", "asia"}[r.IntN(5)], stays: r.IntN(10) == 0}
		skill := 25 + 6*r.NormFloat64()
		for range min([]int{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3}[r.IntN(16)], players-n) {
			g.users, g.ratings = append(g.users, fmt.Sprint("player", n)), append(g.ratings, skill+r.NormFloat64())
			n++
		}
		groups = append(groups, g)
	}
	return groups
}

// A crowd is all the groups at play.
type crowd struct {
	urls func() []string // of the nodes that are alive
	// killed reports whether a client that ended with an error was on the killed node, or had given up its seat for one there.
	killed  func(room string, err error) bool
	joining chan struct{} // bounds the joins that are under way
	begin   chan struct{} // closed when the searches start
	playing func(players int)
}

const maxFailedJoins = 10

var errCutOff = errors.New("its server was killed")

// play takes a group to a match. If the killed node had it, its search is lost, and it starts again, as
// its players would have to: a page does not search by itself.
func (c *crowd) play(ctx context.Context, g *group, seated func()) {
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var began time.Time
	for {
		a := &attempt{crowd: c, group: g, played: make(chan error, len(g.users))}
		try, stop := context.WithCancel(ctx)
		err := a.join(try)
		if err != nil && ctx.Err() == nil && g.failedJoins < maxFailedJoins { // as when its party was made on the killed node
			g.failedJoins++
			stop()
			a.members.Wait()
			time.Sleep(time.Second)
			continue
		}
		seated()
		if err == nil {
			<-c.begin
			if began.IsZero() {
				began = time.Now()
				time.AfterFunc(searchTime, giveUp)
			}
			err = a.result()
		}
		if err == nil {
			g.waited = time.Since(began)
			c.playing(len(g.users))
			if g.stays {
				time.Sleep(idleTime)
			}
		}
		stop()
		a.members.Wait()
		if !errors.Is(err, errCutOff) {
			g.lost = err
			return
		}
		g.cutOff++
	}
}

// An attempt is one visit of a group's.
type attempt struct {
	*crowd
	*group
	members sync.WaitGroup
	played  chan error // one for each member
}

func (a *attempt) join(ctx context.Context) error {
	a.joining <- struct{}{}
	defer func() { <-a.joining }()
	options := bot.Options{Type: "lobby"}
	if len(a.users) > 1 {
		options = bot.Options{Type: "party", Create: true}
	}
	complete := make(chan struct{})
	for i, user := range a.users {
		options.Token, options.Options = user, map[string]string{"mu": strconv.FormatFloat(a.ratings[i], 'g', -1, 64)}
		urls := a.urls()
		conn, err := bot.Dial(ctx, urls[rand.N(len(urls))], options)
		if err != nil {
			return fmt.Errorf("it could not join: %w", err)
		}
		options = bot.Options{Invite: conn.Invite()}
		a.members.Go(func() {
			defer conn.Leave()
			a.played <- a.follow(ctx, conn, i == 0, complete)
			_ = conn.Run(ctx) // it has had its say
		})
	}
	close(complete)
	return nil
}

// result waits for every member. One's broken link explains what the others then saw.
func (a *attempt) result() (err error) {
	for range a.users {
		next := <-a.played
		if errors.Is(next, errCutOff) {
			return next
		}
		err = cmp.Or(err, next)
	}
	return err
}

// follow plays one member until their match has started.
func (a *attempt) follow(ctx context.Context, conn *bot.Conn, leads bool, complete <-chan struct{}) error {
	var find *bot.Reply[struct{}]
	var progress matchmaking.SearchProgress
	err := conn.Until(ctx, func() bool {
		if !conn.Joined() {
			return false
		}
		if conn.RoomType() == "match" {
			return bot.Get(conn.Room(), started)
		}
		if leads && find == nil && !slices.ContainsFunc([]<-chan struct{}{complete, a.begin}, open) {
			find = bot.Call(conn.Room(), matchmaking.Find, matchmaking.SearchRequest{Properties: []matchmaking.PropertyChoice{{Name: "region", Value: a.region}}})
		}
		progress = bot.Get(conn.Me(), matchmaking.Progress)
		return progress.State == matchmaking.Idle && progress.Code != ""
	})
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("it was still in a %s after %v, and %q", conn.RoomType(), searchTime, progress.State)
	case err != nil && a.killed(conn.RoomID(), err):
		return errCutOff
	case err != nil:
		return fmt.Errorf("it lost its %s: %w", conn.RoomType(), err)
	case conn.RoomType() != "match":
		return fmt.Errorf("its search ended with %q: %s", progress.Code, progress.Message)
	}
	return nil
}

func open(c <-chan struct{}) bool {
	select {
	case <-c:
		return false
	default:
		return true
	}
}
