package prose_test

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tend/internal/base/text"
	"tend/internal/testutil/needs"
)

// sample is a document after random edits, with the texts that it should have had before and have after.
type sample struct {
	name          string
	data          []byte
	before, after string
	tracked       bool
}

func phrase(random *rand.Rand, words int) string {
	vocabulary := strings.Fields(`rent Acme R&D <UK> café 東京 "so" it's 😀x 42 a|b`)
	all := make([]string, words)
	for i := range all {
		all[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(all, " ")
}

// split writes text in runs that end at random.
func split(random *rand.Rand, s string, forms ...func(string) string) string {
	xml := ""
	for rest := []rune(s); len(rest) > 0; {
		size := min(len(rest), 1+random.IntN(6))
		xml += forms[random.IntN(len(forms))](html.EscapeString(string(rest[:size])))
		rest = rest[size:]
	}
	return xml
}

func between(start, end string) func(string) string {
	return func(s string) string { return start + s + end }
}

func randomSample(t *testing.T, seed int) sample {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	kind := []string{"docx", "odt", "pptx", "docx", "odt"}[seed%5]
	s := sample{name: fmt.Sprintf("%d.%s", seed, kind), tracked: seed%5 > 2}
	var body string
	var lines []string
	for range 3 {
		line := "Start " + phrase(random, 12) + " end"
		lines = append(lines, line)
		switch kind {
		case "docx":
			body += para(split(random, line, run, bold, between(`<w:proofErr w:type="spellEnd"/><w:r><w:t xml:space="preserve">`, "</w:t></w:r>")))
		case "odt":
			body += "<text:p>" + split(random, line, between("", ""), between("<text:span>", "</text:span>")) + "</text:p>"
		default:
			body += "<a:p>" + split(random, line, between(`<a:r><a:rPr b="1"/><a:t>`, "</a:t></a:r>"), between("<a:r><a:t>", "</a:t></a:r>")) + "</a:p>"
		}
	}
	original := map[string][]byte{"docx": docx(t, body, s.tracked), "odt": odt(t, body, s.tracked), "pptx": pptx(t, body)}[kind]
	d := open(t, original)
	s.before = strings.Join(lines, "\n\n")
	var splices []text.Splice
	for i, line := range lines {
		runes := []rune(line)
		start := 2 + random.IntN(len(runes)-4)
		end := min(start+random.IntN(15), len(runes)-2)
		head, tail := string(runes[:start]), string(runes[end:])
		added := phrase(random, random.IntN(3)) + []string{"", "", " ", "  ", "\t", "x\ny", "x\n\ny"}[random.IntN(7)]
		at := strings.Index(string(d.Text), line)
		splices = append(splices, text.Splice{Span: text.Span{Start: at + len(head), End: at + len(line) - len(tail)}, Text: added})
		lines[i] = head + added + tail
	}
	s.after = strings.Join(lines, "\n\n")
	var err error
	s.data, err = d.Replace(t.Context(), splices)
	if err != nil {
		t.Fatalf("%s, %q to %q: %v", s.name, s.before, s.after, err)
	}
	changed := 0
	for name, part := range partsOf(t, s.data) {
		if part != partsOf(t, original)[name] {
			changed++
		}
	}
	if changed != 1 {
		t.Errorf("%s: %d parts changed", s.name, changed)
	}
	return s
}

var annotations = regexp.MustCompile(`(?m) \[tracked insertion.*$|^## Slide.*\n\n`)

func (s sample) mustRead(t *testing.T, data []byte) {
	t.Helper()
	shown := string(open(t, data).Text)
	if got := strings.TrimSpace(annotations.ReplaceAllString(shown, "")); got != s.after {
		t.Errorf("%s reads\n%q, want\n%q", s.name, got, s.after)
	}
}

func TestRandomEditsInRandomRuns(t *testing.T) {
	for seed := range 300 {
		s := randomSample(t, seed)
		s.mustRead(t, s.data)
	}
}

func saved(t *testing.T, name string, data []byte) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// The script prints each document's text with its tracked changes accepted, and with them rejected.
const judge = `
import json, sys
import docx

def text(path: str, gone: str) -> str:
    out = ""
    for p in docx.Document(path).paragraphs:
        for n in p._p.xpath(f".//w:r[not(parent::w:{gone})]/*"):
            out += {"tab": "\t", "br": "\n"}.get(n.tag.split("}")[1], n.text or "")
        out += "" if p._p.xpath(f"w:pPr/w:rPr/w:{gone}") else "\n\n"
    return out.strip()

print(json.dumps([[text(path, "del"), text(path, "ins")] for path in sys.argv[1:]]))
`

func TestPythonDocxAgreesAndRejectingRestores(t *testing.T) {
	const python = "/usr/bin/python3" // Debian's packages are for this one
	if exec.Command(python, "-c", "import docx").Run() != nil {
		needs.Missing(t, "python-docx")
	}
	var samples []sample
	args := []string{"-c", judge}
	for seed := range 100 {
		if s := randomSample(t, seed); strings.HasSuffix(s.name, ".docx") {
			samples = append(samples, s)
			args = append(args, saved(t, s.name, s.data))
		}
	}
	output, err := exec.Command(python, args...).CombinedOutput()
	var texts [][2]string
	if err != nil || json.Unmarshal(output, &texts) != nil {
		t.Fatalf("%v: %s", err, output)
	}
	for i, s := range samples {
		if texts[i][0] != s.after || s.tracked && texts[i][1] != s.before {
			t.Errorf("%s has %q, want %q and, if tracked, %q", s.name, texts[i], s.after, s.before)
		}
	}
}

// convert has LibreOffice save files in another format, and returns their folder.
func convert(t *testing.T, to string, paths ...string) string {
	out := t.TempDir()
	command := exec.Command(needs.Program(t, "soffice"), append([]string{"-env:UserInstallation=file://" + t.TempDir(), "--headless", "--convert-to", to, "--outdir", out}, paths...)...)
	command.Env = append(os.Environ(), "HOME="+t.TempDir())
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return out
}

func TestLibreOfficeAgreesOnTexts(t *testing.T) {
	t.Parallel()
	var samples []sample
	var paths []string
	for seed := range 15 {
		if s := randomSample(t, seed); !strings.HasSuffix(s.name, ".pptx") {
			samples = append(samples, s)
			paths = append(paths, saved(t, s.name, s.data))
		}
	}
	headed := odt(t, "<text:p>Body</text:p>", true, "<style:header><text:p>For Acme</text:p></style:header>")
	out := convert(t, "odt", append(paths, saved(t, "headed.odt", must[[]byte](t)(replaced(t, headed, "Acme", "Oak"))))...)
	headed = must[[]byte](t)(os.ReadFile(filepath.Join(out, "headed.odt")))
	if got := string(open(t, headed).Text); !strings.Contains(got, `Page header: For Oak [tracked insertion: "Oak"]`) {
		t.Errorf("a tracked change in a header reads %q", got)
	}
	for _, s := range samples {
		data := must[[]byte](t)(os.ReadFile(filepath.Join(out, strings.Replace(s.name, ".docx", ".odt", 1))))
		s.mustRead(t, data)
		if strings.Contains(partsOf(t, data)["content.xml"], "<dc:creator>tend<") != s.tracked {
			t.Errorf("%s: tracking is %v, and LibreOffice sees otherwise", s.name, s.tracked)
		}
	}
}

func TestLibreOfficeAgreesOnSlides(t *testing.T) {
	t.Parallel()
	data := must[[]byte](t)(os.ReadFile("../document/testdata/tides.pptx"))
	data = must[[]byte](t)(replaced(t, data, "Tide", "R&D"))
	want := strings.Count(string(open(t, data).Text), "R&D")
	data = must[[]byte](t)(os.ReadFile(filepath.Join(convert(t, "odp", saved(t, "a.pptx", data)), "a.odp")))
	if got := string(open(t, data).Text); strings.Count(got, "R&D") != want || strings.Contains(got, "Tide") {
		t.Errorf("the new text should be there %d times:\n%s", want, got)
	}
}
