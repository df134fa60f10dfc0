package linkcsv

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// role is what a column holds.
type role int

const (
	target role = iota
	shortLink
	customLinks
	code
	alias
	domain
	title
	tags
	created
	visits
	expires
	starts
	maxViews
	viewsLeft
	password
	hasPassword
	paused
	private
	readers
	editors
	status
	permanent
	forwardQuery
	fallback
	roleCount
)

// names holds each role's column names, as simplify leaves them.
var names = [roleCount]string{
	target:       "url longurl longlink destination destinationurl target targeturl originalurl originallink redirectto redirecturl",
	shortLink:    "shorturl shortlink shortenedurl bitlink",
	customLinks:  "customlink customlinks custombitlink custombitlinks",
	code:         "code shortcode keyword slug customslug slashtag backhalf",
	alias:        "alias customalias",
	domain:       "domain",
	title:        "title",
	tags:         "tags tag labels",
	created:      "created createdat createdon datecreated createddate creationdate",
	visits:       "visits clicks hits engagements visitcount visitscount totalclicks",
	expires:      "expires expiresat expireson expire expireat expirein expiresin expiry expirydate expiration expirationdate validuntil",
	starts:       "starts startsat startdate validsince validfrom",
	maxViews:     "maxviews maxvisits maxclicks",
	viewsLeft:    "viewsleft",
	password:     "password",
	hasPassword:  "haspassword passwordprotected",
	paused:       "paused ispaused",
	private:      "private",
	readers:      "readers",
	editors:      "editors",
	status:       "status",
	permanent:    "permanent",
	forwardQuery: "forwardquery",
	fallback:     "fallbackurl expiredurl",
}

// looseNames mean different things in different files. Each column takes the first of its roles that is still free.
var looseNames = []struct {
	name string
	role role
}{
	{"link", target}, {"link", shortLink},
	{"key", code}, {"address", code}, {"path", code},
	{"description", title}, {"name", title},
	{"timestamp", created}, {"date", created},
	{"views", visits},
}

// limiting matches the names of other columns that may say who sees a link, or for how long.
var limiting = regexp.MustCompile(`expir|valid|until|ttl|lifetime|deadline|^(start|end)|schedul|notbefore|notafter|` +
	`limit|max|burn|onetime|singleuse|passw|passcode|passphrase|pwd|^pin|secret|protect|locked|auth($|[^o]|ori)|login|` +
	`privat|privacy|public$|visib|^access($|[^e])|permi|restrict|allow|deny|block|reader|viewers|audience|geo|` +
	`active$|enabled|disabled|deleted|banned|suspend|paused|publish|draft|^state$`)

// format is one service's export.
type format struct {
	name         string
	columns      string // that tell it from the others
	codeColumn   string // where that has a name of its own
	tagMarks     string // what separates tags
	forwardQuery bool   // the service's default, which its export leaves out
	note         string
}

const ownFormat = "snip"

// formats is in order of precedence.
var formats = []format{
	{name: ownFormat, columns: "shorturl url viewsleft haspassword", tagMarks: ","},
	{
		name: "Shlink", columns: "createdat shorturl longurl tags visits", tagMarks: "|", forwardQuery: true,
		note: "Shlink's export leaves out each link's dates of validity and limit on visits; add columns named starts, expires and max_visits to keep them",
	},
	{name: "Bitly", columns: "link customlink destinationurl", tagMarks: ",|"},
	{
		name: "Dub", columns: "shortlink destinationurl", tagMarks: ",", forwardQuery: true,
		note: "Dub's export leaves out each link's expiry and password; add columns named expires and password to keep them",
	},
	{name: "YOURLS", columns: "keyword url timestamp clicks", tagMarks: ",|;"},
	{name: "YOURLS", columns: "source target hits", codeColumn: "source", tagMarks: ",|;"},
	{name: "spreadsheet", tagMarks: ",|;"},
}

// header says what the columns of a file hold.
type header struct {
	format
	separator rune
	cells     []string
	width     int            // up to the last column that has a name
	column    [roleCount]int // -1 where the file has none
	limits    []int          // columns that may limit a link in a way that snip cannot
	ignored   []string
}

// readHeader returns nil when no cell names a column of targets.
func readHeader(cells []string, separator rune) (*header, error) {
	h := &header{cells: cells, separator: separator}
	simple := make([]string, len(cells))
	for i, cell := range cells {
		if simple[i] = simplify(cell); cell != "" {
			h.width = i + 1
		}
	}
	h.format = formats[slices.IndexFunc(formats, func(f format) bool {
		return !slices.ContainsFunc(strings.Fields(f.columns), func(name string) bool { return !slices.Contains(simple, name) })
	})]
	err := h.assign(simple)
	if !h.has(target) {
		return nil, nil
	}
	for i, name := range simple {
		switch {
		case cells[i] == "" || slices.Contains(h.column[:], i):
		case limiting.MatchString(name):
			h.limits = append(h.limits, i)
		default:
			h.ignored = append(h.ignored, fmt.Sprintf("%.40q", cells[i]))
		}
	}
	return h, err
}

// assign gives each role its column.
func (h *header) assign(simple []string) (err error) {
	for r := range roleCount {
		h.column[r] = -1
		known := strings.Fields(names[r])
		for i, name := range simple {
			if !slices.Contains(known, name) {
				continue
			}
			if h.has(r) {
				err = fmt.Errorf("the columns %.40q and %.40q mean the same; rename or remove one", h.cells[h.column[r]], h.cells[i])
			}
			h.column[r] = i
		}
	}
	take := func(name string, r role) {
		if i := slices.Index(simple, name); name != "" && !h.has(r) && !slices.Contains(h.column[:], i) {
			h.column[r] = i
		}
	}
	take(h.codeColumn, code)
	for _, loose := range looseNames {
		take(loose.name, loose.role)
	}
	if !h.namesLinks() {
		take("id", code) // beside any other name, an id is the old service's own
	}
	return err
}

func (h *header) has(r role) bool { return h.column[r] >= 0 }

func (h *header) namesLinks() bool {
	return slices.ContainsFunc([]role{shortLink, customLinks, code, alias}, h.has)
}

// simplify makes "Created at", "created_at" and "createdAt" the same name.
func simplify(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
