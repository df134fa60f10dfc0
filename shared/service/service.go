// Package service is snip's rules: who may create, open, change and delete what, and the
// jobs that finish uploads and erase what has ended. It knows nothing of HTTP or AWS.
package service

import (
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"

	"snip/shared/budget"
	"snip/shared/domain/settings"
	"snip/shared/domain/target"
	"snip/shared/service/auth"
	"snip/shared/service/blocklist"
	"snip/shared/service/linkid"
	"snip/shared/service/ratelimit"
	"snip/shared/service/visits"
	"snip/shared/storage/catalog"
	"snip/shared/storage/region"
)

// Config is what a host supplies.
type Config struct {
	Settings settings.Settings
	Regions  *region.Set
	Tuning   catalog.Tuning
	// Now is the clock; nil for the real one.
	Now func() time.Time
	// Uploaded is told of each blob that is ready for Inspect. It is nil where storage raises that event itself.
	Uploaded func(blob string)
	// CheckSpace refuses new items and content when storage is nearly full. It is nil where storage cannot fill.
	CheckSpace func() error
}

// Service is safe for concurrent use. Its exported parts check no rights; its methods do.
type Service struct {
	Settings settings.Settings
	Catalog  *catalog.Catalog
	Keys     *auth.Keys
	Blocks   *blocklist.Blocklist
	Tally    *visits.Store
	IDs      *linkid.Generator

	regions      *region.Set
	tuning       catalog.Tuning
	clock        func() time.Time
	uploaded     func(blob string)
	checkSpace   func() error
	storageFills bool
	reports      blocklist.Reports
	targets      *target.Policy
	limiter      ratelimit.Limiter
	unpacked     *otter.Cache[[32]byte, []byte] // pastes' bytes by SHA-256
	slots        *budget.Budget                 // for costly work
	trusted      *otter.Cache[netip.Addr, bool] // addresses that have shown the operator's chosen key
}

// New returns the service. It reads nothing until it is used.
func New(cfg Config) *Service {
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	storageFills := cfg.CheckSpace != nil
	if !storageFills {
		cfg.CheckSpace = func() error { return nil }
	}
	items := catalog.New(cfg.Regions, cfg.Tuning)
	s := &Service{
		Settings:     cfg.Settings,
		Catalog:      items,
		Blocks:       blocklist.New(cfg.Regions, cfg.Tuning.Lag),
		IDs:          linkid.New(cfg.Regions.Local),
		regions:      cfg.Regions,
		tuning:       cfg.Tuning,
		clock:        cfg.Now,
		uploaded:     cfg.Uploaded,
		checkSpace:   cfg.CheckSpace,
		storageFills: storageFills,
		reports:      blocklist.Reports{Store: cfg.Regions.Primary.Store},
		targets:      target.NewPolicy(cfg.Settings.BaseURL, cfg.Settings.Schemes),
		unpacked:     newContentCache(cfg.Tuning.CacheBytes / 2),
		slots:        newSlots(),
		trusted:      otter.Must(&otter.Options[netip.Addr, bool]{MaximumSize: 1000}),
	}
	if onlyProcess := cfg.Tuning.Lag == 0; onlyProcess {
		s.Keys, s.limiter = auth.NewCachedKeys(cfg.Regions), ratelimit.NewInMemory(cfg.Now)
		s.Tally = visits.NewJournaledStore(cfg.Regions, items)
	} else {
		s.Keys, s.limiter = auth.NewKeys(cfg.Regions), ratelimit.NewShared(cfg.Regions.Local, cfg.Now)
		s.Tally = visits.NewStore(cfg.Regions, items)
	}
	return s
}

// Now returns the service's time, in UTC and to the microsecond that its keys sort by.
func (s *Service) Now() time.Time { return s.clock().UTC().Truncate(time.Microsecond) }
