package clipboard

import (
	"net/url"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"tend/internal/files/workspace"

	"mvdan.cc/sh/v3/shell"
)

// DroppedImages returns the paths in a paste that is nothing but absolute paths
// of images. Terminals write them bare, quoted, with backslashes, or as file URLs.
func DroppedImages(pasted string) []string {
	const longest = 16 << 10
	pasted = strings.TrimSpace(pasted)
	if len(pasted) > longest {
		return nil
	}
	var readings [][]string
	if runtime.GOOS != "windows" {
		words, _ := shell.Fields(strings.NewReplacer("\r", " ", "\n", " ").Replace(pasted), func(string) string { return "" })
		readings = append(readings, words)
	}
	for _, paths := range append(readings, []string{strings.Trim(pasted, `"`)}) {
		for i, path := range paths {
			if address, err := url.Parse(path); err == nil && address.Scheme == "file" {
				address.Host = "" // some file managers give this machine's name
				paths[i] = workspace.PathOfURL(address)
			}
		}
		if len(paths) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !isImagePath(path) }) {
			return paths
		}
	}
	return nil
}

func isImagePath(path string) bool {
	extensions := []string{".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"}
	return filepath.IsAbs(path) && slices.Contains(extensions, strings.ToLower(filepath.Ext(path)))
}
