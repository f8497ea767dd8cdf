package config

import (
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"
)

// Folders are where tend keeps its own files.
type Folders struct{ Config, State, Cache string }

// FindFolders returns the platform's usual folders, or those under TEND_HOME.
func FindFolders(getenv func(string) string) Folders {
	if home := getenv("TEND_HOME"); home != "" {
		// A ~ that no shell expanded would otherwise become a folder in the project.
		if rest, ok := strings.CutPrefix(filepath.ToSlash(home)+"/", "~/"); ok {
			home = filepath.Join(xdg.Home, rest)
		}
		home, _ = filepath.Abs(home)
		return Folders{Config: home, State: filepath.Join(home, "state"), Cache: filepath.Join(home, "cache")}
	}
	return Folders{Config: filepath.Join(xdg.ConfigHome, "tend"), State: filepath.Join(xdg.StateHome, "tend"), Cache: filepath.Join(xdg.CacheHome, "tend")}
}

// SettingsFile returns the path of the user's settings.
func (f Folders) SettingsFile() string { return filepath.Join(f.Config, SettingsName) }
