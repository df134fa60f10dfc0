//go:build stack

package durability

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"snip/scripts/rig/emulator"
	"snip/shared/storage/kv/dynamo"
)

func TestHistoriesOnDynamoDBAreLinearizable(t *testing.T) {
	moto, err := emulator.StartMoto(t.TempDir())
	require.NoError(t, err)
	defer moto.Stop()
	config := emulator.Config(moto.URL, emulator.Operator)
	table, err := emulator.NewTable(t.Context(), config)
	require.NoError(t, err)

	w := newWorld(t, onAWS)
	w.records = dynamo.New(config, table, time.Minute)
	w.requireLinearizableStore(50)
}
