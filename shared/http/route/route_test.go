package route_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"snip/shared/domain/naming"
	"snip/shared/http/route"
)

func TestNoRouteHidesAnAlias(t *testing.T) {
	for _, r := range route.All() {
		if first, _, _ := strings.Cut(r.Path[1:], "/"); !strings.HasPrefix(first, "{") {
			assert.True(t, naming.Reserved(first), r.Path)
		}
	}
}
