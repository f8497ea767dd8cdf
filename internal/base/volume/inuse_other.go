//go:build !linux

package volume

// OpenAmong returns those of the paths that another program has open for writing.
func OpenAmong(paths map[string]bool) []string {
	var open []string
	for path := range paths {
		if OpenElsewhere(path) != "" {
			open = append(open, path)
		}
	}
	return open
}
