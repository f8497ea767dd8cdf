// Package clipboard takes images from the system's clipboard, and from the
// paths that a terminal pastes when files are dropped on it.
package clipboard

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/process/proc"
)

// reader is a program that prints the clipboard's image.
type reader struct {
	command []string
	// decode is set if the program prints the bytes as text.
	decode func(printed string) ([]byte, error)
}

const powerShellScript = `Add-Type -AssemblyName System.Windows.Forms; $i = [Windows.Forms.Clipboard]::GetImage(); ` +
	`if ($i) { $s = New-Object IO.MemoryStream; $i.Save($s, [Drawing.Imaging.ImageFormat]::Png); [Convert]::ToBase64String($s.ToArray()) }`

func readers() []reader {
	if runtime.GOOS == "darwin" {
		return []reader{{[]string{"osascript", "-e", "the clipboard as «class PNGf»"}, func(printed string) ([]byte, error) {
			return hex.DecodeString(strings.TrimSuffix(strings.TrimPrefix(printed, "«data PNGf"), "»"))
		}}}
	}
	all := []reader{
		{command: []string{"xclip", "-selection", "clipboard", "-target", "image/png", "-out"}},
		// Linux under Windows finds this one too.
		{[]string{"powershell.exe", "-NoProfile", "-STA", "-Command", powerShellScript}, base64.StdEncoding.DecodeString},
	}
	wayland := reader{command: []string{"wl-paste", "--no-newline", "--type", "image"}}
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		return append([]reader{wayland}, all...)
	}
	return append(all, wayland)
}

// Image returns the encoded image that the clipboard holds.
func Image(ctx context.Context, environment proc.Environment) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	installed := false
	for _, r := range readers() {
		if _, err := exec.LookPath(r.command[0]); err != nil {
			continue
		}
		installed = true
		data, err := environment.Command(ctx, r.command[0], r.command[1:]...).Output()
		if err == nil && r.decode != nil {
			data, err = r.decode(strings.TrimSpace(string(data)))
		}
		if err == nil && len(data) > 0 {
			return data, nil
		}
	}
	if !installed {
		return nil, fault.New(fault.Unavailable, "no program here can read the clipboard. Install wl-clipboard or xclip, or name the image with @.")
	}
	return nil, fault.New(fault.NotFound, "the clipboard holds no image. Text is pasted with the terminal's own paste key.")
}
