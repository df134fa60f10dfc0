package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"snip/shared/domain/access"
	"snip/shared/domain/fault"
	"snip/shared/domain/item"
)

// Limits on options, in characters or entries.
const (
	maxTitle    = 1000
	maxName     = 255
	maxLanguage = 64
	maxTag      = 64
	maxTags     = 32
	maxUsers    = 100
	maxPassword = 1024
)

// apply checks the options that a create and an edit share, and sets them on the item.
// It leaves out the password, which is slow to hash, and the content.
func (s *Service) apply(ctx context.Context, it *item.Item, o *item.Options, now time.Time) error {
	set(&it.Paused, o.Paused)
	set(&it.Permanent, o.Permanent)
	set(&it.ForwardQuery, o.ForwardQuery)
	set(&it.Encrypted, o.Encrypted)
	return cmp.Or(
		s.applyTargets(ctx, it, o, now),
		applyTimes(it, o, now),
		applyMaxViews(it, o.MaxViews),
		applySharing(it, o),
		checkLength("password", o.Password.Value, maxPassword),
		applyText("title", &it.Title, o.Title, maxTitle),
		applyLine("name", &it.Name, o.Name, maxName),
		applyLine("language", &it.Language, o.Language, maxLanguage),
		applyList("tags", &it.Tags, o.Tags, maxTags, tagName),
	)
}

func set[T any](value *T, f item.Field[T]) {
	if f.Given {
		*value = f.Value
	}
}

func (s *Service) applyTargets(ctx context.Context, it *item.Item, o *item.Options, now time.Time) (err error) {
	if o.URL.Given {
		if it.URL, err = s.checkTarget(ctx, "url", o.URL.Value, it.URL, now); err != nil {
			return err
		}
	}
	held := it.FallbackURL
	if set(&it.FallbackURL, o.FallbackURL); o.FallbackURL.Value != "" {
		it.FallbackURL, err = s.checkTarget(ctx, "fallback_url", o.FallbackURL.Value, held, now)
	}
	return err
}

// checkTarget returns what is to replace held.
func (s *Service) checkTarget(ctx context.Context, field, typed, held string, now time.Time) (string, error) {
	normalize := s.targets.Normalize
	if typed == held {
		normalize = s.targets.Readmit
	}
	url, err := normalize(typed)
	if err != nil {
		return "", fault.InField(field, "%v", err)
	}
	blocked, err := s.Blocks.HasTarget(ctx, url, now)
	if blocked {
		return "", fault.InField(field, "its domain is blocked on this service")
	}
	return url, err
}

func applyTimes(it *item.Item, o *item.Options, now time.Time) (err error) {
	if it.Expires, err = resolve("expires", it.Expires, o.Expires, now); err != nil {
		return err
	}
	if it.Starts, err = resolve("starts", it.Starts, o.Starts, now); err != nil {
		return err
	}
	switch {
	case o.Expires.Given && it.Expired(now):
		return fault.InField("expires", "%s is in the past", it.Expires.Format(time.RFC3339))
	case o.Starts.HasValue() && it.Starts.IsZero():
		return fault.InField("starts", "an item that never starts could never be opened")
	}
	return checkOrder(it)
}

func checkOrder(it *item.Item) error {
	if it.Expired(it.Starts) {
		return fault.InField("starts", "the item would expire before it starts")
	}
	return nil
}

func resolve(field string, current time.Time, f item.Field[item.When], now time.Time) (time.Time, error) {
	switch {
	case !f.Given:
		return current, nil
	case f.Null:
		return time.Time{}, nil
	}
	t, err := f.Value.Resolve(now)
	if err != nil {
		return t, fault.InField(field, "%v", err)
	}
	return t, nil
}

func applyMaxViews(it *item.Item, f item.Field[int]) error {
	switch {
	case !f.Given:
	case f.Null:
		it.MaxViews, it.Views = 0, 0
	case f.Value <= it.Views:
		return fault.InField("max_views", "it must be at least %d", it.Views+1)
	default:
		it.MaxViews = f.Value
	}
	return nil
}

func applySharing(it *item.Item, o *item.Options) error {
	if set(&it.Private, o.Private); !it.Private {
		it.Readers = nil
	}
	if err := cmp.Or(
		applyList("readers", &it.Readers, o.Readers, maxUsers, access.UserName),
		applyList("editors", &it.Editors, o.Editors, maxUsers, access.UserName),
	); err != nil || len(it.Readers) == 0 {
		return err
	}
	if o.Private.HasValue() && !o.Private.Value {
		return fault.InField("readers", "naming readers makes an item private, but private is false")
	}
	it.Private = true
	return nil
}

// applyList cleans each entry, and drops blank and repeated ones.
func applyList(field string, list *[]string, f item.Field[[]string], most int, clean func(string) (string, error)) error {
	if !f.Given {
		return nil
	}
	*list = nil
	for _, typed := range f.Value {
		if !notBlank(typed) {
			continue
		}
		entry, err := clean(typed)
		switch {
		case err != nil:
			return fault.InField(field, "%v", err)
		case slices.Contains(*list, entry):
		case len(*list) == most:
			return fault.InField(field, "there are more than %d", most)
		default:
			*list = append(*list, entry)
		}
	}
	return nil
}

func notBlank(text string) bool { return strings.TrimSpace(text) != "" }

func tagName(typed string) (string, error) {
	tag := strings.TrimSpace(typed)
	if utf8.RuneCountInString(tag) > maxTag || strings.ContainsFunc(tag, unicode.IsControl) {
		return "", fmt.Errorf("%.80q is not a tag, which is one line of at most %d characters", tag, maxTag)
	}
	return tag, nil
}

func applyLine(field string, text *string, f item.Field[string], most int) error {
	if strings.ContainsFunc(f.Value, unicode.IsControl) {
		return fault.InField(field, "it has a line break or another control character")
	}
	return applyText(field, text, f, most)
}

func applyText(field string, text *string, f item.Field[string], most int) error {
	set(text, f)
	return checkLength(field, f.Value, most)
}

func checkLength(field, text string, most int) error {
	switch {
	case !utf8.ValidString(text):
		return fault.InField(field, "it is not UTF-8 text")
	case utf8.RuneCountInString(text) > most:
		return fault.InField(field, "it is longer than %d characters", most)
	}
	return nil
}
