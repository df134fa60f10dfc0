package auth

import (
	"github.com/matthewhartstonge/argon2"
	"golang.org/x/text/unicode/norm"
)

// passwordCost is OWASP's recommendation. It can be raised up to the limits below, since each hash states its own.
var passwordCost = argon2.Config{
	Mode: argon2.ModeArgon2id, Version: argon2.Version13,
	MemoryCost: 19 << 10, TimeCost: 2, Parallelism: 1, SaltLength: 16, HashLength: 32,
}

// A restored archive can hold any hash, so the cost of checking one is limited. RFC 9106's second recommendation fits.
const (
	maxMemoryKiB   = 64 << 10
	maxPasses      = 8
	maxParallelism = 4
)

// HashPassword returns a salted hash in the PHC string format. It takes 19 MiB while it runs.
func HashPassword(password string) string {
	hash, _ := passwordCost.HashEncoded(normalize(password)) // fails only for a nil password or another mode
	return string(hash)
}

// PasswordMatches reports whether hash was made from password. A malformed or too costly hash matches none.
func PasswordMatches(password, hash string) bool {
	parsed, err := argon2.Decode([]byte(hash))
	if cost := parsed.Config; err != nil || cost.MemoryCost > maxMemoryKiB || cost.TimeCost > maxPasses || cost.Parallelism > maxParallelism {
		return false
	}
	matches, err := parsed.Verify(normalize(password))
	return err == nil && matches
}

// normalize exists because keyboards differ on whether é is one character or two.
func normalize(password string) []byte { return []byte(norm.NFC.String(password)) }
