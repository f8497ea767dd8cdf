package share

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"tend/internal/base/fault"
	"tend/internal/files/workspace"
)

const (
	extension = ".sock"
	// maxSocketPath is the longest that every system takes.
	maxSocketPath = 103
)

// socket is where a host listens.
type socket struct {
	net.Listener
	// path is the socket itself. remove are the names to take away afterwards, in order.
	path   string
	remove []string
}

// listen makes a socket that only its owner can reach. If the folder's path is
// too long for one, it gets a link to a socket in a folder with a short path.
func listen(ctx context.Context, folder, id string) (*socket, error) {
	if err := cmp.Or(os.MkdirAll(folder, 0o700), os.Chmod(folder, 0o700)); err != nil {
		return nil, err
	}
	listed := filepath.Join(workspace.Physical(folder), id+extension)
	s := &socket{path: listed}
	var err error
	if len(listed) > maxSocketPath {
		err = s.moveToShortPath()
	}
	if err == nil {
		s.Listener, err = new(net.ListenConfig).Listen(ctx, "unix", s.path)
	}
	err = cmp.Or(err, os.Chmod(s.path, 0o600))
	if err == nil && s.path != listed {
		err = os.Symlink(s.path, listed)
		s.remove = append(s.remove, listed)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *socket) moveToShortPath() error {
	parent := "/tmp" // $TMPDIR is often long itself
	if runtime.GOOS == "windows" {
		parent = os.TempDir()
	}
	folder, err := os.MkdirTemp(parent, "tend-")
	if err == nil {
		s.path = filepath.Join(folder, filepath.Base(s.path))
		s.remove = []string{folder}
	}
	return err
}

func (s *socket) close() {
	if s.Listener != nil {
		_ = s.Close() // this removes the socket
	}
	for _, name := range s.remove {
		_ = os.Remove(name) // what stays leads nowhere
	}
}

// Find returns the socket that a person means: a path, the start of an id, or
// with neither, the one conversation that is shared, in this project if any is.
func Find(ctx context.Context, folder, wanted, project string) (string, error) {
	if info, err := os.Stat(wanted); err == nil && info.Mode().Type() == os.ModeSocket || filepath.Base(wanted) != wanted && wanted != "" {
		return wanted, nil
	}
	entries, _ := os.ReadDir(folder) // without the folder, nothing is shared
	var anywhere, here, listing []string
	for _, entry := range entries {
		id, isSocket := strings.CutSuffix(entry.Name(), extension)
		if !isSocket || !strings.HasPrefix(id, strings.ToLower(wanted)) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		guest, err := Dial(ctx, path)
		if fault.Is(err, fault.NotFound) {
			_ = os.Remove(path) // its host was killed
			continue
		}
		anywhere = append(anywhere, path)
		if err != nil {
			listing = append(listing, id)
			continue
		}
		guest.Close()
		listing = append(listing, id+"  "+guest.Hello.Project)
		if guest.Hello.Project == project {
			here = append(here, path)
		}
	}
	switch {
	case len(anywhere) == 1:
		return anywhere[0], nil
	case len(here) == 1 && wanted == "":
		return here[0], nil
	case len(anywhere) > 1:
		return "", fault.New(fault.Ambiguous, "several conversations are shared. Name one, as in `tend join ID`:\n  %s", strings.Join(listing, "\n  "))
	case wanted != "":
		return "", fault.New(fault.NotFound, "%q is neither a socket nor a shared conversation. /share in the conversation shows how to join it.", wanted)
	default:
		return "", fault.New(fault.NotFound, "no conversation is shared. Type /share in the one that you want to join.")
	}
}

func dial(ctx context.Context, path string) (net.Conn, error) {
	if target, err := os.Readlink(path); err == nil && filepath.IsAbs(target) {
		path = target
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", path)
	switch {
	case errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ENOENT):
		return nil, fault.New(fault.NotFound, "nobody shares a conversation at %s. Ask the host to type /share again.", path)
	case err != nil && len(path) > maxSocketPath:
		return nil, fault.New(fault.Invalid, "%s is too long a path for a socket. Run tend join in its folder, with its name alone.", path)
	case err != nil:
		return nil, fmt.Errorf("cannot join: %w", err)
	}
	return conn, nil
}
