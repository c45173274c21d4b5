package queue

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/umpire/umpire/internal/directory"
	"github.com/umpire/umpire/internal/exchange"
	"github.com/umpire/umpire/internal/host"
)

var duel = Rules{Name: "duel", Room: "match", Teams: 2, TeamSize: 1, Spread: 3, Widen: 0.5}

// A cluster is services on a bus that a test can break. The first node has the lowest id.
type cluster struct {
	t     *testing.T
	ctx   context.Context
	bus   directory.Memory
	nodes []*node

	mu       sync.Mutex // guards the rest, and the nodes' settings
	loses    func(from, to, message string) bool
	onOpen   func(by *node) error
	plans    map[string]Plan      // by room
	outcomes map[string][]Outcome // by ticket
	posted   map[string]bool
}

type node struct {
	*Service
	cluster  *cluster
	self     directory.Node
	exchange *exchange.Exchange
	alone    bool // it finds no other node in the directory
}

func (n *node) Node() directory.Node {
	n.cluster.mu.Lock()
	defer n.cluster.mu.Unlock()
	return n.self
}

func (n *node) Nodes(context.Context) (nodes []directory.Node, complete bool) {
	n.cluster.mu.Lock()
	defer n.cluster.mu.Unlock()
	for _, other := range n.cluster.nodes {
		if !n.alone {
			nodes = append(nodes, other.self)
		}
	}
	return nodes, !n.alone
}

func (n *node) Send(ctx context.Context, topic string, message []byte) error {
	c := n.cluster
	c.mu.Lock()
	lost := c.loses != nil && c.loses(n.self.ID, strings.TrimPrefix(topic, "node:"), string(message))
	c.mu.Unlock()
	if lost {
		return nil
	}
	return c.bus.Send(ctx, topic, message)
}

func (n *node) Subscribe(topic string, deliver func([]byte)) func() {
	return n.cluster.bus.Subscribe(topic, deliver)
}

func (n *node) open(_ context.Context, order host.Order) (host.Booked, error) {
	c := n.cluster
	c.mu.Lock()
	hook := c.onOpen
	c.mu.Unlock()
	if hook != nil {
		if err := hook(n); err != nil {
			return host.Booked{}, err
		}
	}
	var plan Plan
	err := json.Unmarshal(order.To.Params[host.PlanParam], &plan)
	c.mu.Lock()
	defer c.mu.Unlock()
	id := fmt.Sprint("room", len(c.plans))
	c.plans[id] = plan
	return host.Booked{Node: n.self.ID, ID: id}, err
}

// inCluster runs a test on nodes a, b and so on, one for each build.
func inCluster(t *testing.T, builds string, test func(*cluster)) {
	synctest.Test(t, func(t *testing.T) {
		c := &cluster{t: t, ctx: t.Context(), plans: map[string]Plan{}, outcomes: map[string][]Outcome{}, posted: map[string]bool{}}
		for i, build := range builds {
			n := &node{cluster: c, self: directory.Node{ID: string(rune('a' + i)), Ready: true, Types: map[string]string{"match": string(build)}}}
			n.exchange = exchange.New(n.self.ID, n)
			n.Service = New(Config{Exchange: n.exchange, Directory: n, Log: slog.New(slog.DiscardHandler)})
			host.Book.Serve(n.exchange, n.open)
			c.nodes = append(c.nodes, n)
			t.Cleanup(n.exchange.Start())
			go n.Run(c.ctx)
		}
		test(c)
		t.Cleanup(func() { time.Sleep(time.Minute) }) // for a hook that sleeps
	})
}

func (c *cluster) set(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *cluster) cutOff(id string) {
	c.set(func() { c.loses = func(from, to, _ string) bool { return from == id || to == id } })
}

// post plays a room that keeps a ticket up until it is cancelled, even after its outcome, so that a second would show.
func (c *cluster) post(on int, rules Rules, t Ticket) {
	if t.Users == nil {
		t.Users = []string{t.ID}
	}
	c.set(func() { c.posted[t.ID] = true })
	go func() {
		for serial, up := uint64(1), true; up && c.ctx.Err() == nil; serial++ {
			post := Post{Poster: t.ID, Serial: serial, Rules: rules}
			c.set(func() { up = c.posted[t.ID] })
			if up {
				post.Tickets = []Ticket{t}
			}
			news, _ := PostTickets.Ask(c.ctx, c.nodes[on].exchange, c.nodes[on].self.ID, post)
			c.set(func() { c.outcomes[t.ID] = append(c.outcomes[t.ID], news.Outcomes...) })
		}
	}()
}

func (c *cluster) cancel(id string) { c.set(func() { c.posted[id] = false }) }

// expect waits, and then compares the tickets that were offered each room, and those that failed.
func (c *cluster) expect(wait time.Duration, want ...string) {
	c.t.Helper()
	time.Sleep(wait)
	synctest.Wait()
	c.mu.Lock()
	defer c.mu.Unlock()
	var got []string
	rooms := map[string][]string{}
	for ticket, outcomes := range c.outcomes {
		for _, o := range outcomes {
			if o.Offer != nil {
				rooms[o.Offer.Room] = append(rooms[o.Offer.Room], ticket)
			} else {
				got = append(got, ticket+": "+o.Failure.Code)
			}
		}
	}
	for _, tickets := range rooms {
		got = append(got, strings.Join(slices.Sorted(slices.Values(tickets)), " "))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		c.t.Fatalf("got %q, want %q", got, want)
	}
}

func TestTicketsOnTwoNodesMeetOnceTheirSpreadAllows(t *testing.T) {
	inCluster(t, "111", func(c *cluster) {
		c.post(1, duel, Ticket{ID: "ann", Rating: 20})
		c.post(2, duel, Ticket{ID: "bob", Rating: 28})
		c.expect(9900 * time.Millisecond)
		if q := c.nodes[1].Figures().ByName["duel"]; q.Waiting != 1 || q.LongestSeconds != 9.9 {
			t.Errorf("while waiting: %+v", q)
		}
		c.expect(400*time.Millisecond, "ann bob")
		if q := c.nodes[1].Figures().ByName["duel"]; q.Waiting != 0 || q.Matched != 1 || q.WaitSeconds < 10 || c.nodes[0].Figures().ByName["duel"].Matches != 1 {
			t.Errorf("once matched: %+v", q)
		}
	})
}

func TestTheFrontOfTheQueueChoosesFirst(t *testing.T) {
	inCluster(t, "1", func(c *cluster) {
		c.post(0, duel, Ticket{ID: "old", Rating: 10, Waited: 20 * time.Second})
		c.post(0, duel, Ticket{ID: "new", Rating: 20})
		c.post(0, duel, Ticket{ID: "front", Rating: 22, Front: true})
		c.expect(time.Second, "front new")
	})
}

func TestAnotherNodeTakesOverFromAMatchmakerThatDiesWithClaimsInHand(t *testing.T) {
	inCluster(t, "111", func(c *cluster) {
		c.onOpen = func(by *node) error {
			if by == c.nodes[0] {
				c.cutOff("a")
			}
			return nil
		}
		c.post(1, duel, Ticket{ID: "ann"})
		c.post(2, duel, Ticket{ID: "bob"})
		c.expect(claimLife)
		c.expect(askWait+2*time.Second, "ann bob")
	})
}

func TestAMatchmakerThatThawsCannotOfferWhatItHadClaimed(t *testing.T) {
	inCluster(t, "111", func(c *cluster) {
		c.onOpen = func(by *node) error {
			if by == c.nodes[0] {
				c.cutOff("a")
				time.Sleep(20 * time.Second)
				c.cutOff("nobody")
			}
			return nil
		}
		c.post(1, duel, Ticket{ID: "ann"})
		c.post(2, duel, Ticket{ID: "bob"})
		c.expect(22*time.Second, "ann bob")
		news, _ := PostTickets.Ask(c.ctx, c.nodes[0].exchange, "a", Post{Poster: "room1", Serial: 1, Rules: duel})
		if len(news.Absent) != 2 {
			t.Errorf("the thawed node's match heard %+v, want that both are absent", news)
		}
	})
}

func TestADeadNodesTicketHoldsUpItsOpponentOnlyBriefly(t *testing.T) {
	inCluster(t, "111", func(c *cluster) {
		c.post(2, duel, Ticket{ID: "dead"})
		time.Sleep(time.Second)
		c.set(func() { c.nodes[2].self.Ready = false })
		c.cutOff("c")
		c.post(1, duel, Ticket{ID: "ann"})
		time.Sleep(time.Second)
		c.post(0, duel, Ticket{ID: "bob"})
		c.expect(2*askWait+time.Second, "ann bob")
	})
}

func TestACancelledTicketLeavesItsOpponentInTheQueue(t *testing.T) {
	inCluster(t, "11", func(c *cluster) {
		c.post(1, duel, Ticket{ID: "quitter"})
		time.Sleep(900 * time.Millisecond)
		c.set(func() { c.loses = func(_, _, message string) bool { return strings.Contains(message, "queue.state") } })
		c.cancel("quitter")
		c.post(0, duel, Ticket{ID: "ann"})
		c.expect(time.Second)
		c.post(0, duel, Ticket{ID: "bob"})
		c.expect(time.Second, "ann bob")
		if len(c.plans) != 1 {
			t.Errorf("%d rooms were opened, want 1", len(c.plans))
		}
	})
}

func TestWithoutADirectoryEachNodeMatchesItsOwn(t *testing.T) {
	inCluster(t, "11", func(c *cluster) {
		c.cutOff("a")
		c.set(func() { c.nodes[0].alone, c.nodes[1].alone = true, true })
		for i, id := range []string{"ann", "bob", "cat", "dan"} {
			c.post(min(i, 1), duel, Ticket{ID: id})
		}
		c.expect(time.Second, "bob cat")
		c.set(func() { c.loses, c.nodes[0].alone, c.nodes[1].alone = nil, false, false })
		c.expect(2*time.Second, "ann dan", "bob cat")
	})
}

func TestBuildsAndRulesDoNotMixAndADrainEndsOnlyTicketsWithNowhereToGo(t *testing.T) {
	inCluster(t, "122", func(c *cluster) {
		wider := duel
		wider.Spread++
		c.post(0, duel, Ticket{ID: "old"})
		c.post(1, duel, Ticket{ID: "new"})
		c.post(2, wider, Ticket{ID: "other"})
		c.expect(2 * time.Second)
		c.set(func() { c.nodes[0].self.Ready, c.nodes[1].self.Ready = false, false })
		c.expect(2*time.Second, "old: unavailable")
		c.post(2, duel, Ticket{ID: "next"})
		c.expect(time.Second, "new next", "old: unavailable")
	})
}

func TestOneAccountHasOneSearch(t *testing.T) {
	other := duel
	other.Name = "other"
	inCluster(t, "111", func(c *cluster) {
		c.post(1, duel, Ticket{ID: "first", Users: []string{"ann"}})
		time.Sleep(time.Second)
		c.post(2, other, Ticket{ID: "second", Users: []string{"ann"}})
		c.expect(heardFor+time.Second, "first: replaced")
	})
	inCluster(t, "111", func(c *cluster) { // the matchmaker hears of one only after it has matched the other
		c.cutOff("c")
		c.post(2, duel, Ticket{ID: "slow", Users: []string{"ann"}})
		c.post(1, duel, Ticket{ID: "quick", Users: []string{"ann"}})
		c.post(1, duel, Ticket{ID: "bob"})
		c.expect(time.Second, "bob quick")
		c.cutOff("nobody")
		c.expect(time.Second, "bob quick", "slow: replaced")
	})
}

func TestPlayersWaitOutAFullClusterAndAreToldOfAFailedSetup(t *testing.T) {
	inCluster(t, "1", func(c *cluster) {
		c.onOpen = func(*node) error { return &exchange.Error{Code: "unavailable"} }
		c.post(0, duel, Ticket{ID: "ann"})
		c.post(0, duel, Ticket{ID: "bob"})
		c.expect(time.Minute)
		c.set(func() { c.onOpen = func(*node) error { return &exchange.Error{Message: "a secret"} } })
		c.expect(restBusy+time.Second, "ann: room-failed", "bob: room-failed")
		if shown := c.outcomes["ann"][0].Failure.Message; strings.Contains(shown, "secret") {
			t.Errorf("the player was shown %q", shown)
		}
	})
}

// Lost messages make nodes shun each other, so several matchmakers run at once over the same tickets.
func TestOnALossyBusEveryTicketGetsExactlyOneOffer(t *testing.T) {
	inCluster(t, "1111", func(c *cluster) {
		r, rules := rand.New(rand.NewPCG(1, 2)), duel
		rules.TeamSize, rules.BotsAfter = 2, 40*time.Second
		c.loses = func(string, string, string) bool { return r.IntN(5) < 2 }
		for i := range 200 {
			c.post(i%4, rules, Ticket{ID: fmt.Sprint(i), Rating: float64(i % 17)})
			time.Sleep(100 * time.Millisecond)
		}
		c.cutOff("nobody")
		time.Sleep(45 * time.Second)
		synctest.Wait()
		c.mu.Lock()
		defer c.mu.Unlock()
		for id := range c.posted {
			if got := c.outcomes[id]; len(got) != 1 || got[0].Offer == nil || c.plans[got[0].Offer.Room].Sizes[id] != 1 {
				t.Errorf("ticket %s got %+v", id, got)
			}
		}
		if slices.ContainsFunc(c.nodes[:2], func(n *node) bool { return n.Figures().ByName["duel"].Matches == 0 }) {
			t.Error("the test never had a second matchmaker")
		}
	})
}

func TestATicketWhoseOfferWasLostIsMatchedAgain(t *testing.T) {
	inCluster(t, "11", func(c *cluster) {
		c.loses = func(_, _, message string) bool { return strings.Contains(message, "queue.settle") }
		c.post(1, duel, Ticket{ID: "ann"})
		c.post(1, duel, Ticket{ID: "bob"})
		c.expect(3 * time.Second)
		c.cutOff("nobody")
		c.expect(claimLife, "ann bob")
	})
}

func TestARushIsMatchedAsFastAsItsMatchesStart(t *testing.T) {
	inCluster(t, "1", func(c *cluster) {
		for i := range 4 * formingPerNode {
			c.post(0, duel, Ticket{ID: fmt.Sprint(i)})
		}
		made := func() uint64 {
			time.Sleep(time.Second)
			return c.nodes[0].Figures().ByName["duel"].Matches
		}
		first := made()
		_, _ = PostTickets.Ask(c.ctx, c.nodes[0].exchange, "a", Post{Poster: "room0", Serial: 1, Rules: duel})
		if next := made(); first != formingPerNode || next != formingPerNode+1 {
			t.Errorf("there were %d matches, and %d once one had started", first, next)
		}
	})
}

func TestADeskRefusesATicketThatDoesNotFitItsRules(t *testing.T) {
	inCluster(t, "1", func(c *cluster) {
		for _, ticket := range []Ticket{{}, {Users: []string{"ann", "bob"}}, {Users: []string{"ann"}, Choices: []string{"x"}}, {Free: []int{1}}} {
			if _, err := PostTickets.Ask(c.ctx, c.nodes[0].exchange, "a", Post{Serial: 1, Rules: duel, Tickets: []Ticket{ticket}}); err == nil {
				t.Errorf("it took %+v", ticket)
			}
		}
	})
}
