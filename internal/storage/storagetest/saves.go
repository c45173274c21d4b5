package storagetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/umpire/umpire/internal/storage"
)

func roundTrip(a, b server) {
	const user, data = `Zoë'; -- "?" $1 NOW`, `{"z": 9007199254740993, "a":"\u0000 🎲 NOW ?", "e": 1.0}`
	h := a.take(claim(user, "a", "bag", "quests"))
	a.want("a new user's saves", len(h.Values), "0")
	w := h.set("bag", data)
	w.Value.Version = 7
	a.check(a.write(h.set("bag", `"replaced"`), w, h.set("quests", "007")))
	a.release(h)

	h = b.take(claim(user, "b", "bag"))
	b.want("what the claim named", texts(h.Values), "map[bag:"+data+"]")
	b.want("its version", h.Values["bag"].Version, "7")
	b.want("a user in another case", b.saved(strings.ToLower(user)), "map[]")
}

func oneHolder(a, b server) {
	first := a.take(claim("ann", "a", "bag", "quests"))
	held := b.refused(claim("ann", "b", "skins", "quests"))
	b.want("the holder", []any{len(held), held[0].Holder, held[0].Fence == first.Fence, held[0].Expired, held[0].Left.Round(time.Hour)}, "[1 a true false 1h0m0s]")
	b.take(claim("ann", "c", "skins")) // the claim that failed took nothing
	b.take(claim("bob", "b", "bag"))

	again := a.take(claim("ann", "a", "bag", "quests")) // as when the answer was lost
	a.wantLost(a.write(first.set("bag", "1")), first)

	c := claim("ann", "b", "bag")
	c.Takeover = true
	b.refused(c)
	c.Replace = []storage.Fence{again.Fence}
	replacing := b.take(c)
	a.wantLost(a.write(again.set("quests", "1")), again) // it ended whole

	b.release(replacing)
	last := a.take(claim("ann", "a", "bag"))
	a.want("fences rise", 0 < first.Fence && first.Fence < again.Fence && again.Fence < replacing.Fence && replacing.Fence < last.Fence, "true")
}

func takeover(a, b server) {
	brief, c := claim("ann", "a", "bag"), claim("ann", "b", "bag")
	brief.TTL = -time.Second
	old := a.take(brief)
	b.want("it has run out", b.refused(c)[0].Expired, "true")
	a.check(a.write(old.set("bag", "1")))

	c.Takeover = true
	a.want("lost in a renewal", a.lost(old), "[]")
	b.refused(c)
	_, err := a.Renew(a.t.Context(), []storage.Fence{old.Fence}, -time.Second)
	a.check(err)
	taken := b.take(c)
	b.want("what the old holder wrote", texts(taken.Values), "map[bag:1]")
	a.want("lost in a renewal", a.lost(old, taken), fmt.Sprint([]storage.Fence{old.Fence}))
	a.wantLost(a.write(old.set("bag", "2")), old)
	a.release(old)
	b.check(b.write(taken.set("bag", "3")))
}

func wholeBatch(a, b server) {
	ann, bob := a.take(claim("ann", "a", "bag")), a.take(claim("bob", "a", "bag"))
	a.check(a.write(ann.set("bag", "10"), bob.set("bag", "10")))
	a.wantLost(a.write(bob.set("bag", "0"), ann.set("quests", "1")), ann)
	a.wantLost(a.write(hold{bob.owner, ann.Lease}.set("bag", "0")), ann)

	c := claim("bob", "b", "bag")
	c.Replace = []storage.Fence{bob.Fence}
	b.take(c)
	trade := storage.Batch{Writer: "room", Seq: 1, Writes: []storage.Write{ann.set("bag", "15"), bob.set("bag", "5")}, Release: []storage.Fence{ann.Fence}}
	for range 2 { // a batch that failed does not count as stored
		a.wantLost(a.Write(a.t.Context(), trade), bob)
	}
	b.want("the saves", []any{b.saved("ann"), b.saved("bob")}, "[map[bag:10] map[bag:10]]")
	a.want("lost in a renewal", a.lost(ann), "[]")
}

func retriedBatch(a, b server) {
	h := a.take(claim("ann", "a", "bag"))
	batch := func(seq int64, data string, release ...storage.Fence) error {
		return a.Write(a.t.Context(), storage.Batch{Writer: "room", Seq: seq, Writes: []storage.Write{h.set("bag", data)}, Release: release})
	}
	a.check(batch(2, "2"))
	a.check(batch(1, "1"))
	b.want("after a batch came late", b.saved("ann"), "map[bag:2]")
	a.check(batch(3, "3", h.Fence))
	b.save("ann", "bag", "4")
	a.check(batch(3, "3", h.Fence))
	b.want("after a retry", b.saved("ann"), "map[bag:4]")
	a.wantLost(batch(4, "5"), h)
}

func largeBatch(a, b server) {
	var holds []hold
	var batch storage.Batch
	for i := range 130 {
		h := a.take(claim(strconv.Itoa(i), "a", "bag", "quests"))
		holds, batch.Release = append(holds, h), append(batch.Release, h.Fence)
		batch.Writes = append(batch.Writes, h.set("bag", strconv.Itoa(i)), h.set("quests", "0"))
	}
	a.want("lost in a renewal", a.lost(holds...), "[]")
	a.check(a.Write(a.t.Context(), batch))
	b.want("the first and the last", []any{b.saved("0"), b.saved("129")}, "[map[bag:0 quests:0] map[bag:129 quests:0]]")
	a.want("released", len(a.lost(holds...)), "130")
}

// contendedTrades gives every lease no time at all, so that fences alone keep the sum.
func contendedTrades(a, b server) {
	users := []string{"ann", "bob", "cy", "di", "ed", "flo"}
	var traders sync.WaitGroup
	for i, s := range []server{a, b, a, b} {
		traders.Go(func() {
			random := rand.New(rand.NewPCG(uint64(i), 0))
			for done := 0; done < 10; {
				pair := random.Perm(len(users))
				err := s.trade(strconv.Itoa(i), users[pair[0]], users[pair[1]])
				_, lost := errors.AsType[*storage.LostError](err)
				if err == nil {
					done++
				} else if !lost {
					s.t.Error(err)
					return
				}
			}
		})
	}
	traders.Wait()
	var coins, trades int
	for _, user := range users {
		var c, n int
		_, _ = fmt.Sscanf(a.saved(user)["bag"], "[%d,%d]", &c, &n) // one who never traded has nothing
		coins, trades = coins+c, trades+n
	}
	a.want("the coins, and the sides of trades", []int{coins, trades}, "[0 80]")
}

func (s server) trade(holder, from, to string) error {
	var writes []storage.Write
	for i, user := range []string{from, to} {
		c := claim(user, holder, "bag")
		c.TTL, c.Takeover = -time.Second, true
		lease, err := s.Acquire(s.t.Context(), c)
		if err != nil {
			return err
		}
		var coins, trades int
		_, _ = fmt.Sscanf(string(lease.Values["bag"].Data), "[%d,%d]", &coins, &trades) // a new save has nothing
		writes = append(writes, hold{c.Owner, lease}.set("bag", fmt.Sprintf("[%d,%d]", coins+2*i-1, trades+1)))
	}
	return s.write(writes...)
}

func invalid(a, _ server) {
	ctx, h := a.t.Context(), a.take(claim("ann", "a", "bag"))
	second := func(_ any, err error) error { return err }
	errs := []error{
		a.write(h.set("bag", "")), a.write(h.set("bag", "\"\xff\"")), second(a.Acquire(ctx, claim("ann", "a"))), a.Write(ctx, storage.Batch{Writer: "room"}),
		a.count(score(points, storage.Sum, "ann", 1, 1), score(points, storage.Sum, "ann", storage.MaxScore+1, 2)),
		a.count(score(points, storage.Sum, "", 1, 1)),
	}
	for _, key := range []string{"a\x00b", "\xff", strings.Repeat("x", storage.MaxKey+1)} {
		errs = append(errs, second(a.Acquire(ctx, claim(key, "a", "bag"))), second(a.Read(ctx, storage.Account(key))),
			a.count(score(points, storage.Sum, key, 1, 1)), second(a.Top(ctx, storage.Board{Name: "b", Season: key}, 1)),
			second(a.Around(ctx, points, key, 1)), second(a.Adopt(ctx, storage.Adoption{Guest: "guest", Account: key})), second(a.Lookup(ctx, key)), second(a.Export(ctx, key)), a.Delete(ctx, key),
			a.PutBans(ctx, []storage.Ban{{Subject: key}}))
	}
	for i, err := range errs {
		if !errors.Is(err, storage.ErrInvalid) {
			a.t.Errorf("call %d gave %v", i, err)
		}
	}
	a.want("the board", a.top(points, 1), "")
}
