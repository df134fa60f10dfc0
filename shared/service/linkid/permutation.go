package linkid

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
)

// Seven characters of base58, split in two unequal halves for the Feistel network.
const (
	leftSpace  = 58 * 58 * 58
	rightSpace = 58 * 58 * 58 * 58
	space      = leftSpace * rightSpace
	rounds     = 8 // even, so that the halves end where they began
)

// permutation maps [0, space) onto itself. Changing how it does so would reissue ids.
type permutation struct {
	cipher cipher.Block
	block  [aes.BlockSize]byte // scratch space, which would otherwise be allocated for each id
}

func newPermutation(key []byte) (*permutation, error) {
	c, err := aes.NewCipher(key)
	return &permutation{cipher: c}, err
}

func (p *permutation) apply(n uint64) uint64 {
	left, right := n/rightSpace, n%rightSpace
	modulus, other := uint64(leftSpace), uint64(rightSpace)
	for round := range uint64(rounds) {
		binary.BigEndian.PutUint64(p.block[:8], round)
		binary.BigEndian.PutUint64(p.block[8:], right)
		p.cipher.Encrypt(p.block[:], p.block[:])
		left, right = right, (left+binary.BigEndian.Uint64(p.block[:])%modulus)%modulus
		modulus, other = other, modulus
	}
	return left*rightSpace + right
}
