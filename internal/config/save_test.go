package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSaveChoiceKeepsTheRest(t *testing.T) {
	const chosen = "provider = 'ollama'\nmodel = 'qwen3:8b'\n"
	for name, files := range map[string][2]string{
		"empty":         {"", chosen},
		"only tables":   {"[undo]\nmax_age_days = 3", chosen + "[undo]\nmax_age_days = 3"},
		"in place":      {"# mine\nmodel = \"a\" # old\nmax_steps = 9\n\"base_url\" = \"\"\"\nx\"\"\"\n[prices]\ninput = 1\n", "# mine\n" + chosen + "max_steps = 9\n[prices]\ninput = 1\n"},
		"no last break": {"max_steps = 9\napi = 'chat'", "max_steps = 9\n" + chosen},
		"Notepad":       {"\ufeffmodel = 'a'\r\nmax_steps = 9\r\n", "provider = 'ollama'\r\nmodel = 'qwen3:8b'\r\nmax_steps = 9\r\n"},
		"UTF-16":        {"\xff\xfe#\x00\n\x00", chosen + "#\n"},
	} {
		path := filepath.Join(t.TempDir(), "config.toml")
		if err := os.WriteFile(path, []byte(files[0]), 0o600); err != nil {
			t.Fatal(err)
		}
		err := SaveChoice(path, Choice{Provider: "ollama", Model: "qwen3:8b"})
		if got, _ := os.ReadFile(path); err != nil || string(got) != files[1] {
			t.Errorf("%s: %v, got %q, want %q", name, err, got, files[1])
		}
	}
}
