package item

import (
	"reflect"
	"slices"
	"strings"

	"snip/shared/domain/fault"
)

// Options is what a caller asks for when creating or editing an item, not yet checked.
// It reads from JSON and, through SetText, from forms and queries. The "for" tag lists the uses that take a field.
type Options struct {
	Alias    Field[string]   `json:"alias,omitzero" for:"link paste upload"`
	Expires  Field[When]     `json:"expires,omitzero" for:"link paste upload link-edit paste-edit"`
	Starts   Field[When]     `json:"starts,omitzero" for:"link paste upload link-edit paste-edit"`
	Paused   Field[bool]     `json:"paused,omitzero" for:"link paste upload link-edit paste-edit"`
	MaxViews Field[int]      `json:"max_views,omitzero" for:"link paste upload link-edit paste-edit"`
	Password Field[string]   `json:"password,omitzero" for:"link paste upload link-edit paste-edit"`
	Private  Field[bool]     `json:"private,omitzero" for:"link paste upload link-edit paste-edit"`
	Readers  Field[[]string] `json:"readers,omitzero" for:"link paste upload link-edit paste-edit"`
	Editors  Field[[]string] `json:"editors,omitzero" for:"link paste upload link-edit paste-edit"`
	Title    Field[string]   `json:"title,omitzero" for:"link paste upload link-edit paste-edit"`
	Tags     Field[[]string] `json:"tags,omitzero" for:"link paste upload link-edit paste-edit"`

	URL          Field[string] `json:"url,omitzero" for:"link link-edit"`
	Reuse        Field[bool]   `json:"reuse,omitzero" for:"link"`
	Permanent    Field[bool]   `json:"permanent,omitzero" for:"link link-edit"`
	ForwardQuery Field[bool]   `json:"forward_query,omitzero" for:"link link-edit"`
	FallbackURL  Field[string] `json:"fallback_url,omitzero" for:"link link-edit"`

	Content       Field[string] `json:"content,omitzero" for:"paste paste-edit"`
	ContentBase64 Field[[]byte] `json:"content_base64,omitzero" for:"paste paste-edit"` // for bytes that are not text
	Name          Field[string] `json:"name,omitzero" for:"paste upload paste-edit"`
	Language      Field[string] `json:"language,omitzero" for:"paste upload paste-edit"`
	Encrypted     Field[bool]   `json:"encrypted,omitzero" for:"paste upload"`
	Size          Field[int64]  `json:"size,omitzero" for:"upload"`

	BaseRevision Field[int] `json:"base_revision,omitzero" for:"link-edit paste-edit"`
}

// Use is an operation that takes options.
type Use string

// The uses of options.
const (
	NewLink   Use = "link"
	NewPaste  Use = "paste"
	NewUpload Use = "upload"
	EditLink  Use = "link-edit"
	EditPaste Use = "paste-edit"
)

// option describes one field of Options.
type option struct {
	name string
	uses []string
}

var options = func() (all []option) {
	for f := range reflect.TypeFor[Options]().Fields() {
		name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
		all = append(all, option{name, strings.Fields(f.Tag.Get("for"))})
	}
	return all
}()

func optionIndex(name string) int {
	return slices.IndexFunc(options, func(o option) bool { return o.name == name })
}

func (o *Options) field(i int) field {
	f, _ := reflect.TypeAssert[field](reflect.ValueOf(o).Elem().Field(i).Addr())
	return f
}

// IsOption reports whether any use takes an option of this name.
func IsOption(name string) bool { return optionIndex(name) >= 0 }

// SetText sets an option from a form field or a query parameter.
func (o *Options) SetText(name, text string) error {
	i := optionIndex(name)
	if i < 0 {
		return fault.New(fault.Invalid, "unknown field %.80q", name)
	}
	if err := o.field(i).setText(text); err != nil {
		return fault.InField(name, "%v", err)
	}
	return nil
}

// Given returns the names of the options that the caller set.
func (o *Options) Given() []string {
	var names []string
	for i, opt := range options {
		if o.field(i).given() {
			names = append(names, opt.name)
		}
	}
	return names
}

// CheckFor refuses any option that the use would otherwise ignore.
func (o *Options) CheckFor(use Use) error {
	for i, opt := range options {
		if o.field(i).given() && !slices.Contains(opt.uses, string(use)) {
			return fault.InField(opt.name, "this field does not apply to %s", use.describe())
		}
	}
	return nil
}

func (u Use) describe() string {
	if kind, edit := strings.CutSuffix(string(u), "-edit"); edit {
		return "editing a " + kind
	}
	return "a new " + string(u)
}
