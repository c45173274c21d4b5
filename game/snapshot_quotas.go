package game

import (
	"time"

	"github.com/umpire/umpire/ecs"
)

// A savedQuota is what a snapshot holds of an account. Timers, scripts and work end with their process, and so does their count.
type savedQuota struct {
	Spawned                 []ecs.Entity
	Paid, Events, Published time.Duration
}

// accounts lists them in the order that a snapshot has.
func (c *caller) accounts() []*account {
	all := []*account{&c.calls, &c.refusals}
	for i := range c.acts {
		all = append(all, &c.acts[i])
	}
	return all
}

// spawned returns the entities that each tally counts.
func (r *Room) spawned() map[*tally][]ecs.Entity {
	counted := map[*tally][]ecs.Entity{}
	if len(r.spawnCounts) > 0 {
		r.World().Each(func(e ecs.Entity) {
			if t := r.spawnCounts[e]; t != nil {
				counted[t] = append(counted[t], e)
			}
		})
	}
	return counted
}

func (c *caller) save(spawned map[*tally][]ecs.Entity) (saved []savedQuota) {
	for _, a := range c.accounts() {
		quota := savedQuota{Events: time.Duration(a.events), Published: time.Duration(a.published)}
		if a.spawns != nil {
			quota.Spawned, quota.Paid = spawned[a.spawns], a.spawns.paid
		}
		saved = append(saved, quota)
	}
	return saved
}

func (c *caller) load(r *Room, saved []savedQuota) {
	if r.spawnCounts == nil {
		r.spawnCounts = map[ecs.Entity]*tally{}
	}
	accounts := c.accounts()
	for i, quota := range saved[:min(len(saved), len(accounts))] {
		a := accounts[i]
		a.events, a.published, a.spawns = debt(quota.Events), debt(quota.Published), &tally{paid: quota.Paid}
		for _, e := range quota.Spawned {
			if r.World().Alive(e) {
				a.spawns.count++
				r.spawnCounts[e] = a.spawns
			}
		}
	}
}
