package write

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/format/xlsx"
)

// kind is a sort of file that text must neither replace nor pose as.
type kind struct {
	noun string
	// extensions are separated by spaces. A magic stands at the file's start, where ? is any byte.
	extensions string
	magics     []string
	hasParts   bool
	// toChange and toCreate are the next steps.
	toChange, toCreate string
}

var (
	documentKind = &kind{
		noun:       "a document",
		extensions: ".pdf .doc .docx .docm .dotx .dotm .xls .xlsx .xlsm .xlsb .xltx .xltm .ppt .pptx .pptm .ppsx .potx .odt .ott .ods .ots .odp .otp .odg .epub .mobi .pages .numbers",
		magics:     []string{"%PDF-", "\xd0\xcf\x11\xe0", "PK\x03\x04??????????????????????????[Content_Types]"},
		hasParts:   true,
		toChange:   "Use edit or replace for the text of a docx, pptx or odt on the disk. Change another with a program that knows its format or, if it is a zip of XML, edit one part, such as a.docx:word/document.xml.",
		toCreate:   "Use write, which makes a new .docx from Markdown and a new .xlsx from CSV, and convert that with a program such as soffice.",
	}
	databaseKind = &kind{
		noun:       "a database",
		extensions: ".sqlite .sqlite3 .db .db3 .db-wal .db-shm .db-journal .sqlite-wal .sqlite-shm .sqlite3-wal .sqlite3-shm .mdb .accdb .duckdb .parquet",
		magics:     []string{"SQLite format 3\x00"},
		hasParts:   true,
		toChange:   "Write one row of an SQLite file, as in a.db:table:key, or use the database's own program.",
		toCreate:   "Write the statements to a .sql file, and run that with the database's own program.",
	}
	kinds = []*kind{documentKind, databaseKind, {
		noun:       "a picture",
		extensions: ".png .jpg .jpeg .gif .webp .bmp .tif .tiff .ico .icns .heic .heif .avif .jxl .psd .dng .cr2 .cr3 .nef .arw",
		magics:     []string{"\x89PNG", "\xff\xd8\xff", "GIF8", "RIFF????WEBP", "II*\x00", "MM\x00*", "BM????\x00\x00", "8BPS"},
		toChange:   "Change it with a program for pictures.",
		toCreate:   "Write a .svg file, or make the picture with a program.",
	}, {
		noun:       "a recording",
		extensions: ".wav .aif .aiff .flac .mp3 .m4a .m4b .aac .ogg .oga .opus .wma .caf .mid .midi .mp4 .m4v .mov .mkv .webm .avi .wmv .mpg .mpeg",
		magics:     []string{"RIFF", "RF64", "FORM????AIF", "fLaC", "ID3", "\xff\xfb", "OggS", "MThd", "????ftyp", "\x1a\x45\xdf\xa3"},
		toChange:   "Change it with a program such as ffmpeg.",
		toCreate:   "Make it with a program such as ffmpeg, or give the text a name that ends in .txt.",
	}, {
		noun:       "an archive",
		extensions: ".zip .jar .war .whl .apk .tar .tgz .tbz2 .txz .gz .bz2 .xz .zst .7z .rar .dmg .iso",
		magics:     []string{"PK\x03\x04", "PK\x05\x06", "\x1f\x8b", "BZh", "\xfd7zXZ", "\x28\xb5\x2f\xfd", "7z\xbc\xaf", "Rar!", strings.Repeat("?", 257) + "ustar"},
		hasParts:   true,
		toChange:   "Name one entry of a zip or tar, as in a.zip:dir/f.txt.",
		toCreate:   "Write the plain files, and pack them with file_copy to a.zip: or, for another kind than zip or tar, with a command.",
	}}
)

func (k *kind) howToChange(name string) string {
	if extension := extensionOf(name); extension == ".xlsx" || extension == ".xlsm" {
		return xlsx.Usage
	}
	return k.toChange
}

// alsoText are extensions that text files have too, such as DNS zones and exported tables.
var alsoText = []string{".db", ".doc", ".xls"}

func extensionOf(name string) string { return strings.ToLower(path.Ext(strings.TrimRight(name, ". "))) }

// kindByName returns nil for a name that text may have.
func kindByName(name string) *kind {
	extension := extensionOf(name)
	for _, k := range kinds {
		if slices.Contains(strings.Fields(k.extensions), extension) {
			return k
		}
	}
	return nil
}

// kindByContent returns nil for text, whatever its name, and for bytes of no known kind.
func kindByContent(name string, content []byte) *kind {
	head := content[:min(len(content), text.SniffSize)]
	// A PDF may be all ASCII, but it counts its own bytes.
	if at := bytes.Index(head, []byte("%PDF-")); at == 0 || at > 0 && extensionOf(name) == ".pdf" {
		return documentKind
	}
	if form, _ := text.Detect(head, ""); form.Mark != "" || !slices.ContainsFunc(head, isControl) {
		return nil
	}
	return cmp.Or(kindByName(name), kindByMagic(head))
}

func isControl(b byte) bool { return b < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1b", rune(b)) }

func kindByMagic(head []byte) *kind {
	begins := func(magic string) bool {
		return slices.EqualFunc([]byte(magic), head[:min(len(head), len(magic))], func(want, got byte) bool { return want == '?' || want == got })
	}
	for _, k := range kinds {
		if slices.ContainsFunc(k.magics, begins) {
			return k
		}
	}
	return nil
}

// refuseNonText refuses to edit as text what is of another kind, whatever encoding is named.
func refuseNonText(name string, content []byte) error {
	if k := kindByContent(name, content); k != nil {
		return fault.New(fault.Unsupported, "the file is %s, and changing it as text would destroy it. %s", k.noun, k.howToChange(name))
	}
	return nil
}

// refuseTextAs refuses content as the whole of a file that is of another kind,
// or is named so. old is empty for a new file.
func refuseTextAs(name string, old []byte, content string) error {
	if k := kindByContent(name, old); k != nil {
		return fault.New(fault.Unsupported, "%s is %s, and text in its place would destroy it. %s", name, k.noun, k.howToChange(name))
	}
	extension, k := extensionOf(name), kindByName(name)
	switch {
	case extension == ".rtf" && !strings.HasPrefix(strings.TrimSpace(content), `{\rtf`):
		k = documentKind
	case k == nil, len(old) > 0 && slices.Contains(alsoText, extension):
		return nil
	case k == databaseKind && content == "": // SQLite starts from an empty file
		return nil
	}
	return fault.New(fault.Unsupported, "%s is the name of %s, and no program would open text as one. %s", name, k.noun, k.toCreate)
}
