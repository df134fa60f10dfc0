package web

import (
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"

	"snip/shared/http/httpx"
	"snip/shared/http/web/render"
)

//go:embed assets
var assetFiles embed.FS

// The system's own table of types varies, and a module with the wrong type does not run.
var assetTypes = map[string]string{
	".css": "text/css; charset=utf-8",
	".js":  "text/javascript; charset=utf-8",
	".png": "image/png",
	".svg": "image/svg+xml",
	".txt": "text/plain; charset=utf-8",
}

type assetSet struct {
	// version changes with any asset. It is a folder in their paths, so that modules can import one another by name.
	version string
	gzipped map[string]func() ([]byte, error)
}

var assets = sync.OnceValue(func() assetSet {
	set, digest := assetSet{gzipped: map[string]func() ([]byte, error){}}, sha256.New()
	// Embedded files cannot fail to be read.
	_ = fs.WalkDir(assetFiles, "assets", func(name string, _ fs.DirEntry, _ error) error {
		if content, err := assetFiles.ReadFile(name); err == nil {
			digest.Write(content)
			set.gzipped[strings.TrimPrefix(name, "assets/")] = sync.OnceValues(func() ([]byte, error) {
				return render.Gzip(func(w io.Writer) error {
					_, err := w.Write(content)
					return err
				})
			})
		}
		return nil
	})
	set.version = hex.EncodeToString(digest.Sum(nil)[:6])
	return set
})

func assetPath(name string) string { return "/-/assets/" + assets().version + "/" + name }

// serveAsset serves any version, since a page may be older than a deployment, but only its own is kept.
func serveAsset(w http.ResponseWriter, r *http.Request) error {
	version, name, _ := strings.Cut(r.PathValue("file"), "/")
	if version == assets().version && r.Header["Authorization"] == nil {
		w.Header().Set("Cache-Control", "max-age=31536000, immutable")
	}
	if name == "js/share-worker.js" {
		w.Header().Set("Service-Worker-Allowed", sharePath)
	}
	return serveFile(name)(w, r)
}

func serveFile(name string) httpx.Handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		gzipped, found := assets().gzipped[name]
		if !found {
			return errNoPage
		}
		body, err := gzipped()
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", assetTypes[path.Ext(name)])
		return sendGzipped(w, r, http.StatusOK, body)
	}
}

const sharePath = "/-/share"

func serveManifest(w http.ResponseWriter, _ *http.Request) error {
	type object = map[string]any
	icon := func(size, purpose string) object {
		return object{"src": assetPath("icon-" + size + ".png"), "sizes": size + "x" + size, "type": "image/png", "purpose": purpose}
	}
	return httpx.WriteJSON(w, http.StatusOK, object{
		"name": "snip", "description": "Share a link, text or file.",
		"start_url": "/", "scope": "/", "display": "standalone",
		"background_color": "#f7f5f0", "theme_color": "#f7f5f0",
		"icons": []object{icon("192", "any"), icon("512", "any"), icon("512", "maskable")},
		// A POST, so that what is shared stays out of addresses and logs.
		"share_target": object{
			"action": sharePath, "method": "POST", "enctype": "multipart/form-data",
			"params": object{"title": "title", "text": "text", "url": "url", "files": []object{{"name": "file", "accept": []string{"*/*"}}}},
		},
	})
}
