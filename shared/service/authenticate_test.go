package service_test

import (
	"net/netip"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/host/server"
	"snip/shared/host/server/servertest"
)

func TestAConfiguredKeyCannotBeGuessedByWayOfManyItems(t *testing.T) {
	s := servertest.Start(t, func(c *server.Config) { c.AdminKey = "correct-horse-battery-staple" })
	try := func(address, key, item string) access.Tier {
		caller, _ := s.Services.Auth.Authenticate(t.Context(), access.Credentials{Address: netip.MustParseAddr(address), Secret: key, Item: naming.Name{ID: item}})
		return caller.Tier
	}
	const office, stranger = "192.0.2.1", "192.0.2.2"
	require.Equal(t, access.Admin, try(office, s.AdminKey, ""))
	for i := range 500 {
		try(office, "guess", strconv.Itoa(i))
		try(stranger, "guess", strconv.Itoa(i))
	}
	require.NotEqual(t, access.Admin, try(stranger, s.AdminKey, "another"))
	require.Equal(t, access.Admin, try(office, s.AdminKey, ""), "a colleague's guesses do not lock the admin out")
}

func TestAnUnknownCredentialFindsNoPausedItem(t *testing.T) {
	w := newWorld(t)
	it := w.paste(ops, []byte("text"), item.Options{})
	authenticate := func(ref string) fault.Kind {
		_, err := w.Services.Auth.Authenticate(t.Context(), access.Credentials{Address: anyone.Address, Secret: "revoked", Item: it.LookupName(), Ref: ref})
		return fault.From(err).Kind
	}
	require.Equal(t, fault.Unauthenticated, authenticate(it.APIRef()))
	require.Equal(t, fault.NotFound, authenticate("another"))

	w.edit(ops, it.ID, item.Options{Paused: item.Set(true)})
	require.Equal(t, fault.NotFound, authenticate(""))
	require.Equal(t, fault.NotFound, authenticate(it.APIRef()))
}
