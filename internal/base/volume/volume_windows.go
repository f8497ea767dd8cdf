package volume

import (
	"io/fs"
	"os"

	"golang.org/x/sys/windows"
)

// ReadFlags open a file for reading.
const ReadFlags = os.O_RDONLY

// Of describes the drive that holds an existing path.
func Of(path string) Info {
	info := Info{Free: -1, IgnoresCase: true, WindowsNames: true}
	wide, err := windows.UTF16PtrFromString(path)
	root := make([]uint16, windows.MAX_LONG_PATH)
	if err != nil || windows.GetVolumePathName(wide, &root[0], uint32(len(root))) != nil {
		return info
	}
	var free, capacity uint64
	if windows.GetDiskFreeSpaceEx(&root[0], &free, &capacity, nil) == nil {
		info.Free, info.Capacity = int64(free), int64(capacity)
	}
	var serial uint32
	kind := make([]uint16, windows.MAX_PATH)
	if windows.GetVolumeInformation(&root[0], nil, 0, &serial, nil, nil, &kind[0], uint32(len(kind))) != nil {
		return info
	}
	info.ID.Device = uint64(serial)
	switch windows.UTF16ToString(kind) {
	case "FAT", "FAT32":
		info.Plain, info.MaxFile = true, maxFATFile
	case "exFAT":
		info.Plain = true
	}
	return info
}

// IDOf names the drive that holds an existing path.
func IDOf(path string) ID { return Of(path).ID }

// Writable reports whether the path lacks the read-only attribute. Access
// lists are left to the attempt itself.
func Writable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.IsDir() || info.Mode()&0o200 != 0)
}

// Readable reports whether the path exists. Access lists are left to the attempt itself.
func Readable(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// OwnerOf returns nil: a new file inherits its folder's access list.
func OwnerOf(fs.FileInfo) *Owner { return nil }

// CanGive is always true, as there are no owners to give.
func CanGive(*Owner) bool { return true }

// Links returns how many names a file has.
func Links(path string, _ fs.FileInfo) int {
	file, err := os.Open(path)
	if err != nil {
		return 1
	}
	defer file.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(file.Fd()), &info) != nil {
		return 1
	}
	return int(info.NumberOfLinks)
}

// Attributes returns nil: Windows has no extended attributes in this sense.
func Attributes(string) []Attribute { return nil }

// Identity returns no number, as Windows gives one only for an open file, and
// the modification time.
func Identity(info fs.FileInfo) (number uint64, changed int64) { return 0, info.ModTime().UnixNano() }

// Device returns no number, like [Identity].
func Device(fs.FileInfo) uint64 { return 0 }
