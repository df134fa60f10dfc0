package linkid

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"snip/shared/domain/naming"
	"snip/shared/host/server/datadir"
	"snip/shared/storage/record"
	"snip/shared/storage/region"
)

func newRegion(t *testing.T) *region.Region {
	dir, err := datadir.Open(datadir.Config{Dir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dir.Close()) })
	return &region.Region{Digit: 4, Store: dir.Records}
}

func TestGeneratorsOnOneStoreNeverRepeat(t *testing.T) {
	r := newRegion(t)
	issued := make([][]string, 8)
	var group errgroup.Group
	for i := range issued {
		group.Go(func() error {
			for g := New(r); len(issued[i]) < 5000; {
				id, err := g.Next(t.Context())
				if err != nil {
					return err
				}
				issued[i] = append(issued[i], id)
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())

	require.False(t, slices.IsSorted(issued[0][:20]), "ids show their sequence")
	all := slices.Concat(issued...)
	for _, id := range all {
		require.True(t, naming.IsGenerated(id) && id[0] == '4' && len(id) == naming.LinkLength, id)
	}
	slices.Sort(all)
	require.Len(t, slices.Compact(all), 8*5000)
}

func TestTheLastIDIsFollowedByAnError(t *testing.T) {
	r := newRegion(t)
	require.NoError(t, r.Store.Commit(t.Context(), record.Put(counterKey(r.Digit), Counter{Next: space - firstLease})))
	g := New(r)
	var err error
	for range firstLease + 1 {
		_, err = g.Next(t.Context())
	}
	require.ErrorContains(t, err, "every link id")
}

// A store's counter and key stand for the ids that it has issued only while this holds.
func TestThePermutationNeverChanges(t *testing.T) {
	p, err := newPermutation([]byte("0123456789abcdef"))
	require.NoError(t, err)
	require.Equal(t, []string{"1C52cCi5", "17Wxacyo", "1odSdoRD"}, []string{format(1, p.apply(0)), format(1, p.apply(1)), format(1, p.apply(space-1))})
}
