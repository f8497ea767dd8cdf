// Package soffice has LibreOffice turn an old Office file into a present one.
// It works on a copy, with a profile of tend's own, no macros and no network.
package soffice

import (
	"context"
	"errors"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"tend/internal/base/fault"
	"tend/internal/base/ownfiles"
	"tend/internal/base/text"
	"tend/internal/format"
	"tend/internal/format/cache"
	"tend/internal/process/proc"
	"tend/internal/process/sandbox"
)

const (
	// Install says how to get the program.
	Install = "Install LibreOffice: `apt install libreoffice` or `brew install --cask libreoffice`"

	patience = 2 * time.Minute
	maxSize  = 256 << 20
)

// settings turn off macros, and all that a document could load from elsewhere.
const settings = `<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution" oor:op="fuse"><value>true</value></prop>
<prop oor:name="MacroSecurityLevel" oor:op="fuse"><value>3</value></prop>
<prop oor:name="BlockUntrustedRefererLinks" oor:op="fuse"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableActiveContent" oor:op="fuse"><value>true</value></prop>
</item>
<item oor:path="/org.openoffice.Office.Calc/Content/Update">
<prop oor:name="Link" oor:op="fuse"><value>1</value></prop>
</item>
</oor:items>
`

// Find returns the program's path. The installers for macOS and Windows do not put it on PATH.
func Find() (string, error) {
	for _, name := range []string{"soffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice", `C:\Program Files\LibreOffice\program\soffice.com`} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fault.New(fault.Unavailable, "this kind of file needs soffice, which is not on PATH. %s.", Install)
}

// Convert returns a file of the kind from, such as "doc", as one of the kind to, such as "docx".
func Convert(ctx context.Context, file format.File, from, to string) ([]byte, error) {
	if file.Programs == nil || file.Cache == "" {
		return nil, fault.New(fault.Unsupported, "this is a file in the old format %s, which only read and grep take. Save it as %s.", from, to)
	}
	if file.Size > maxSize {
		return nil, tooLarge()
	}
	kept := cache.For(file, to)
	if converted, hit := kept.Get(); hit {
		return converted, nil
	}
	program, err := Find()
	if err != nil {
		return nil, err
	}
	c := conversion{program: program, folder: filepath.Join(file.Cache, "soffice"), from: from, to: to}
	converted, err := c.inTurn(ctx, file)
	if err != nil {
		return nil, err
	}
	kept.Put(converted)
	cache.Trim(file.Cache)
	return converted, nil
}

func tooLarge() error {
	return fault.New(fault.TooLarge, "the document is over the limit of %s for an old format. Save it as docx, xlsx or pptx.", text.Size(maxSize))
}

type conversion struct {
	program, folder string
	from, to        string
}

func (c conversion) profile() string { return filepath.Join(c.folder, "profile") }
func (c conversion) work() string    { return filepath.Join(c.folder, "work") }

// inTurn waits for the profile, which serves one soffice at a time, and is kept because it is slow to make.
func (c conversion) inTurn(ctx context.Context, file format.File) ([]byte, error) {
	if err := os.MkdirAll(c.folder, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(c.folder+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := os.RemoveAll(c.work()); err != nil { // what a killed tend left
		return nil, err
	}
	defer os.RemoveAll(c.work())
	input := filepath.Join(c.work(), "document."+c.from)
	err := errors.Join(
		ownfiles.WriteUnsynced(input, file.Reader()),
		ownfiles.WriteUnsynced(filepath.Join(c.profile(), "user", "registrymodifications.xcu"), strings.NewReader(settings)),
	)
	if err != nil {
		return nil, err
	}
	if err := c.run(ctx, *file.Programs, input); err != nil {
		return nil, err
	}
	return c.result()
}

func (c conversion) run(ctx context.Context, programs proc.Guard, input string) error {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	profile := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(c.profile()), "/")}
	cmd := programs.Query(limited, c.program, "-env:UserInstallation="+profile.String(),
		"--headless", "--norestore", "--nolockcheck", "--convert-to", c.to, "--outdir", c.work(), input)
	cmd.Dir = c.work()
	cmd.Env = append(cmd.Env, "HOME="+c.folder, "XDG_CACHE_HOME="+c.folder, "XDG_CONFIG_HOME="+c.folder, "TMPDIR="+c.work())
	var release func()
	start := func() (err error) {
		release, err = proc.StartTethered(cmd)
		return err
	}
	// It makes a socket in /tmp, whatever TMPDIR says.
	if err := sandbox.Isolate(cmd, start, c.folder, "/tmp"); err != nil {
		return err
	}
	err := cmd.Wait()
	release()
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fault.New(fault.Timeout, "soffice did not convert the document within %.0f seconds. Save it as %s.", patience.Seconds(), c.to)
	case err != nil:
		return fault.New(fault.Failed, "soffice failed on the document (%v). Open it in the program that made it, and save it as %s.", err, c.to)
	}
	return nil
}

// result reads the output. Its absence is the only sign of a file that soffice could not load.
func (c conversion) result() ([]byte, error) {
	output, err := os.Open(filepath.Join(c.work(), "document."+c.to))
	if err != nil {
		return nil, fault.New(fault.Unsupported, "soffice could not open it: it is encrypted or damaged, or LibreOffice lacks Writer, Calc or Impress. Save it as %s, without a password.", c.to)
	}
	defer output.Close()
	converted, err := io.ReadAll(io.LimitReader(output, maxSize+1))
	if len(converted) > maxSize {
		return nil, tooLarge()
	}
	return converted, err
}
