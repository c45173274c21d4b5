package client_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/umpire/umpire/client"
)

// A server already serves the SDK. A page that is served apart from it can have its own copy.
func Example() {
	sdk := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = w.Write(client.Bundle)
	})

	response := httptest.NewRecorder()
	sdk.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/umpire.js", nil))
	fmt.Println(response.Code, response.Body.Len() > 0)
	// Output: 200 true
}

// A build script can copy the SDK's declarations, as umpire gen does.
func Example_declarations() {
	index, err := client.Files.ReadFile("dist/types/index.d.ts")
	fmt.Println(len(index) > 0, err)
	// Output: true <nil>
}
