package content

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"net/http"

	"github.com/skip2/go-qrcode"

	"snip/shared/budget"
	"snip/shared/domain/access"
	"snip/shared/http/httpx"
)

const minPNGWidth = 1024

func (v *view) qr(contentType string, draw func(*qrcode.QRCode) ([]byte, error)) httpx.CallerHandler {
	return func(w http.ResponseWriter, r *http.Request, caller access.Caller) error {
		viewable, err := v.Service.GetCached(r.Context(), caller, r.PathValue("id"))
		if err != nil {
			return err
		}
		if err := budget.Reserve(r.Context(), budget.QRCode); err != nil {
			return err
		}
		// This level survives a quarter of the code being scuffed or covered.
		code, err := qrcode.New(viewable.ShortURL(v.Service.Settings.BaseURL), qrcode.High)
		if err != nil {
			return err
		}
		drawn, err := draw(code)
		if err != nil {
			return err
		}
		v.share(w, r, caller, viewable)
		w.Header().Set("Content-Type", contentType)
		httpx.Write(w, http.StatusOK, drawn)
		return nil
	}
}

// qrPNG gives every module the same whole number of pixels, so that it prints sharp.
// The library's own PNG is drawn a pixel at a time, which takes several times as long.
func qrPNG(code *qrcode.QRCode) ([]byte, error) {
	modules := code.Bitmap()
	scale := minPNGWidth/len(modules) + 1
	width := scale * len(modules)
	picture := image.NewPaletted(image.Rect(0, 0, width, width), color.Palette{color.White, color.Black})
	picture.Pix = picture.Pix[:0]
	line := make([]byte, width)
	for _, row := range modules {
		for x := range line {
			if line[x] = 0; row[x/scale] {
				line[x] = 1
			}
		}
		for range scale {
			picture.Pix = append(picture.Pix, line...)
		}
	}
	var out bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	return out.Bytes(), err
}

func qrSVG(code *qrcode.QRCode) ([]byte, error) {
	modules := code.Bitmap()
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %[1]d %[1]d" shape-rendering="crispEdges">`+
		`<path fill="#fff" d="M0 0h%[1]dv%[1]dH0z"/><path d="`, len(modules))
	for y, row := range modules {
		for x, dark := range row {
			if dark {
				svg = fmt.Appendf(svg, "M%d %dh1v1h-1z", x, y)
			}
		}
	}
	return append(svg, `"/></svg>`...), nil
}
