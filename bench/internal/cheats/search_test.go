package cheats

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/spatial/r3"
)

var honestRuns = flag.Int("honest", 60, "how many honest scripts to play before the oracle")

func TestTheOracleIsSilentOnHonestPlay(t *testing.T) {
	for seed := range uint64(*honestRuns) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := generate(random, seed%4 == 3)
		s.Tricks, s.Plan.Extrapolates = nil, seed%3 == 1
		for range 6 {
			s.Tricks = append(s.Tricks, s.trick(random, pick(random, "run", "run", "jump", "fire", "dash")))
		}
		for range random.IntN(3) {
			s.Tricks = append(s.Tricks, s.trick(random, pick(random, honestTrouble...)))
		}
		for _, f := range Run(s, nil).Violations {
			b := Breach{Guarantee: f.Guarantee, Script: s}
			b.Shrink()
			t.Errorf("seed %d: %s\n%v", seed, b.Finding, b.Script)
		}
	}
}

var honestTrouble = []string{"stand", "frames", "hide", "pause", "hold", "reconnect"}

func TestASeededSearchBreaksNothing(t *testing.T) {
	result := Search(1, func(r *Result) bool { return r.Runs < 300 })
	for _, b := range result.Breaches {
		b.Shrink()
		t.Errorf("run %d: %s\n%v", b.Run, b.Finding, b.Script)
	}
	for _, name := range []string{"distance", "cooldown", "airtime", "age", "pose", "guess"} {
		if best := result.Best[name]; best == nil || best.Silent.Got <= 0 {
			t.Errorf("it gained nothing against %s with faked silence", name)
		}
	}
}

// It is no search unless its tricks can press on the bounds.
func TestALagSwitchAndAFastClockGainNearlyTheSilence(t *testing.T) {
	s := Script{Ticks: 8 * second, Link: "broadband", Tricks: []Trick{
		{Do: "run", Vec: r3.Vec{X: 300}}, {Do: "fire"}, {Do: "clock", X: 1.25}, {Do: "hold", Tick: second, For: second},
	}}
	outcome, got := Run(s, nil), map[string]float64{}
	for _, f := range outcome.Best {
		got[f.Guarantee] = max(got[f.Guarantee], f.Got)
	}
	if got["distance"] < 0.5 || got["cooldown"] < 0.5 || len(outcome.Violations) > 0 {
		t.Errorf("it gained %v, and broke %v", got, outcome.Violations)
	}
}

// Each of these once broke a guarantee, or does so with one of the rules taken out.
func TestStoredScriptsBreakNothing(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.json")
	if len(files) == 0 {
		t.Fatal("there are no stored scripts")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		s, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		if broken := Run(s, nil).Violations; len(broken) > 0 {
			t.Errorf("%s breaks %v", file, broken)
		}
	}
}
