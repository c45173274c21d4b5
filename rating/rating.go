// Package rating estimates players' skill from the results of matches between any number of teams.
//
// It is the Plackett-Luce update of Weng and Lin, "A Bayesian Approximation Method for Online
// Ranking" (JMLR 12, 2011). A team's skill is the sum of its players'. The package keeps no state.
package rating

import (
	"cmp"
	"errors"
	"fmt"
	"math"
)

const (
	newMu, newSigma = 25.0, 25.0 / 3
	// beta is the standard deviation of a team's performance about its skill.
	beta = newSigma / 2
	// tau is the uncertainty that each match adds first, so that a rating can follow a player who improves. The paper has none.
	tau = newSigma / 100
	// kappa is the least share of a variance that one match leaves.
	kappa = 1e-4
	// largest bounds Mu and Sigma, so that no sum of squares overflows.
	largest = 1e9
)

// A Rating is a belief about one player's skill. The zero value stands for [New], so a stored record needs no set-up.
type Rating struct {
	Mu    float64 // the estimate
	Sigma float64 // its standard deviation
}

// New returns the rating of a player who has not played: 25, give or take 25/3.
func New() Rating { return Rating{newMu, newSigma} }

// Initial returns [New], which makes that the value of a game.Save of a Rating until it is first stored.
func (Rating) Initial() Rating { return New() }

func (r Rating) orNew() Rating { return cmp.Or(r, New()) }

// Conservative returns the figure to show and to sort by: Mu less three times
// Sigma, which the player's skill very likely exceeds. It starts at 0, and can be negative.
func (r Rating) Conservative() float64 {
	r = r.orNew()
	return r.Mu - 3*r.Sigma
}

// Update returns the teams' ratings after a match, in the same order, and leaves its arguments alone.
// places[i] is where team i finished. A lower place is better, equal places tie, and only their order counts.
func Update(teams [][]Rating, places []int) ([][]Rating, error) {
	sums, err := sumTeams(teams, tau)
	if err != nil {
		return nil, err
	}
	if len(places) != len(teams) {
		return nil, fmt.Errorf("rating: there are %d teams and %d places: give one place for each team", len(teams), len(places))
	}
	var c float64 // the match's scale
	for _, team := range sums {
		c += team.variance + beta*beta
	}
	c = math.Sqrt(c)
	fields := fieldsOf(sums, places, c)

	updated := make([][]Rating, len(teams))
	for i, team := range sums {
		// The model fills each place by a draw from the teams that are left. Team i
		// took part in the draws down to its own, and each moves it by how unexpected it was.
		var surprise, information float64
		for q, f := range fields {
			if places[q] > places[i] {
				continue
			}
			chance := math.Exp((team.mu-f.best)/c) / f.weight
			if q == i {
				surprise += 1 / f.tied
			}
			surprise -= chance / f.tied
			information += chance * (1 - chance) / f.tied
		}
		// These are the paper's Ω and Δ without their factor of the team's variance, in whose place each player has their own.
		gamma := math.Sqrt(team.variance) / c
		omega, delta := surprise/c, gamma*information/(c*c)
		for _, r := range teams[i] {
			r = r.orNew()
			variance := r.Sigma*r.Sigma + tau*tau
			updated[i] = append(updated[i], Rating{r.Mu + variance*omega, math.Sqrt(variance * max(1-variance*delta, kappa))})
		}
	}
	return updated, nil
}

// A field is the teams that finished no better than one team.
type field struct {
	best   float64 // their highest mu, which is taken from each so that no exponential overflows
	weight float64 // the sum of their exp((mu-best)/c)
	tied   float64 // how many share the team's place, itself included
}

func fieldsOf(teams []sum, places []int, c float64) []field {
	fields := make([]field, len(teams))
	for q := range fields {
		f := &fields[q]
		f.best = teams[q].mu
		for s, team := range teams {
			if places[s] >= places[q] {
				f.best = max(f.best, team.mu)
			}
		}
		for s, team := range teams {
			if places[s] >= places[q] {
				f.weight += math.Exp((team.mu - f.best) / c)
			}
			if places[s] == places[q] {
				f.tied++
			}
		}
	}
	return fields
}

// WinChances returns each team's chance of winning. They add up to 1. For more than two teams it is
// a team's share of the wins if every pair met, which is more even than the chance of coming first.
func WinChances(teams [][]Rating) ([]float64, error) {
	sums, err := sumTeams(teams, 0)
	if err != nil {
		return nil, err
	}
	n := float64(len(sums))
	chances := make([]float64, len(sums))
	for i, a := range sums {
		for q, b := range sums {
			if q != i {
				lead := (a.mu - b.mu) / math.Sqrt(a.variance+b.variance+n*beta*beta) // in standard deviations, with the luck of every team
				chances[i] += math.Erfc(-lead/math.Sqrt2) / 2
			}
		}
		chances[i] /= n * (n - 1) / 2
	}
	return chances, nil
}

// A sum is a team's skill.
type sum struct{ mu, variance float64 }

// sumTeams checks the teams and adds up each, with an uncertainty added to every player.
func sumTeams(teams [][]Rating, added float64) ([]sum, error) {
	if len(teams) < 2 {
		return nil, errors.New("rating: a match needs at least two teams")
	}
	sums := make([]sum, len(teams))
	for i, team := range teams {
		if len(team) == 0 {
			return nil, fmt.Errorf("rating: teams[%d] has no players", i)
		}
		for j, r := range team {
			r = r.orNew()
			valid := math.Abs(r.Mu) <= largest && r.Sigma > 0 && r.Sigma <= largest // false for NaN
			if !valid {
				return nil, fmt.Errorf("rating: teams[%d][%d] is %+v: Sigma must be positive, and both it and Mu within %g of 0", i, j, r, largest)
			}
			sums[i].mu += r.Mu
			sums[i].variance += r.Sigma*r.Sigma + added*added
		}
	}
	return sums, nil
}
