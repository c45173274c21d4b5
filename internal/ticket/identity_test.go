package ticket

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

func TestAnIdentityArrivesExactlyOrNotAtAll(t *testing.T) {
	for _, claims := range []map[string]any{
		nil, {},
		{"level": 3, "phone": nil, "json": map[string]any{"avatar": nil, "providers": []any{}}},
		{"level": 3, "score": 1.5, "roles": []string{"admin"}, "json": map[string]any{"list": []any{"a", true, 2.0}}},
	} {
		want := Identity{"ann", claims}
		sealed := want.Seal(key)
		if got, ok := Unseal(key, sealed); !ok || !reflect.DeepEqual(got, want) {
			t.Errorf("%+v arrived as %+v, %t", want, got, ok)
		}
		if _, ok := Unseal([]byte("another key"), sealed); ok || bytes.Contains(sealed, []byte("admin")) {
			t.Errorf("%+v can be read without the key", want)
		}
	}
	type account struct{ Name string }
	for name, claim := range map[string]any{"struct": account{"ann"}, "pointer": new(int), "long": strings.Repeat("x", maxIdentity)} {
		if (Identity{"ann", map[string]any{name: claim}}).Seal(key) != nil {
			t.Errorf("sealed a %s claim", name)
		}
	}
}
