// Package volume answers read-only questions that each operating system
// answers differently: which drive a path is on, what that drive can hold, and
// who owns a file.
package volume

import (
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// ID is equal for two folders when a rename between them can work.
type ID struct{ Device, Mount uint64 }

// Info describes the drive that holds a folder.
type Info struct {
	ID ID
	// Free is the usable space in bytes, or -1 when the drive does not tell.
	Free         int64
	Capacity     int64
	IgnoresCase  bool
	WindowsNames bool
	// Plain drives (FAT, exFAT) have no links, modes or owners.
	Plain bool
	// MaxFile is the size of the largest possible file, or 0 for no limit.
	MaxFile int64
}

const (
	maxName    = 255
	maxFATFile = 1<<32 - 1
)

// NameProblem says why the drive cannot hold the name, or returns "".
func (v Info) NameProblem(name string) string {
	if !v.WindowsNames {
		if len(name) > maxName {
			return fmt.Sprintf("it is longer than %d bytes", maxName)
		}
		return ""
	}
	if i := strings.IndexAny(name, `<>:"\|?*`); i >= 0 {
		return fmt.Sprintf("that drive does not allow %q", name[i:i+1])
	}
	switch {
	case !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl):
		return "that drive allows only printable Unicode"
	case len(utf16.Encode([]rune(name))) > maxName:
		return fmt.Sprintf("it is longer than %d characters", maxName)
	case strings.HasSuffix(name, ".") || strings.HasSuffix(name, " "):
		return "that drive drops a final dot or space"
	case isDeviceName(name):
		return "Windows reserves it for a device"
	}
	return ""
}

func isDeviceName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	if len(stem) == 4 && stem[3] >= '1' && stem[3] <= '9' {
		return stem[:3] == "COM" || stem[:3] == "LPT"
	}
	return stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL"
}

// Cache remembers [Of] for the length of one operation.
type Cache map[string]Info

// Of is [Of], asked once for each folder.
func (c Cache) Of(folder string) Info {
	info, ok := c[folder]
	if !ok {
		info = Of(folder)
		c[folder] = info
	}
	return info
}

// Owner is the user and group of a file.
type Owner struct {
	User  int `json:"user"`
	Group int `json:"group"`
}

// Attribute is one extended attribute.
type Attribute struct {
	Name  string `json:"name"`
	Value []byte `json:"value"`
}

// Open opens a file for reading, without following a final link or waiting on a FIFO.
func Open(path string) (*os.File, error) {
	return os.OpenFile(path, ReadFlags, 0) //nolint:forbidigo // the flags only read
}

// IsFolder reports whether a path is a folder itself, and not a link to one.
func IsFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}
