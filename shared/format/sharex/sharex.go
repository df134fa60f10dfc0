// Package sharex writes the .sxcu files that point ShareX at snip.
package sharex

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"snip/shared/domain/item"
)

// uploader is ShareX's CustomUploaderItem.
type uploader struct {
	Version         string
	Name            string
	DestinationType string
	RequestMethod   string
	RequestURL      string
	Headers         map[string]string `json:",omitempty"`
	Body            string
	FileFormName    string `json:",omitempty"`
	Data            string `json:",omitempty"`
	URL             string
	ErrorMessage    string
}

// File returns the uploader for pastes (images, text and files) or the one for links.
// ShareX sends one kind of request for each file, so there are two. The key may be empty.
func File(kind item.Kind, baseURL, key string) ([]byte, error) {
	u := uploader{
		Version:       "14.0.0", // up to 13.7.1, ShareX would read the braces below as text
		RequestMethod: "POST",
		ErrorMessage:  "{response}",
	}
	if key != "" {
		u.Headers = map[string]string{"Authorization": "Bearer " + key}
	}
	if kind == item.Link {
		u.Name, u.DestinationType = "snip links", "URLShortener"
		u.RequestURL, u.Body, u.Data = baseURL+"/api/v1/urls", "JSON", `{"url": "{input}"}`
		u.URL = "{json:short_url}"
	} else {
		u.Name, u.DestinationType = "snip files", "ImageUploader, TextUploader, FileUploader"
		u.RequestURL, u.Body, u.FileFormName = baseURL+"/", "MultipartFormData", "file"
		u.URL = "{header:Location}"
	}
	return json.Marshal(u, jsontext.WithIndent("  "))
}
