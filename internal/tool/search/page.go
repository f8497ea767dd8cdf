package search

import (
	"cmp"
	"fmt"
	"strings"

	"tend/internal/base/text"
	engine "tend/internal/search"
	"tend/internal/tool"
)

// maxLimit is more results than fit in any budget.
const maxLimit = tool.MaxText / 2

// paging is the part of a result's data that says how much there is.
type paging struct {
	Total      int  `json:"total" jsonschema:"all results, not only those of this page"`
	Truncated  bool `json:"truncated"`
	NextOffset int  `json:"next_offset,omitempty"`
}

// asked returns the page that a call's offset and limit stand for.
func asked(offset, limit, usual int) engine.Page {
	return engine.Page{Offset: offset, Limit: min(cmp.Or(limit, usual), maxLimit)}
}

func pageOf(offset, shown, total int) paging {
	if shown > 0 && offset+shown < total {
		return paging{Total: total, Truncated: true, NextOffset: offset + shown}
	}
	return paging{Total: total}
}

// footer is the last line of a page, if there is anything to say. noun names one result.
func footer(noun string, offset int, page paging, more ...string) string {
	var notes []string
	switch {
	case page.Total == 0:
		notes = append(notes, "no "+noun+"s")
	case page.Truncated:
		notes = append(notes, fmt.Sprintf("%d of %s; more with offset %d", page.NextOffset-offset, text.Count(page.Total, noun), page.NextOffset))
	case offset >= page.Total:
		notes = append(notes, fmt.Sprintf("offset %d is past the last of %s", offset, text.Count(page.Total, noun)))
	}
	return bracketed(append(notes, more...))
}

func bracketed(notes []string) string {
	if len(notes) == 0 {
		return ""
	}
	return "[" + strings.Join(notes, "; ") + "]\n"
}
