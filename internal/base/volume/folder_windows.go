package volume

import (
	"os"

	"golang.org/x/sys/windows"
)

func folderID(path string) FolderID {
	if !IsFolder(path) || Of(path).Plain {
		return FolderID{}
	}
	folder, err := os.Open(path)
	if err != nil {
		return FolderID{}
	}
	defer folder.Close()
	var info windows.ByHandleFileInformation
	if windows.GetFileInformationByHandle(windows.Handle(folder.Fd()), &info) != nil {
		return FolderID{}
	}
	return FolderID{Number: uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow), Born: info.CreationTime.Nanoseconds()}
}
