//go:build unix

// Command replace times one replace of a name in 1,000 contracts, and in ten times as many.
//
//	go run ./bench/documents/replace -tend ./tend
package main

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"io"
	"strings"

	"tend/bench/measure"
)

var (
	tend  = flag.String("tend", "tend", "the binary to measure")
	count = flag.Int("documents", 1000, "how many documents the smaller run has")
)

func main() {
	flag.Parse()
	data := contract()
	for _, documents := range []int{*count, 10 * *count} {
		measure.InProject(*tend, "", func(p measure.Project) {
			for n := range documents {
				p.Write(fmt.Sprintf("%d/%d.docx", n/100, n), func(w io.Writer) { measure.Must(w.Write(data)) })
			}
			sample := p.Tool("replace", `{"pattern":"Acme Ltd","replacement":"Oak plc"}`)
			p.Expect(fmt.Sprintf(`"total":%d,`, 3*documents), "", p.Tend, "tool", "grep", `{"pattern":"Oak plc","limit":1}`, "--json")
			fmt.Printf("%d documents: %.1f s, %.1f s of CPU, %.0f MiB\n", documents, sample.Wall/1000, sample.CPU/1000, sample.Memory)
		})
	}
}

// contract has 60 paragraphs, about three pages, and the name in three of them, split between runs.
func contract() []byte {
	run := func(s string) string {
		return `<w:r><w:rPr><w:sz w:val="22"/></w:rPr><w:t xml:space="preserve">` + s + `</w:t></w:r>`
	}
	var body strings.Builder
	for n := range 60 {
		party := run("the tenant")
		if n%20 == 0 {
			party = run("Ac") + run("me Ltd")
		}
		body.WriteString("<w:p>" + run(fmt.Sprintf("Under clause %d, ", n)) + party +
			run(" keeps the premises in good repair, and pays the rent on the first working day of each month.") + "</w:p>")
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	measure.Must(io.WriteString(measure.Must(archive.Create("word/document.xml")),
		`<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>`+body.String()+"</w:body></w:document>"))
	measure.Check(archive.Close())
	return out.Bytes()
}
