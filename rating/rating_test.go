package rating_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/umpire/umpire/rating"
)

func Example() {
	var ann, bob, cat, dan rating.Rating // all new
	after, err := rating.Update([][]rating.Rating{{ann, bob}, {cat, dan}}, []int{1, 2})
	if err != nil {
		panic(err)
	}
	ann, cat = after[0][0], after[1][0]
	rematch, _ := rating.WinChances(after)
	fmt.Printf("%.1f %.1f %.2f\n", ann.Conservative(), cat.Conservative(), rematch)
	// Output: 2.4 -1.5 [0.67 0.33]
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

// The figures are what rate, predictWin and ordinal of npm's openskill 5.0.1 return with their defaults.
func TestFiguresAgreeWithOpenSkill(t *testing.T) {
	data, err := os.ReadFile("testdata/matches.jsonl")
	if err != nil || len(data) == 0 {
		t.Fatal("no figures: ", err)
	}
	for line := range bytes.Lines(data) {
		var want struct {
			Teams, After [][]rating.Rating
			Places       []int
			Chances      []float64
			First        float64
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		after, updateErr := rating.Update(want.Teams, want.Places)
		chances, chancesErr := rating.WinChances(want.Teams)
		if updateErr != nil || chancesErr != nil {
			t.Fatal(updateErr, chancesErr)
		}
		if got := want.Teams[0][0].Conservative(); !near(got, want.First) {
			t.Errorf("%v shows as %v, want %v", want.Teams[0][0], got, want.First)
		}
		for i, team := range want.After {
			if !near(chances[i], want.Chances[i]) {
				t.Errorf("of %v, team %d has the chance %v, want %v", want.Teams, i, chances[i], want.Chances[i])
			}
			for j, r := range team {
				if got := after[i][j]; !near(got.Mu, r.Mu) || !near(got.Sigma, r.Sigma) {
					t.Errorf("with places %v, player %d of team %d has %v, want %v", want.Places, j, i, got, r)
				}
			}
		}
	}
}

func TestAnUpsetBetweenDistantRatingsStaysFinite(t *testing.T) {
	after, err := rating.Update([][]rating.Rating{{{Mu: -1e6, Sigma: 1}}, {{Mu: 1e6, Sigma: 1}}, {{}}}, []int{1, 2, 3})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := rating.WinChances(after); err != nil || after[0][0].Mu <= -1e6 || after[1][0].Mu >= 1e6 {
		t.Errorf("the ratings became %v: %v", after, err)
	}
}

func TestBadInputIsNamed(t *testing.T) {
	one := []rating.Rating{rating.New()}
	for want, teams := range map[string][][]rating.Rating{
		"at least two teams":                {one},
		"3 teams and 2 places":              {one, one, one},
		"teams[1] has no players":           {one, nil},
		"teams[1][0] is {Mu:30 Sigma:0}":    {one, {{Mu: 30}}},
		"teams[0][1] is {Mu:NaN Sigma:1}":   {{{}, {Mu: math.NaN(), Sigma: 1}}, one},
		"teams[0][0] is {Mu:25 Sigma:+Inf}": {{{Mu: 25, Sigma: math.Inf(1)}}, one},
	} {
		if _, err := rating.Update(teams, []int{1, 2}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q", err, want)
		}
	}
}
