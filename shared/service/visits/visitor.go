package visits

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/medama-io/go-useragent"
)

// Visitor is what a request says about who sent it. Any of it may be empty or made up.
type Visitor struct {
	UserAgent string
	Referrer  string
	Country   string
}

// maxHeaderBytes is room for any real user agent, and for the host of any referrer.
const maxHeaderBytes = 300

// maxHostBytes is the longest name in DNS. The sizes of counts and of the journal's segments rest on it.
const maxHostBytes = 253

// truncated bounds what a visitor can make the counter hold and read.
func (v Visitor) truncated() Visitor {
	for _, header := range []*string{&v.UserAgent, &v.Referrer, &v.Country} {
		if len(*header) > maxHeaderBytes {
			*header = strings.Clone((*header)[:maxHeaderBytes])
		}
	}
	return v
}

// dimensions are what visits are counted by. Nothing else of a visit is kept.
type dimensions struct {
	Bot      bool   `cbor:"1,keyasint,omitzero"`
	Day      string `cbor:"2,keyasint,omitzero"`
	Referrer string `cbor:"3,keyasint,omitzero"`
	Country  string `cbor:"4,keyasint,omitzero"`
}

var (
	agents = sync.OnceValue(useragent.NewParser)
	// Chat previews and monitors that the library takes for people.
	otherBots = []string{
		"preview", "externalhit", "whatsapp/", "bot/", "bot;", "bot-", "crawl", "spider",
		"slack-imgproxy", "mastodon/", "cardyb", "embedly", "iframely", "health-check",
	}
	// The library takes these for bots, but they are how people at a terminal read a paste.
	terminalClients = []string{"curl", "wget", "httpie", "xh", "snip"}
	countryCode     = regexp.MustCompile(`^[A-Z]{2}$`)
)

func (v Visitor) dimensions(at time.Time) dimensions {
	if isBot(v.UserAgent) {
		return dimensions{Bot: true}
	}
	d := dimensions{Day: at.UTC().Format(time.DateOnly)}
	// Without the path, which may have been truncated inside an escape.
	scheme, rest, _ := strings.Cut(v.Referrer, "://")
	host, _, _ := strings.Cut(rest, "/")
	if u, err := url.Parse(scheme + "://" + host); err == nil {
		// Measured last, since lower case can take more bytes.
		if name := strings.ToLower(strings.ToValidUTF8(u.Hostname(), "")); len(name) <= maxHostBytes {
			d.Referrer = name
		}
	}
	if country := strings.ToUpper(v.Country); countryCode.MatchString(country) {
		d.Country = country
	}
	return d
}

func isBot(agent string) bool {
	lower := strings.ToLower(agent)
	if agent == "" || slices.ContainsFunc(otherBots, func(mark string) bool { return strings.Contains(lower, mark) }) {
		return true
	}
	product, _, _ := strings.Cut(lower, "/")
	return !slices.Contains(terminalClients, product) && agents().Parse(agent).IsBot()
}
