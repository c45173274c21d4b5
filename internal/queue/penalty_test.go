package queue

import (
	"net/netip"
	"slices"
	"testing"
	"time"
)

func TestPenaltiesGrowToALimitAndAreForgotten(t *testing.T) {
	const s = time.Second
	ps, now := penalties{}, time.Unix(0, 0)
	mal, classmate, school := []string{"mal"}, []string{"ann"}, []netip.Addr{netip.MustParseAddr("198.18.5.5")}
	miss := func() [2]time.Duration {
		ps.add(mal, school, now)
		return [2]time.Duration{ps.left(mal, nil, now), ps.left(classmate, school, now)}
	}
	var got [][2]time.Duration
	for range 7 {
		got = append(got, miss())
	}
	want := [][2]time.Duration{{5 * s, 0}, {15 * s, 0}, {60 * s, 0}, {300 * s, 5 * s}, {300 * s, 15 * s}, {300 * s, 30 * s}, {300 * s, 30 * s}}
	if !slices.Equal(got, want) {
		t.Errorf("the dodger and a classmate wait %v", got)
	}
	now = now.Add(30 * time.Minute)
	if got := miss(); got != [2]time.Duration{15 * s, 0} {
		t.Errorf("half an hour later they wait %v", got)
	}
	ps.forget(now.Add(21 * time.Minute))
	if len(ps) != 0 {
		t.Errorf("%d penalties are still kept", len(ps))
	}
}
