package service_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/settings"
	"snip/shared/host/server"
	"snip/shared/host/server/servertest"
	"snip/shared/service/items"
	"snip/shared/storage/idempotency"
)

func withDailyQuota(t *testing.T, daily settings.Size) world {
	return world{servertest.Start(t, func(c *server.Config) { c.AnonymousDaily = daily }), t}
}

// untilRejected returns how many times write succeeded before the quota ran out.
func untilRejected(t *testing.T, write func(n int) error) int {
	t.Helper()
	for n := range 90 {
		if err := write(n); err != nil {
			require.True(t, fault.Is(err, fault.RateLimited), err)
			return n
		}
	}
	require.FailNow(t, "the quota never ran out")
	return 0
}

func TestAMergedRevisionIsChargedInFull(t *testing.T) {
	w := withDailyQuota(t, 10<<20)
	var lines []string
	for n := range 200 {
		lines = append(lines, fmt.Sprintln("line", n))
	}
	first := strings.Join(lines, "")
	it := w.paste(anyone, []byte(first), item.Options{})
	holder := anyone
	holder.TokenUID = it.UID
	w.edit(holder, it.ID, item.Options{Content: item.Set(first + strings.Repeat("x", 1_000_000))})

	assert.Equal(t, 9, untilRejected(t, func(n int) error {
		text := strings.Replace(first, lines[2*n], "changed "+lines[2*n], 1)
		_, err := w.Services.Editor.Edit(t.Context(), holder, item.Paste, it.LookupName(), &item.Options{Content: item.Set(text), BaseRevision: item.Set(1)})
		return err
	}))
}

func TestALinkIsChargedForItsText(t *testing.T) {
	w := withDailyQuota(t, 10_500)
	title := item.Set(strings.Repeat("x", 1000))
	assert.Equal(t, 10, untilRejected(t, func(int) error {
		_, err := w.link(anyone, item.Options{Title: title})
		return err
	}))
}

func TestOnlyWhatIsStoredIsCharged(t *testing.T) {
	for name, size := range map[string]int{"in a record": 10_000, "in a blob": 200_000, "streamed": 400_000} {
		t.Run(name, func(t *testing.T) {
			w := withDailyQuota(t, settings.Size(size*5/2))
			create := func(alias, key string) (items.Created, error) {
				return w.Services.Creator.CreatePaste(t.Context(), anyone, items.CreateRequest{
					Options: &item.Options{Alias: item.Set(alias)}, Body: bytes.NewReader(incompressible(size)), Size: int64(size),
					Idempotency: idempotency.Key{Value: key},
				})
			}
			first, err := create("first", "once")
			require.NoError(t, err)
			files := w.blobFiles()
			for range 3 {
				_, err = create("first", "")
				assert.True(t, fault.Is(err, fault.Conflict), err)
				_, err = create("not a name", "")
				assert.True(t, fault.Is(err, fault.Invalid), err)
				_, err = create("first", "once")
				assert.NoError(t, err)
			}
			assert.Equal(t, files, w.blobFiles(), "what is not charged is not kept")

			assert.Equal(t, 1, untilRejected(t, func(n int) error {
				_, err := create(fmt.Sprint("next-", n), "")
				return err
			}))
			again, err := create("first", "once")
			require.NoError(t, err, "a repeat gets the first response, though there is no room for another")
			assert.Equal(t, first.Token, again.Token)
		})
	}
}
