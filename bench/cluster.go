package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
	"github.com/umpire/umpire/internal/loopback"
)

func init() {
	register("cluster", "a rush of joins on three servers, a killed server and a restart of Redis", runCluster)
}

const (
	clusterNodes    = 3
	clusterSeats    = 16
	clusterMaxBots  = 2000
	clusterTimeout  = 2 * time.Minute
	clusterOutage   = 2 * time.Second // longer than a heartbeat, so that every server notices
	clusterPollTime = 20 * time.Millisecond
)

// The players stand still, so that the figures are the cluster's and not a game's.
var clusterGame = game.Type{Name: "arena", MaxPlayers: clusterSeats, Setup: func(r *game.Room) {
	r.OnJoin(func(p *game.Player) { p.Spawn(components.MayMove, ecs.With(components.At(0, 0, 0))) })
}}

type clusterResult struct {
	Bots            int     `json:"bots"`
	Rooms           int     `json:"rooms"`
	OverfilledRooms int     `json:"overfilled_rooms"`
	FailedJoins     int     `json:"failed_joins"`
	JoinP50         float64 `json:"join_p50_ms"`
	JoinP99         float64 `json:"join_p99_ms"`
	// What Redis counts during the rush, which includes each command inside a script.
	Commands   float64 `json:"redis_commands_per_join"`
	RoundTrips float64 `json:"redis_round_trips_per_join"`
	RedisTime  float64 `json:"redis_cpu_us_per_join"`

	Victims           int     `json:"victims"`
	FailedRejoins     int     `json:"failed_rejoins"`
	StaleListing      float64 `json:"stale_listing_s"`
	Rebuild           float64 `json:"rebuild_s"`
	BystandersDropped int     `json:"bystanders_dropped"`
}

func runCluster(args []string) error {
	logging.Disable() // go-redis would report the outage that this causes
	if loopback.IsNode() {
		return loopback.Serve(umpire.Config{Log: slog.New(slog.DiscardHandler)}, clusterGame)
	}
	flags := flag.NewFlagSet("cluster", flag.ExitOnError)
	bots := flags.Int("bots", 600, "how many join at once")
	_ = flags.Parse(args) // it exits on an error
	if *bots < clusterNodes*clusterSeats || *bots > clusterMaxBots || flags.NArg() > 0 {
		return fmt.Errorf("give only -bots, from %d to %d", clusterNodes*clusterSeats, clusterMaxBots)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, clusterTimeout)
	defer cancel()

	store, err := loopback.Redis(ctx)
	if err != nil {
		return fmt.Errorf("starting Redis (Debian's package is redis-server): %w", err)
	}
	defer store.Kill()
	var nodes []*loopback.Process
	for range clusterNodes {
		node, err := loopback.Node(ctx, store.Addr, os.Stderr, "cluster")
		if err != nil {
			return err
		}
		defer node.Kill()
		nodes = append(nodes, node)
	}
	crowd := newClusterCrowd(ctx)
	defer crowd.leave()

	result := clusterResult{Bots: *bots}
	if err := result.rush(ctx, crowd, store, nodes); err != nil {
		return err
	}
	if err := result.faults(ctx, crowd, store, nodes); err != nil {
		return err
	}
	return printJSON(result)
}

func (r *clusterResult) rush(ctx context.Context, crowd *clusterCrowd, store *loopback.Process, nodes []*loopback.Process) error {
	before, err := clusterRedisWork(ctx, store)
	if err != nil {
		return err
	}
	waits := crowd.join(r.Bots, nodes)
	if len(waits) == 0 {
		return errors.New("no bot could join")
	}
	if err := crowd.awaitListed(ctx, nodes[:1]); err != nil {
		return err
	}
	after, err := clusterRedisWork(ctx, store)
	if err != nil {
		return err
	}
	slices.Sort(waits)
	joins := float64(r.Bots)
	r.Rooms, r.FailedJoins = len(crowd.rooms()), r.Bots-len(waits)
	r.JoinP50, r.JoinP99 = waits[len(waits)/2].Seconds()*1e3, waits[len(waits)*99/100].Seconds()*1e3
	r.Commands, r.RoundTrips = (after.commands-before.commands)/joins, (after.roundTrips-before.roundTrips)/joins
	r.RedisTime = (after.seconds - before.seconds) * 1e6 / joins
	return nil
}

func (r *clusterResult) faults(ctx context.Context, crowd *clusterCrowd, store *loopback.Process, nodes []*loopback.Process) error {
	doomed, err := clusterRoomsOn(ctx, store, nodes[0])
	if err != nil {
		return err
	}
	for id, players := range crowd.rooms() {
		if doomed[id] {
			r.Victims += players
		}
	}
	killed, survivors := time.Now(), nodes[1:]
	nodes[0].Kill()
	rejoined := make(chan int, 1)
	go func() { rejoined <- len(crowd.join(r.Victims, survivors)) }() // at once, while the dead rooms are still listed
	err = clusterAwait(ctx, "the killed server's rooms leave the listings", survivors, func(listed map[string]int) bool {
		return !slices.ContainsFunc(slices.Collect(maps.Keys(listed)), func(id string) bool { return doomed[id] })
	})
	r.StaleListing = time.Since(killed).Seconds()
	r.FailedRejoins = r.Victims - <-rejoined
	if err != nil {
		return err
	}

	store.Kill()
	time.Sleep(clusterOutage)
	if err := store.Start(ctx); err != nil {
		return err
	}
	restarted := time.Now()
	if err := crowd.awaitListed(ctx, survivors); err != nil {
		return err
	}
	r.Rebuild = time.Since(restarted).Seconds()
	time.Sleep(clusterOutage) // for any harm to show
	r.OverfilledRooms, r.BystandersDropped = crowd.harm(doomed)
	return ctx.Err()
}

// clusterAwait polls each server's listing until it is as wanted.
func clusterAwait(ctx context.Context, what string, nodes []*loopback.Process, wanted func(map[string]int) bool) error {
	for _, node := range nodes {
		for {
			listed, err := node.Listing(ctx)
			if err != nil {
				return fmt.Errorf("waiting until %s: %w", what, err)
			}
			if wanted(listed) {
				break
			}
			time.Sleep(clusterPollTime)
		}
	}
	return nil
}

type clusterWork struct{ commands, roundTrips, seconds float64 }

func clusterRedisWork(ctx context.Context, store *loopback.Process) (work clusterWork, err error) {
	client := redis.NewClient(&redis.Options{Addr: store.Addr})
	defer client.Close()
	info := client.InfoMap(ctx, "stats", "cpu")
	number := func(section, name string) float64 {
		value, wrong := strconv.ParseFloat(info.Item(section, name), 64)
		err = cmp.Or(err, info.Err(), wrong)
		return value
	}
	work.commands, work.roundTrips = number("Stats", "total_commands_processed"), number("Stats", "total_reads_processed")
	work.seconds = number("CPU", "used_cpu_sys") + number("CPU", "used_cpu_user")
	return work, err
}
