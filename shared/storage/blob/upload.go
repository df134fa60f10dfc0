package blob

// S3 takes at most 10,000 parts, of at least 5 MiB but for the last.
const (
	maxParts = 10_000
	// The least, so that a dropped connection wastes little.
	usualPartSize = 5 << 20
)

// Upload is a blob that a client sends in parts, numbered from 1.
type Upload struct {
	Name     string
	ID       string
	Size     int64
	PartSize int64
}

// PartSizeFor returns the size of the parts in which to send size bytes.
func PartSizeFor(size int64) int64 {
	return usualPartSize * max(1, divideUp(size, usualPartSize*maxParts))
}

// PartCount returns how many parts the upload has.
func (u Upload) PartCount() int { return int(divideUp(u.Size, u.PartSize)) }

// PartLength returns the exact length of one part.
func (u Upload) PartLength(number int) int64 {
	return min(u.PartSize, u.Size-int64(number-1)*u.PartSize)
}

func divideUp(a, b int64) int64 { return (a + b - 1) / b }
