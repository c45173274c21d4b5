package ticket

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/gob"
	"reflect"
)

// maxIdentity bounds an encoded identity, in bytes, so that a hello can carry it.
const maxIdentity = 8 << 10

// An Identity is who the first server found a client to be.
type Identity struct {
	User   string
	Claims map[string]any
}

func init() { // what JSON nests in claims; gob knows the basic types and their slices
	gob.Register(map[string]any{})
	gob.Register([]any{})
}

// Seal encrypts the identity for the key's node, since clients must not read
// claims. It returns nil unless the identity would arrive exactly as it is,
// down to each claim's Go type.
func (id Identity) Seal(key []byte) []byte {
	var plain bytes.Buffer
	if gob.NewEncoder(&plain).Encode(id) != nil || plain.Len() > maxIdentity {
		return nil
	}
	sealed := sealer(key).Seal(nil, nil, plain.Bytes(), nil)
	if back, ok := Unseal(key, sealed); !ok || !reflect.DeepEqual(back, id) {
		return nil
	}
	return sealed
}

// Unseal reads what Seal made, and reports whether it could.
func Unseal(key, sealed []byte) (id Identity, ok bool) {
	plain, err := sealer(key).Open(nil, nil, sealed, nil)
	ok = err == nil && gob.NewDecoder(bytes.NewReader(plain)).Decode(&id) == nil
	return id, ok
}

func sealer(key []byte) cipher.AEAD {
	own := sha256.Sum256(append([]byte("identity "), key...)) // not the key that signs
	block, _ := aes.NewCipher(own[:])                         // fails only for a key of another length
	aead, _ := cipher.NewGCMWithRandomNonce(block)            // fails only for another cipher
	return aead
}
