package secret

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tend/internal/files/workspace"
)

// redactor returns one for a project with these files. Those that start with ~/ are in the home folder.
func redactor(t *testing.T, files map[string]string, environment ...string) *Redactor {
	t.Helper()
	root, home := t.TempDir(), t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if rest, ok := strings.CutPrefix(name, "~/"); ok {
			path = filepath.Join(home, rest)
		}
		put(t, path, content)
	}
	w, err := workspace.Open(workspace.Options{Root: root, Home: home})
	if err != nil {
		t.Fatal(err)
	}
	return New(w, home, environment)
}

func put(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestWhatCountsAsASecret(t *testing.T) {
	r := redactor(t, map[string]string{
		".env": "\ufeffA_KEY=made-up-01\r\nexport B_TOKEN = 'made up 02' # why\r\n# OLD_SECRET=made-up-03\nDB=postgres://app:made%40up-04@db/x\n" +
			"C_PASS=\"made\\\"up-05\"\nPEM=\"-----BEGIN PRIVATE KEY-----\\nMadeUp06MadeUp06\\n-----END PRIVATE KEY-----\"\nD_KEY=made-up-07 # why\n" +
			"DSN=Server=db;Password=made-up-08;\nNODE_ENV=development\nPOSTGRES_PASSWORD=postgres\nE_KEY=Short-1\nKEY_FILE=certs/Server1.pem\n" +
			"TOKENIZER=bert-base-1\nF_KEY=${OTHER_NAME}\n" +
			"DB_PW=made-up-21\nPG=postgres://app:made/up+22@db/x\nMY=app:made-up-23@tcp(db:3306)/x\nREGISTRY=https://a.example:4873/npm-1/@scope\n",
		"prod.env":               "\xff\xfeK\x00E\x00Y\x00=\x00m\x00a\x00d\x00e\x00-\x00u\x00p\x00-\x000\x009\x00",
		".env.sample":            "G_KEY=fill-me-in\n",
		".npmrc":                 "//packages.example/:_authToken=made-up-10\n",
		"~/.netrc":               "machine a.example login someone-1 password made-up-11\n",
		"~/.pgpass":              "db:5432:*:app:made-up-12\n",
		"~/.vault-token":         "made-up-13",
		"~/.git-credentials":     "https://me:made-up-14@a.example\n",
		"~/.aws/credentials":     "[default]\naws_secret_access_key = /MadeUp/15+a\n",
		"~/.config/gh/hosts.yml": "a.example:\n    oauth_token: made-up-16\n",
		"~/.docker/config.json":  `{"auths":{"a.example":{"auth":"made-up-17"}}}`,
		"~/.ssh/id_ed25519":      "-----BEGIN OPENSSH PRIVATE KEY-----\nMadeUp18MadeUp18\n-----END OPENSSH PRIVATE KEY-----\n",
		"deep/.env":              "H_KEY=not-met-yet\n",
	}, "PGPASSWORD=made-up-19", "https_proxy=http://me:made-up-20@proxy", "I_KEY=made'up$24", "KEYMAP=de-latin1", "SSH_KEY=~/.ssh/work_1")
	for value, name := range map[string]string{
		"made-up-01": "A_KEY", "made up 02": "B_TOKEN", "made-up-03": "OLD_SECRET", "made%40up-04": "DB", "made@up-04": "DB", `made"up-05`: "C_PASS",
		`made\"up-05`: "C_PASS", "MadeUp06MadeUp06": "PEM", "made-up-07": "D_KEY", "made-up-08": "DSN", "made-up-09": "KEY", "made-up-10": "_authToken",
		"made-up-11": ".netrc", "made-up-12": ".pgpass", "made-up-13": ".vault-token", "made-up-14": ".git-credentials", "/MadeUp/15+a": "aws_secret_access_key",
		"made-up-16": "oauth_token", "made-up-17": "auth", "MadeUp18MadeUp18": "id_ed25519", "made-up-19": "PGPASSWORD", "made-up-20": "https_proxy",
		"made-up-21": "DB_PW", "made/up+22": "PG", "made-up-23": "MY", `made'up\$24`: "I_KEY", `made'\''up$24`: "I_KEY",
	} {
		if got := r.Text("<" + value + ">"); got != "<"+marker(name)+">" {
			t.Errorf("%s became %s, want the marker of %s", value, got, name)
		}
	}
	const plain = "4873/npm-1/ development postgres Short-1 certs/Server1.pem bert-base-1 ${OTHER_NAME} fill-me-in someone-1 not-met-yet de-latin1 ~/.ssh/work_1"
	if got := r.Text(plain); got != plain {
		t.Errorf("what is no secret became %s", got)
	}
}

func TestAStreamGivesTheSameHoweverItIsSplit(t *testing.T) {
	r := redactor(t, nil, "A_KEY=abab-1212", "B_KEY=abab-1212-more", "C_KEY=1212-abab")
	const text = "ab abab-1212 abab-1212-more\nabab-1212-abab abab-121\nabab-1212"
	const want = "ab [private: A_KEY] [private: B_KEY]\n[private: A_KEY][private: C_KEY] abab-121\n[private: A_KEY]"
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var out strings.Builder
		stream := r.Stream(func(p []byte) { out.Write(p) })
		for rest := text; rest != ""; {
			size := 1 + random.IntN(min(len(rest), 12))
			_, _ = stream.Write([]byte(rest[:size]))
			rest = rest[size:]
		}
		stream.Flush()
		if out.String() != want {
			t.Fatalf("got %q", out.String())
		}
	}
}

func TestAWrappedOrCutValueIsFound(t *testing.T) {
	r := redactor(t, nil, "A_KEY=made-up-0123456789")
	for text, want := range map[string]string{
		"\na\nx made-up-01\n23456789 y\n": "\na\nx [private: A_KEY]\n y\n",
		"x made-up-0123…":                 "x [private: A_KEY]…",
		"…0123456789 y":                   "…[private: A_KEY] y",
		"made-up-01 …":                    "made-up-01 …",
	} {
		if got := r.Text(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestACommandLeadsToSecrets(t *testing.T) {
	for script, output := range map[string]string{
		"cat a/b/.env":                 "made-up-01",
		"cd a && cd b && ./serve":      "made-up-01",
		"cat a/*/.e*":                  "made-up-01",
		"print(open('a/b/.env').read)": "made-up-01",
		"grep -r KEY":                  "a/b/.env:A_KEY=made-up-01",
		"git diff":                     "diff --git a/.env b/.env\n@@ -1 +1 @@\n-A_KEY=made-up-00\n",
		"git show HEAD:.env":           "A_KEY=made-up-00\n",
		"grep -r KEY .":                "./a/c/.npmrc:1:A_KEY=made-up-02",
		"git grep -n KEY HEAD":         "HEAD:old/.env:3:A_KEY=made-up-00\n",
		"git log -p --graph":           "| diff --git a/.env b/.env\n| @@ -1 +1 @@\n| -A_KEY=made-up-00\n",
		"git diff --word-diff":         "diff --git a/.env b/.env\n@@ -1 +1 @@\n[-A_KEY=made-up-00-]{+A_KEY=made-up-03+}\n",
	} {
		var out strings.Builder
		stream := redactor(t, map[string]string{"a/b/.env": "A_KEY=made-up-01\n", "a/c/.npmrc": "A_KEY=made-up-02\n"}).Stream(func(p []byte) { out.Write(p) })
		stream.Expect("", script)
		_, _ = stream.Write([]byte(output))
		stream.Flush()
		if !strings.Contains(out.String(), "[private: A_KEY]") || strings.Contains(out.String(), "made-up") {
			t.Errorf("%s: got %q", script, out.String())
		}
	}
}

func TestANewValueIsFoundAndTheOldOneKept(t *testing.T) {
	r := redactor(t, nil)
	for _, value := range []string{"made-up-01", "made-up-02"} {
		put(t, filepath.Join(r.files.Root, ".env"), "A_KEY="+value)
		if got := r.Text("made-up-01 " + value); got != "[private: A_KEY] [private: A_KEY]" {
			t.Errorf("got %q", got)
		}
	}
}

func TestRedactReachesAllOfAValueAndLeavesTheOriginal(t *testing.T) {
	type inner struct{ List []string }
	type outer struct {
		inner
		Any     any
		Pointer *inner
		Raw     json.RawMessage
	}
	const value = "made-up-01"
	original := outer{inner{[]string{value}}, map[string]any{"a": value, "b": nil}, &inner{[]string{value}}, json.RawMessage(`["` + value + `"]`)}
	got, _ := json.Marshal(Redact(redactor(t, nil, "A_KEY="+value), original))
	kept, _ := json.Marshal(original)
	if strings.Count(string(kept), value) != 4 || string(got) != strings.ReplaceAll(string(kept), value, "[private: A_KEY]") {
		t.Errorf("%s became %s", kept, got)
	}
}
