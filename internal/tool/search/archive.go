package search

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/format"
	"tend/internal/format/archive"
	"tend/internal/format/formats"
	engine "tend/internal/search"
	"tend/internal/tool"
)

const (
	// maxHeld is the size of the largest document, and of the longest line, that is searched inside an archive.
	maxHeld = 64 << 20
	// pieceSize is about how much of an entry's text is matched at a time.
	pieceSize = 1 << 20
)

// entries gives a search the files inside the one archive that it names.
type entries struct {
	*documents
	in grepInput
	// inside is the entry or the folder that is searched, or "" for all.
	inside string
	keeps  func(name string) bool
	left   engine.Skipped
}

// locate returns what a search names and, if that is an archive, the folder or entry in it.
func locate(env *tool.Env, typed string) (path workspace.Path, inside string, isArchive bool, err error) {
	name, inside, found := env.Split(strings.TrimSuffix(typed, ":"))
	if !found || env.NameOnDisk(typed) == typed {
		name, inside = typed, ""
	}
	path, err = env.Files.Existing(name, workspace.Read)
	if err != nil {
		return path, "", false, err
	}
	if path.Info.Mode().IsRegular() {
		err = withFile(env, path.Abs, func(file format.File, _ func() bool) error {
			_, isArchive = formats.Of(file).(archive.Format)
			return nil
		})
	}
	if err == nil && inside != "" && !isArchive {
		err = fault.New(fault.Unsupported, "grep takes whole files and folders, or those in an archive. Name %s alone, or use read for a part of it.", text.VisibleLine(name))
	}
	return path, strings.Trim(inside, "/"), isArchive, err
}

func (*entries) Recognises(string, []byte) bool { return true }

func (e *entries) Extract(ctx context.Context, abs string, yield func(engine.Extracted)) (bool, error) {
	return true, withFile(e.env, abs, func(file format.File, _ func() bool) error {
		exists := e.inside == ""
		wanted := func(name string) bool {
			below, within := strings.CutPrefix(name, e.inside+"/")
			if e.inside != "" && !within && name != e.inside {
				return false
			}
			exists = true
			return name == "" || e.keeps(below)
		}
		err := archive.EachContent(ctx, file, wanted, func(content archive.Content) { e.visit(ctx, file, content, yield) })
		if err == nil && !exists {
			return fault.New(fault.NotFound, "%s has no file in or named %q. Read %[1]s to list its entries.", file.Name, text.Clip(e.inside, 200))
		}
		return err
	})
}

func (e *entries) visit(ctx context.Context, outer format.File, content archive.Content, yield func(engine.Extracted)) {
	if e.env.CheckEntry(outer.Name, content.Name) != nil {
		e.left.Withheld++
		return
	}
	file := outer
	file.Name = strings.TrimSuffix(outer.Name+":"+content.Name, ":")
	r, err := content.Open()
	if err == nil {
		err = e.search(ctx, file, r, func(piece engine.Extracted) {
			piece.Entry = content.Name
			yield(piece)
		})
	}
	if err != nil {
		e.passOver("could not be read", withCause(file.Name, err))
	}
}

func (e *entries) search(ctx context.Context, file format.File, content io.Reader, yield func(engine.Extracted)) error {
	r := bufio.NewReaderSize(content, text.SniffSize)
	head, err := r.Peek(text.SniffSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	file.Head = bytes.Clone(head)
	if !e.in.wantsDocuments() || !e.documents.Recognises(file.Name, head) {
		return e.searchText(ctx, file, r, yield)
	}
	held, err := io.ReadAll(io.LimitReader(r, maxHeld+1))
	if err != nil {
		return err
	}
	if len(held) > maxHeld {
		return fault.New(fault.TooLarge, "the limit for a document in an archive is %s. Unpack it first.", text.Size(maxHeld))
	}
	file.ReaderAt, file.Size = bytes.NewReader(held), int64(len(held))
	if known, err := e.extract(ctx, file, func() bool { return true }, yield); known {
		return err
	}
	return e.searchText(ctx, file, bytes.NewReader(held), yield)
}

func (e *entries) searchText(ctx context.Context, file format.File, r io.Reader, yield func(engine.Extracted)) error {
	form, err := text.Detect(file.Head, e.in.Encoding)
	if err != nil {
		return err
	}
	if form.IsBinary(file.Head) {
		e.left.Binary++
		if (archive.Format{}).Recognises(file) {
			e.passOver("archives inside it are not entered", file.Name)
		}
		return nil
	}
	if _, err := io.CopyN(io.Discard, r, int64(len(form.Mark))); err != nil {
		return err
	}
	pieces := bufio.NewScanner(form.Reader(r))
	pieces.Buffer(nil, maxHeld)
	pieces.Split(wholeLines)
	valid := true
	for ctx.Err() == nil && pieces.Scan() {
		valid = valid && utf8.Valid(pieces.Bytes())
		yield(engine.Extracted{Text: pieces.Text()})
	}
	if !valid && utf8.RuneCountInString(e.in.Pattern) < len(e.in.Pattern) {
		e.passOver(notUTF8Note, file.Name)
	}
	return pieces.Err()
}

// wholeLines is a [bufio.SplitFunc] for pieces of many lines.
func wholeLines(data []byte, atEnd bool) (int, []byte, error) {
	end := len(data)
	if !atEnd {
		end = bytes.LastIndexByte(data, '\n') + 1
	}
	if end == 0 || !atEnd && len(data) < pieceSize {
		return 0, nil, nil
	}
	return end, data[:end], nil
}
