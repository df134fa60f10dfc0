package cli

import (
	"context"
	"errors"
	"os"
	"reflect"
	"strings"
	"time"

	"snip/shared/domain/item"
)

// optionFlags are the options that a create sets and an edit changes. A nil one was not given.
type optionFlags struct {
	Expires  *string `short:"e" placeholder:"WHEN" help:"When it ends: 10m, 1h, 7d, 2w, 6mo, 1y, a date, a date and time, or never."`
	Starts   *string `placeholder:"WHEN" help:"Until when it is unknown to others."`
	MaxViews *int    `placeholder:"N" help:"Erase it after this many views; 1 is burn after reading."`
	passwordFlags
	Private *bool    `negatable:"" help:"Only you and the named users may open it."`
	Readers []string `placeholder:"USER" help:"Users who may open it; makes it private."`
	Editors []string `placeholder:"USER" help:"Users who may change it."`

	URL         *string `group:"Links" placeholder:"URL" help:"The target, which here needs no scheme."`
	FallbackURL *string `group:"Links" placeholder:"URL" help:"Where to go once it has expired."`

	Content *string `group:"Pastes" placeholder:"TEXT" help:"The text itself, instead of a file."`

	Attributes any `embed:""` // from attributeFlags
}

// attributeFlags returns a pointer to a struct for kong, with a flag for each attribute that the uses take.
func attributeFlags(link, paste item.Use) any {
	var flags []reflect.StructField
	for _, opt := range item.AttributeOptions(link, paste) {
		value, _ := opt.Field.Type.FieldByName("Value")
		flag := reflect.StructField{Name: opt.Field.Name, Type: value.Type, Tag: opt.Field.Tag}
		if value.Type.Kind() != reflect.Slice { // so that any flag is nil unless it is given
			flag.Type = reflect.PointerTo(value.Type)
		}
		if value.Type.Kind() == reflect.Bool {
			flag.Tag += ` negatable:""`
		}
		if !opt.AppliesTo(paste) {
			flag.Tag += ` group:"Links"`
		} else if !opt.AppliesTo(link) {
			flag.Tag += ` group:"Pastes"`
		}
		flags = append(flags, flag)
	}
	return reflect.New(reflect.StructOf(flags)).Interface()
}

// options returns all but the content, which is an input like any other.
func (f *optionFlags) options(ctx context.Context) (item.Options, error) {
	password, err := f.read(ctx, true)
	options := item.Options{
		Expires: when(f.Expires), Starts: when(f.Starts), MaxViews: field(f.MaxViews), Password: field(password), Private: field(f.Private),
		Readers: listField(f.Readers), Editors: listField(f.Editors), URL: field(f.URL), FallbackURL: field(f.FallbackURL),
	}
	for flag, value := range reflect.ValueOf(f.Attributes).Elem().Fields() {
		if name, _, _ := strings.Cut(flag.Tag.Get("json"), ","); !value.IsNil() {
			item.LookupOption(name).In(&options).SetValue(reflect.Indirect(value).Interface())
		}
	}
	return options, err
}

func field[T any](flag *T) item.Field[T] {
	if flag == nil {
		return item.Field[T]{}
	}
	return item.Set(*flag)
}

func listField(flag []string) item.Field[[]string] {
	return item.Field[[]string]{Value: flag, Given: flag != nil}
}

// when puts a time with no zone in the user's own. The server judges everything else.
func when(flag *string) item.Field[item.When] {
	if flag == nil {
		return item.Field[item.When]{}
	}
	text := strings.Replace(strings.ToUpper(strings.TrimSpace(*flag)), "T", " ", 1)
	for _, layout := range []string{time.DateOnly, "2006-01-02 15:04", time.DateTime} {
		if t, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return item.Set(item.When(t.Format(time.RFC3339Nano)))
		}
	}
	return item.Set(item.When(*flag))
}

type passwordFlags struct {
	AskPassword  bool    `xor:"password" short:"P" help:"Type the password at a prompt."`
	PasswordFile *string `xor:"password" placeholder:"FILE" predictor:"file" help:"Take the password from a file's first line."`
	Password     *string `xor:"password" placeholder:"TEXT" help:"The password, where ps and your shell's history can see it."`
}

// read returns the password, or nil if no flag gives one. A new one is asked for twice.
func (f *passwordFlags) read(ctx context.Context, isNew bool) (*string, error) {
	var password string
	var err error
	switch {
	case f.Password != nil:
		password = *f.Password
	case f.PasswordFile != nil:
		password, err = passwordFrom(ctx, *f.PasswordFile)
	case f.AskPassword:
		password, err = askPassword(ctx, isNew)
	default:
		return nil, nil
	}
	if err == nil && password == "" { // most likely a variable that was not set
		err = errors.New("the password is empty")
	}
	return &password, err
}

func passwordFrom(ctx context.Context, path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close() //nolint:errcheck // It is only read.
	return firstLine(ctx, f)
}

func askPassword(ctx context.Context, twice bool) (string, error) {
	password, err := askSecret(ctx, "Password: ")
	if err != nil || !twice {
		return password, err
	}
	again, err := askSecret(ctx, "Again: ")
	if err == nil && again != password {
		err = errors.New("the passwords differ")
	}
	return password, err
}
