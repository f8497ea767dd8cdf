package journal_test

import (
	"io/fs"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/windows"
)

const oddName = "café"

// capital is no other name's twin, as the journal is given paths as the disk spells them.
const capital = "C"

func secondDrive(t testing.TB) string {
	folder := os.Getenv("TEND_TEST_DRIVE")
	if folder == "" {
		t.Skip("TEND_TEST_DRIVE must name a folder on another drive than TEMP")
	}
	return folder
}

// makeUncopyable makes a plain file, as a folder here holds no pipes.
func makeUncopyable(path string) error { return os.WriteFile(path, nil, 0o600) }

func inodeOf(t *testing.T, path string, _ fs.FileInfo) inodeID {
	const flags = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	handle, err := windows.CreateFile(must(windows.UTF16PtrFromString(path)), 0, 0, nil, windows.OPEN_EXISTING, flags, 0)
	check(t, err)
	defer windows.CloseHandle(handle)
	var info windows.ByHandleFileInformation
	check(t, windows.GetFileInformationByHandle(handle, &info))
	return inodeID{uint64(info.VolumeSerialNumber), uint64(info.FileIndexHigh)<<32 | uint64(info.FileIndexLow)}
}

// holdInode has nothing to do: NTFS gives no number twice, nor does the drive in memory that Wine is given.
func holdInode(*testing.T, string) {}

func TestAFileThatIsOpenForAMomentIsWaitedFor(t *testing.T) {
	for _, step := range []string{"write f new", "move f g", "delete f"} {
		s := newSite(t)
		s.put("f", "old")
		items := s.plan(step)
		reader := must(os.Open(s.at("f")))
		time.AfterFunc(300*time.Millisecond, func() { _ = reader.Close() })
		check(t, s.commit(items))
		check(t, s.undo())
		s.want("f", "old", "g", "absent")
	}
}

func TestAFileThatStaysOpenStopsTheWholeChange(t *testing.T) {
	s := newSite(t)
	s.put("a", "old", "f", "old")
	old := s.tree()
	items := s.plan("write a new", "move f g")
	defer must(os.Open(s.at("f"))).Close()
	if s.commit(items) == nil {
		t.Fatal("it was committed")
	}
	s.wantTree(old)
}
