package render

import (
	"context"
	"strings"

	"github.com/alecthomas/chroma/v3"
)

// highlight writes all of text to the listing, and nothing but text.
func highlight(ctx context.Context, to *listing, lexer chroma.Lexer, text string) error {
	// A lexer may run for long without yielding a token, but it traces every match, and a panic there stops it.
	stopAtDeadline := chroma.WithTrace(func(chroma.Trace) {
		if err := ctx.Err(); err != nil {
			panic(err)
		}
	})
	tokens, err := lexer.Tokenise(text, chroma.WithEnsureLF(false), stopAtDeadline)
	if err != nil {
		return err
	}
	for token := range tokens {
		if err := ctx.Err(); err != nil {
			return err
		}
		rest, isPrefix := strings.CutPrefix(text, token.Value)
		if !isPrefix { // some grammars drop or add characters
			if token.Value == text+"\n" {
				to.write(classOf(token.Type), text)
				return nil
			}
			break
		}
		to.write(classOf(token.Type), token.Value)
		text = rest
	}
	to.write("", text)
	return nil
}

// classes names the few colours that the style sheet has. A token takes the nearest entry above it.
var classes = map[chroma.TokenType]string{
	chroma.Keyword:           "k",
	chroma.OperatorWord:      "k",
	chroma.CommentPreproc:    "k",
	chroma.KeywordType:       "t",
	chroma.NameClass:         "t",
	chroma.NameException:     "t",
	chroma.NameBuiltin:       "t",
	chroma.NameVariable:      "t",
	chroma.KeywordConstant:   "n",
	chroma.NameConstant:      "n",
	chroma.NameAttribute:     "n",
	chroma.NameEntity:        "n",
	chroma.Literal:           "s",
	chroma.LiteralNumber:     "n",
	chroma.NameFunction:      "f",
	chroma.NameDecorator:     "f",
	chroma.NameTag:           "f",
	chroma.Comment:           "c",
	chroma.GenericPrompt:     "c",
	chroma.GenericInserted:   "add",
	chroma.GenericDeleted:    "del",
	chroma.GenericHeading:    "f bold",
	chroma.GenericSubheading: "f",
	chroma.GenericStrong:     "bold",
	chroma.GenericEmph:       "italic",
}

func classOf(token chroma.TokenType) string {
	for _, t := range [...]chroma.TokenType{token, token.SubCategory(), token.Category()} {
		if class, found := classes[t]; found {
			return class
		}
	}
	return ""
}
