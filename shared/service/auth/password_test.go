package auth

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"golang.org/x/crypto/argon2"
)

func TestAHashMatchesOnlyItsPassword(t *testing.T) {
	hash := hashPassword("caf\u00e9")
	assert.Regexp(t, `^\$argon2id\$v=19\$m=19456,t=2,p=1\$[\w+/]{22}\$[\w+/]{43}$`, hash)
	assert.NotEqual(t, hash, hashPassword("caf\u00e9"), "the salt is random")
	for password, want := range map[string]bool{"caf\u00e9": true, "cafe\u0301": true, "cafe": false, "": false} {
		assert.Equal(t, want, passwordMatches(password, hash), password)
	}
}

func TestAHashIsCheckedAtItsOwnCostWithinLimits(t *testing.T) {
	salt, encode := []byte("sixteen bytes..."), base64.RawStdEncoding.EncodeToString
	for _, c := range []struct {
		memory, passes uint32
		parallelism    uint8
		want           bool
	}{
		{64, maxPasses, maxParallelism, true},
		{maxMemoryKiB, 1, 1, true},
		{maxMemoryKiB + 1, 1, 1, false},
		{64, maxPasses + 1, 1, false},
		{64, 1, maxParallelism + 1, false},
	} {
		sum := argon2.IDKey([]byte("secret"), salt, c.passes, c.memory, c.parallelism, 32)
		hash := fmt.Sprintf("$argon2id$v=19$m=%d,t=%d,p=%d$%s$%s", c.memory, c.passes, c.parallelism, encode(salt), encode(sum))
		assert.Equal(t, c.want, passwordMatches("secret", hash), hash)
	}
}

func TestAMalformedHashMatchesNothing(t *testing.T) {
	hash := hashPassword("secret")
	for end := range len(hash) {
		assert.False(t, passwordMatches("secret", hash[:end]), hash[:end])
	}
	for _, cost := range []string{"m=0,t=1,p=1", "m=64,t=0,p=1", "m=64,t=1,p=0", "m=64,t=1,p=256", "m=-1,t=1,p=1"} {
		assert.False(t, passwordMatches("secret", "$argon2id$v=19$"+cost+"$c2FsdHNhbHQ$c3Vtc3Vt"), cost)
	}
}
