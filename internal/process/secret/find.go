package secret

import (
	"encoding/json"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// minLength is the length of the shortest secret.
const minLength = 8

// finder is told each secret in a variable or a file.
type finder func(name, value string)

// pattern compiles on first use, which keeps it out of start-up.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(source) })
}

var (
	// assignment fits NAME=value and name: value, in a comment too, and npm's //host/:name=value.
	assignment = pattern(`^[\s#;-]*(?:(?:export|set|setenv|declare -x)\s+)?(?://\S*:|:)?["']?([\w.-]+)["']?\s*(?:=|:(?:\s|$))\s*`)
	userInURL  = pattern(`://([^\s/:@"']*)(?::([^\s/"']+|[^\s/"'@]*[^\s/"'@\d][^\s/"'@]*/[^\s"'@]*))?@`) // digits before a slash are a port
	userInDSN  = pattern(`^[\w.-]+:(\S+)@(?:tcp|unix)\(`)
	parameter  = pattern(`[?&; ](\w+)=([^&;\s"']+)`)
	netrcWord  = pattern(`(?:^|\s)(?:password|account)\s+(?:"([^"]*)"|(\S+))`)
	keyBlock   = pattern(`(?s)(?:-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----|Private-Lines: \d+)(.*?)(?:-----END|Private-MAC|$)`)
	reference  = pattern(`^\$(?:\(.*|\{\w+\}|[A-Z_][A-Z0-9_]*)$`)
	pathLike   = pattern(`^(?:(?:~|\.\.?|\$\{?(?:HOME|PWD)\}?|[A-Za-z]:)[/\\].*|[a-z_.-]*(?:/[a-z_.-]*)+|[\w./-]+\.(?:pem|key|json|p8|p12|pfx|jks|crt|pub|txt|ya?ml|gpg|asc))$`)
)

// file finds the secrets of a private file, or of some of its lines.
func (found finder) file(name, content string) {
	content = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(content)
	lower, whole := strings.ToLower(name), strings.TrimSpace(content)
	switch {
	case strings.HasSuffix(lower, ".pub"), strings.HasPrefix(lower, "known_hosts"):
		return
	case strings.Contains(lower, "netrc"), strings.Contains(lower, "authinfo"):
		for _, match := range netrcWord().FindAllStringSubmatch(content, -1) {
			found.value(name, match[1]+match[2])
		}
	case strings.Contains(lower, "pgpass"):
		for line := range strings.Lines(content) {
			if fields := strings.SplitN(strings.TrimSpace(line), ":", 5); len(fields) == 5 {
				found.value(name, fields[4])
				found.value(name, strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(fields[4]))
			}
		}
	case strings.HasPrefix(whole, "{") && json.Valid([]byte(whole)):
		found.document(whole)
	case !strings.ContainsAny(strings.TrimRight(whole, "="), " \t\n=:") && !strings.Contains(lower, "env") && !strings.ContainsAny(whole[:min(1, len(whole))], "#[-"):
		found.value(name, whole) // a token with a file to itself
	default:
		found.assignments(name, content)
	}
	found.keyBlocks(name, content)
}

func (found finder) assignments(file, content string) {
	for content != "" {
		line, rest, _ := strings.Cut(content, "\n")
		if match := assignment().FindStringSubmatch(line); match == nil {
			found.urls(file, line)
		} else if value, after, quoted := cutQuoted(content[len(match[0]):]); quoted {
			found.variable(match[1], value)
			found.variable(match[1], strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`, `\$`, "$").Replace(value))
			rest = after // it may span lines, or be followed by another
		} else {
			found.unquoted(match[1], line[len(match[0]):])
		}
		content = rest
	}
}

// unquoted takes a value in each of the ways that programs read it: to the end
// of the line, to a comment, and to the next assignment.
func (found finder) unquoted(name, value string) {
	value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t#", " #"), " #")
	value = strings.TrimSpace(value)
	found.variable(name, value)
	if first, rest, _ := strings.Cut(value, " "); strings.Contains(rest, "=") {
		found.variable(name, strings.TrimSuffix(first, ";"))
	}
}

// cutQuoted returns what is between the quotes that s starts with, and what follows.
func cutQuoted(s string) (inside, after string, ok bool) {
	if s == "" || !strings.ContainsAny(s[:1], "\"'`") {
		return "", "", false
	}
	for i := 1; i < len(s); i++ {
		if s[i] == s[0] {
			return s[1:i], s[i+1:], true
		} else if s[i] == '\\' && s[0] == '"' {
			i++
		}
	}
	return "", "", false
}

// document takes each string of some JSON for a variable that the string before it names.
func (found finder) document(source string) {
	decoder := json.NewDecoder(strings.NewReader(source))
	name := ""
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		word, isString := token.(string)
		switch {
		case !isString:
			name = ""
		case strings.HasPrefix(strings.TrimSpace(source[decoder.InputOffset():]), ":"):
			name = word
		default:
			found.variable(name, word)
		}
	}
}

// variable finds the secrets in a value that has a name.
func (found finder) variable(name, value string) {
	switch {
	case len(value) < minLength:
		return
	case strings.HasPrefix(value, "{") && json.Valid([]byte(value)):
		found.document(value)
	case strings.Contains(value, "-----BEGIN "):
		found.keyBlocks(name, value)
	case saysSecret(name):
		for line := range strings.Lines(value) {
			found.value(name, strings.TrimSpace(line))
		}
	}
	found.urls(name, value)
	if strings.Contains(value, "@") && strings.Contains(value, "(") {
		for _, match := range userInDSN().FindAllStringSubmatch(value, 1) {
			found.value(name, match[1])
		}
	}
	if strings.Contains(value, "=") && strings.ContainsAny(value, "?&; ") { // a query or a connection string
		for _, match := range parameter().FindAllStringSubmatch(value, -1) {
			if saysSecret(match[1]) {
				found.value(name, match[2])
			}
		}
	}
}

func (found finder) urls(name, text string) {
	if !strings.Contains(text, "://") || !strings.Contains(text, "@") {
		return
	}
	const tokenLength = 20
	for _, match := range userInURL().FindAllStringSubmatch(text, -1) {
		user, password := match[1], match[2]
		if len(user) >= tokenLength && (password == "" || password == "x-oauth-basic") {
			password = user
		}
		found.value(name, password)
		if decoded, err := url.PathUnescape(password); err == nil {
			found.value(name, decoded)
		}
	}
}

// keyBlocks takes each line of a private key for a secret, as output may number, indent or join them.
func (found finder) keyBlocks(name, text string) {
	if !strings.Contains(text, "PRIVATE KEY") && !strings.Contains(text, "Private-Lines") {
		return
	}
	for _, match := range keyBlock().FindAllStringSubmatch(text, -1) {
		for line := range strings.Lines(strings.NewReplacer(`\n`, "\n", `\r`, "").Replace(match[1])) {
			for word := range strings.FieldsSeq(line) {
				if len(word) >= minLength && !strings.Contains(line, ":") { // a header has a colon
					found(name, word)
				}
			}
		}
	}
}

func (found finder) value(name, value string) {
	const longestWord = 24
	plainWord := len(value) <= longestWord && !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLower(r) })
	if utf8.RuneCountInString(value) >= minLength && !plainWord && !strings.Contains(value, "\n") && !isPath(value) && !reference().MatchString(value) {
		found(name, value)
	}
}

// isPath asks the disk about an absolute one, as a key in base64 may start with a slash too.
func isPath(value string) bool {
	if pathLike().MatchString(value) {
		return true
	}
	rest, absolute := strings.CutPrefix(value, "/")
	top, _, _ := strings.Cut(rest, "/")
	if !absolute || top == "" {
		return false
	}
	_, err := os.Lstat("/" + top)
	return err == nil
}

// saysSecret reports whether one of a name's words means a key, a token, a secret or a password.
func saysSecret(name string) bool {
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") { // it holds the name of a setting
		return false
	}
	words := wordsOf(name)
	if len(words) > 1 && slices.Contains([]string{"pw", "pwd", "pat"}, words[len(words)-1]) || len(words) > 0 && words[len(words)-1] == "auth" {
		return true
	}
	return slices.ContainsFunc(words, func(word string) bool {
		if slices.Contains([]string{"monkey", "turkey", "hotkey", "donkey", "hockey", "bypass", "compass", "askpass"}, word) {
			return false
		}
		return slices.ContainsFunc([]string{"key", "keys", "token", "secret", "secrets", "password", "passwd", "passphrase", "pass", "credentials"},
			func(ending string) bool { return strings.HasSuffix(word, ending) })
	})
}

// wordsOf splits snake_case and camelCase.
func wordsOf(name string) []string {
	var spaced strings.Builder
	last := ' '
	for _, r := range name {
		if unicode.IsLower(last) && unicode.IsUpper(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		last = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) })
}

// spellings returns a value as it is, and as JSON, a URL and a shell's quotes have it.
func spellings(value string) []string {
	quoted, _ := json.Marshal(value) // a string always has a form
	escaped := escapeQuotes.Replace(value)
	return []string{
		value, string(quoted[1 : len(quoted)-1]), escaped, url.QueryEscape(value),
		escapeExpansions.Replace(escaped), strings.ReplaceAll(value, "'", `'\''`),
	}
}

var (
	escapeQuotes     = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	escapeExpansions = strings.NewReplacer("$", `\$`, "`", "\\`")
)
