package queue

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/umpire/umpire/internal/matcher"
)

const (
	maxVariants = 64 // the bits of a matcher's set
	maxText     = 64 // bytes in a name or a choice
	maxSeats    = 1024
)

// Rules are a matchmaking.Queue's settings, with the defaults filled in. Tickets meet only if theirs are equal.
type Rules struct {
	Name, Room               string
	Teams, TeamSize          int
	Spread, Widen, MaxSpread float64
	BotsAfter                time.Duration
	Properties               []Property `json:",omitempty"`
}

// A Property is a matchmaking.Property.
type Property struct {
	Name       string
	Values     []string
	RelaxAfter time.Duration
}

func plain(text string) bool {
	return text != "" && len(text) <= maxText && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

// Check returns an error that names each wrong setting.
func (r Rules) Check() error {
	var problems []error
	require := func(ok bool, format string, args ...any) {
		if !ok {
			problems = append(problems, fmt.Errorf(format, args...))
		}
	}
	require(plain(r.Name), "Name must be text of 1 to %d bytes", maxText)
	require(r.Room != "", "Room must name the room type of its matches")
	require(r.Teams > 0 && r.TeamSize > 0 && r.Teams <= maxSeats/r.TeamSize,
		"Teams is %d and TeamSize %d: they must be positive, and give at most %d seats", r.Teams, r.TeamSize, maxSeats)
	for _, amount := range []float64{r.Spread, r.Widen, r.MaxSpread} {
		require(amount >= 0 && amount <= math.MaxFloat64, "Spread, Widen and MaxSpread must be finite and not negative, and one is %v", amount)
	}
	require(r.BotsAfter >= 0, "BotsAfter is %v: it must not be negative", r.BotsAfter)
	variants := 1
	for i, p := range r.Properties {
		require(plain(p.Name) && r.property(p.Name) == i, "Properties[%d] needs a Name of its own, of 1 to %d bytes", i, maxText)
		require(!slices.ContainsFunc(p.Values, func(v string) bool { return !plain(v) }), "the Values of %q must be text of 1 to %d bytes", p.Name, maxText)
		require(p.RelaxAfter == 0 || p.RelaxAfter > 0 && len(p.Values) > 0, "the RelaxAfter of %q must be positive, and needs Values", p.Name)
		if p.RelaxAfter > 0 {
			variants = min(variants*len(p.Values), maxVariants+1)
		}
	}
	require(variants <= maxVariants, "the Values of the properties that have RelaxAfter give more than %d combinations", maxVariants)
	return errors.Join(problems...)
}

func (r Rules) property(name string) int {
	return slices.IndexFunc(r.Properties, func(p Property) bool { return p.Name == name })
}

// Choose checks what a client asked for, and returns a choice for each property. One that relaxes may be left empty, for any.
func (r Rules) Choose(asked map[string]string) ([]string, error) {
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		if r.property(name) < 0 {
			return nil, fmt.Errorf("the queue %q has no property %.64q", r.Name, name)
		}
	}
	var choices []string
	for _, p := range r.Properties {
		choice := asked[p.Name]
		switch {
		case choice == "" && p.RelaxAfter == 0 && len(p.Values) > 0:
			choice = p.Values[0]
		case choice == "":
		case len(p.Values) > 0 && !slices.Contains(p.Values, choice):
			return nil, fmt.Errorf("%s must be one of %s", p.Name, strings.Join(p.Values, ", "))
		case !plain(choice):
			return nil, fmt.Errorf("%s must be plain text of at most %d bytes", p.Name, maxText)
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

// fit reports whether the rules are sound, and the tickets have the shape that they give.
func (r Rules) fit(tickets []Ticket) bool {
	return r.Check() == nil && !slices.ContainsFunc(tickets, func(t Ticket) bool {
		if t.Free != nil {
			return len(t.Choices) != len(r.Properties) || len(t.Free) != r.Teams
		}
		return len(t.Choices) != len(r.Properties) || len(t.Users) == 0 || len(t.Users) > r.TeamSize
	})
}

// Reach returns how far apart the ratings may be in the match of a ticket that has waited so long.
func (r Rules) Reach(waited time.Duration) float64 {
	reach := r.Spread + r.Widen*waited.Seconds()
	if r.MaxSpread > 0 {
		return min(reach, r.MaxSpread)
	}
	return reach
}

// A translator turns tickets into the matcher's terms. Choices that must be equal make the kind,
// and each combination of the values of the other properties is a variant.
type translator struct {
	Rules
	all    uint64
	having []map[string]uint64 // by property and value, the variants that have it
}

func newTranslator(r Rules) translator {
	t, variants := translator{Rules: r, having: make([]map[string]uint64, len(r.Properties))}, 1
	for i, p := range r.Properties {
		if p.RelaxAfter > 0 {
			variants *= len(p.Values)
			t.having[i] = map[string]uint64{}
		}
	}
	for variant := range variants {
		t.all |= 1 << variant
		for i, value := range t.choices(make([]string, len(r.Properties)), variant) {
			if t.having[i] != nil {
				t.having[i][value] |= 1 << variant
			}
		}
	}
	return t
}

// choices returns those of a match that a ticket formed in a variant.
func (t translator) choices(tickets []string, variant int) []string {
	choices := slices.Clone(tickets)
	for i, p := range t.Properties {
		if p.RelaxAfter > 0 {
			choices[i] = p.Values[variant%len(p.Values)]
			variant /= len(p.Values)
		}
	}
	return choices
}

func (t translator) translate(ticket *Ticket, waited time.Duration) matcher.Ticket {
	m := matcher.Ticket{
		Rating: ticket.Rating, Reach: t.Reach(waited), Prefers: t.all, Accepts: t.all,
		Bots: t.BotsAfter > 0 && waited >= t.BotsAfter, Free: ticket.Free,
	}
	if ticket.Free == nil {
		m.Size = len(ticket.Users)
	}
	for i, choice := range ticket.Choices {
		switch relaxAfter := t.Properties[i].RelaxAfter; {
		case relaxAfter == 0:
			m.Kind += choice + "\n"
		case choice != "":
			m.Prefers &= t.having[i][choice]
			if waited < relaxAfter || ticket.Free != nil { // a match cannot change what it is
				m.Accepts &= t.having[i][choice]
			}
		}
	}
	return m
}
