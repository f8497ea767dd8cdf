package workspace

import (
	"io/fs"
	"os"

	"tend/internal/base/fault"
	"tend/internal/base/volume"
)

// Open opens a regular file for reading. It never waits on a FIFO or a device.
func (p Path) Open() (*os.File, error) {
	if err := p.MustBeFile(); err != nil {
		return nil, err
	}
	return volume.Open(p.Abs)
}

// MustBeFile returns why the path is not a regular file, or nil.
func (p Path) MustBeFile() error {
	switch {
	case p.Info == nil:
		return Missing(p)
	case p.Info.IsDir():
		return fault.New(fault.Invalid, "%s is a folder. Use ls to list it, then name a file in it.", p.Name)
	case !p.Info.Mode().IsRegular():
		return fault.New(fault.Unsupported, "%s is a %s, not a regular file. Name a regular file.", p.Name, KindOf(p.Info.Mode()))
	}
	return nil
}

// KindOf names a kind of file for people.
func KindOf(mode fs.FileMode) string {
	switch {
	case mode.IsRegular():
		return "file"
	case mode.IsDir():
		return "folder"
	case mode&fs.ModeSymlink != 0:
		return "link"
	case mode&fs.ModeNamedPipe != 0:
		return "FIFO"
	case mode&fs.ModeSocket != 0:
		return "socket"
	case mode&fs.ModeDevice != 0:
		return "device"
	default:
		return "special file"
	}
}
