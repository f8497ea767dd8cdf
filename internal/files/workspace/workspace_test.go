//go:build unix

package workspace

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

// plant makes a tree: "a/" is a folder, "a -> b" a link, and any other name a file.
func plant(t *testing.T, entries ...string) string {
	top := Physical(t.TempDir())
	for _, entry := range entries {
		name, target, isLink := strings.Cut(entry, " -> ")
		path := filepath.Join(top, name)
		err := os.MkdirAll(filepath.Dir(path), 0o700)
		switch {
		case isLink:
			err = errors.Join(err, os.Symlink(strings.ReplaceAll(target, "$TOP", top), path))
		case strings.HasSuffix(name, "/"):
			err = os.MkdirAll(path, 0o700)
		default:
			err = errors.Join(err, os.WriteFile(path, nil, 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return top
}

func mustOpen(t *testing.T, o Options) *Workspace {
	w, err := Open(o)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// ruling expects a path to resolve to a name, or to fail with "!code".
type ruling struct {
	typed  string
	access Access
	want   string
}

func check(t *testing.T, w *Workspace, top string, rulings []ruling) {
	t.Helper()
	for _, r := range rulings {
		path, err := w.View().Resolve(r.typed, r.access)
		got := strings.Replace(path.Name, top, "$TOP", 1)
		if err != nil {
			got = "!" + string(fault.From(err).Code)
		}
		if want := cmp.Or(r.want, r.typed); got != want {
			t.Errorf("%q with access %04b: got %q, want %q", r.typed, r.access, got, want)
		}
	}
}

func TestPathsResolveIntoARoot(t *testing.T) {
	top := plant(t, "p/src/deep/a", "p/~/own", "p-twin/a", "extra/a", "out/sub/a",
		"p/in -> src/deep", "p/abs -> $TOP/p/src", "p/away -> ../out/sub", "p/dangling -> ../out/new", "p/loop -> loop", "door -> p")
	w := mustOpen(t, Options{Root: top + "/door", Extra: []string{"~/extra"}, Home: top})
	check(t, w, top, []ruling{
		{"", Look, "."},
		{"./src//deep/../deep/a", Read, "src/deep/a"},
		{"~/p/src", Read, "src"},
		{"./~/own", Read, ""},
		{top + "/door/new/file", Change, "new/file"},
		{"abs/deep", Change, "src/deep"},
		{"in/../b", Change, "src/b"},
		{"../extra/a", Change, "$TOP/extra/a"},
		{"away", Change | Itself, ""},
		{"dangling", Change | Itself, ""},
		{"..", Look, "!outside_root"},
		{"../p-twin/a", Read, "!outside_root"},
		{"away/a", Read, "!outside_root"},
		{"away/../a", Read, "!outside_root"},
		{"away/new/file", Change | Itself, "!outside_root"},
		{"missing/../away/a", Read, "!outside_root"},
		{"dangling", Change, "!outside_root"},
		{"loop", Read, "!unsupported"},
		{"a\x00b", Read, "!invalid"},
		{strings.Repeat("a/", 3000), Read, "!invalid"},
	})
	w.AllowReading(top + "/out")
	check(t, w, top, []ruling{{"away/a", Read, "$TOP/out/sub/a"}, {"away/a", Change, "!outside_root"}})
}

func TestProtectedPathsCanBeReadAndNotChanged(t *testing.T) {
	top := plant(t, ".git/config", "lib/store/config", "lib/.git -> store", "shared/", ".tend -> shared", "hooks -> .git", "own/state/")
	check(t, mustOpen(t, Options{Root: top, Own: []string{top + "/own"}}), top, []ruling{
		{".git/config", Read, ""},
		{".gitignore", Change, ""},
		{".github/ci.yml", Change, ""},
		{".git/config", Change, "!protected"},
		{"new/.GIT/config", Change, "!protected"},
		{"new/.git. /config", Change, "!protected"},
		{"hooks/pre-commit", Change, "!protected"},
		{"lib/.git/config", Change, "!protected"},
		{".tend/config.toml", Change, "!protected"},
		{"own/config.toml", Change, "!protected"},
		{"own/state/blob", Read, "!private"},
	})
}

func TestASystemFolderOpensOnlyToARootStrictlyInside(t *testing.T) {
	for root, protected := range map[string]bool{"/": true, "/usr": true, "/usr/local": false} {
		w := &Workspace{Root: root, roots: []string{root}}
		if err := w.View().Check("/usr/local/app/a", Change); fault.Is(err, fault.Protected) != protected {
			t.Errorf("with the root %s: %v", root, err)
		}
	}
}

func TestPrivateFilesShowOnlyTheirNames(t *testing.T) {
	top := plant(t, ".env", "alias -> .env", "vault/prod", "api/.env -> ../vault/prod", "Old Talk.key/Index.zip", "ssl.key/a", "real.key")
	if err := os.WriteFile(top+"/Talk.key", []byte("PK\x03\x04"), 0o600); err != nil {
		t.Fatal(err)
	}
	rulings := []ruling{{".env", Look, ""}, {".ssh/config", Look, ""}}
	for _, name := range []string{
		".env", ".ENV", "a/.env.local", "alias", "api/.env", "id_rsa", "id_ed25519_work", "tls/server.key", ".ssh/id_rsa.pub",
		".aws/credentials", ".kube/config", "a.secret", "config/keys/a", "real.key", "ssl.key/a",
		".npmrc", ".envrc", "prod.env", ".env~", "prod.env.bak", "..env.swp", ".env-local", "_netrc", ".vault-token", ".cargo/credentials.toml",
	} {
		rulings = append(rulings, ruling{name, Read, "!private"})
	}
	for _, name := range []string{
		".env.example", ".env.sample", ".env.local.example", ".env.template", ".env-sample", ".envrc.example", "example.env", "prod.sample.env",
		"Talk.key", "Old Talk.key/Index.zip", "env", "vite.env.d.ts", "notes.bak", "id_rsa.pub", "config", "keys/a", "keyboard.go", "ca.pem",
	} {
		rulings = append(rulings, ruling{name, Read, ""})
	}
	check(t, mustOpen(t, Options{Root: top, Private: []string{"*.secret", "**/config/keys/**", "!ca.pem"}}), top, rulings)
	for _, pattern := range []string{"", "[a", "a/**/b", "~/notes"} {
		if _, err := Open(Options{Root: top, Private: []string{pattern}}); !fault.Is(err, fault.Invalid) {
			t.Errorf("the pattern %q: got %v, want invalid", pattern, err)
		}
	}
}

func TestANameIsFoundAsAPersonWouldTypeIt(t *testing.T) {
	top := plant(t, "Cafe\u0301/a", "Shot 9.41\u202fAM.png", "a\u00a0b", "a\u2009b", "Icon\r")
	w := mustOpen(t, Options{Root: top})
	check(t, w, top, []ruling{
		{"Caf\u00e9/a", Read, "Cafe\u0301/a"},
		{"Caf\u00e9/new", Change, "Cafe\u0301/new"},
		{"Shot 9.41 AM.png", Read, "Shot 9.41\u202fAM.png"},
		{`Icon\r`, Read, "Icon\r"},
	})
	if _, err := w.View().Existing("a b", Read); !fault.Is(err, fault.NotFound) {
		t.Errorf("a name that fits two entries: got %v, want not_found", err)
	}
	if os.WriteFile(top+"/caf\xe9.txt", nil, 0o600) == nil { // some disks hold only UTF-8
		check(t, w, top, []ruling{{`caf\xe9.txt`, Read, "caf\xe9.txt"}})
	}
}

func TestOrganizeReachesHomeButNotWhatProgramsKeepThere(t *testing.T) {
	top := plant(t, "home/Music/song/", "home/Library/", "home/dotfiles/mail/a", "home/.mail -> dotfiles/mail", "out/")
	w := mustOpen(t, Options{Root: top + "/home/Music/song", Home: top + "/home", Organize: true})
	check(t, w, top, []ruling{
		{"~/Desktop/a.wav", Read | Change, "$TOP/home/Desktop/a.wav"},
		{"~/Music/.hidden", Read | Change, "$TOP/home/Music/.hidden"},
		{"~/Music/Library/a", Read | Change, "$TOP/home/Music/Library/a"},
		{"~/.config/REAPER/Scripts/a.lua", Read | Change, "$TOP/home/.config/REAPER/Scripts/a.lua"},
		{"~/Library/Application Support/REAPER/Scripts", Change, "$TOP/home/Library/Application Support/REAPER/Scripts"},
		{"~/.config/REAPER/Scripts-old/a.lua", Change, "!protected"},
		{"~/.config/REAPER/reaper.ini", Read, "!private"},
		{"~/Library/Mail/a", Read, "!private"},
		{"~/.mail/a", Read, "!private"},
		{"~/appdata/a", Change, "!protected"},
		{"~/.bashrc", Change, "!protected"},
		{"~/../out/a", Change, "!outside_root"},
	})
	for abs, want := range map[string]bool{
		"/mnt/c/Windows/a": true, "/Volumes/Boot/Program Files/a": true, "/media/me/disk/Users/me/AppData/a": true,
		"/mnt/c/Users/me/Music/a": false, "/Volumes/Windows/a": false, "/Volumes/Card/Photos/Windows": false,
	} {
		if w.IsPrivate(abs) != want {
			t.Errorf("%s: private is %v", abs, !want)
		}
	}
}

func TestNewNames(t *testing.T) {
	for _, c := range []struct {
		name, was      string
		code, organize bool
	}{
		{"R&B (live); take 2.wav", "", true, true},
		{"$(date).txt", "", true, false},
		{"a && b", "a & b", true, false},
		{"2 a||b", "a||b", true, true},
		{"two\nlines", "", false, false},
		{"photo\u202egpj.exe", "", false, false},
		{"Icon\r", "Icon\r", true, true},
	} {
		for organize, allowed := range map[bool]bool{false: c.code, true: c.organize} {
			if err := (&Workspace{Organize: organize}).CheckNewName("/p/"+c.name, c.was); (err == nil) != allowed {
				t.Errorf("%q from %q, organize %v: %v", c.name, c.was, organize, err)
			}
		}
	}
}

func TestGlobs(t *testing.T) {
	top := plant(t, "a.wav", "b.WAV", "take [1].wav", "sub/c.wav", "sub/deep/d.wav", ".git/e.wav", ".ssh/f.wav", "link -> sub")
	w := mustOpen(t, Options{Root: top})
	for pattern, want := range map[string][]string{
		"*.wav":        {"a.wav", "b.WAV", "take [1].wav"},
		"B*.wav":       {"!not_found"},
		"take [1]*":    {"take [1].wav"},
		"[ab].wav":     {"a.wav", "b.WAV"},
		"**/*.wav":     {"a.wav", "b.WAV", "sub/c.wav", "sub/deep/d.wav", "take [1].wav"},
		"?.{wav,WAV}":  {"a.wav", "b.WAV"},
		"take [1].wav": {"take [1].wav"},
		"sub/*/":       {"sub/deep"},
		"*.mp3":        {"!not_found"},
		"[a.wav":       {"!invalid"},
		"../*":         {"!outside_root"},
	} {
		matches, err := w.View().Glob(t.Context(), pattern, Read)
		var got []string
		for _, path := range matches.Paths {
			got = append(got, w.Name(path))
		}
		if err != nil {
			got = []string{"!" + string(fault.From(err).Code)}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", pattern, got, want)
		}
	}
}
