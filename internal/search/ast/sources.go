package ast

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/search"
	"tend/internal/search/walk"
)

// sources are the absolute paths to search in one language.
type sources struct {
	named []string
	// piped are those that ast-grep would pass over in silence, for their names
	// or their encoding. It gets their text, one at a time.
	piped []string
}

var (
	errTooLarge = errors.New("it is too large")
	errBinary   = errors.New("it is binary")
	errEncoding = errors.New("it is not UTF-8, and the pattern is not ASCII")
)

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

// languagesOf returns the language of each path that is to be searched, and notes the others.
func (s *searcher) languagesOf(paths []string, oneFile bool) (map[string]string, error) {
	extensions, err := extensionsOf(s.query.Language)
	if err != nil {
		return nil, err
	}
	code := map[string]string{}
	data := map[string]string{}
	for _, path := range paths {
		switch language := extensions[extensionOf(path)]; {
		case language == "" && !oneFile:
			s.OtherKinds++
		case language == "" && s.query.Language == "":
			return nil, fault.New(fault.Invalid, "the name of %s does not tell its language. Give language, or use grep.", text.VisibleLine(path))
		case language == "":
			code[path] = languageNamed(s.query.Language)
		case isData(language):
			data[path] = language
		default:
			code[path] = language
		}
	}
	if len(code) == 0 {
		return data, nil
	}
	for _, language := range data {
		if !slices.Contains(s.DataLanguages, language) {
			s.DataLanguages = append(s.DataLanguages, language)
		}
	}
	slices.Sort(s.DataLanguages)
	return code, nil
}

// sources sorts the paths that can be searched by their language.
func (s *searcher) sources(paths []string, languages map[string]string) map[string]sources {
	files := map[string]sources{}
	for _, path := range paths {
		language := languages[path]
		if language == "" {
			continue
		}
		abs := filepath.Join(s.Dir, path)
		if s.query.Withhold != nil && s.query.Withhold(filepath.Split(abs)) {
			s.Skipped.Withheld++
			continue
		}
		content, converted, err := s.read(abs)
		group := files[language]
		switch {
		case errors.Is(err, errTooLarge):
			s.TooLarge++
		case errors.Is(err, errBinary):
			s.Skipped.Binary++
		case err != nil:
			s.Skipped.Unreadable = append(s.Skipped.Unreadable, search.Failure{Path: path, Err: err})
		case len(content) == 0:
		case converted || !recognises(language, filepath.Ext(path)):
			group.piped = append(group.piped, abs)
			files[language] = group
		default:
			group.named = append(group.named, abs)
			files[language] = group
		}
	}
	return files
}

// read returns a file's text as UTF-8, and whether the file has other bytes.
func (s *searcher) read(abs string) (content []byte, converted bool, err error) {
	file, err := walk.Open(abs)
	if err != nil {
		return nil, false, err
	}
	defer file.Close()
	size, err := file.Size()
	if err != nil {
		return nil, false, err
	}
	if size > MaxFileBytes {
		return nil, false, errTooLarge
	}
	content, err = io.ReadAll(io.NewSectionReader(file, 0, size))
	if err != nil || utf8.Valid(content) {
		return content, false, err
	}
	doc, err := text.Decode(content, "")
	if err != nil {
		return nil, false, errBinary
	}
	if doc.UnknownEncoding() && utf8.RuneCountInString(s.query.Pattern) != len(s.query.Pattern) {
		return nil, false, errEncoding
	}
	return bytes.ToValidUTF8(doc.Body, []byte("\uFFFD")), true, nil
}
