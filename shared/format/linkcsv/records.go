package linkcsv

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxRecordBytes bounds memory, and how far an unclosed quote is followed.
const maxRecordBytes = 64 << 10

var (
	errTooLong = fmt.Errorf("the row is longer than %d KiB", maxRecordBytes>>10)
	errQuote   = errors.New(`a quoted cell is not closed, or has text after its closing quote; write a quote inside a cell as ""`)
)

// records cuts text into CSV records. It parses each on its own, from a window on the input,
// so that a stray quote spoils one line instead of swallowing those after it.
type records struct {
	in      *bufio.Reader
	line    int           // the number of the line that comes next
	scratch *bufio.Reader // saves encoding/csv from allocating a buffer for each record
}

func newRecords(r io.Reader) *records {
	text := &lineEnds{r: transform.NewReader(r, unicode.BOMOverride(transform.Nop))}
	return &records{in: bufio.NewReaderSize(text, 8*maxRecordBytes), line: 1, scratch: bufio.NewReader(nil)}
}

// window returns the text in which the next record must lie. It returns io.EOF when none is left.
func (rs *records) window() ([]byte, error) {
	window, err := rs.in.Peek(maxRecordBytes + 1)
	if errors.Is(err, io.EOF) && len(window) > 0 {
		err = nil
	}
	return window, err
}

// parse returns the cells of the record that begins the window, and its length in bytes.
func (rs *records) parse(window []byte, separator rune) (cells []string, length int, err error) {
	if window[0] == '\n' {
		return nil, 1, nil // encoding/csv would skip it, and the line number with it
	}
	read := func(text []byte, lazy bool) {
		rs.scratch.Reset(bytes.NewReader(text))
		r := csv.NewReader(rs.scratch)
		r.Comma, r.LazyQuotes, r.TrimLeadingSpace = separator, lazy, separator != '\t'
		cells, err = r.Read()
		length = int(r.InputOffset())
	}
	read(window, false)
	if errors.Is(err, csv.ErrBareQuote) { // as in: 5" disk
		line, _, _ := bytes.Cut(window, []byte("\n"))
		read(line, true)
		length = min(length+1, len(window))
	}
	switch {
	case err != nil:
		return nil, 0, errQuote
	case length > maxRecordBytes:
		return nil, 0, errTooLong
	}
	return cells, length, nil
}

// advance moves past a record that parse returned.
func (rs *records) advance(record []byte) {
	rs.line += bytes.Count(record, []byte("\n"))
	_, _ = rs.in.Discard(len(record)) // it is all buffered
}

// skipLine moves past one line, however long.
func (rs *records) skipLine() error {
	rs.line++
	for {
		switch _, err := rs.in.ReadSlice('\n'); {
		case errors.Is(err, io.EOF):
			return nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// lineEnds turns CRLF and CR into LF.
type lineEnds struct {
	r       io.Reader
	afterCR bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	out := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			out = append(out, '\n')
		case b != '\n' || !l.afterCR:
			out = append(out, b)
		}
		l.afterCR = b == '\r'
	}
	return len(out), err
}
