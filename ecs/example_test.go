package ecs_test

import (
	"fmt"

	"github.com/umpire/umpire/ecs"
)

func Example() {
	type Position float64
	type Velocity float64
	w := ecs.NewWorld()
	ball := w.Spawn(ecs.With(Position(1)), ecs.With(Velocity(2)))
	ecs.NewQuery2[Position, Velocity](w).Each(func(_ ecs.Entity, p *Position, v *Velocity) {
		*p += Position(*v)
	})
	fmt.Println(*ecs.Get[Position](w, ball))
	// Output: 3
}

func ExampleSchedule() {
	var s ecs.Schedule
	s.Wrap(func(name string, run func()) { fmt.Println(name); run() })
	s.Add("lobby", 20, func() {})
	s.Add("start", 10, func() {
		s.Remove("start")
		s.Remove("lobby")
		s.Add("play", 20, func() {})
		s.Add("score", 20, func() {})
	})
	s.Run()
	fmt.Println(s.Names())
	// Output:
	// start
	// [play score]
}
