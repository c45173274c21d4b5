package cluster_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyThisPackageLinksRedis(t *testing.T) {
	links := func(packages ...string) bool {
		out, err := exec.Command("go", append([]string{"list", "-deps"}, packages...)...).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Contains(string(out), "go-redis")
	}
	if !links(".") || links("..", "../game", "../scripts", "../bot", "../gametest", "../jwtauth") {
		t.Error("go-redis should be linked by cluster, and by nothing else that a game imports")
	}
}
