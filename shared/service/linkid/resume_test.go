package linkid

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"snip/shared/storage/region"
)

// server is one server in the history of a counter.
type server struct {
	*Generator
	regions *region.Set
}

func newServer(t *testing.T) server {
	regions := region.Single(newRegion(t).Store, nil)
	return server{New(regions.Local), regions}
}

func (l server) save(t *testing.T) Counter {
	counters, err := l.Counters(t.Context(), l.regions)
	require.NoError(t, err)
	return counters[region.PrimaryDigit]
}

func TestNoRestoreReissuesAnID(t *testing.T) {
	issued := map[string]bool{}
	issue := func(l server) {
		for range 1000 {
			id, err := l.Next(t.Context())
			require.NoError(t, err)
			require.False(t, issued[id])
			issued[id] = true
		}
	}
	original := newServer(t)
	backups := []Counter{original.save(t)}
	issue(original)
	backups = append(backups, original.save(t))
	issue(original)

	// The same backup twice, a newer one, and one of a server that was itself restored.
	now := time.Now()
	for _, backup := range []int{0, 0, 1, 2, 0} {
		now = now.Add(time.Second)
		restored := newServer(t)
		require.NoError(t, restored.Resume(t.Context(), restored.regions, region.PrimaryDigit, backups[backup], now))
		backups = append(backups, restored.save(t))
		require.Equal(t, backups[0].Key, backups[len(backups)-1].Key, "under another key, ids would differ only by luck")
		issue(restored)
	}
}

func TestResumeKeepsTheKeyThatHasIssuedMore(t *testing.T) {
	small, busy := newServer(t), newServer(t)
	for range 10 * firstLease {
		_, err := busy.Next(t.Context())
		require.NoError(t, err)
	}
	fromSmall, fromBusy := small.save(t), busy.save(t)
	require.NoError(t, busy.Resume(t.Context(), busy.regions, region.PrimaryDigit, fromSmall, time.Now()))
	require.NoError(t, small.Resume(t.Context(), small.regions, region.PrimaryDigit, fromBusy, time.Now()))
	require.Equal(t, fromBusy.Key, busy.save(t).Key)
	require.Equal(t, fromBusy.Key, small.save(t).Key)
}
