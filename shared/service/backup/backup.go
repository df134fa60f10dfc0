// Package backup lets an admin export all that the service holds, and restore it on any host.
package backup

import (
	"time"

	"golang.org/x/sync/errgroup"

	"snip/shared/domain/item"
	"snip/shared/domain/target"
	"snip/shared/service/auth"
	"snip/shared/service/blocklist"
	"snip/shared/service/linkid"
	"snip/shared/service/reports"
	"snip/shared/service/visits"
	"snip/shared/storage/catalog"
	"snip/shared/storage/contentstore"
	"snip/shared/storage/region"
)

// Config is what the service is made of.
type Config struct {
	Regions     *region.Set
	Catalog     *catalog.Catalog
	Contents    *contentstore.Store
	Keys        *auth.Keys
	Blocks      *blocklist.Blocklist
	Reports     reports.Inbox
	LinkIDs     *linkid.Generator
	Visits      *visits.Store
	Targets     *target.Policy
	Parallelism int // of one request's calls to storage
	Now         func() time.Time
}

// Service is safe for concurrent use.
type Service struct{ cfg Config }

// New returns the service.
func New(cfg Config) *Service { return &Service{cfg} }

func (s *Service) newWorkers() *errgroup.Group {
	workers := new(errgroup.Group)
	workers.SetLimit(s.cfg.Parallelism)
	return workers
}

// Archive is a part of everything that the service holds, on its way out or in.
type Archive struct {
	Counters   map[int]linkid.Counter // by region
	Moderation Moderation
	Keys       []auth.Key
	Items      []Saved
}

// Moderation is the block lists and the reports in a part of an archive.
type Moderation struct {
	Blocks  blocklist.Blocks
	Reports []reports.Report
}

// Saved is an item, or the tombstone that one has left. A paste comes once for each revision, in order.
type Saved struct {
	Item     *item.Item // its Content and UID mean nothing on another host
	Counts   visits.Counts
	Revision item.Revision // of which the number, size, hash and time count
	Data     []byte        // the revision's bytes, unless they travel apart
	// Withdrawn takes back the earlier revisions of a paste that ended while it was being saved.
	Withdrawn bool
	// RestorePaused leaves it to the item's owner to give back any views that were spent since it was saved.
	RestorePaused bool
}
