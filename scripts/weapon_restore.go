package scripts

import (
	"github.com/umpire/umpire/components"
	"github.com/umpire/umpire/ecs"
	"github.com/umpire/umpire/game"
)

// Adopt is for a Restore hook. A weapon that is attached again takes up its own shots in flight, and this
// one takes up the rest of its Trigger's, such as those of a shooter who has died. A shot that none takes up is removed.
func (w Weapon) Adopt(r *game.Room) {
	if r.Restoring() {
		w.fill(r.Flat())
		r.OnStart(func() { w.takeUp(r, nil) })
	}
}

// takeUp has the restored projectiles of a shooter fly on, or with nil all that are left.
func (w *Weapon) takeUp(r *game.Room, shooter *game.Scope) {
	ecs.NewQuery[components.NoFollow](r.World()).Each(func(e ecs.Entity, _ *components.NoFollow) {
		if projectile := r.On(e); !w.Trigger.Projectile.Has(projectile) || shooter != nil && projectile.Owner() != shooter.Owner() {
			return
		}
		f, scope := &flight{Weapon: w, Shot: new(Shot), room: r}, r.Attach(e)
		if !f.keep(scope) || f.Player == nil || shooter != nil && f.Shooter != shooter.Entity() {
			scope.Detach()
			return
		}
		w.spare(r, f.Shot)
		scope.OnUpdate(0, f.fly)
	})
}

// keep reports whether it has restored the whole of a flight that nothing else had taken up.
func (f *flight) keep(projectile *game.Scope) bool {
	shot, rewind := projectile.Keep("shot", f.Shot), projectile.Keep("rewind", &f.Rewind)
	return projectile.Keep("flight", f) && shot && rewind
}
