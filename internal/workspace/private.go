package workspace

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tend/internal/fault"
)

// builtInPrivate names the usual homes of secrets. A pattern matches any run of
// a path's names, in any letter case, and covers all that lies below.
var builtInPrivate = []string{
	".env", ".env.*", "!.env.example",
	"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "!id_*.pub", "ssh_host_*_key",
	"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks",
	".ssh", ".gnupg", ".aws", ".azure", ".config/gcloud", ".config/gh/hosts.yml", ".kube/config", ".docker/config.json",
	"application_default_credentials.json", ".netrc", ".git-credentials", ".pgpass", ".pypirc",
}

type privateRule struct {
	parts  []string
	exempt bool
	// first and last are the bytes at the ends of the last name, or 0 where any may be.
	first, last byte
}

// privacy is an ordered list of rules, of which the last that matches decides.
type privacy []privateRule

func newPrivacy(extra []string) (privacy, error) {
	var rules privacy
	for _, pattern := range slices.Concat(builtInPrivate, extra) {
		glob, exempt := strings.CutPrefix(strings.ToLower(pattern), "!")
		glob = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "**/"), "/**"), "/")
		if _, err := path.Match(glob, ""); err != nil || glob == "" || strings.Contains(glob, "//") || strings.Contains(glob, "**") || strings.HasPrefix(glob, "~") {
			return nil, fault.New(fault.Invalid, "the `private` setting has a bad pattern, %q. Use names such as \"*.secret\" or \"config/keys\".", pattern)
		}
		name := path.Base(glob)
		rules = append(rules, privateRule{strings.Split(glob, "/"), exempt, plainByte(name[0]), plainByte(name[len(name)-1])})
	}
	return rules, nil
}

func (p privacy) matches(abs string) bool {
	path := strings.ToLower(filepath.ToSlash(abs))
	for end := len(path); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if p.matchesEnd(path[:end]) {
			return true
		}
	}
	return false
}

// matchesEnd reports whether a lower-case path is private by its last name.
func (p privacy) matchesEnd(path string) bool {
	name := path[strings.LastIndexByte(path, '/')+1:]
	for i := len(p) - 1; i >= 0 && name != ""; i-- {
		if rule := &p[i]; rule.couldEndWith(name) && rule.endsWith(path) {
			return !rule.exempt
		}
	}
	return false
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
	if folder == v.plainFolder {
		return v.private.matchesEnd(strings.ToLower(filepath.ToSlash(abs))) || v.isProgramData(abs)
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
