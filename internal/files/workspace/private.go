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
	// prefix and suffix are the plain text at the ends of the last name.
	prefix, suffix string
}

// privacy is an ordered list of rules, of which the last that matches decides.
//
// Its patterns are those of [path.Match], not doublestar's: they are matched
// name by name from the end, and a brace must stay a plain character, or a
// file that has one in its name would escape the rule that spells it.
type privacy struct {
	// byEnding sorts the rules by the last byte of the names that they can match, as a search asks about every file.
	byEnding [endingCount][]candidate
}

const endingCount = 32

// candidate rules most names out without a look at the rule itself.
type candidate struct {
	first, last byte // see plainByte
	rule        *privateRule
}

func (c candidate) couldMatch(name string) bool {
	return (c.first == 0 || c.first == name[0]) && (c.last == 0 || c.last == name[len(name)-1])
}

func newPrivacy(extra []string) (*privacy, error) {
	rules := &privacy{}
	for i, pattern := range slices.Concat(builtInPrivate, extra) {
		glob, exempt := strings.CutPrefix(strings.ToLower(pattern), "!")
		glob = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "**/"), "/**"), "/")
		if _, err := path.Match(glob, ""); err != nil || glob == "" || strings.Contains(glob, "//") || strings.Contains(glob, "**") || strings.HasPrefix(glob, "~") {
			return nil, fault.New(fault.Invalid, "the `private` setting has a bad pattern, %q. Use names such as \"*.secret\" or \"config/keys\".", pattern)
		}
		rules.add(&privateRule{parts: strings.Split(glob, "/"), exempt: exempt, sparesKeynote: pattern == keyPattern && i < len(builtInPrivate)}, path.Base(glob))
	}
	return rules, nil
}

// add takes a rule with the pattern for its last name.
func (p *privacy) add(rule *privateRule, name string) {
	rule.prefix = name[:strings.IndexAny(name+"*", globSyntax)]
	rule.suffix = name[strings.LastIndexAny(name, globSyntax)+1:]
	c := candidate{plainByte(name[0]), plainByte(name[len(name)-1]), rule}
	for i := range p.byEnding {
		if c.last == 0 || int(c.last%endingCount) == i {
			p.byEnding[i] = append(p.byEnding[i], c)
		}
	}
}

func (p *privacy) matches(abs string) bool {
	for rest := filepath.ToSlash(abs); rest != ""; rest = rest[:max(0, strings.LastIndexByte(rest, '/'))] {
		if p.matchesName(path.Split(rest)) {
			return true
		}
	}
	return false
}

// matchesName reports whether a path with forward slashes is private by its last name.
func (p *privacy) matchesName(folder, name string) bool {
	rule := p.deciding(folder, strings.ToLower(name))
	return rule != nil && !rule.exempt && (!rule.sparesKeynote || !isKeynote(folder+name))
}

// deciding returns the rule for a lower-case name or, failing that, for the name that it is a backup of.
func (p *privacy) deciding(folder, name string) *privateRule {
	if name == "" {
		return nil
	}
	for _, c := range slices.Backward(p.byEnding[name[len(name)-1]%endingCount]) {
		if c.couldMatch(name) && c.rule.matches(folder, name) {
			return c.rule
		}
	}
	for _, ending := range backupEndings {
		if original, ok := strings.CutSuffix(name, ending); ok {
			return p.deciding(folder, original)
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

const globSyntax = `*?[]\`

// plainByte returns 0 for a byte of a pattern that does not stand for itself.
func plainByte(b byte) byte {
	if strings.IndexByte(globSyntax, b) >= 0 {
		return 0
	}
	return b
}

// isPrivate is [Workspace.IsPrivate] for a batch, whose files mostly share a
// folder: the names above that need matching only once.
func (v *View) isPrivate(abs string) bool {
	folder, name := filepath.Split(abs)
	if v.hasPlainNames(folder, name) {
		return v.isProgramData(abs)
	}
	private := v.IsPrivate(abs)
	if !private {
		v.plainFolder = folder
	}
	return private
}

func (v *View) hasPlainNames(folder, name string) bool {
	return folder == v.plainFolder && !v.private.matchesName(filepath.ToSlash(folder), name)
}

// Withholds reports whether [View.Check] refuses to read a regular file that a
// search found. Beside a file that passed, only its name can be a reason.
func (v *View) Withholds(folder, name string) bool {
	if !v.Organize && v.hasPlainNames(folder, name) {
		return false
	}
	return v.Check(folder+name, Read) != nil
}

// matches takes a folder with its final slash, and a lower-case name.
func (r *privateRule) matches(folder, name string) bool {
	if !strings.HasPrefix(name, r.prefix) || !strings.HasSuffix(name, r.suffix) {
		return false
	}
	for _, part := range slices.Backward(r.parts) {
		if matched, _ := path.Match(part, strings.ToLower(name)); folder == "" || !matched {
			return false
		}
		folder, name = path.Split(folder[:len(folder)-1])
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
