package workspace

import (
	"net/url"
	"path/filepath"
	"strings"
)

// ExpandHome puts home in place of a ~ that is the whole of a path's first name.
// With no home, the path stays as it is.
func ExpandHome(home, path string) string {
	if home != "" && isHomeRelative(path) {
		return home + path[1:]
	}
	return path
}

func isHomeRelative(path string) bool {
	return path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")
}

// FileURL returns the file: address of an absolute path.
func FileURL(abs string) *url.URL {
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(abs), "/")}
}

// PathOfURL returns the path that a file: address of this machine names, or else "".
func PathOfURL(address *url.URL) string {
	if address.Scheme != "file" || address.Host != "" && !strings.EqualFold(address.Host, "localhost") {
		return ""
	}
	path := filepath.FromSlash(address.Path)
	if len(path) > 1 && filepath.VolumeName(path[1:]) != "" {
		return path[1:] // /C:/…
	}
	return path
}
