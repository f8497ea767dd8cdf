package local

import (
	"os"
	"strings"
	"testing"

	"tend/internal/base/fault"
)

func TestWhatModelMayName(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"my model.gguf": "GGUF", "page.gguf": "<html>"} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, want := range map[string]source{
		"my model.gguf":                        {file: "my model.gguf"},
		"o/r-1.5B":                             {repository: "o/r-1.5B"},
		"hf.co/o/r:q8_0":                       {repository: "o/r", quant: "q8_0"},
		"https://huggingface.co/o/r/tree/main": {repository: "o/r"},
		"https://huggingface.co/o/r/resolve/main/m.gguf?download=true": {repository: "o/r", quant: "m.gguf"},
	} {
		if got, err := parseSource(name); got != want || err != nil {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
	for name, code := range map[string]fault.Code{
		"page.gguf": fault.Unsupported, ".": fault.Unsupported, os.DevNull: fault.Unsupported,
		"models/missing.gguf": fault.NotFound, "gpt-5": fault.NotFound, "../r": fault.NotFound,
	} {
		if _, err := parseSource(name); !fault.Is(err, code) {
			t.Errorf("%s: %v, want %s", name, err, code)
		}
	}
}

func TestPicksAFile(t *testing.T) {
	const parts = "Q8_0/m-Q8_0-00001-of-00002.gguf Q8_0/m-Q8_0-00002-of-00002.gguf"
	for _, test := range []struct{ files, quant, want string }{
		{"README.md m-Q8_0.gguf m-UD-Q4_K_M.gguf m.q4_k_m.gguf", "", "m.q4_k_m.gguf"},
		{"mmproj-F16.gguf only.gguf", "", "only.gguf"},
		{"m-BF16.gguf long-F16.gguf", "f16", "long-F16.gguf"},
		{"a.gguf b.gguf", "b.gguf", "b.gguf"},
		{"m-Q2_K.gguf " + parts, "Q8_0", parts},
		{"m-00001-of-00002.gguf", "", ""},
		{"a.gguf b.gguf", "", ""},
		{"model.safetensors", "", ""},
	} {
		got, err := source{repository: "o/r", quant: test.quant}.pick(strings.Fields(test.files))
		if strings.Join(got, " ") != test.want || (test.want == "") != fault.Is(err, fault.NotFound) {
			t.Errorf("%+v: %q, %v", test, got, err)
		}
	}
}
