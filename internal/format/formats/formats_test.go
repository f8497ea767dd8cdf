package formats

import (
	"context"
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/format"
	"tend/internal/format/archive"
	"tend/internal/format/document"
	"tend/internal/format/notebook"
	"tend/internal/format/sqlite"
	"tend/internal/testutil/doctest"
)

func TestEachFileGoesToItsFormat(t *testing.T) {
	word := doctest.Zip(t, "word/document.xml", "<document/>")
	for _, c := range []struct {
		name string
		data []byte
		want format.Format
	}{
		{"a.docx", word, document.Format{}},
		{"no-extension", word, document.Format{}},
		{"a.zip", word, archive.Format{}},
		{"damaged.PDF", []byte("text"), document.Format{}},
		{"quotes.go", []byte(`const mark = "%PDF-"`), nil},
		{"data", []byte("SQLite format 3\x00"), sqlite.Format{}},
		{"a.ipynb", []byte(`{"cells": [], "nbformat": 4}`), notebook.Format{}},
	} {
		if got := Of(doctest.File(c.name, c.data)); got != c.want {
			t.Errorf("%s is read as %T, want %T", c.name, got, c.want)
		}
	}
	if got := ContainerOf(doctest.File("a.docx", word)); got != (archive.Format{}) {
		t.Errorf("a document's parts are opened by %T", got)
	}
}

type panicking struct{ format.Format }

func (panicking) Read(context.Context, format.File, string, func(format.Section) bool) error {
	panic("index out of range")
}

func TestAParsersPanicIsAnError(t *testing.T) {
	err := Read(t.Context(), panicking{}, format.File{Name: "a.pdf"}, "", nil)
	if !fault.Is(err, fault.Failed) || !strings.HasPrefix(err.Error(), "a.pdf could not be parsed") {
		t.Errorf("got %v", err)
	}
}
