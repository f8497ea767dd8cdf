package session

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/model"
)

// Hit is a message that a search found.
type Hit struct {
	Session string
	Entry   int
	Time    time.Time
	Role    model.Role
	// Excerpt surrounds the first word that was found.
	Excerpt string

	words int
}

// Search returns up to limit messages of the project's conversations that have
// words of the query, in any letter case. Compacted messages count; rewound ones
// do not. Those with the most words come first, then what was said before what
// tools printed, then the latest. The calls and results of the tools named in
// without are left out.
func (s *Store) Search(ctx context.Context, query string, limit int, without ...string) ([]Hit, error) {
	words := strings.Fields(strings.ToLower(text.Valid(query)))
	if len(words) == 0 {
		return nil, fault.New(fault.Invalid, "the query is empty. Give the words to look for.")
	}
	infos, err := s.List()
	if err != nil {
		return nil, err
	}
	hits := []Hit{}
	for _, info := range infos {
		// A log that cannot be read, or was deleted just now, should not hide the others.
		_ = info.walkBack(End, new(int), omitting(without, func(entry *Entry) bool {
			if hit := match(entry, words); hit.words > 0 {
				hit.Session = info.ID
				if place, _ := slices.BinarySearchFunc(hits, hit, rank); place < limit {
					hits = slices.Insert(hits, place, hit)[:min(len(hits)+1, limit)]
				}
			}
			return ctx.Err() == nil
		}))
	}
	for i := range hits {
		hits[i].Excerpt = excerpt(hits[i].Excerpt, words)
	}
	return hits, ctx.Err()
}

// omitting keeps some tools' calls and results from a walk. As that goes
// backward, a result must wait for the message that names its tool.
func omitting(tools []string, visit func(*Entry) bool) func(*Entry) bool {
	omitted := func(call model.Call) bool { return slices.Contains(tools, call.Name) }
	var results []*Entry
	return func(entry *Entry) bool {
		if entry.Message == nil {
			return true
		} else if entry.Message.Role == model.ToolResult {
			results = append(results, entry)
			return true
		}
		for _, result := range results {
			if !slices.ContainsFunc(entry.Message.Calls, func(call model.Call) bool { return call.ID == result.Message.CallID && omitted(call) }) {
				visit(result)
			}
		}
		results, entry.Message.Calls = nil, slices.DeleteFunc(entry.Message.Calls, omitted)
		return visit(entry)
	}
}

func rank(a, b Hit) int {
	printed := func(h Hit) int {
		if h.Role == model.ToolResult {
			return 1
		}
		return 0
	}
	return cmp.Or(b.words-a.words, printed(a)-printed(b), b.Time.Compare(a.Time))
}

// match leaves the whole text as the excerpt.
func match(entry *Entry, words []string) Hit {
	hit := Hit{Entry: entry.ID, Time: entry.Time, Role: entry.Message.Role, Excerpt: entry.Message.WithCalls()}
	lower := strings.ToLower(hit.Excerpt)
	for _, word := range words {
		if strings.Contains(lower, word) {
			hit.words++
		}
	}
	return hit
}

// excerpt prefers the longest word, which is likely the rarest.
func excerpt(whole string, words []string) string {
	const before, after = 150, 450
	at := 0
	for _, word := range slices.SortedStableFunc(slices.Values(words), func(a, b string) int { return len(b) - len(a) }) {
		if found := regexp.MustCompile("(?i)" + regexp.QuoteMeta(word)).FindStringIndex(whole); found != nil {
			at = found[0]
			break
		}
	}
	lead := text.Tail(whole[:at], before)
	if len(lead) < at {
		lead = "…" + lead
	}
	return strings.TrimSpace(lead + text.Clip(whole[at:], after))
}
