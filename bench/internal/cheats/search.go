package cheats

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/umpire/umpire/gametest"
)

// A Result is what a search found.
type Result struct {
	Seed uint64 `json:"seed"`
	Runs int    `json:"runs"`
	// Violations counts the runs that broke a guarantee.
	Violations int `json:"violations"`
	// Best has the greatest advantage for each guarantee that anything was gained against.
	Best map[string]*Advantage `json:"best"`
	// Breaches has the first run to break each guarantee with each kind of movement.
	Breaches []Breach `json:"breaches,omitzero"`
}

// An Advantage is the most that was got against a guarantee.
type Advantage struct {
	Unit   string `json:"unit"`
	Live   Gain   `json:"live"`
	Silent Gain   `json:"faked_silence"`
}

// A Gain is what was got, and what the guarantee allowed at that moment.
type Gain struct {
	Got     float64 `json:"got"`
	Allowed float64 `json:"allowed"`
}

// A Breach is a script that breaks a guarantee.
type Breach struct {
	Guarantee string `json:"guarantee"`
	Run       int    `json:"run"` // counting from 1
	Finding   string `json:"finding"`
	Script    Script `json:"-"`
}

// Shrink makes the script as plain as it can.
func (b *Breach) Shrink() {
	b.Script = b.Script.Shrink(func(s Script) bool { return Run(s, nil).Breaks(b.Guarantee) })
	for _, f := range Run(b.Script, nil).Violations {
		if f.Guarantee == b.Guarantee {
			b.Finding = f.String()
		}
	}
}

// A niche is one way to do well. The search keeps the best script in each, so that
// a large gain that is legal does not crowd out a small one that is nearly not.
type niche struct {
	guarantee    string
	live, inputs bool
	allowed      int // in quarters of the unit
	events       int // of the game's script, since those are what most rules are about
}

type elite struct {
	niche
	got    float64
	script Script
}

// Search plays scripts for as long as more reports true. A seed always gives the same ones.
func Search(seed uint64, more func(*Result) bool) *Result {
	random, result := rand.New(rand.NewPCG(seed, 0)), &Result{Seed: seed, Best: map[string]*Advantage{}}
	var elites []elite
	for more(result) {
		var s Script
		if len(elites) == 0 || random.IntN(3) == 0 {
			s = generate(random)
		} else {
			s = pick(random, elites...).script.mutate(random, pick(random, elites...).script)
		}
		outcome := Run(s, nil)
		result.add(s, outcome)
		if len(outcome.Violations) > 0 { // its children would only break the same thing again
			continue
		}
		for _, f := range outcome.Best {
			found := elite{niche{f.Guarantee, f.Live, s.Plan.Inputs, int(4 * f.Allowed), min(len(s.Plan.Script), 2)}, f.Got, s}
			i := slices.IndexFunc(elites, func(e elite) bool { return e.niche == found.niche })
			if i < 0 {
				elites = append(elites, found)
			} else if found.got >= elites[i].got { // a tie lets it drift
				elites[i] = found
			}
		}
	}
	return result
}

func (r *Result) add(s Script, outcome Outcome) {
	r.Runs++
	r.Violations += min(len(outcome.Violations), 1)
	for _, f := range outcome.Violations {
		known := func(b Breach) bool { return b.Guarantee == f.Guarantee && b.Script.Plan.Inputs == s.Plan.Inputs }
		if !slices.ContainsFunc(r.Breaches, known) {
			r.Breaches = append(r.Breaches, Breach{f.Guarantee, r.Runs, f.String(), s})
		}
	}
	for _, f := range outcome.Best {
		if r.Best[f.Guarantee] == nil {
			r.Best[f.Guarantee] = &Advantage{Unit: f.Unit}
		}
		r.Best[f.Guarantee].add(f)
	}
}

func (a *Advantage) add(f gametest.Finding) {
	gain := &a.Silent
	if f.Live {
		gain = &a.Live
	}
	if got := math.Round(f.Got*1000) / 1000; got > gain.Got {
		*gain = Gain{got, math.Round(f.Allowed*1000) / 1000}
	}
}
