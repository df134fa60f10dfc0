package content

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"net/http"

	qrcode "github.com/piglig/go-qr"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/http/httpx"
)

const (
	minPNGWidth = 1024
	quietZone   = 4 // the margin that scanners need, in modules
)

func (v *view) qr(contentType string, draw func(*qrcode.QrCode) ([]byte, error)) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		viewable, err := v.Reader.GetCached(r.Context(), caller, httpx.ItemName(r))
		if err != nil {
			return err
		}
		if err := budget.Reserve(r.Context(), budget.QRCode); err != nil {
			return err
		}
		// This level survives a quarter of the code being scuffed or covered.
		code, err := qrcode.EncodeText(v.URLs.Short(viewable.Item), qrcode.Quartile)
		if err != nil {
			return err
		}
		drawn, err := draw(code)
		if err != nil {
			return err
		}
		v.allowCaching(w, r, viewable)
		w.Header().Set("Content-Type", contentType)
		httpx.Write(w, http.StatusOK, drawn)
		return nil
	}
}

// qrPNG gives every module the same whole number of pixels, so that it prints sharp.
// The library's own PNG is in full colour, and takes five times as long and four times the memory.
func qrPNG(code *qrcode.QrCode) ([]byte, error) {
	modules := code.Size() + 2*quietZone
	scale := minPNGWidth/modules + 1
	width := scale * modules
	picture := image.NewPaletted(image.Rect(0, 0, width, width), color.Palette{color.White, color.Black})
	for y := range width {
		row := picture.Pix[y*width:][:width]
		if y%scale > 0 {
			copy(row, picture.Pix[(y-1)*width:])
			continue
		}
		for x := range row {
			if code.Module(x/scale-quietZone, y/scale-quietZone) {
				row[x] = 1
			}
		}
	}
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	return out.Bytes(), err
}

// qrSVG turns off antialiasing, which would blur the edges of modules at small sizes.
func qrSVG(code *qrcode.QrCode) ([]byte, error) {
	svg, err := code.ToSVGBytes(qrcode.NewQrCodeImgConfig(1, quietZone))
	return bytes.Replace(svg, []byte("<svg "), []byte(`<svg shape-rendering="crispEdges" `), 1), err
}
