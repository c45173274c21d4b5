package ticket

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
)

// maxIdentity bounds an encoded identity, in bytes, so that a hello can carry it.
const maxIdentity = 8 << 10

// An Identity is who the first server found a client to be.
type Identity struct {
	User   string
	Claims map[string]any
}

// sealed is an Identity as it travels.
type sealed struct {
	User   []byte // which need not be UTF-8
	Claims Claims
}

// Seal encrypts the identity for the key's node, since clients must not read
// claims. It returns nil if the identity is too large, or its [Claims] cannot travel.
func (id Identity) Seal(key []byte) []byte {
	plain, err := json.Marshal(sealed{[]byte(id.User), id.Claims})
	if err != nil || len(plain) > maxIdentity {
		return nil
	}
	return sealer(key).Seal(nil, nil, plain, nil)
}

// Unseal reads what Seal made, and reports whether it could.
func Unseal(key, data []byte) (id Identity, ok bool) {
	var s sealed
	plain, err := sealer(key).Open(nil, nil, data, nil)
	ok = err == nil && json.Unmarshal(plain, &s) == nil
	return Identity{string(s.User), s.Claims}, ok
}

func sealer(key []byte) cipher.AEAD {
	own := sha256.Sum256(append([]byte("identity "), key...)) // not the key that signs
	block, _ := aes.NewCipher(own[:])                         // fails only for a key of another length
	aead, _ := cipher.NewGCMWithRandomNonce(block)            // fails only for another cipher
	return aead
}
