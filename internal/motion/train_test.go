//go:build train

package motion

// New tables are a new format, so only "go generate -tags train ./internal/motion" makes them.
//go:generate go test -tags train -run ^TestTrain$ -count 1 -v .
//go:generate go test -run ^Test(Golden|ThePageHasTheTables)$ -count 1 . -update

import (
	"encoding/base64"
	"fmt"
	"go/format"
	"math"
	"os"
	"strings"
	"testing"
)

const (
	rounds        = 2000
	tracesPerKind = 240
	traceSyncs    = 400
	batch         = 128
)

type sample struct {
	kind      int
	precision Precision
	poses     []pose
}

type trainer struct {
	dice
	samples []sample
	counts  [contexts][2]float64
	costs   [2 * contexts]float64 // bits for each symbol
	usual   []float64             // running mean cost of each kind
}

// TestTrain rewrites the tables of both languages from synthetic motion. The weights follow an evolution strategy:
// one trace is coded with the weights shaken one way and then the other, and they move toward the cheaper. The odds
// are the frequencies of the decisions seen meanwhile.
func TestTrain(t *testing.T) {
	tr := newTrainer()
	var mean, momentum, variance [weightRows][4]float64
	for age := range 13 { // start from gains that shrink with quiet time
		slow := float64(age)
		if age > 9 {
			slow = 0
		}
		mean[byAge+age] = [4]float64{-6, -10 - 7*slow, -40 - 14*slow, -2}
	}
	for round := range rounds {
		tr.reprice(0.9)
		slope := tr.slope(&mean)
		rate := 0.7 * (1.02 - float64(round)/rounds)
		for i := range mean {
			for j, g := range slope[i] {
				momentum[i][j] += 0.2 * (g - momentum[i][j])
				variance[i][j] += max(0.02, 1/float64(round+1)) * (g*g - variance[i][j])
				mean[i][j] -= rate * (momentum[i][j]/math.Sqrt(variance[i][j]+1e-12) + 0.0003*mean[i][j])
				mean[i][j] = min(max(mean[i][j], -120), 120)
			}
		}
		if round%100 == 0 {
			t.Logf("round %d: bits a sync by kind %.2f", round, tr.usual)
		}
	}
	setWeights(&mean, &mean, 0)
	tr.reprice(0)
	for _, s := range tr.samples {
		tr.cost(s)
	}
	tr.writeTables(t)
}

func newTrainer() *trainer {
	tr := &trainer{dice: newDice(1000)}
	for kind, k := range kinds {
		tr.usual = append(tr.usual, 10)
		for range tracesPerKind {
			precision := Precision{Position: 0.01 * tr.scale(0.5, 2), Rotation: tr.scale(0.0007, 0.01)}
			if tr.IntN(8) == 0 {
				precision.Position /= 10
			}
			tr.samples = append(tr.samples, sample{kind, precision, record(k.make(tr.dice), traceSyncs)})
		}
	}
	return tr
}

// slope estimates how the cost changes with each weight. Costs count in proportion, so that cheap kinds matter too.
func (tr *trainer) slope(mean *[weightRows][4]float64) (slope [weightRows][4]float64) {
	for range batch {
		var shake [weightRows][4]float64
		for i := range shake {
			for j := range shake[i] {
				shake[i][j] = tr.between(-3, 3)
			}
		}
		s := tr.samples[tr.IntN(len(tr.samples))]
		setWeights(mean, &shake, 1)
		up := tr.cost(s)
		setWeights(mean, &shake, -1)
		down := tr.cost(s)
		tr.usual[s.kind] += ((up+down)/2 - tr.usual[s.kind]) / 500
		change := (up - down) / (up + down + tr.usual[s.kind])
		for i := range shake {
			for j := range shake[i] {
				slope[i][j] += change * shake[i][j]
			}
		}
	}
	return slope
}

func setWeights(mean, shake *[weightRows][4]float64, sign float64) {
	for i := range weights {
		for j := range weights[i] {
			weights[i][j] = int8(math.Round(mean[i][j] + sign*shake[i][j]))
		}
	}
}

// cost is a sample's bits a sync. It also counts the sample's decisions.
func (tr *trainer) cost(s sample) (bits float64) {
	var track Track
	var encoder Encoder
	track.Reset(s.precision, s.poses[0].position, s.poses[0].rotation)
	weight := 10 / tr.usual[s.kind]
	for i, p := range s.poses {
		encoder.Begin()
		symbols := []symbol{onRare << 1}
		if r := encoder.Observe(&track, p.position, p.rotation, i == traceSyncs-1); r.length > 0 {
			symbols = encoder.script.symbols[:r.length]
		}
		for _, sym := range symbols {
			if sym >= plain {
				bits += float64(sym >> 8 & 15)
			} else {
				bits += tr.costs[sym]
				tr.counts[sym>>1][sym&1] += weight
			}
		}
	}
	return bits / traceSyncs
}

// reprice sets odds and costs from the counts, then keeps the given share of them.
func (tr *trainer) reprice(keep float64) {
	for c := range tr.counts {
		no, yes := tr.counts[c][0]+1, tr.counts[c][1]+1
		switch c { // how often entities wake or teleport is up to the game, and most never do
		case onRare:
			no, yes = 1023, 1
		case onTeleport:
			no, yes = 7, 1
		}
		best := math.Inf(1)
		for level := range 2*evenOdds + 1 {
			if cost := no*prices[level][0] + yes*prices[level][1]; cost < best {
				best, odds[c] = cost, uint8(level)
			}
		}
		copy(tr.costs[2*c:], prices[odds[c]][:])
		tr.counts[c][0] *= keep
		tr.counts[c][1] *= keep
	}
}

// prices are the bits that a 0 and a 1 cost at each level of odds.
var prices = func() (p [2*evenOdds + 1][2]float64) {
	for level := range p {
		one := float64(chance(level)) / 4096
		p[level] = [2]float64{-math.Log2(1 - one), -math.Log2(one)}
	}
	return p
}()

func (tr *trainer) writeTables(t *testing.T) {
	tr.reprice(0)
	const header = "// Code generated by go generate -tags train ./internal/motion. DO NOT EDIT.\n\n"
	var source strings.Builder
	source.WriteString(header + "package motion\n\nvar odds = [contexts]uint8{")
	for i, level := range odds {
		if i%24 == 0 {
			source.WriteString("\n")
		}
		fmt.Fprintf(&source, "%d, ", level)
	}
	source.WriteString("\n}\n\nvar weights = [weightRows][4]int8{")
	var flat []byte
	for i, row := range weights {
		if i%4 == 0 {
			source.WriteString("\n")
		}
		fmt.Fprintf(&source, "{%d, %d, %d, %d}, ", row[0], row[1], row[2], row[3])
		flat = append(flat, byte(row[0]), byte(row[1]), byte(row[2]), byte(row[3]))
	}
	goSource, err := format.Source([]byte(source.String() + "\n}\n"))
	if err != nil {
		t.Fatal(err)
	}
	encode := base64.StdEncoding.EncodeToString
	tsSource := fmt.Appendf(nil, "%sexport const ODDS =\n  %q;\nexport const WEIGHTS =\n  %q;\n", header, encode(odds[:]), encode(flat))
	for path, content := range map[string][]byte{"tables.go": goSource, "../../client/src/motion/tables.ts": tsSource} {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
