// Package umpire serves multiplayer games to browsers. Package game is where a
// game is written; this package runs its rooms and lets players in.
//
// [ListenAndServe] is a whole program: it serves the game's files, the
// WebSocket and the browser SDK, and drains when it is told to stop. To share
// a mux or serve TLS, make a [Server], which is an http.Handler.
//
// The zero [Config] admits guests from the server's own pages, under the
// default [Limits]. Config.Auth adds accounts, and package jwtauth has a
// ready one. Config.Inspect adds metrics, a live inspector and profiles.
// docs/operating.md covers the rest of running a server.
package umpire
