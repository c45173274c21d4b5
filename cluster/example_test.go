package cluster_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/cluster"
	"github.com/umpire/umpire/game"
)

// Every copy of the program gets the same Redis, and an address of its own.
func Example() {
	ctx := context.Background()
	shared, err := cluster.Open(ctx, os.Getenv("REDIS_URL"))
	if err != nil {
		log.Fatal(err)
	}
	defer shared.Close()

	config := umpire.Config{Directory: shared, PublicURL: os.Getenv("PUBLIC_URL")}
	if err := umpire.ListenAndServe(ctx, "localhost:8080", nil, config, game.Type{Name: "arena"}); err != nil {
		log.Print(err)
	}
}

func ExampleOpen() {
	_, err := cluster.Open(context.Background(), "https://:secret@localhost")
	fmt.Println(err)
	// Output: cluster: the Redis URL must start with redis://, rediss:// for TLS, or unix://
}
