package auth

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"strings"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
)

// Argon2id at OWASP's recommended cost. Stored hashes are checked with these values,
// so raising them takes a check that reads the parameters from each hash.
const (
	argonMemoryKiB = 19 << 10
	argonPasses    = 2
	argonPrefix    = "$argon2id$v=19$m=19456,t=2,p=1$"
)

// HashPassword returns a salted hash in the PHC string format. It takes 19 MiB while it runs.
func HashPassword(password string) string {
	salt := make([]byte, 16)
	rand.Read(salt)
	return hashWith(password, salt)
}

// PasswordMatches reports whether hash was made from password.
func PasswordMatches(password, hash string) bool {
	encoded, _, _ := strings.Cut(strings.TrimPrefix(hash, argonPrefix), "$")
	salt, err := base64.RawStdEncoding.DecodeString(encoded)
	return err == nil && subtle.ConstantTimeCompare([]byte(hashWith(password, salt)), []byte(hash)) == 1
}

func hashWith(password string, salt []byte) string {
	// Keyboards differ on whether é is one character or two.
	sum := argon2.IDKey([]byte(norm.NFC.String(password)), salt, argonPasses, argonMemoryKiB, 1, 32)
	return argonPrefix + base64.RawStdEncoding.EncodeToString(salt) + "$" + base64.RawStdEncoding.EncodeToString(sum)
}
