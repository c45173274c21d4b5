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
	// SetRuns counts the runs in which the avatar was in a set, and BestInSets is Best for those alone.
	SetRuns    int                   `json:"set_runs"`
	BestInSets map[string]*Advantage `json:"best_in_sets"`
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
// Every fourth is of a set, and every eighth of a room that extrapolates. Those have tricks of their own, and so are bred apart.
func Search(seed uint64, more func(*Result) bool) *Result {
	result := &Result{Seed: seed, Best: map[string]*Advantage{}, BestInSets: map[string]*Advantage{}}
	alone := pool{random: rand.New(rand.NewPCG(seed, 0)), generate: func(r *rand.Rand) Script { return generate(r, false) }}
	sets := pool{random: rand.New(rand.NewPCG(seed, 1)), generate: func(r *rand.Rand) Script { return generate(r, true) }}
	guessing := pool{random: rand.New(rand.NewPCG(seed, 2)), generate: generateGuessing}
	for more(result) {
		p := &alone
		if result.Runs%4 == 3 {
			p = &sets
		} else if result.Runs%8 == 1 {
			p = &guessing
		}
		s := p.next()
		outcome := Run(s, nil)
		result.add(s, outcome)
		if len(outcome.Violations) == 0 { // or its children would only break the same thing again
			p.keep(s, outcome)
		}
	}
	return result
}

// A pool has the best scripts so far, and breeds more.
type pool struct {
	random   *rand.Rand
	generate func(*rand.Rand) Script
	elites   []elite
}

func (p *pool) next() Script {
	if len(p.elites) == 0 || p.random.IntN(3) == 0 {
		return p.generate(p.random)
	}
	return pick(p.random, p.elites...).script.mutate(p.random, pick(p.random, p.elites...).script)
}

func (p *pool) keep(s Script, outcome Outcome) {
	for _, f := range outcome.Best {
		found := elite{niche{f.Guarantee, f.Live, s.Plan.Inputs, int(4 * f.Allowed), min(len(s.Plan.Script), 2)}, f.Got, s}
		i := slices.IndexFunc(p.elites, func(e elite) bool { return e.niche == found.niche })
		if i < 0 {
			p.elites = append(p.elites, found)
		} else if found.got >= p.elites[i].got { // a tie lets it drift
			p.elites[i] = found
		}
	}
}

func (r *Result) add(s Script, outcome Outcome) {
	r.Runs++
	r.Violations += min(len(outcome.Violations), 1)
	for _, f := range outcome.Violations {
		known := func(b Breach) bool {
			return b.Guarantee == f.Guarantee && b.Script.Plan.Inputs == s.Plan.Inputs && b.Script.Plan.Set == s.Plan.Set
		}
		if !slices.ContainsFunc(r.Breaches, known) {
			r.Breaches = append(r.Breaches, Breach{f.Guarantee, r.Runs, f.String(), s})
		}
	}
	addBest(r.Best, outcome)
	if s.Plan.Set {
		r.SetRuns++
		addBest(r.BestInSets, outcome)
	}
}

func addBest(best map[string]*Advantage, outcome Outcome) {
	for _, f := range outcome.Best {
		if best[f.Guarantee] == nil {
			best[f.Guarantee] = &Advantage{Unit: f.Unit}
		}
		best[f.Guarantee].add(f)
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
