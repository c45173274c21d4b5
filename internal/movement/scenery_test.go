package movement

import (
	"testing"

	"gonum.org/v1/gonum/spatial/r3"

	"github.com/umpire/umpire/collision"
)

func TestAViewHasTheLevelAsOfItsSync(t *testing.T) {
	s := scenery{level: &collision.Level{}}
	door := box(r3.Vec{X: 2}, r3.Vec{X: 0.1, Y: 4, Z: 4})
	id := s.level.Add(door)
	s.note(id, 10, collision.Collider{}, false)
	s.level.Remove(id)
	s.note(id, 20, door, true)
	for seen, want := range map[uint64]bool{9: false, 10: true, 19: true, 20: false} {
		v := s.view(around(r3.Vec{}, 3), seen, 0, &ride{})
		if hit, shut := v.level.Ray(r3.Vec{}, r3.Vec{X: 3}); shut != want || shut && !v.changing {
			t.Errorf("with sync %d the door is shut: %v, want %v", seen, shut, want)
		} else if shut {
			if own, _ := v.solid(hit.ID); own != id {
				t.Errorf("the door's ID is %v, want %v", own, id)
			}
		}
	}
	if s.view(around(r3.Vec{X: 50}, 3), 15, 0, &ride{}).changing {
		t.Error("a door far away changes the view")
	}
	s.forget(21)
	if len(s.trails) > 0 {
		t.Errorf("%d trails are kept", len(s.trails))
	}
}
