package gltf

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// A convention is what a node's name and extras say of it.
type convention struct {
	class    string
	collides bool   // its mesh does, and by default those of its children
	volume   string // "box", "sphere", or "" for none
}

// Blender numbers a copy, as in "door-volume.001".
var nameParts = regexp.MustCompile(`(?is)^(.*?)(-nocol|-volume)?(?:\.\d{3,})?$`)

func conventionOf(name string, parentCollides bool) convention {
	parts := nameParts.FindStringSubmatch(name)
	c := convention{class: parts[1], collides: parentCollides}
	switch strings.ToLower(parts[2]) {
	case "-nocol":
		c.collides = false
	case "-volume":
		c.volume = "box"
	}
	return c
}

func (c *convention) read(extras any) error {
	properties, _ := extras.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		value := properties[name]
		word, isText := value.(string)
		on, isFlag := flag(value)
		switch key, shape := strings.ToLower(name), strings.ToLower(word); {
		case key == "class" && isText:
			c.class = word
		case key == "collides" && isFlag:
			c.collides = on
		case key == "collides":
			return fmt.Errorf("extras.%s is %.40q, and must be true or false", name, fmt.Sprint(value))
		case key != "volume":
		case shape == "box" || shape == "sphere":
			c.volume = shape
		case value == true || shape == "true":
			c.volume = "box"
		case isText && !isFlag: // a number, such as a sound's volume, is the game's own
			return fmt.Errorf("extras.%s is %.40q, and must be box or sphere", name, word)
		}
	}
	return nil
}

// flag reads a bool as Blender's versions and their users write one.
func flag(value any) (on, ok bool) {
	word := strings.ToLower(fmt.Sprint(value))
	on = word == "true" || word == "1"
	return on, on || word == "false" || word == "0"
}
