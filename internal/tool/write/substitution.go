package write

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/search"
	"tend/internal/search/match"
)

// substitution is a pattern with its replacement. Like grep, it sees one line at a time.
type substitution struct {
	lines   *match.Matcher
	pattern *regexp.Regexp
	// template is for [regexp.Regexp.Expand].
	template string
	// folded is the pattern for the folded text of a document.
	folded *regexp.Regexp
}

func newSubstitution(ctx context.Context, in replaceInput) (*substitution, error) {
	options := match.Options{Literal: in.Literal, IgnoreCase: in.IgnoreCase, AnyAccents: true}
	tree, err := match.Parse(in.Pattern, options)
	switch {
	case errors.Is(err, match.ErrMultiline):
		return nil, fault.New(fault.Invalid, "the pattern has a line break, but each line is matched on its own. Use edit with replace_all for several lines.")
	case err != nil:
		return nil, fault.New(fault.Invalid, `the pattern cannot be used: %s. It is RE2: put \ before special characters, or set literal.`, text.Clip(err.Error(), 300))
	}
	lines, err := match.Compile(in.Pattern, options)
	if err != nil {
		return nil, fault.New(fault.TooLarge, "the pattern is too large: %v. Replace a part of it.", err)
	}
	pattern, err := regexp.Compile(tree.String())
	if err != nil {
		return nil, err
	}
	s := &substitution{lines: lines.NewMatcher(ctx.Done()), pattern: pattern, template: strings.ReplaceAll(in.Replacement, "$", "$$")}
	s.folded = pattern
	if tree, err := match.Parse(search.FoldPattern(in.Pattern), options); err == nil { // a range may end in a curly quote
		s.folded, err = regexp.Compile(tree.String())
		if err != nil {
			return nil, err
		}
	}
	if !in.Literal {
		s.template, err = templateOf(pattern, in.Replacement)
	}
	return s, err
}

// templateOf keeps a $ that names no group as text. Expand alone would drop
// $price, and read $1st as a group called 1st.
func templateOf(pattern *regexp.Regexp, replacement string) (template string, err error) {
	if pattern.NumSubexp() > 0 && strings.Contains(replacement, `\1`) && !strings.Contains(replacement, "${") {
		return "", fault.New(fault.Invalid, `the replacement has \1. Write a group as ${1}; if \1 is meant as text, make the pattern's groups (?:...).`)
	}
	template = regexp.MustCompile(`\$(\$|\d+|\{\w+\}|\w*)`).ReplaceAllStringFunc(replacement, func(reference string) string {
		name := strings.Trim(reference[1:], "{}")
		number, notNumber := strconv.Atoi(name)
		switch {
		case name == "$":
			return reference
		case notNumber == nil && number > pattern.NumSubexp():
			err = fault.New(fault.Invalid, "the replacement has %s, and the pattern has %s. Write $$ for a dollar sign, or set literal.", reference, text.Count(pattern.NumSubexp(), "group"))
		case notNumber == nil:
			return "${" + strconv.Itoa(number) + "}"
		case pattern.SubexpIndex(name) >= 0:
			return "${" + name + "}"
		}
		return "$" + reference
	})
	return template, err
}

// splices returns what replaces each match in body, in order.
func (s *substitution) splices(body []byte) []text.Splice {
	var splices []text.Splice
	for _, hit := range s.lines.Lines(body) {
		start := text.LineStart(body, hit)
		line := body[start:text.LineEnd(body, hit)]
		if bare, ended := bytes.CutSuffix(line, []byte(text.LF)); ended {
			line = bytes.TrimSuffix(bare, []byte(text.CR))
		}
		for _, groups := range s.pattern.FindAllSubmatchIndex(line, -1) {
			span := text.Span{Start: start + groups[0], End: start + groups[1]}
			splices = append(splices, text.Splice{Span: span, Text: string(s.pattern.Expand(nil, []byte(s.template), line, groups))})
		}
	}
	return splices
}

// proseSplices is splices for a document, where the kind of a quote or a space hides no match.
func (s *substitution) proseSplices(body []byte) []text.Splice {
	splices := s.splices(body)
	start := 0
	for line := range bytes.Lines(body) {
		folded, offsets := search.FoldLine(bytes.TrimSuffix(line, []byte(text.LF)))
		for _, groups := range s.folded.FindAllSubmatchIndex(folded, -1) {
			for i, at := range groups {
				if at >= 0 {
					groups[i] = offsets[at]
				}
			}
			span := text.Span{Start: start + groups[0], End: start + groups[1]}
			splices = append(splices, text.Splice{Span: span, Text: string(s.folded.Expand(nil, []byte(s.template), line, groups))})
		}
		start += len(line)
	}
	slices.SortStableFunc(splices, func(a, b text.Splice) int { return a.Start - b.Start })
	var apart []text.Splice
	for _, splice := range splices {
		if last := len(apart) - 1; last < 0 || splice.Start >= apart[last].End && splice.Start > apart[last].Start {
			apart = append(apart, splice)
		}
	}
	return apart
}
