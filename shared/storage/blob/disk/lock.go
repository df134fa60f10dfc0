package disk

import (
	"errors"
	"hash/crc32"
	"regexp"
	"strings"
	"sync"

	"snip/shared/storage/diskspace"
)

var validName = regexp.MustCompile("^(" + strings.Join(prefixes, "|") + ")[a-z0-9]+$")

// stripe is one of the Store's locks. It orders the changes of state of the blobs whose names hash to it, and counts their readers.
type stripe struct {
	sync.Mutex
	reading map[string]*readers
}

type readers struct {
	count   int
	deleted bool // the last to leave must erase the blob
}

func (s *Store) stripeOf(name string) *stripe {
	return &s.stripes[crc32.ChecksumIEEE([]byte(name))%uint32(len(s.stripes))]
}

// withLock runs work while the blob's state cannot change. Names become paths,
// so it rejects any that blob.NewName would not make.
func (s *Store) withLock(name string, work func(*stripe) error) error {
	if !validName.MatchString(name) {
		return errors.New("disk: not the name of a blob")
	}
	st := s.stripeOf(name)
	st.Lock()
	defer st.Unlock()
	return diskspace.Classify(work(st))
}

// retain counts a reader. Its caller holds the lock.
func (st *stripe) retain(name string) {
	if st.reading == nil {
		st.reading = map[string]*readers{}
	}
	if st.reading[name] == nil {
		st.reading[name] = &readers{}
	}
	st.reading[name].count++
}

// release counts a reader out, and reports whether it was the last one of a deleted blob.
func (st *stripe) release(name string) bool {
	st.Lock()
	defer st.Unlock()
	r := st.reading[name]
	if r.count--; r.count > 0 {
		return false
	}
	delete(st.reading, name)
	return r.deleted
}
