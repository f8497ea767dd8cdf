package volume

import (
	"errors"

	"golang.org/x/sys/windows"
)

// OpenElsewhere says that a program has one of the files open for writing, or returns "" if none has.
func OpenElsewhere(paths ...string) string {
	for _, path := range paths {
		wide, err := windows.UTF16PtrFromString(path)
		if err != nil {
			continue
		}
		handle, err := windows.CreateFile(wide, windows.GENERIC_READ, windows.FILE_SHARE_READ, nil, windows.OPEN_EXISTING, windows.FILE_ATTRIBUTE_NORMAL, 0)
		if errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return "another program"
		}
		if err == nil {
			_ = windows.CloseHandle(handle)
		}
	}
	return ""
}
