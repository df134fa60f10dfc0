package content

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"regexp"
	"strconv"
	"strings"
	"testing"

	qrcode "github.com/piglig/go-qr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestQRImagesDecodeToTheirURL(t *testing.T) {
	for _, url := range []string{"https://s.example/a", "https://snip.example.com/p/" + strings.Repeat("caf%C3%A9", 20)} {
		code, err := qrcode.EncodeText(url, qrcode.Quartile)
		require.NoError(t, err)

		encoded, err := qrPNG(code)
		require.NoError(t, err)
		picture, err := png.Decode(bytes.NewReader(encoded))
		require.NoError(t, err)
		assert.Zero(t, picture.Bounds().Dx()%(code.Size()+2*quietZone), "modules are whole pixels")

		svg, err := qrSVG(code)
		require.NoError(t, err)
		assert.Contains(t, string(svg), `shape-rendering="crispEdges"`)

		for _, picture := range []image.Image{picture, rasterize(string(svg), code.Size()+2*quietZone)} {
			decoded, err := qrcode.Decode(picture)
			require.NoError(t, err)
			assert.Equal(t, url, decoded)
		}
	}
}

// rasterize draws the unit squares of an SVG's path.
func rasterize(svg string, modules int) image.Image {
	const scale = 4
	picture := image.NewPaletted(image.Rect(0, 0, scale*modules, scale*modules), color.Palette{color.White, color.Black})
	for _, square := range regexp.MustCompile(`M(\d+),(\d+)h1v1h-1z`).FindAllStringSubmatch(svg, -1) {
		x, _ := strconv.Atoi(square[1])
		y, _ := strconv.Atoi(square[2])
		draw.Draw(picture, image.Rect(scale*x, scale*y, scale*(x+1), scale*(y+1)), image.Black, image.Point{}, draw.Src)
	}
	return picture
}
