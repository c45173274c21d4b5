package matcher

import "encoding/binary"

// packSteps bounds one search, beyond the step for each seat that a search takes when its first guesses are right.
const packSteps = 300

// A packer finds which sizes of party fill the teams exactly. It tries large parties first, since they are the hardest to seat.
type packer struct {
	Shape
	known   map[string][][]int // by the question, since a pass asks the same few again and again
	key     []byte
	scratch []int

	// Of the search that is under way:
	left  []int
	teams [][]int
	steps int
}

func newPacker(shape Shape) *packer {
	return &packer{Shape: shape, known: map[string][][]int{}, scratch: make([]int, shape.TeamSize+1)}
}

// counts returns a zero for each size. The slice lasts until the next call.
func (p *packer) counts() []int {
	clear(p.scratch)
	return p.scratch
}

// mayPack is false if the parties certainly cannot fill the teams.
func (p *packer) mayPack(counts []int) bool {
	for size, count := range counts {
		if count == 0 {
			continue
		}
		counts[size]--
		packed := p.pack(size, counts)
		counts[size]++
		if packed != nil {
			return true
		}
	}
	return false
}

// pack returns the sizes in each team, or nil. It has counts[size] parties to choose from,
// besides one of the first size, with which the first team begins. The caller must not change the result.
func (p *packer) pack(first int, counts []int) [][]int {
	if first+people(counts) < p.seats() {
		return nil
	}
	p.key = binary.AppendUvarint(p.key[:0], uint64(first))
	for _, count := range counts {
		p.key = binary.AppendUvarint(p.key, uint64(count))
	}
	teams, known := p.known[string(p.key)]
	if !known {
		p.left, p.teams, p.steps = append(p.left[:0], counts...), make([][]int, p.Teams), p.seats()+packSteps
		p.teams[0] = []int{first}
		if p.fill(0, p.TeamSize-first, p.TeamSize) {
			teams = p.teams
		}
		p.known[string(p.key)] = teams
	}
	return teams
}

// fill fills a team's free seats with parties no larger than largest, and then the later teams.
func (p *packer) fill(team, free, largest int) bool {
	if free == 0 {
		if team == p.Teams-1 {
			return true
		}
		// Teams after the first are alike, so each may be taken to begin with no larger a party than the last.
		largest = p.TeamSize
		if team > 0 {
			largest = p.teams[team][0]
		}
		return people(p.left[:largest+1]) >= (p.Teams-team-1)*p.TeamSize && p.fill(team+1, p.TeamSize, largest)
	}
	for size := min(free, largest); size > 0 && p.steps > 0; size-- {
		if p.left[size] == 0 {
			continue
		}
		p.steps--
		p.left[size]--
		p.teams[team] = append(p.teams[team], size)
		if p.fill(team, free-size, size) {
			return true
		}
		p.left[size]++
		p.teams[team] = p.teams[team][:len(p.teams[team])-1]
	}
	return false
}

func people(counts []int) (n int) {
	for size, count := range counts {
		n += size * count
	}
	return n
}
