// Package fault defines the errors that are safe to show to the person who caused them.
// Any other error is internal: its text goes to the log and never to a caller.
package fault

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Kind says what went wrong, in terms that every interface can translate.
type Kind int

// The kinds of fault.
const (
	Internal Kind = iota
	Invalid
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	TooLarge
	KeyReused // an idempotency key came back with another request
	RateLimited
	Unavailable
	DiskFull
	TimedOut // the caller stopped sending
)

// Error is a fault with a message that a person can act on.
type Error struct {
	Kind       Kind
	Message    string        // for anyone: it names no header, route or flag
	Hint       string        // for programs: what to send instead
	Field      string        // the option at fault, so that a form can point at it
	RetryAfter time.Duration // when trying again may succeed
	Cause      error         // for the log, and for errors.As
}

// New returns a fault of the given kind.
func New(kind Kind, format string, args ...any) *Error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// InField returns an Invalid fault that blames one option.
func InField(field, format string, args ...any) *Error {
	return &Error{Kind: Invalid, Field: field, Message: field + ": " + fmt.Sprintf(format, args...)}
}

// WithHint adds advice that only a program or its author can follow.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// Detail returns the fault as the API and the command line state it.
func (e *Error) Detail() string {
	if e.Hint != "" {
		return e.Message + "; " + e.Hint
	}
	return e.Message
}

// Sentence returns the fault as a page states it, beside the field if there is one.
func (e *Error) Sentence() string {
	text := strings.TrimPrefix(e.Message, e.Field+": ")
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(text[size:], ".") + "."
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Detail() + ": " + e.Cause.Error()
	}
	return e.Detail()
}

func (e *Error) Unwrap() error { return e.Cause }

// From returns the fault in err's chain, or an Internal one that hides err's text.
func From(err error) *Error {
	if f, ok := errors.AsType[*Error](err); ok {
		return f
	}
	return &Error{Kind: Internal, Message: "something went wrong on the server", Cause: err}
}

// Is reports whether err is a fault of the given kind.
func Is(err error, kind Kind) bool {
	return err != nil && From(err).Kind == kind
}
