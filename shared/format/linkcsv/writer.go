package linkcsv

import (
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"snip/shared/domain/item"
)

// A spreadsheet runs a cell that begins like a formula, unless an apostrophe comes first. One that
// expects another separator than the comma also begins a cell after that separator, quotes or no quotes.
const (
	cellStart    = `(^|[;\t\r\n])`
	formulaStart = `('*[ "]*[-=+@＝＋－＠])`
)

var (
	unguarded = regexp.MustCompile(cellStart + formulaStart)
	guarded   = regexp.MustCompile(cellStart + `'` + formulaStart)
)

func guard(cell string) string { return unguarded.ReplaceAllString(cell, "$1'$2") }

func unguard(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	return guarded.ReplaceAllString(cell, "$1$2")
}

// exported is the header of snip's own export. A code is written only as part
// of its short URL, where no spreadsheet takes it for a number or a date.
var exported = []string{
	"\ufeffshort_url", // without the byte-order mark, Excel does not read UTF-8
	"alias", "url", "title", "tags", "created_at", "visits", "expires", "starts", "views_left",
	"has_password", "private", "readers", "editors", "permanent", "forward_query", "fallback_url", "paused",
}

// Writer writes snip's own export.
type Writer struct {
	csv  *csv.Writer
	base string
}

// NewWriter returns a writer of links whose short URLs begin with base.
func NewWriter(out io.Writer, base string) *Writer {
	w := &Writer{csv: csv.NewWriter(out), base: base}
	_ = w.csv.Write(exported) // it is buffered, and Flush reports any error
	return w
}

// Write adds a link.
func (w *Writer) Write(link item.Row) error {
	cells := []string{
		(&item.Item{ID: link.ID()}).ShortURL(w.base),
		link.Alias.Value,
		link.URL.Value,
		link.Title.Value,
		joinTags(link.Tags.Value),
		link.Created.UTC().Format(time.RFC3339Nano),
		strconv.FormatInt(link.Visits, 10),
		string(link.Expires.Value),
		string(link.Starts.Value),
		onlyIf(link.MaxViews.Given, strconv.Itoa(link.MaxViews.Value)),
		onlyIf(link.HasPassword, "true"),
		onlyIf(link.Private.Value, "true"),
		strings.Join(link.Readers.Value, ","),
		strings.Join(link.Editors.Value, ","),
		onlyIf(link.Permanent.Value, "true"),
		onlyIf(link.ForwardQuery.Value, "true"),
		link.FallbackURL.Value,
		onlyIf(link.Paused.Value, "true"),
	}
	for i, cell := range cells {
		cells[i] = guard(cell)
	}
	return w.csv.Write(cells)
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

func onlyIf(set bool, cell string) string {
	if set {
		return cell
	}
	return ""
}

func joinTags(tags []string) string {
	var record strings.Builder
	_ = csv.NewWriter(&record).WriteAll([][]string{tags}) // a Builder does not fail
	return strings.TrimSuffix(record.String(), "\n")
}
