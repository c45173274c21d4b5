package gltf

import (
	"fmt"
	"regexp"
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
	if class, ok := properties["class"].(string); ok {
		c.class = class
	}
	if value := properties["collides"]; value != nil {
		on, ok := flag(value)
		if !ok {
			return fmt.Errorf("extras.collides is %.40q, and must be true or false", fmt.Sprint(value))
		}
		c.collides = on
	}
	// Any other volume, such as a sound's, is the game's own.
	if shape, _ := properties["volume"].(string); strings.EqualFold(shape, "box") || strings.EqualFold(shape, "sphere") {
		c.volume = strings.ToLower(shape)
	} else if properties["volume"] == true {
		c.volume = "box"
	}
	return nil
}

// flag reads a bool as Blender's versions and their users write one.
func flag(value any) (on, ok bool) {
	word := strings.ToLower(fmt.Sprint(value))
	on = word == "true" || word == "1"
	return on, on || word == "false" || word == "0"
}
