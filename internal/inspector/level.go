package inspector

import (
	"net/http"

	"github.com/umpire/umpire/internal/asset"
	"github.com/umpire/umpire/internal/plan"
)

// serveLevel holds up no room, since a level never changes. The page asks once for each.
func serveLevel(w http.ResponseWriter, r *http.Request) {
	level := asset.Built.Find(r.PathValue("id"))
	if level == nil {
		http.Error(w, "this server has no such level", http.StatusNotFound)
		return
	}
	reply(w, plan.View(r.FormValue("down")).Of(level.Solids))
}
