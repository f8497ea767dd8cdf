package sandbox

import (
	"os"
	"path/filepath"

	"tend/internal/files/workspace"
)

// NewFolder makes a temporary folder that confined commands can write to, and
// that Close removes. It is alone in its parent.
func (s *Sandbox) NewFolder(name string) (string, error) {
	top, err := s.scratchIn(workspace.Physical(os.TempDir()))
	if err != nil {
		return "", err
	}
	parent, err := os.MkdirTemp(top, "")
	if err != nil {
		return "", err
	}
	folder := filepath.Join(parent, name)
	return folder, os.Mkdir(folder, 0o700)
}
