package cheats

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

var honestRuns = flag.Int("honest", 60, "how many honest scripts to play before the oracle")

func TestTheOracleIsSilentOnHonestPlay(t *testing.T) {
	for seed := range uint64(*honestRuns) {
		random := rand.New(rand.NewPCG(seed, 0))
		s := generate(random)
		s.Tricks = nil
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
	// It is no search unless it presses on the bounds.
	for name, least := range map[string]float64{"distance": 0.05, "cooldown": 0.2, "airtime": 0.5, "age": 0.6} {
		if best := result.Best[name]; best == nil || best.Silent.Got < least {
			t.Errorf("the best %s with faked silence is %+v, want at least %v", name, best, least)
		}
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
