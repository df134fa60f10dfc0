//go:build stack

package dynamo_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"snip/scripts/rig/emulator"
	"snip/shared/storage/kv"
	"snip/shared/storage/kv/dynamo"
	"snip/shared/storage/kv/kvtest"
)

func TestConformance(t *testing.T) {
	moto, err := emulator.StartMoto(t.TempDir())
	require.NoError(t, err)
	defer moto.Stop()
	config := emulator.Config(moto.URL, emulator.Operator)

	kvtest.Run(t, func(t *testing.T) kv.Store {
		table, err := emulator.NewTable(t.Context(), config)
		require.NoError(t, err)
		return dynamo.New(config, table, time.Minute)
	})
}
