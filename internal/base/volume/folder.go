package volume

// FolderID tells a folder from every other, and stays the same when it is moved
// on its drive. A number alone would not do, as it is used again after a
// deletion. The device is left out, as its number can change between boots.
type FolderID struct {
	Number uint64 `json:"number"`
	// Born is in nanoseconds since 1970.
	Born int64 `json:"born"`
}

// Identify returns false for what is not a folder, and on a drive that keeps no
// lasting numbers or no birth times.
func Identify(folder string) (FolderID, bool) {
	id := folderID(folder)
	return id, id.Number != 0 && id.Born > 0
}
