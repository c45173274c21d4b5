package queueing

import (
	"errors"
	"strings"
	"testing"
	"time"
)

func TestEachCheckCanFail(t *testing.T) {
	const killed = 3
	match := func(node int, home, away string) start {
		return start{Node: node, Teams: [2][]string{strings.Fields(home), strings.Fields(away)}}
	}
	whole := match(1, "ann bob", "cat")
	for name, c := range map[string]struct {
		starts []start
		cat    group
		want   [3]int // matched twice, lost and split
	}{
		"all is well":                   {starts: []start{whole}},
		"two matches":                   {starts: []start{whole, match(2, "cat", "")}, want: [3]int{1, 0, 0}},
		"a second after the first died": {starts: []start{whole, match(killed, "cat", "")}, cat: group{cutOff: 1}},
		"a second with no cause":        {starts: []start{whole, match(killed, "cat", "")}, want: [3]int{1, 0, 0}},
		"two after being cut off":       {starts: []start{whole, match(2, "cat", "")}, cat: group{cutOff: 1}, want: [3]int{1, 0, 0}},
		"no room had them":              {starts: []start{match(1, "ann bob", "")}, want: [3]int{0, 1, 0}},
		"they never saw the start":      {starts: []start{whole}, cat: group{lost: errors.New("still waiting")}, want: [3]int{0, 1, 0}},
		"friends on two teams":          {starts: []start{match(1, "ann cat", "bob")}, want: [3]int{0, 0, 1}},
		"friends in two matches":        {starts: []start{match(1, "ann", "cat"), match(2, "bob", "")}, want: [3]int{0, 0, 1}},
	} {
		c.cat.users, c.cat.ratings = []string{"cat"}, []float64{30}
		r := judge([]*group{{users: []string{"ann", "bob"}, ratings: []float64{20, 24}}, &c.cat}, c.starts, nil, killed)
		if got := [3]int{r.MatchedTwice, r.Lost, r.PartiesSplit}; got != c.want || (r.Err() != nil) != (got != [3]int{}) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
		if name == "all is well" && r.SpreadP50 != 8 {
			t.Errorf("the spread is %v, want 8", r.SpreadP50)
		}
	}
}

func TestASlowPassOrAWrongSaveFailsARun(t *testing.T) {
	groups := []*group{{users: []string{"ann"}, ratings: []float64{20}}}
	run := func(wrongSaves int, took time.Duration) error {
		return judge(groups, []start{{Teams: [2][]string{{"ann"}}, WrongSaves: wrongSaves}}, []pass{{Took: took}}, 3).Err()
	}
	if good, slow, wrong := run(0, 99*time.Millisecond), run(0, 100*time.Millisecond), run(1, 0); good != nil || slow == nil || wrong == nil {
		t.Errorf("a good run gave %v, a slow one %v, and one with a wrong save %v", good, slow, wrong)
	}
}
