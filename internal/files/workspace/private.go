package workspace

import (
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tend/internal/base/fault"
)

// builtInPrivate names the usual homes of secrets. A pattern matches any run of
// a path's names, in any letter case, and covers all that lies below.
var builtInPrivate = slices.Concat([]string{
	".env", ".env.*", ".env-*", ".env_*", ".env *", "*.env", "..env*.sw?", ".envrc", ".envrc.*", "#.env*#", "env.local", ".secrets", ".flaskenv", ".dev.vars",
	"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "!id_*.pub", "ssh_host_*_key",
	"*.pem", keyPattern, "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", ".ssh", ".gnupg",
	".aws", ".azure", ".config/gcloud", "application_default_credentials.json", ".s3cfg", ".boto",
	".netrc", "_netrc", ".authinfo", ".git-credentials", ".pgpass", "pgpass.conf", ".my.cnf", ".htpasswd",
	".npmrc", ".pypirc", ".vault-token", ".terraformrc", "credentials.tfrc.json", ".dockercfg",
}, NestedTokenFiles, templateExemptions())

// NestedTokenFiles are the private files that programs keep in their folders in the home folder.
var NestedTokenFiles = []string{
	".config/gh/hosts.yml", ".config/git/credentials", ".config/rclone/rclone.conf", ".kube/config", ".docker/config.json",
	".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".composer/auth.json", ".config/composer/auth.json",
	".cache/huggingface/token",
}

// keyPattern fits private keys, and Keynote's presentations too.
const keyPattern = "*.key"

// templateExemptions take out the files that show which variables to set.
func templateExemptions() []string {
	var patterns []string
	for _, word := range []string{"example", "sample", "template", "tmpl", "tpl", "dist", "schema"} {
		patterns = append(patterns, `!.env*[._\-]`+word, "!.env."+word+".*", "!"+word+".env", `!*[._\-]`+word+".env")
	}
	return patterns
}

// backupEndings are what editors and people add to the name of a file's copy.
var backupEndings = []string{"~", ".bak", ".backup", ".old", ".orig", ".save"}

type privateRule struct {
	parts  []string
	exempt bool
	// sparesKeynote is set for the built-in keyPattern, and not for a user's.
	sparesKeynote bool
	// first and last are the bytes at the ends of the last name, or 0 where any may be.
	first, last byte
}

// privacy is an ordered list of rules, of which the last that matches decides.
//
// Its patterns are those of [path.Match], not doublestar's: they are matched
// name by name from the end, and a brace must stay a plain character, or a
// file that has one in its name would escape the rule that spells it.
type privacy []privateRule

func newPrivacy(extra []string) (privacy, error) {
	var rules privacy
	for i, pattern := range slices.Concat(builtInPrivate, extra) {
		glob, exempt := strings.CutPrefix(strings.ToLower(pattern), "!")
		glob = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "**/"), "/**"), "/")
		if _, err := path.Match(glob, ""); err != nil || glob == "" || strings.Contains(glob, "//") || strings.Contains(glob, "**") || strings.HasPrefix(glob, "~") {
			return nil, fault.New(fault.Invalid, "the `private` setting has a bad pattern, %q. Use names such as \"*.secret\" or \"config/keys\".", pattern)
		}
		name := path.Base(glob)
		rules = append(rules, privateRule{
			parts: strings.Split(glob, "/"), exempt: exempt, sparesKeynote: pattern == keyPattern && i < len(builtInPrivate),
			first: plainByte(name[0]), last: plainByte(name[len(name)-1]),
		})
	}
	return rules, nil
}

func (p privacy) matches(abs string) bool {
	path := filepath.ToSlash(abs)
	lower := strings.ToLower(path)
	for lower != "" {
		if p.matchesEnd(path, lower) {
			return true
		}
		path = path[:max(0, strings.LastIndexByte(path, '/'))]
		lower = lower[:max(0, strings.LastIndexByte(lower, '/'))]
	}
	return false
}

// matchesEnd reports whether a path, given in lower case too, is private by its last name.
func (p privacy) matchesEnd(path, lower string) bool {
	rule := p.deciding(lower)
	return rule != nil && !rule.exempt && (!rule.sparesKeynote || !isKeynote(path))
}

// deciding returns the rule for a lower-case path's last name or, failing that, for the name that it is a backup of.
func (p privacy) deciding(path string) *privateRule {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for i := len(p) - 1; i >= 0 && name != ""; i-- {
		if rule := &p[i]; rule.couldEndWith(name) && rule.endsWith(path) {
			return rule
		}
	}
	for _, ending := range backupEndings {
		if original, ok := strings.CutSuffix(path, ending); ok {
			return p.deciding(original)
		}
	}
	return nil
}

// isKeynote knows a presentation in both its forms: a zip file, and a folder with an index.
func isKeynote(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	if info.IsDir() {
		return slices.ContainsFunc([]string{"Index.zip", "Index/Document.iwa", "index.apxl", "index.apxl.gz"}, func(index string) bool {
			_, err := os.Lstat(filepath.Join(path, index))
			return err == nil
		})
	}
	file, err := Path{Abs: path, Info: info}.Open()
	if err != nil {
		return false
	}
	defer file.Close()
	var start [4]byte
	_, err = io.ReadFull(file, start[:])
	return err == nil && string(start[:]) == "PK\x03\x04"
}

// couldEndWith runs for every rule and every file of a search, so it looks at two bytes only.
func (r *privateRule) couldEndWith(name string) bool {
	return (r.first == 0 || r.first == name[0]) && (r.last == 0 || r.last == name[len(name)-1])
}

// plainByte returns 0 for a byte of a pattern that does not stand for itself.
func plainByte(b byte) byte {
	if strings.IndexByte(`*?[]\`, b) >= 0 {
		return 0
	}
	return b
}

// isPrivate is [Workspace.IsPrivate] for a batch, whose files mostly share a
// folder: the names above that need matching only once.
func (v *View) isPrivate(abs string) bool {
	folder, _ := filepath.Split(abs)
	if folder == v.plainFolder && !v.private.matchesEnd(abs, strings.ToLower(filepath.ToSlash(abs))) {
		return v.isProgramData(abs)
	}
	private := v.IsPrivate(abs)
	if !private {
		v.plainFolder = folder
	}
	return private
}

func (r privateRule) endsWith(abs string) bool {
	for _, part := range slices.Backward(r.parts) {
		slash := strings.LastIndexByte(abs, '/')
		if matched, _ := path.Match(part, abs[slash+1:]); slash < 0 || !matched {
			return false
		}
		abs = abs[:slash]
	}
	return true
}

// maxMet bounds the private files that are remembered between two calls of [Workspace.TakeMet].
const maxMet = 1000

// OnPrivateList reports whether the list makes a path private. Unlike
// [Workspace.IsPrivate], it leaves out programs' data and remembers nothing.
func (w *Workspace) OnPrivateList(abs string) bool { return w.private.matches(abs) }

// metFiles are the private files that tools have met.
type metFiles struct {
	mu    sync.Mutex
	paths []string
}

func (w *Workspace) meet(abs string) {
	w.met.mu.Lock()
	defer w.met.mu.Unlock()
	if len(w.met.paths) < maxMet {
		w.met.paths = append(w.met.paths, abs)
	}
}

// TakeMet returns the paths on the private list that tools have come across since it was last called.
func (w *Workspace) TakeMet() []string {
	w.met.mu.Lock()
	defer w.met.mu.Unlock()
	met := w.met.paths
	w.met.paths = nil
	return met
}
