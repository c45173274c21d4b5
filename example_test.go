package umpire_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/umpire/umpire"
	"github.com/umpire/umpire/game"
)

var arena = game.Type{Name: "arena", MaxPlayers: 8, Setup: func(r *game.Room) {
	r.OnJoin(func(p *game.Player) { r.Log().Info("joined", "user", p.User) })
}}

func ExampleListenAndServe() {
	if err := umpire.ListenAndServe(context.Background(), "localhost:8080", os.DirFS("web"), umpire.Config{}, arena); err != nil {
		log.Fatal(err)
	}
}

func ExampleNewServer() {
	server, err := umpire.NewServer(umpire.Config{Origins: []string{"https://game.example"}}, arena)
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	mux := http.NewServeMux()
	mux.Handle("/play", server)
	mux.Handle("/play/", server)

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/play/rooms?type=arena", nil))
	fmt.Print(response.Body)
	// Output: []
}
