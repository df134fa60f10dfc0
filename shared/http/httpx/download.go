package httpx

import (
	"cmp"
	"mime"
	"strings"

	"snip/shared/domain/item"
	"snip/shared/storage/blob"
)

// DownloadHeaders says how a paste's bytes describe themselves. Text of every sort is plain text,
// so that HTML, SVG and scripts cannot run. Only text, pictures, sound and video show in place.
func DownloadHeaders(it *item.Item, c *item.Content, download bool) blob.DownloadHeaders {
	as := blob.DownloadHeaders{ContentType: c.Type}
	switch family, _, _ := strings.Cut(c.Type, "/"); {
	case c.IsText():
	case family == "text" || isMarkup(c.Type):
		as.ContentType = "text/plain"
		if _, charset, stated := strings.Cut(c.Type, ";"); stated {
			as.ContentType += ";" + charset
		}
	case family != "image" && family != "audio" && family != "video":
		download = true
	}
	switch {
	case download:
		as.ContentDisposition = disposition("attachment", FileName(it, c))
	case item.SafeFileName(it.Name) != "":
		as.ContentDisposition = disposition("inline", item.SafeFileName(it.Name))
	}
	return as
}

func isMarkup(contentType string) bool {
	mediaType, _, _ := strings.Cut(contentType, ";")
	return strings.HasSuffix(mediaType, "+xml") || strings.HasSuffix(mediaType, "/xml") || strings.HasSuffix(mediaType, "script")
}

// FileName returns the name under which a paste is saved.
func FileName(it *item.Item, c *item.Content) string {
	return cmp.Or(item.SafeFileName(it.Name), item.SafeFileName(it.ID)+defaultExtension(c))
}

func defaultExtension(c *item.Content) string {
	if c.IsText() {
		return ".txt"
	}
	return ""
}

func disposition(kind, name string) string {
	return mime.FormatMediaType(kind, map[string]string{"filename": name})
}
