package honest

import (
	"maps"
	"math"
	"slices"
)

// MostLoss is how many seconds of movement a run may lose without failing.
const MostLoss = 0.25

// An Outcome is what befell the players in a run, or in many.
type Outcome struct {
	Blamed      int     `json:"blamed"`
	Corrected   int     `json:"corrected_within_grace"`
	Loss        float64 `json:"worst_loss_s"`
	FellThrough int     `json:"fell_through"`
	Stranded    int     `json:"stranded"`

	// What the counts above leave out.
	PastGrace int            `json:"corrected_past_grace"`
	Exempt    map[string]int `json:"corrections_exempt"`
	Excused   map[string]int `json:"refusals_excused"`
	Seconds   float64        `json:"simulated_s"`
	Moved     float64        `json:"moved_s"`
	Judged    float64        `json:"moved_and_judged_s"`

	firstBlame string // its rule
}

// Faults names each way in which a run failed.
func (o *Outcome) Faults() (faults []string) {
	for fault, has := range map[string]bool{
		"blamed for " + o.firstBlame: o.Blamed > 0, "corrected": o.Corrected > 0, "lost movement": o.Loss > MostLoss,
		"fell through": o.FellThrough > 0, "stranded": o.Stranded > 0,
	} {
		if has {
			faults = append(faults, fault)
		}
	}
	slices.Sort(faults)
	return faults
}

func (o *Outcome) add(run Outcome) {
	o.Blamed += run.Blamed
	o.Corrected += run.Corrected
	o.Loss = max(o.Loss, math.Round(run.Loss*1000)/1000)
	o.FellThrough += run.FellThrough
	o.Stranded += run.Stranded
	o.PastGrace += run.PastGrace
	for why, n := range run.Exempt {
		o.Exempt = added(o.Exempt, why, n)
	}
	for rule, n := range run.Excused {
		o.Excused = added(o.Excused, rule, n)
	}
	o.Seconds += run.Seconds
	o.Moved += run.Moved
	o.Judged += run.Judged
}

func added(counts map[string]int, key string, n int) map[string]int {
	if counts == nil {
		counts = map[string]int{}
	}
	counts[key] += n
	return counts
}

// A Result is what a search found.
type Result struct {
	Seed   uint64 `json:"seed"`
	Runs   int    `json:"runs"`
	Failed int    `json:"runs_failed"`
	Outcome
	Failures []Failure `json:"failures"`
}

// A Failure is one fault, with one kind of movement.
type Failure struct {
	Fault string `json:"fault"`
	Runs  int    `json:"runs"`
	// Cases are the first few runs that had it, shrunk.
	Cases []Case `json:"-"`

	fault string // as Faults has it
}

// Search plays a seed's cases in order for as long as more reports true, and then shrinks so many runs of each fault.
func Search(seed uint64, more func(runs int) bool, shrunk int) Result {
	result, failures := Result{Seed: seed, Failures: []Failure{}}, map[string]*Failure{}
	for ; more(result.Runs); result.Runs++ {
		c := Generate(seed, uint64(result.Runs))
		outcome, _ := Run(c, nil) // a generated case names a link
		result.add(outcome)
		faults := outcome.Faults()
		result.Failed += min(len(faults), 1)
		for _, fault := range faults {
			name := "owner-sent: " + fault
			if c.Plan.Inputs {
				name = "input-driven: " + fault
			}
			if failures[name] == nil {
				failures[name] = &Failure{Fault: name, fault: fault}
			}
			f := failures[name]
			f.Runs++
			if len(f.Cases) < shrunk {
				f.Cases = append(f.Cases, c)
			}
		}
	}
	result.Seconds, result.Moved, result.Judged = math.Round(result.Seconds), math.Round(result.Moved), math.Round(result.Judged)
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		f := failures[name]
		for i, c := range f.Cases {
			f.Cases[i] = c.Shrink(func(c Case) bool {
				outcome, _ := Run(c, nil)
				return slices.Contains(outcome.Faults(), f.fault)
			})
		}
		result.Failures = append(result.Failures, *f)
	}
	return result
}
