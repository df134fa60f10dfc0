package cli

import (
	"fmt"
	"os"

	qrcode "github.com/piglig/go-qr"
)

// quietZone is the margin that scanners need, in modules.
const quietZone = 4

// halfBlocks shows two modules, one above the other, by which of them are dark.
var halfBlocks = map[[2]bool]string{{false, false}: " ", {true, false}: "▀", {false, true}: "▄", {true, true}: "█"}

// printQR draws a code in block characters, off standard output if that is JSON.
func (a *App) printQR(text string) error {
	code, err := qrcode.EncodeText(text, qrcode.Low)
	if err != nil {
		return err
	}
	out := os.Stdout
	if a.JSON {
		out = os.Stderr
	}
	for y := -quietZone; y < code.Size()+quietZone; y += 2 {
		line := ""
		for x := -quietZone; x < code.Size()+quietZone; x++ {
			line += halfBlocks[[2]bool{code.Module(x, y), code.Module(x, y+1)}]
		}
		if isTerminal(out) { // scanners want dark on light, whatever the theme
			line = "\x1b[38;5;16;48;5;231m" + line + "\x1b[0m"
		}
		if _, err := fmt.Fprintln(out, line); err != nil {
			return err
		}
	}
	return nil
}
