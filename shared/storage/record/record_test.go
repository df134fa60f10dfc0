package record_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"snip/shared/domain/fault"
	"snip/shared/storage/kv"
	"snip/shared/storage/record"
)

func TestATimeThatCannotBeStoredFailsItsCommit(t *testing.T) {
	type value struct{ At time.Time }
	key, last := kv.Key{Partition: "a"}, time.Date(9999, time.December, 31, 23, 59, 59, 0, time.UTC)
	for _, at := range []time.Time{last.Add(time.Second), last.In(time.FixedZone("", 3600)), last.AddDate(-10_001, 0, 0)} {
		err := kv.Validate([]kv.Write{record.Put(key, value{at}).IfAbsent()})
		assert.True(t, fault.Is(err, fault.Invalid), "%v gave %v", at, err)
	}

	write := record.Put(key, value{last})
	require.NoError(t, write.Err)
	stored, err := record.Value[value](write.Record)
	require.NoError(t, err)
	assert.Equal(t, last, stored.At)
}

func TestATypeThatCannotBeStoredIsNotTheCallersFault(t *testing.T) {
	_, err := record.Encode(func() {})
	assert.True(t, fault.Is(err, fault.Internal), err)
}
