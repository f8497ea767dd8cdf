package compose

import (
	"fmt"
	"strings"
)

// settings keeps Word out of its compatibility mode.
const settings = `<w:settings ` + namespaces + `><w:compat><w:compatSetting w:name="compatibilityMode" w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>`

func styles() string {
	const fixedWidth = `<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas" w:cs="Consolas"/><w:sz w:val="20"/>`
	var out strings.Builder
	out.WriteString(`<w:styles ` + namespaces + `><w:docDefaults><w:rPrDefault><w:rPr><w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Calibri"/><w:sz w:val="22"/></w:rPr></w:rPrDefault>` +
		`<w:pPrDefault><w:pPr><w:spacing w:after="160" w:line="264" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>` +
		`<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>`)
	paragraph := func(id, name, next, layout, font string) {
		fmt.Fprintf(&out, `<w:style w:type="paragraph" w:styleId="%s"><w:name w:val="%s"/><w:basedOn w:val="Normal"/><w:next w:val="%s"/><w:qFormat/><w:pPr>%s</w:pPr><w:rPr>%s</w:rPr></w:style>`, id, name, next, layout, font)
	}
	for i, halfPoints := range []int{36, 28, 24, 22, 22, 22} {
		paragraph(fmt.Sprint("Heading", i+1), fmt.Sprint("heading ", i+1), "Normal",
			fmt.Sprintf(`<w:keepNext/><w:keepLines/><w:spacing w:before="280" w:after="100"/><w:outlineLvl w:val="%d"/>`, i),
			fmt.Sprintf(`<w:b/><w:color w:val="1F3864"/><w:sz w:val="%d"/>`, halfPoints))
	}
	paragraph("ListParagraph", "List Paragraph", "ListParagraph", `<w:spacing w:after="80"/>`, "")
	paragraph("Quote", "Quote", "Normal", `<w:ind w:left="480" w:right="480"/>`, `<w:i/><w:color w:val="404040"/>`)
	paragraph("Code", "Code", "Normal", `<w:shd w:val="clear" w:color="auto" w:fill="F2F2F2"/><w:spacing w:line="240" w:lineRule="auto"/>`, fixedWidth)
	paragraph("TableText", "Table Text", "TableText", `<w:spacing w:before="40" w:after="40"/>`, "")
	out.WriteString(`<w:style w:type="character" w:styleId="CodeText"><w:name w:val="Code Text"/><w:rPr>` + fixedWidth + `</w:rPr></w:style>` +
		`<w:style w:type="character" w:styleId="Hyperlink"><w:name w:val="Hyperlink"/><w:rPr><w:color w:val="0563C1"/><w:u w:val="single"/></w:rPr></w:style>` +
		`<w:style w:type="table" w:styleId="TableGrid"><w:name w:val="Table Grid"/><w:tblPr><w:tblBorders>`)
	for _, side := range []string{"top", "left", "bottom", "right", "insideH", "insideV"} {
		fmt.Fprintf(&out, `<w:%s w:val="single" w:sz="4" w:space="0" w:color="A6A6A6"/>`, side)
	}
	return out.String() + `</w:tblBorders><w:tblCellMar><w:left w:w="108" w:type="dxa"/><w:right w:w="108" w:type="dxa"/></w:tblCellMar></w:tblPr></w:style></w:styles>`
}

// levels defines a list, down to the level that its items have.
func levels(ordered bool, deepest, start int) string {
	var out strings.Builder
	for level := range deepest + 1 {
		kind, label := "bullet", []string{"•", "◦", "▪"}[level%3]
		if ordered {
			kind, label = "decimal", fmt.Sprintf("%%%d.", level+1)
		}
		fmt.Fprintf(&out, `<w:lvl w:ilvl="%d"><w:start w:val="%d"/><w:numFmt w:val="%s"/><w:lvlText w:val="%s"/><w:lvlJc w:val="left"/><w:pPr><w:ind w:left="%d" w:hanging="360"/></w:pPr></w:lvl>`,
			level, start, kind, label, (level+1)*indent)
	}
	return out.String()
}

func numbering(lists []string) string {
	var definitions, uses strings.Builder
	for i, list := range lists {
		fmt.Fprintf(&definitions, `<w:abstractNum w:abstractNumId="%d"><w:multiLevelType w:val="multilevel"/>%s</w:abstractNum>`, i+1, list)
		fmt.Fprintf(&uses, `<w:num w:numId="%d"><w:abstractNumId w:val="%[1]d"/></w:num>`, i+1)
	}
	return "<w:numbering " + namespaces + ">" + definitions.String() + uses.String() + "</w:numbering>"
}
