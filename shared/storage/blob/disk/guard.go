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

// guard orders the changes of state of the blobs whose names hash to it, and counts their readers.
type guard struct {
	sync.Mutex
	reading map[string]*readers
}

type readers struct {
	count   int
	deleted bool // the last to leave must erase the blob
}

func (s *Store) guardOf(name string) *guard {
	return &s.guards[crc32.ChecksumIEEE([]byte(name))%uint32(len(s.guards))]
}

// guarded runs work while the blob's state cannot change. Names become paths,
// so it refuses any that blob.NewName would not make.
func (s *Store) guarded(name string, work func(*guard) error) error {
	if !validName.MatchString(name) {
		return errors.New("disk: not the name of a blob")
	}
	g := s.guardOf(name)
	g.Lock()
	defer g.Unlock()
	return diskspace.Classify(work(g))
}

// retain counts a reader. Its caller holds the guard.
func (g *guard) retain(name string) {
	if g.reading == nil {
		g.reading = map[string]*readers{}
	}
	if g.reading[name] == nil {
		g.reading[name] = &readers{}
	}
	g.reading[name].count++
}

// release counts a reader out, and reports whether it was the last one of a deleted blob.
func (g *guard) release(name string) bool {
	g.Lock()
	defer g.Unlock()
	r := g.reading[name]
	if r.count--; r.count > 0 {
		return false
	}
	delete(g.reading, name)
	return r.deleted
}
