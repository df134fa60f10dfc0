package item

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"snip/shared/domain/fault"
	"snip/shared/domain/naming"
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

// ApplyTo checks the options that a create and an edit share, and sets them on the item.
// It leaves out the password, which is slow to hash, the targets, which the service checks against its block list, and the content.
func (o *Options) ApplyTo(it *Item, now time.Time) error {
	set(&it.Paused, o.Paused)
	set(&it.Permanent, o.Permanent)
	set(&it.ForwardQuery, o.ForwardQuery)
	set(&it.Encrypted, o.Encrypted)
	return cmp.Or(
		applyTimes(it, o, now),
		applyMaxViews(it, o.MaxViews),
		applySharing(it, o),
		CheckLength("password", o.Password.Value, maxPassword),
		applyText("title", &it.Title, o.Title, maxTitle),
		applyLine("name", &it.Name, o.Name, maxName),
		applyLine("language", &it.Language, o.Language, maxLanguage),
		applyList("tags", &it.Tags, o.Tags, maxTags, tagName),
	)
}

func set[T any](value *T, f Field[T]) {
	if f.Given {
		*value = f.Value
	}
}

func applyTimes(it *Item, o *Options, now time.Time) (err error) {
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
	return it.CheckSchedule()
}

// CheckSchedule rejects an item that would expire before it starts.
func (it *Item) CheckSchedule() error {
	if it.Expired(it.Starts) {
		return fault.InField("starts", "the item would expire before it starts")
	}
	return nil
}

func resolve(field string, current time.Time, f Field[When], now time.Time) (time.Time, error) {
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

func applyMaxViews(it *Item, f Field[int]) error {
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

func applySharing(it *Item, o *Options) error {
	if set(&it.Private, o.Private); !it.Private {
		it.Readers = nil
	}
	if err := cmp.Or(
		applyList("readers", &it.Readers, o.Readers, maxUsers, naming.UserName),
		applyList("editors", &it.Editors, o.Editors, maxUsers, naming.UserName),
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
func applyList(field string, list *[]string, f Field[[]string], most int, clean func(string) (string, error)) error {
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

func applyLine(field string, text *string, f Field[string], most int) error {
	if strings.ContainsFunc(f.Value, unicode.IsControl) {
		return fault.InField(field, "it has a line break or another control character")
	}
	return applyText(field, text, f, most)
}

func applyText(field string, text *string, f Field[string], most int) error {
	set(text, f)
	return CheckLength(field, f.Value, most)
}

// CheckLength rejects a field that is not UTF-8, or has more characters than most.
func CheckLength(field, text string, most int) error {
	switch {
	case !utf8.ValidString(text):
		return fault.InField(field, "it is not UTF-8 text")
	case utf8.RuneCountInString(text) > most:
		return fault.InField(field, "it is longer than %d characters", most)
	}
	return nil
}

// CheckNew is CheckFor for a create. It also rejects what an edit would take as removing a gate: on a create it is more likely an unset variable.
func (o *Options) CheckNew(use Use) error {
	if err := o.CheckFor(use); err != nil {
		return err
	}
	if o.Alias.HasValue() {
		if err := naming.CheckAlias(o.Alias.Value); err != nil {
			return fault.InField("alias", "%v", err)
		}
	}
	switch {
	case use == NewLink && !o.URL.Given:
		return fault.InField("url", "a link needs a target")
	case o.MaxViews.HasValue() && o.MaxViews.Value < 1:
		return fault.InField("max_views", "it must be at least 1; leave it out for no limit")
	case o.Password.HasValue() && o.Password.Value == "":
		return fault.InField("password", "it is empty; leave it out for no password")
	case o.Readers.HasValue() && len(o.Readers.Value) > 0 && !slices.ContainsFunc(o.Readers.Value, notBlank):
		return fault.InField("readers", "it names nobody; leave it out, or use private")
	case o.Reuse.Value:
		if others := slices.DeleteFunc(o.Given(), func(name string) bool { return name == "url" || name == "reuse" }); len(others) > 0 {
			return fault.InField("reuse", "it takes no other option, and %s was given", others[0])
		}
	}
	return nil
}

// OptionBytes returns the length of the text that a caller chose to store with an item.
func (it *Item) OptionBytes() int64 {
	n := len(it.URL) + len(it.FallbackURL) + len(it.Title) + len(it.Name) + len(it.Language)
	for _, tag := range it.Tags {
		n += len(tag)
	}
	return int64(n)
}

// NeedsOwner reports whether the edit from old to edited changes what only the owner may: the item's lifetime, gates or sharing.
// An editor may send back the values that the item already has.
func (o *Options) NeedsOwner(old, edited *Item) bool {
	return Reshared(old, edited) || !edited.Expires.Equal(old.Expires) || !edited.Starts.Equal(old.Starts) || edited.Paused != old.Paused ||
		edited.MaxViews != old.MaxViews || edited.FallbackURL != old.FallbackURL ||
		o.Password.Given && (o.Password.Value != "" || old.PasswordHash != "")
}

// Reshared reports whether an edit changes which users may read or edit the item.
func Reshared(old, edited *Item) bool {
	return edited.Private != old.Private || !slices.Equal(edited.Readers, old.Readers) || !slices.Equal(edited.Editors, old.Editors)
}
