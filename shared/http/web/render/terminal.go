package render

import (
	"html/template"
	"strconv"
	"strings"
)

// Escapes and overwritten text stay in the listing under this class, hidden, so that Copy gives the source.
const hiddenClass = "esc"

// isTerminalOutput overrules the language "text", which clients of other pastebins send by default.
func isTerminalOutput(language, text string) bool {
	return strings.EqualFold(language, "ansi") || strings.Contains(text, "\x1b[") && chooseLexer(language, "", "") == nil
}

// terminal shows text as a terminal would: in colour, and with only the last state of a redrawn line.
func terminal(text string) template.HTML {
	out := newListing(text)
	var style textStyle
	for line := range strings.Lines(text) {
		overwritten := strings.LastIndexByte(strings.TrimRight(line, "\r\n"), '\r') + 1
		for at := 0; at < len(line); {
			run, class := line[at:], hiddenClass
			if run[0] == '\x1b' {
				run = run[:escapeLength(run)]
				style.apply(run)
			} else {
				run, _, _ = strings.Cut(run, "\x1b")
				if at < overwritten {
					run = run[:min(len(run), overwritten-at)]
				} else {
					class = style.class
				}
			}
			out.write(class, run)
			at += len(run)
		}
	}
	return out.html()
}

// escapeLength measures the ECMA-48 sequence that begins s. A broken one ends where it stops making sense.
func escapeLength(s string) int {
	n := 1
	skip := func(low, high byte) {
		for n < len(s) && low <= s[n] && s[n] <= high {
			n++
		}
	}
	switch {
	case strings.HasPrefix(s, "\x1b]"): // a title or a hyperlink, up to BEL or the next escape
		if skip(' ', 0xFF); n < len(s) && s[n] == '\a' {
			n++
		}
		return n
	case strings.HasPrefix(s, "\x1b["):
		n++
		skip(' ', '?')
	default:
		skip(' ', '/')
	}
	if n < len(s) && '0' <= s[n] && s[n] <= '~' {
		n++
	}
	return n
}

// textStyle is the style that escapes have selected. Colours are classes, since the pages forbid inline style.
type textStyle struct {
	fg, bg                       string
	bold, dim, italic, underline bool
	class                        string
}

func (p *textStyle) apply(escape string) {
	parameters, isControl := strings.CutPrefix(escape, "\x1b[")
	parameters, isStyle := strings.CutSuffix(parameters, "m")
	if !isControl || !isStyle {
		return
	}
	var codes []int
	// The colon form of a colour has an empty colour space after its 2.
	for field := range strings.SplitSeq(strings.ReplaceAll(strings.ReplaceAll(parameters, "::", ";"), ":", ";"), ";") {
		code, _ := strconv.Atoi(field) // empty means 0
		codes = append(codes, code)
	}
	for len(codes) > 0 {
		codes = p.applyCode(codes[0], codes[1:])
	}
	p.class = strings.Join(strings.Fields(strings.Join([]string{
		p.fg, p.bg, when(p.bold, "bold"), when(p.dim, "dim"), when(p.italic, "italic"), when(p.underline, "underline"),
	}, " ")), " ")
}

func (p *textStyle) applyCode(code int, rest []int) []int {
	switch code {
	case 0:
		*p = textStyle{}
	case 1:
		p.bold = true
	case 2:
		p.dim = true
	case 22:
		p.bold, p.dim = false, false
	case 3, 23:
		p.italic = code == 3
	case 4, 24:
		p.underline = code == 4
	case 38:
		p.fg, rest = extendedColour("fg", rest)
	case 48:
		p.bg, rest = extendedColour("bg", rest)
	case 39:
		p.fg = ""
	case 49:
		p.bg = ""
	default:
		switch code / 10 {
		case 3, 9:
			p.fg = colourClass("fg", code%10)
		case 4, 10:
			p.bg = colourClass("bg", code%10)
		}
	}
	return rest
}

// extendedColour reads a 256-colour or RGB argument as the nearest of the eight hues,
// which the style sheet keeps readable in both themes.
func extendedColour(layer string, arguments []int) (class string, rest []int) {
	switch {
	case len(arguments) >= 4 && arguments[0] == 2:
		return colourClass(layer, hue(arguments[1], arguments[2], arguments[3])), arguments[4:]
	case len(arguments) < 2 || arguments[0] != 5:
		return "", nil
	case arguments[1] < 16:
		return colourClass(layer, arguments[1]), arguments[2:]
	case arguments[1] < 232:
		cube := arguments[1] - 16
		return colourClass(layer, hue(cube/36, cube/6%6, cube%6)), arguments[2:]
	}
	return colourClass(layer, 0), arguments[2:] // the greys
}

// hue numbers a colour as terminals do: one bit each for red, green and blue.
func hue(red, green, blue int) (number int) {
	for bit, level := range []int{red, green, blue} {
		if 2*level > max(red, green, blue) {
			number |= 1 << bit
		}
	}
	return number
}

func colourClass(layer string, number int) string { return layer + strconv.Itoa(number&7) }

func when(on bool, class string) string {
	if on {
		return class
	}
	return ""
}
