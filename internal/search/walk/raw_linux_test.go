package walk

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEntryOpensUnderTheLongestNameAndReportsItsLoss(t *testing.T) {
	root := t.TempDir()
	path := filepath.Join(root, "a", strings.Repeat("n", 255))
	put(t, path, "some text")
	var read string
	_, err := Walk(t.Context(), root, Options{}, func() Visitor {
		return func(e Entry) error {
			if e.Folder()+e.Name != path {
				return nil
			}
			file, err := e.Open()
			if err != nil {
				return err
			}
			defer file.Close()
			buffer := make([]byte, 16)
			n, err := file.ReadAt(buffer, 5)
			if err != nil && !errors.Is(err, io.EOF) {
				return err
			}
			read = string(buffer[:n])
			if err := os.Remove(path); err != nil {
				return err
			}
			_, err = e.Open()
			return err
		}
	})
	if read != "text" || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("read %q, then failed with %v", read, err)
	}
}
