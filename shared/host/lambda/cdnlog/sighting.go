package cdnlog

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"snip/shared/domain/item"
	"snip/shared/domain/naming"
	"snip/shared/service/visits"
)

type action int

const (
	followed action = iota // a short link
	read                   // a paste's page or bytes
	opened                 // a gate
)

// sighting is a request that was a visit, if the item that it names is of the right sort.
type sighting struct {
	action  action
	name    string
	at      time.Time
	visitor visits.Visitor
}

// sighting picks out the requests for which the binary's handlers would count a visit.
func (l line) sighting() (s sighting, ok bool) {
	s = sighting{at: l.at, visitor: l.visitor}
	name, isPage := strings.CutPrefix(l.path, "/p/")
	if id, isHastebins := strings.CutPrefix(l.path, "/raw/"); isHastebins && l.method == http.MethodGet {
		name, isPage = id+"/raw", true
	}
	switch {
	case !isPage:
		name = strings.TrimPrefix(l.path, "/")
		first, _, _ := strings.Cut(name, "/")
		s.action = followed
		ok = l.method == http.MethodGet && (l.status == http.StatusFound || l.status == http.StatusMovedPermanently) && !naming.Reserved(first)
	case l.method == http.MethodGet: // but not a range, of which one download may take many
		s.action, name = read, strings.TrimSuffix(name, "/raw")
		ok = l.status == http.StatusOK || l.status == http.StatusFound || l.status == http.StatusNotModified
	case l.method == http.MethodPost:
		s.action, ok = opened, l.status == http.StatusOK || l.status == http.StatusSeeOther
	}
	s.name, _ = url.PathUnescape(name)
	return s, ok && s.name != "" && (!isPage || !strings.Contains(name, "/"))
}

// visited reports whether this was a visit to the item that now has the name.
func (s sighting) visited(it *item.Item) bool {
	// Anything earlier was for the name's last holder, or found nothing. The log rounds times down.
	if s.at.Before(it.Created.Truncate(time.Millisecond)) || !it.Visible(s.at) {
		return false
	}
	switch s.action {
	case followed: // otherwise it led to the item's page, which counts by itself
		return it.Kind == item.Link && (!it.Gated() || it.Expired(s.at))
	case read: // otherwise it showed a link's target, or a gate
		return it.Kind == item.Paste && !it.NeedsOpening()
	default:
		return true
	}
}
