//go:build unix

package clipboard

import (
	"strings"
	"testing"
)

func TestDroppedImages(t *testing.T) {
	for pasted, want := range map[string]string{
		`/a/my\ shot.png `: "/a/my shot.png", `'/a/b c.PNG' /d.jpg`: "/a/b c.PNG|/d.jpg", "/a/b c.png": "/a/b c.png",
		"file:///a/b%20c.png\r\n": "/a/b c.png", "/a/it's.png": "/a/it's.png",
		"see /a.png": "", "/a.txt": "", "logo.png": "", "": "",
	} {
		if got := strings.Join(DroppedImages(pasted), "|"); got != want {
			t.Errorf("%q gives %q, want %q", pasted, got, want)
		}
	}
}
