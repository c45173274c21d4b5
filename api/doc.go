// Package api holds the listings of what Umpire promises to keep, and the tests
// that fail when a change would break it. It has nothing to import.
//
// Each line of a listing is one promise. After adding to the API, run
//
//	go test ./api -update
//
// which adds lines and never removes one.
package api
