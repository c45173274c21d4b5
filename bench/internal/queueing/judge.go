package queueing

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// passLimit is in milliseconds.
const passLimit = 100

// A Result is what a run measured. Counts are of players, unless they say otherwise.
type Result struct {
	Players int    `json:"players"`
	AtOnce  int    `json:"at_once"`
	Seed    uint64 `json:"seed"`
	Matches int    `json:"matches"`

	// MatchedTwice began more matches than they searched for.
	MatchedTwice int `json:"matched_twice"`
	// Lost never played, or played with no room saying so. LostBecause has the reasons.
	Lost        int            `json:"lost"`
	LostBecause map[string]int `json:"lost_because,omitempty"`
	// PartiesSplit counts parties that began a match without all being on one team.
	PartiesSplit int `json:"parties_split"`
	// WrongSaves began a match with a rating that was not theirs.
	WrongSaves int `json:"wrong_saves"`
	// CutOff were on the killed node or half way to it, and lost their search with it. They joined again and searched anew, and are Lost if that failed.
	CutOff int `json:"searches_lost_with_their_server"`
	// FailedJoins counts a group's tries to get into a party or a lobby that it had to repeat.
	FailedJoins int `json:"failed_joins"`
	BotSeats    int `json:"bot_seats"`

	// A spread is from a match's lowest rating to its highest, with a party as its mean. A gap is between its teams' means.
	SpreadP50 float64 `json:"rating_spread_p50"`
	SpreadP99 float64 `json:"rating_spread_p99"`
	SpreadMax float64 `json:"rating_spread_max"`
	GapP50    float64 `json:"team_gap_p50"`
	WaitP50   float64 `json:"wait_p50_s"`
	WaitP99   float64 `json:"wait_p99_s"`

	Passes      int     `json:"passes"`
	MostTickets int64   `json:"most_tickets_in_a_pass"`
	PassP99     float64 `json:"pass_p99_ms"`
	PassMax     float64 `json:"pass_max_ms"`

	Costs
}

// Err names the limits that were missed.
func (r Result) Err() (err error) {
	if r.MatchedTwice+r.Lost+r.PartiesSplit+r.WrongSaves > 0 {
		err = errors.New("matched_twice, lost, parties_split and wrong_saves must each be 0")
	}
	if r.PassP99 >= passLimit {
		err = errors.Join(err, fmt.Errorf("pass_p99_ms is %v, and must be under %d", r.PassP99, passLimit))
	}
	return err
}

// judge compares what the groups saw with what the rooms reported.
func judge(groups []*group, starts []start, passes []pass, killed int) Result {
	r := Result{Matches: len(starts), Passes: len(passes), LostBecause: map[string]int{}}
	groupOf := map[string]*group{}
	for _, g := range groups {
		for _, user := range g.users {
			groupOf[user] = g
		}
	}

	began, onKilled, split := map[string]int{}, map[string]int{}, map[*group]bool{}
	var spreads, gaps []float64
	for _, s := range starts {
		r.WrongSaves += s.WrongSaves
		var ratings [2][]float64
		for team, users := range s.Teams {
			r.BotSeats += teamSize - len(users)
			for _, user := range users {
				g := groupOf[user]
				began[user]++
				if s.Node == killed {
					onKilled[user]++
				}
				if slices.ContainsFunc(g.users, func(friend string) bool { return !slices.Contains(users, friend) }) {
					split[g] = true
				}
				ratings[team] = append(ratings[team], mean(g.ratings))
			}
		}
		all := slices.Concat(ratings[:]...)
		spreads = append(spreads, slices.Max(all)-slices.Min(all))
		if len(all) == 2*teamSize {
			gaps = append(gaps, math.Abs(mean(ratings[0])-mean(ratings[1])))
		}
	}
	r.PartiesSplit = len(split)

	var waits, times []float64
	for _, g := range groups {
		r.FailedJoins += g.failedJoins
		for _, user := range g.users {
			r.Players++
			r.CutOff += min(g.cutOff, 1)
			if began[user] > 1+min(g.cutOff, onKilled[user]) { // a match that died before they saw it start is no match
				r.MatchedTwice++
			}
			lost := g.lost
			if lost == nil && began[user] == 0 {
				lost = errors.New("no room says that it played")
			}
			if lost != nil {
				r.Lost++
				r.LostBecause[lost.Error()]++
			} else {
				waits = append(waits, g.waited.Seconds())
			}
		}
	}
	for _, p := range passes {
		times, r.MostTickets = append(times, p.Took.Seconds()*1e3), max(r.MostTickets, p.Tickets)
	}
	r.SpreadP50, r.SpreadP99, r.SpreadMax, r.GapP50 = quantile(spreads, 0.5), quantile(spreads, 0.99), quantile(spreads, 1), quantile(gaps, 0.5)
	r.WaitP50, r.WaitP99, r.PassP99, r.PassMax = quantile(waits, 0.5), quantile(waits, 0.99), quantile(times, 0.99), quantile(times, 1)
	return r
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// quantile returns the least value that a share of the values do not exceed, to two decimals.
func quantile(values []float64, share float64) float64 {
	if len(values) == 0 {
		return 0
	}
	slices.Sort(values)
	return math.Round(values[int(math.Ceil(share*float64(len(values))))-1]*100) / 100
}
