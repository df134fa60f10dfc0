package budget

import (
	"context"
	"sync"
)

// Unreserved is the memory that a request may take without reserving it. The limit on connections bounds the sum.
const Unreserved = 64 << 10

// shares is how many clients it takes to hold all of the memory.
const shares = 4

// Memory is the bytes that requests reserve from.
type Memory struct {
	bytes *Budget
	// A request that holds some bytes never waits for more, since all who hold the rest may be doing the same.
	// It waits for its turn to go over the budget, which one request of each client may do at a time.
	overBudget *Budget
}

// NewMemory returns so many bytes, of which one client may hold a quarter.
func NewMemory(bytes int64) *Memory {
	return &Memory{bytes: New(bytes, bytes/shares), overBudget: New(shares, 1)}
}

// Reservation is the bytes that a request holds of a Memory. A host that serves many requests at once puts
// one in each request's context. Where there is none, as in a function, Reserve and ChargeTo do nothing.
type Reservation struct {
	memory  *Memory
	network func() string

	mu       sync.Mutex
	user     string
	reserved int64
	releases []func()
}

type reservationKey struct{}

// NewReservation returns a context whose requests, one after another, reserve from m.
// network names where the current one comes from.
func (m *Memory) NewReservation(ctx context.Context, network func() string) (context.Context, *Reservation) {
	r := &Reservation{memory: m, network: network}
	return context.WithValue(ctx, reservationKey{}, r), r
}

// ChargeTo makes the request use the share of a user, and not that of its network, which others may be on.
// The empty user changes nothing.
func ChargeTo(ctx context.Context, user string) {
	if user == "" {
		return
	}
	if r, ok := ctx.Value(reservationKey{}).(*Reservation); ok {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.user = user
	}
}

// Reserve waits until the request holds at least this many bytes, which it keeps until it ends.
// Call it before taking the memory, and with the most that is known to be needed.
func Reserve(ctx context.Context, bytes int64) error {
	if bytes <= Unreserved {
		return nil
	}
	r, ok := ctx.Value(reservationKey{}).(*Reservation)
	if !ok {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	share := r.memory.bytes.share
	if bytes = min(bytes, share); bytes <= r.reserved {
		return nil
	}
	var release func()
	var err error
	client := ClientKey(r.user, r.network())
	if r.reserved == 0 {
		release, err = r.memory.bytes.Acquire(ctx, client, bytes)
	} else if release, err = r.memory.bytes.acquireWithin(ctx, 0, client, bytes-r.reserved); err != nil {
		bytes = share // so that it never waits again
		release, err = r.memory.overBudget.Acquire(ctx, client, 1)
	}
	if err == nil {
		r.reserved, r.releases = bytes, append(r.releases, release)
	}
	return err
}

// Release gives back what a request held, and readies r for the next.
func (r *Reservation) Release() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, release := range r.releases {
		release()
	}
	r.user, r.reserved, r.releases = "", 0, nil
}
