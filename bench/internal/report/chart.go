package report

import (
	"fmt"
	"strings"
)

// The chart's layout, in pixels.
const (
	margin, labelWidth, panelWidth, longestBar = 20, 64, 250, 180
	top, barHeight, pairHeight                 = 96, 18, 56
)

var servers = [2]struct{ name, colour string }{{"Umpire", "#1f6feb"}, {"Colyseus", "#a3abb5"}}

// Chart draws the comparison with Colyseus as SVG: a panel for each measure, with a pair of bars for each workload.
func (f *Figures) Chart() string {
	var svg strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&svg, format+"\n", args...) }
	width, height := 2*margin+labelWidth+len(measures)*panelWidth, top+len(f.Pairs)*pairHeight
	line(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="13" fill="#1f2328">`, width, height)
	line(`<title>Umpire against Colyseus. Shorter bars are better.</title>`)
	line(`<rect width="100%%" height="100%%" rx="6" fill="#fff"/>`)
	for i, server := range servers {
		x := margin + labelWidth + 100*i
		line(`<rect x="%d" y="18" width="14" height="14" fill="%s"/><text x="%d" y="30">%s</text>`, x, server.colour, x+20, server.name)
	}
	line(`<text x="%d" y="30" fill="#59636e">Shorter is better</text>`, margin+labelWidth+panelWidth)
	for row, p := range f.Pairs {
		line(`<text x="%d" y="%d">%s</text>`, margin, top+row*pairHeight+barHeight+5, p.Ours.Workload)
	}
	for column, m := range measures {
		x, largest := margin+labelWidth+column*panelWidth, 0.0
		line(`<text x="%d" y="%d" font-weight="bold" font-size="15">%s</text>`, x, top-30, m.name)
		line(`<text x="%d" y="%d" fill="#59636e">%s</text>`, x, top-12, m.unit)
		for _, p := range f.Pairs {
			largest = max(largest, m.of(p.Ours), m.of(p.Colyseus))
		}
		for row, p := range f.Pairs {
			for i, value := range []float64{m.of(p.Ours), m.of(p.Colyseus)} {
				y, length := top+row*pairHeight+i*(barHeight+2), longestBar*value/largest
				line(`<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/><text x="%.1f" y="%d">%s</text>`,
					x, y, length, barHeight, servers[i].colour, float64(x)+length+6, y+14, fmt.Sprintf(m.format, value))
			}
		}
	}
	line(`</svg>`)
	return svg.String()
}
