package web

import (
	"net/url"
	"strings"
	"testing"

	"tend/internal/format"
)

func TestADownloadIsViewedByWhatItHolds(t *testing.T) {
	const page = "<html><body><h1>Title</h1><p>Words</p></body></html>"
	long := strings.Repeat("x", 200)
	for _, c := range []struct {
		contentType, body string
		form              Form
		mediaType, want   string
	}{
		{"text/html", page, Whole, format.Converted, "# Title\n\nWords"},
		{"", page, Source, format.Converted, page},
		{"text/plain; charset=iso-8859-1", "caf\xe9", Readable, "text/plain", "café"},
		{"text/html; charset=iso-8859-1", "%PDF-\xe9", Readable, "application/pdf", "%PDF-\xe9"},
		{"application/json", `{"z":1.10,"a":"` + long + `"}`, Readable, "application/json", "{\n \"z\": 1.10,\n \"a\": \"" + long + "\"\n}"},
		{"application/json", `{"a":"` + long + `"}`, Source, "application/json", `{"a":"` + long + `"}`},
	} {
		download := Download{Address: &url.URL{Scheme: "https", Host: "example.com"}, ContentType: c.contentType, Body: []byte(c.body)}
		view, err := download.View(c.form)
		if got := strings.TrimSpace(string(view.Content)); got != c.want || view.MediaType != c.mediaType {
			t.Errorf("%q as %s is viewed as %q of %s (%v)", c.body, c.contentType, got, view.MediaType, err)
		}
	}
}
