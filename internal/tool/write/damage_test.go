package write_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/files/change"
)

// zipOf takes names and contents in turn.
func zipOf(t *testing.T, entries ...string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for i := 0; i < len(entries); i += 2 {
		entry, err := archive.Create(entries[i])
		must(t, err)
		_, err = io.WriteString(entry, entries[i+1])
		must(t, err)
	}
	must(t, archive.Close())
	return out.String()
}

func swap(path, old, replacement string) string {
	return `{"path":` + quoted(path) + `,"encoding":"latin1","edits":[{"old_string":` + quoted(old) + `,"new_string":` + quoted(replacement) + `}]}`
}

func codeOf(err error) string {
	if err == nil {
		return "ok"
	}
	return string(fault.From(err).Code)
}

func TestTextDamagesNoOtherKindOfFile(t *testing.T) {
	const picture = "\x89PNG\r\n\x1a\n\x00\x00IHDR"
	p := newProject(t, t.TempDir(), tree{"a.pdf": "%PDF-1.4\nRent\n", "photo": picture, "zone.db": "a\n", "n.txt": "a\n", "a.zip": zipOf(t, "p.png", picture)})
	for _, c := range []struct{ tool, arguments, want string }{
		{"write", `{"path":"new.PPTX","content":"a,b"}`, "unsupported"},
		{"write", `{"path":"photo","content":"x"}`, "unsupported"},
		{"write", `{"path":"a.zip:b.wav","content":"x"}`, "unsupported"},
		{"write", `{"path":"b.docx:word/document.xml","content":"x"}`, "unsupported"},
		{"write", `{"path":"a.zip:README","content":"x"}`, "ok"},
		{"write", `{"path":"zone.db","content":"b"}`, "ok"},
		{"write", `{"path":"10:30.svg","content":"<svg/>"}`, "ok"},
		{"edit", swap("a.pdf", "Rent", "Lease"), "unsupported"},
		{"edit", swap("a.zip:p.png", "IHDR", "x"), "unsupported"},
		{"edit_lines", `{"path":"a.pdf","edits":[{"op":"delete","from":"2|Rent"}]}`, "unsupported"},
		{"apply_patch", `{"patch":"*** Add File: b.sqlite\n+x"}`, "unsupported"},
		{"apply_patch", `{"patch":"*** Update File: a.pdf\n-Rent"}`, "unsupported"},
		{"apply_patch", `{"patch":"*** Update File: n.txt\n*** Move to: n.docx\n+b"}`, "unsupported"},
		{"apply_patch", `{"patch":"*** Add File: a.zip:d/x\n+x"}`, "unsupported"},
		{"file_move", `{"items":[{"from":"n.txt","to":"a.zip:d/n.txt"}]}`, "unsupported"},
		{"file_move", `{"items":[{"from":"n.txt","to":"b.zip:"}]}`, "unsupported"},
		{"file_mkdir", `{"paths":["a.zip:d"]}`, "unsupported"},
		{"file_rename", `{"items":[{"path":"n.txt","name":"a.zip:n"}]}`, "unsupported"},
	} {
		if _, err := p.plan(t, c.tool, c.arguments); codeOf(err) != c.want {
			t.Errorf("%s %s: got %v, want %s", c.tool, c.arguments, err, c.want)
		}
	}
}

func workbook(t *testing.T) string {
	return zipOf(t,
		"[Content_Types].xml", `<Types><Default Extension="xml"/><Default Extension="rels"/><Override PartName="/xl/calcChain.xml"/></Types>`,
		"xl/workbook.xml", `<workbook xmlns:r="x/relationships"><sheets><sheet name="A" r:id="a"/><sheet name="B" r:id="b"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Target="worksheets/a.xml"/><Relationship Id="b" Target="worksheets/b.xml"/><Relationship Id="c" Type="x/calcChain" Target="calcChain.xml"/></Relationships>`,
		"xl/calcChain.xml", `<calcChain/>`,
		"xl/worksheets/a.xml", `<worksheet><row><c r="A1"><v>41</v></c></row></worksheet>`,
		"xl/worksheets/b.xml", `<worksheet><row><c r="A1" t="str"><f t="array" ref="A1:B1">A!A1</f><v>41</v></c><c r="B1"><v>41</v></c><c r="C1"><v>7</v></c></row></worksheet>`)
}

func TestADocumentStaysReadable(t *testing.T) {
	const sheet = "a.xlsx:xl/worksheets/a.xml"
	odt := zipOf(t, "mimetype", "application/vnd.oasis.opendocument.text", "content.xml", "<a/>", "META-INF/manifest.xml", "<m/>")
	p := newProject(t, t.TempDir(), tree{"a.xlsx": workbook(t), "a.odt": odt})
	for _, c := range []struct{ tool, arguments, want string }{
		{"edit", swap(sheet, "41", "R & D"), "well-formed"},
		{"edit", swap(sheet, "</row>", ""), "well-formed"},
		{"edit", swap(sheet, "<v>", "<x:b/><v>"), "not declared"},
		{"edit", swap("a.xlsx:xl/workbook.xml", `r:id="b"`, `r:id="z"`), "would refer to z"},
		{"file_delete", `{"paths":["` + sheet + `"]}`, "would refer to"},
		{"file_delete", `{"paths":["a.xlsx:xl"],"recursive":true}`, "cannot be opened without"},
		{"file_delete", `{"paths":["a.odt:mimetype"]}`, "must stay first"},
		{"write", `{"path":"a.odt:note.txt","content":"x"}`, "not be listed"},
	} {
		if _, err := p.plan(t, c.tool, c.arguments); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("%s %s: got %v, want %q", c.tool, c.arguments, err, c.want)
		}
	}
}

func TestAChangedWorkbookKeepsNoStaleResult(t *testing.T) {
	plan, err := newProject(t, t.TempDir(), tree{"a.xlsx": workbook(t)}).plan(t, "edit", swap("a.xlsx:xl/worksheets/a.xml", "41", "42"))
	must(t, err)
	data := plan.Items[0].After.Data
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var all strings.Builder
	for _, f := range archive.File {
		entry, err := f.Open()
		must(t, err)
		content, err := io.ReadAll(entry)
		must(t, err)
		all.Write(content)
	}
	for piece, want := range map[string]bool{
		"<v>42</v>": true, `</sheets><calcPr fullCalcOnLoad="1"/>`: true, "calcChain": false,
		`<c r="A1"><f t="array" ref="A1:B1">A!A1</f></c><c r="B1"></c><c r="C1"><v>7</v>`: true,
	} {
		if strings.Contains(all.String(), piece) != want {
			t.Errorf("has %s: want %v in %s", piece, want, all.String())
		}
	}
}

func TestGlobsLeaveOutWhatTheyCannotTake(t *testing.T) {
	p := newProject(t, t.TempDir(), tree{"d/a.jpg": "", "d/b.JPG": "", "d/.env": "", "d/keys/.env": "", "app/[id]/p.tsx": "", "app/i/q.tsx": ""})
	for _, c := range []struct{ items, code, said string }{
		{`{"glob":"d/*.jpg","to":"o/"},{"glob":"*.png","to":"o/"}`, "ok", "o/b.JPG"},
		{`{"from":"d/a.jpg","to":"o/"},{"glob":"*.png","to":"o/"}`, "ok", "nothing matches: *.png"},
		{`{"glob":"d/*","to":"o/"}`, "ok", "private or protected: d/.env, d/keys/"},
		{`{"glob":"app/[id]/*.tsx","to":"o/"}`, "ok", "o/p.tsx"},
		{`{"glob":"*.gif","to":"o/"},{"glob":"*.png","to":"o/"}`, "not_found", ""},
		{`{"glob":"d/*.jpg","to":"o/"},{"from":"d/.env","to":"o/"}`, "private", ""},
	} {
		plan, err := p.plan(t, "file_move", `{"items":[`+c.items+`]}`)
		if shown := change.Describe(plan, p.Name).String(); codeOf(err) != c.code || !strings.Contains(shown, c.said) {
			t.Errorf("%s: got %v and %s, want %s and %q", c.items, err, shown, c.code, c.said)
		}
	}
}

func TestOnePrefixForAWholePatch(t *testing.T) {
	const changed, added = "@@ -1 +1 @@\n-1\n+2\n", "@@ -0,0 +1 @@\n+2\n"
	p := newProject(t, t.TempDir(), tree{"f": "1\n", "b/g": "1\n"})
	for source, want := range map[string]string{
		"--- a/f\n+++ a/f\n" + changed:                                            "f>f",
		"--- x/f 2024-01-01 10:00:00\n+++ x/f 2024-01-02 10:00:00\n" + changed:    "f>f",
		"--- b/f\n+++ a/f\n" + changed + "--- /dev/null\n+++ a/n\n" + added:       ">n f>f",
		"--- old/f\n+++ new/f\n" + changed + "--- /dev/null\n+++ new/n\n" + added: ">n f>f",
		"--- b/g\n+++ b/g\n" + changed + "--- /dev/null\n+++ b/n\n" + added:       ">b/n b/g>b/g",
	} {
		plan, err := p.plan(t, "apply_patch", `{"patch":`+quoted(source)+`}`)
		must(t, err)
		got := " " + p.outline(plan, err) + " "
		for move := range strings.FieldsSeq(want) {
			if !strings.Contains(got, " "+move+" ") {
				t.Errorf("%q: got%s, want %s", source, got, want)
			}
		}
	}
}

func TestAShortMissNamesWhatOnlyLooksTheSame(t *testing.T) {
	for file, want := range map[string]string{"10\u00a0kg": "U+00A0 (a no-break space)", "10 k\u00adg": "U+00AD", "10\u2009kg": "U+2009"} {
		_, err := newProject(t, t.TempDir(), tree{"f": "10 km\n\nTake " + file + " of flour.\n"}).plan(t, "edit", editOf("10 kg", "12 kg"))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || !strings.Contains(got, "At line 3") {
			t.Errorf("%q: got %v", file, err)
		}
	}
}
