package tiled

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// node is an element of a map, a tileset or a template. Both syntaxes are read into nodes with TMX's names, so
// nothing else in the package knows which one a file was in.
type node struct {
	file       *file
	offset     int // in bytes, of its start
	name       string
	attributes map[string]string
	children   []*node
	properties map[string]any
	text       []byte // the cells of a <data> or <chunk> as CSV or base64, or a property's value
}

// file is a map, a tileset or a template.
type file struct {
	name string
	text []byte
	load *loader
}

// parse reads a file in either syntax, which its first character tells.
func (l *loader) parse(name string) (*node, error) {
	raw, err := l.files.Read(name)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	f := &file{name: name, text: text, load: l}
	start := bytes.TrimLeft(text, " \t\r\n")
	switch {
	case len(start) == 0:
		return nil, f.errorAt(0, "the file is empty")
	case start[0] == '<':
		return readXML(f)
	case start[0] == '{':
		return readJSON(f)
	}
	return nil, f.errorAt(len(text)-len(start), "this is neither XML nor a JSON object: it starts with %.20q", start)
}

// errorAt makes an error that starts with the file, line and column of a byte.
func (f *file) errorAt(offset int, format string, args ...any) error {
	before := f.text[:max(0, min(offset, len(f.text)))]
	line, column := 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n')
	return fmt.Errorf("%s:%d:%d: %w", f.name, line, column, fmt.Errorf(format, args...))
}

// newNode counts a node against the limits.
func (f *file) newNode(name string, offset, depth int) (*node, error) {
	n := &node{file: f, offset: offset, name: name, attributes: map[string]string{}}
	if depth > maxDepth {
		n.fail("nested deeper than the limit of %d", maxDepth)
	}
	f.load.elements.spend(n, 1)
	return n, f.load.err
}

// fail records what is wrong with n, unless the load has failed already. Callers carry on with harmless values,
// and every long loop stops once there is an error.
func (n *node) fail(format string, args ...any) {
	if n.file.load.err != nil {
		return
	}
	label := n.name
	if name := n.attributes["name"]; name != "" {
		label += fmt.Sprintf(" %.60q", name)
	} else if id := n.attributes["id"]; id != "" {
		label += fmt.Sprintf(" %.20s", id)
	}
	n.file.load.err = n.file.errorAt(n.offset, "%.100s: %w", label, fmt.Errorf(format, args...))
}

// child returns the first child with a name, or nil.
func (n *node) child(name string) *node {
	for _, c := range n.children {
		if c.name == name {
			return c
		}
	}
	return nil
}

// class returns what Tiled 1.9 writes as "class", and the versions before and after it as "type".
func (n *node) class() string {
	if class := n.attributes["class"]; class != "" {
		return class
	}
	return n.attributes["type"]
}

// number returns an attribute, or otherwise if there is none.
func (n *node) number(name string, otherwise float64) float64 {
	text, ok := n.attributes[name]
	if !ok {
		return otherwise
	}
	return n.parseNumber(name, text)
}

func (n *node) parseNumber(name, text string) float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || !(math.Abs(v) <= maxCoordinate) {
		n.fail("%s is %.40q, and must be a number within the limit of ±%d", name, text, maxCoordinate)
		return 0
	}
	return v
}

// size returns an attribute that may not be negative, or otherwise if there is none.
func (n *node) size(name string, otherwise float64) float64 {
	v := n.number(name, otherwise)
	if v < 0 {
		n.fail("%s is %v, and must not be negative", name, v)
		return 0
	}
	return v
}

// whole returns an attribute that is an integer from least to most, or otherwise if there is none.
func (n *node) whole(name string, otherwise, least, most int64) int64 {
	text, ok := n.attributes[name]
	if !ok {
		if otherwise < least {
			n.fail("%s is missing", name)
			return least
		}
		return otherwise
	}
	v, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || v != math.Trunc(v) || v < float64(least) || v > float64(most) {
		n.fail("%s is %.40q, and must be a whole number from %d to the limit of %d", name, text, least, most)
		return least
	}
	return int64(v)
}

// required stands for the default of an attribute that has none.
const required = math.MinInt64
