package budget

import (
	"context"
	"sync"
)

// Free is the memory that a request may take without reserving it. The limit on connections bounds the sum.
const Free = 64 << 10

// Reservation is the bytes that a request holds of a budget of memory. A host that serves many requests at once puts
// one in each request's context. Where there is none, as in a function, Reserve and ChargeTo do nothing.
type Reservation struct {
	budget  *Budget
	network func() string

	mu       sync.Mutex
	user     string
	held     int64
	releases []func()
}

type reservationKey struct{}

// NewReservation returns a context whose requests, one after another, reserve from b.
// network names where the current one comes from.
func (b *Budget) NewReservation(ctx context.Context, network func() string) (context.Context, *Reservation) {
	r := &Reservation{budget: b, network: network}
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

// Reserve waits until the request holds at least this many bytes, which it keeps until it has been answered.
// Call it before taking the memory, and with the most that will be needed: a request that
// comes back for more waits while it holds what it has.
func Reserve(ctx context.Context, bytes int64) error {
	if bytes <= Free {
		return nil
	}
	r, ok := ctx.Value(reservationKey{}).(*Reservation)
	if !ok {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	more := min(bytes, r.budget.share) - r.held
	if more <= 0 {
		return nil
	}
	release, err := r.budget.Acquire(ctx, Client(r.user, r.network()), more)
	if err == nil {
		r.held, r.releases = r.held+more, append(r.releases, release)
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
	r.user, r.held, r.releases = "", 0, nil
}
