package tiled

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"strconv"
	"strings"
)

// readXML reads a TMX, TSX or TX file. The decoder expands no entities of a document's own and fetches no DTD.
func readXML(f *file) (*node, error) {
	decoder := xml.NewDecoder(bytes.NewReader(f.text))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // it is UTF-8 by now
	var root *node
	var open []*node
	for f.load.err == nil {
		offset := int(decoder.InputOffset())
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) && root != nil {
			return root, nil
		}
		if err != nil {
			return nil, f.errorAt(int(decoder.InputOffset()), "%w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			n, err := startElement(f, open, token, offset)
			if err != nil {
				return nil, err
			}
			if len(open) == 0 && root != nil {
				n.fail("a file has one root, and this is a second")
			} else if len(open) == 0 {
				root = n
			}
			open = append(open, n)
		case xml.CharData:
			if len(open) > 0 && open[len(open)-1] != nil {
				n := open[len(open)-1]
				n.text = append(n.text, token...)
			}
		case xml.EndElement:
			n := open[len(open)-1]
			open = open[:len(open)-1]
			if n != nil && n.name == "properties" && len(open) > 0 {
				open[len(open)-1].properties = xmlProperties(n)
			}
		}
	}
	return nil, f.load.err
}

// startElement adds an element to the innermost open one. A cell written as <tile gid="1"/> gets no node, which
// would cost a hundred times its size: it joins its parent's text as CSV, and nil stands for it.
func startElement(f *file, open []*node, element xml.StartElement, offset int) (*node, error) {
	var parent *node
	if len(open) > 0 {
		parent = open[len(open)-1]
		if parent == nil {
			return nil, f.errorAt(offset, "a layer's tile has no elements inside it")
		}
		if element.Name.Local == "tile" && (parent.name == "data" || parent.name == "chunk") {
			gid := "0"
			for _, a := range element.Attr {
				if a.Name.Local == "gid" {
					gid = a.Value
				}
			}
			parent.text = append(append(parent.text, gid...), ',')
			return nil, nil
		}
	}
	n, err := f.newNode(element.Name.Local, offset, len(open))
	for _, a := range element.Attr {
		n.attributes[a.Name.Local] = a.Value
	}
	if parent != nil {
		parent.children = append(parent.children, n)
	}
	return n, err
}

func xmlProperties(list *node) map[string]any {
	properties := map[string]any{}
	for _, p := range list.children {
		if p.name == "property" {
			properties[p.attributes["name"]] = xmlValue(p)
		}
	}
	return properties
}

// xmlValue returns the value of a property, or of a list's item, as JSON would give it.
func xmlValue(p *node) any {
	text, ok := p.attributes["value"]
	if !ok {
		text = string(p.text) // where a string of several lines goes
	}
	kind, trimmed := p.attributes["type"], strings.TrimSpace(text)
	switch kind {
	case "class":
		if p.properties == nil {
			return map[string]any{}
		}
		return p.properties
	case "list":
		items := []any{}
		for _, item := range p.children {
			items = append(items, xmlValue(item))
		}
		return items
	case "bool":
		v, err := strconv.ParseBool(trimmed)
		if err != nil && trimmed != "" {
			p.fail("%.40q is not true or false", text)
		}
		return v
	case "int", "float", "object":
		v, err := strconv.ParseFloat(trimmed, 64)
		if trimmed != "" && (err != nil || math.IsNaN(v) || math.IsInf(v, 0)) {
			p.fail("%.40q is not a number", text)
		}
		return v
	}
	return text
}
