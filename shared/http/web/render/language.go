package render

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v3"
	"github.com/alecthomas/chroma/v3/lexers"
	"github.com/go-json-experiment/json/jsontext"
)

// PlainText is the Language of a Result that has no colours.
const PlainText = "Plain text"

// Languages returns, in order, one name for each language that can be highlighted.
func Languages() []string {
	names := []string{"ansi"}
	for _, lexer := range index().byName {
		names = append(names, strings.ToLower(lexer.Config().Name))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// chooseLexer trusts the language, then the file name, then the content. Nil means plain text.
func chooseLexer(language, name, text string) chroma.Lexer {
	lexer := findLexer(language)
	if lexer == nil {
		lexer = lexerForFile(name)
	}
	if lexer == nil {
		lexer = findLexer(guessLanguage(text))
	}
	if lexer == findLexer("plaintext") {
		return nil
	}
	return lexer
}

// index finds a lexer with one map look-up, and breaks ties as chroma does: by priority.
var index = sync.OnceValue(func() (index struct{ byName, byFile map[string]chroma.Lexer }) {
	index.byName, index.byFile = map[string]chroma.Lexer{}, map[string]chroma.Lexer{}
	chroma.MatchTimeout = Budget // before any lexer is used, which is when chroma reads it
	ranked := lexers.All()
	slices.SortStableFunc(ranked, func(a, b chroma.Lexer) int {
		return cmp.Compare(cmp.Or(b.Config().Priority, 1), cmp.Or(a.Config().Priority, 1))
	})
	for _, lexer := range slices.Backward(ranked) {
		config := lexer.Config()
		for _, name := range slices.Concat(config.Aliases, []string{config.Name}) {
			index.byName[strings.ToLower(name)] = lexer
		}
		for _, glob := range config.Filenames {
			index.byFile[glob] = lexer
		}
	}
	return index
})

// findLexer takes a name, an alias or an extension.
func findLexer(language string) chroma.Lexer {
	language = strings.ToLower(language)
	if lexer, found := index().byName[language]; found {
		return lexer
	}
	return index().byFile["*."+language]
}

func lexerForFile(name string) chroma.Lexer {
	name = path.Base(name)
	extension := path.Ext(name)
	for _, glob := range []string{name, "*" + extension, "*" + strings.ToLower(extension), strings.TrimSuffix(name, extension) + ".*"} {
		if lexer, found := index().byFile[glob]; found {
			return lexer
		}
	}
	return nil
}

// A heuristic is a line that is typical of one language and rare in prose.
type heuristic struct {
	language string
	pattern  *regexp.Regexp
}

// heuristics are tried in order. chroma can recognise only a handful of languages by content.
var heuristics = sync.OnceValue(func() (all []heuristic) {
	for _, c := range [][2]string{
		{"diff", `^(diff --git |@@ -\d+(,\d+)? \+\d+(,\d+)? @@)`},
		{"php", `^<\?php`},
		{"html", `^(?i:<!doctype html|<html[ >])`},
		{"xml", `^<(\?xml|svg) `},
		{"markdown", "^(```\\w*$|\\| ?:?-{3,}:? ?\\|)"},
		{"go", `^(package \w+$|func (\(.+\) )?\w+[(\[].*\{$)`},
		{"rust", `^((pub )?(async )?fn \w+[(<]|use \w+::.*;$)`},
		{"c++", `^(#include <\w+>|using namespace \w+;)`},
		{"c", `^#include [<"]`},
		{"c#", `^using System[.;]`},
		{"java", `^(import java\w*\.|package [\w.]+;$|public (final )?class \w+)`},
		{"python", `^((async )?def \w+\(.*:$|class \w+(\(.*\))?:$|from [\w.]+ import \w|import [\w.]+$)`},
		{"python", `^Traceback \(most recent call last\):`},
		{"typescript", `^(export )?(interface \w+ \{|type \w+ = )`},
		{"javascript", `^(import .* from ["']|(export )?((const|let) \w+ = |(async )?function \w*\())`},
		{"docker", `^FROM \S+( (AS|as) \w+)?$(?s:.*)^(RUN|COPY|CMD) `},
		{"sql", `^(SELECT (?s:.*)\bFROM |INSERT INTO |CREATE (TABLE|INDEX|VIEW) |UPDATE \w+ SET )`},
		{"terraform", `^(resource|provider|variable|module) "[\w-]+".*\{$`},
		{"console", `\A\$ \w`},
		{"toml", `^\[[\w.-]+\]\n[\w-]+ = `},
		{"yaml", `^(apiVersion: |[a-z][\w-]*:\n +(- |[\w-]+:( |$)))`},
		{"markdown", `\A# \S.*\n\n(?s:.*)(^##+ \S|^[-*] \S|\]\(|\*\*\w)`},
		{"css", `^[.#:a-z][^{\n]*\{\n\s+[a-z-]+: [^\n]+;$`},
	} {
		all = append(all, heuristic{c[0], regexp.MustCompile("(?m)" + c[1])})
	}
	return all
})

// guessLanguage returns "" unless the start of the text is telling.
func guessLanguage(text string) string {
	text = strings.TrimLeft(text, "\uFEFF \t\r\n")
	if script, found := strings.CutPrefix(text, "#!"); found {
		return interpreter(script)
	}
	if strings.IndexAny(text, "{[") == 0 && jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true)) {
		return "json"
	}
	head := strings.ReplaceAll(text[:min(len(text), 2048)], "\r\n", "\n")
	for _, c := range heuristics() {
		if c.pattern.MatchString(head) {
			return c.language
		}
	}
	return ""
}

// interpreter returns the language of a script from what follows its #!.
func interpreter(script string) string {
	line, _, _ := strings.Cut(script, "\n")
	for word := range strings.FieldsSeq(line) {
		switch program := strings.TrimRight(path.Base(word), "0123456789."); {
		case program == "node":
			return "javascript"
		case program != "env" && !strings.HasPrefix(program, "-"):
			return program
		}
	}
	return ""
}
