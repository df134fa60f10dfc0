package linkcsv

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"snip/shared/domain/item"
)

// passwordHash matches the start of a hash in the usual crypt formats.
var passwordHash = regexp.MustCompile(`^\$(2[abxy]?|argon2\w*|scrypt|pbkdf2[\w-]*|[156y])\$`)

// row is one record under its header. Its methods keep the first error, which names the column and the value.
type row struct {
	*Reader
	cells []string
	err   error
}

// links returns a link for each name in a record that is on a wanted domain.
func (r *Reader) links(line int, cells []string) ([]item.Row, error) {
	h := r.header
	if len(cells) < h.width || len(cells) > len(h.cells) || slices.ContainsFunc(cells[h.width:], isFilled) {
		return nil, fmt.Errorf("the header has %d columns and this row %d; a cell with %q in it needs quotes", h.width, len(cells), h.separator)
	}
	if slices.ContainsFunc(cells, func(cell string) bool { return !utf8.ValidString(cell) }) {
		return nil, errors.New(`this is not UTF-8 text; save the file as "CSV UTF-8"`)
	}
	w := &row{Reader: r, cells: cells}
	names := slices.DeleteFunc(w.names(), func(n name) bool { return !r.wants(n.host) })
	if len(names) == 0 {
		return nil, w.err
	}
	link := w.link()
	link.Line = line
	links := make([]item.Row, len(names))
	for i, n := range names {
		links[i] = link
		if n.alias {
			links[i].Alias = item.Set(n.code)
		} else {
			links[i].Code = n.code
		}
		link.Visits = 0 // the row's total is counted once
	}
	return links, w.err
}

// name is one way in which a link was reached.
type name struct {
	host, code string
	alias      bool
}

// names returns at least one name, which has no code when the row gives none.
func (w *row) names() []name {
	var names []name
	for _, link := range splitList(w.raw(customLinks), ",| ") {
		names = append(names, w.splitLink(customLinks, link))
	}
	main := name{host: hostOf(w.raw(domain))}
	if link := w.raw(shortLink); link != "" {
		short := w.splitLink(shortLink, link)
		main.host, main.code = cmp.Or(short.host, main.host), short.code
	}
	for _, column := range []role{code, alias} {
		stated := strings.Trim(w.text(column), "/")
		if stated == "" {
			continue
		}
		// Shlink writes a code as it is in the URL.
		if decoded, err := url.PathUnescape(stated); err == nil && stated != main.code {
			stated = decoded
		}
		// A spreadsheet turns the code 007 into 7, and leaves the short link alone.
		if main.code != "" && main.code != stated && !strings.HasSuffix(main.code, "/"+stated) {
			w.fail(column, fmt.Errorf("differs from the row's other name, %.80q; correct or clear one of them", main.code))
		}
		main.code, main.alias = stated, column == alias
	}
	if len(names) == 0 || main.code != "" && !slices.Contains(names, main) {
		names = append(names, main)
	}
	return names
}

// splitLink takes a short link apart. It may lack its scheme, or be only a path.
func (w *row) splitLink(column role, link string) name {
	if !strings.Contains(link, "/") && !strings.Contains(link, ".") {
		return name{code: link}
	}
	u, err := parseLink(link)
	if err != nil || strings.Trim(u.Path, "/") == "" || strings.ContainsAny(link, "?#") {
		w.fail(column, errors.New("is not a short link such as https://example.com/code"))
		return name{}
	}
	return name{host: strings.ToLower(u.Hostname()), code: strings.Trim(u.Path, "/")}
}

func parseLink(link string) (*url.URL, error) {
	if !strings.Contains(link, "://") {
		link = "https://" + link
	}
	return url.Parse(link)
}

// hostOf returns the host of a domain that may be written as a URL.
func hostOf(domain string) string {
	if u, err := parseLink(domain); err == nil {
		domain = u.Hostname()
	}
	return strings.ToLower(domain)
}

// link reads everything but the names.
func (w *row) link() item.Row {
	link := item.Row{Created: w.created(), Visits: w.count(visits)}
	link.URL, link.FallbackURL = item.SetUnlessZero(w.url(target)), item.SetUnlessZero(w.url(fallback))
	w.readAttributes(&link.Options)
	if w.header.forwardQuery && w.value(forwardQuery) == "" {
		link.ForwardQuery = item.Set(true)
	}
	w.readLimits(&link)
	if !link.URL.Given && w.err == nil {
		w.err = fmt.Errorf("there is no target under %.40q", w.header.cells[w.header.column[target]])
	}
	return link
}

func (w *row) readAttributes(o *item.Options) {
	for _, opt := range attributes {
		column := role(opt.Name)
		switch f := opt.In(o).(type) {
		case *item.Field[bool]:
			*f = item.SetUnlessZero(w.flag(column))
		case *item.Field[string]:
			*f = item.SetUnlessZero(w.freeText(column))
		case *item.Field[[]string]:
			*f = w.freeList(column)
		}
	}
}

// readLimits reads who may open the link and for how long, and fails on a limit that it cannot keep.
func (w *row) readLimits(link *item.Row) {
	link.Expires, link.Starts = item.SetUnlessZero(w.when(expires)), item.SetUnlessZero(w.when(starts))
	link.Private = item.SetUnlessZero(w.flag(private))
	link.Readers, link.Editors = w.list(readers, ",|;"), w.list(editors, ",|;")

	w.limitViews(link, viewsLeft, 0)
	w.limitViews(link, maxViews, link.Visits) // such a limit counts the visits that the link has had

	// Exports say whether there is a password, or give its hash, more often than the password itself.
	link.HasPassword = w.flag(hasPassword)
	secret := w.raw(password)
	switch locked, err := parseFlag(secret); {
	case locked || passwordHash.MatchString(secret):
		link.HasPassword = true
	case err != nil && secret != "NULL" && secret != `\N`: // as databases write no value
		link.Password = item.Set(secret)
	}

	// Hiding or archiving a link only takes it off its owner's list.
	if !slices.Contains([]string{"", "active", "enabled", "live", "archived", "hidden"}, strings.ToLower(w.value(status))) {
		w.fail(status, errors.New("does not say that the link is active; clear the cell to import it anyway"))
	}
	for _, i := range w.header.limits {
		if !limitsNothing(w.header.cells[i], strings.TrimSpace(w.cells[i])) && w.err == nil {
			// The value may be a secret, so it is not quoted.
			w.err = fmt.Errorf("the column %.40q may limit who sees the link or for how long, and snip cannot keep it; "+
				"rename it to expires, starts, paused, max_views, password, private or readers, or remove it", w.header.cells[i])
		}
	}
}

func (w *row) limitViews(link *item.Row, column role, spent int64) {
	if w.value(column) == "" {
		return
	}
	left := int(w.count(column) - spent)
	if left < 1 {
		w.fail(column, errors.New("leaves the link no views; clear the cell if it means no limit"))
	}
	link.MaxViews = item.Set(min(left, cmp.Or(link.MaxViews.Value, left)))
}

// permittingName matches the names of columns in which it is yes, not no, that leaves a link open.
var permittingName = regexp.MustCompile(`^(is)?(active|enabled|public|published|visible|valid|allowed)$`)

func limitsNothing(column, value string) bool {
	if isBlank(value) || slices.Contains([]string{"public", "active", "never"}, strings.ToLower(value)) {
		return true
	}
	on, err := parseFlag(value)
	return err == nil && on == permittingName.MatchString(normalizeName(column))
}

// untrimmed returns a cell as it stands, or nothing if the file has no such column.
func (w *row) untrimmed(column role) string {
	if i, ok := w.header.column[column]; ok {
		return w.cells[i]
	}
	return ""
}

func (w *row) raw(column role) string { return strings.TrimSpace(w.untrimmed(column)) }

// freeText keeps outer spaces only in snip's own export, whose text comes back as it was.
func (w *row) freeText(column role) string {
	if w.header.name == ownFormat {
		return unescapeFormula(w.untrimmed(column))
	}
	return w.text(column)
}

func (w *row) text(column role) string { return unescapeFormula(w.raw(column)) }

// url takes an apostrophe for an escape only in snip's own export: anywhere else it is part of the URL.
func (w *row) url(column role) string {
	if w.header.name == ownFormat {
		return w.text(column)
	}
	return w.value(column)
}

// value returns a cell that is not free text, or nothing if it says that it has no value.
func (w *row) value(column role) string {
	if cell := w.raw(column); !isBlank(cell) {
		return cell
	}
	return ""
}

func (w *row) list(column role, marks string) item.Field[[]string] {
	return item.SetUnlessEmpty(splitList(w.text(column), marks))
}

// freeList reads a list whose entries may be any text. In snip's own export it is what joinList wrote.
func (w *row) freeList(column role) item.Field[[]string] {
	if cell := w.text(column); w.header.name == ownFormat && strings.Contains(cell, `"`) {
		list, err := csv.NewReader(strings.NewReader(cell)).Read()
		if err != nil {
			w.fail(column, errors.New("has a stray quote"))
		}
		return item.SetUnlessEmpty(list)
	}
	return w.list(column, w.header.listSeparators)
}

func (w *row) flag(column role) bool {
	on, err := parseFlag(w.value(column))
	w.fail(column, err)
	return on
}

func (w *row) count(column role) int64 {
	n, err := w.parseCount(w.value(column))
	w.fail(column, err)
	return n
}

// fail records err, which continues a sentence that begins with the cell's value.
func (w *row) fail(column role, err error) {
	if err != nil && w.err == nil {
		w.err = fmt.Errorf("%.40s: %.80q %w", w.header.cells[w.header.column[column]], w.raw(column), err)
	}
}

func splitList(cell, marks string) []string {
	list := trimAll(strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(marks, r) }))
	return slices.DeleteFunc(list, func(s string) bool { return s == "" })
}
