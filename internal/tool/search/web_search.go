package search

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/client/web"
	"tend/internal/tool"
)

const defaultHits, maxHits = 8, 20

type webSearchInput struct {
	Query  string `json:"query" min:"1"`
	Recent string `json:"recent,omitempty" enum:"day,week,month,year"`
	Limit  int    `json:"limit,omitempty" min:"0" jsonschema:"default 8, at most 20"`
}

type webSearchData struct {
	Provider string    `json:"provider"`
	Results  []web.Hit `json:"results"`
}

// webSearch finds the configured service, or says how to set one up.
type webSearch func() (web.Searcher, error)

func webSearchTool(searcher webSearch) *tool.Tool {
	return tool.Reader(tool.Spec{
		Name: "web_search", Policy: tool.Network,
		Description: "Search the web for titles, addresses and snippets. Open a result with read.",
		Health: func() tool.Health {
			if _, err := searcher(); err != nil {
				return tool.Health{State: tool.Unavailable, Detail: err.Error()}
			}
			return tool.Health{State: tool.Healthy}
		},
	}, searcher.search)
}

func (configured webSearch) search(ctx context.Context, env *tool.Env, in webSearchInput) (answer tool.Answer[webSearchData], err error) {
	const maxQuery = 400 // what the services take
	query := web.Query{Text: strings.TrimSpace(in.Query), Recent: in.Recent, Limit: min(cmp.Or(in.Limit, defaultHits), maxHits)}
	if length := len([]rune(query.Text)); length == 0 || length > maxQuery {
		return answer, fault.New(fault.Invalid, "the query has %d characters. Give a few words, of at most %d.", length, maxQuery)
	}
	searcher, err := configured()
	if err != nil {
		return answer, err
	}
	hits, err := searcher.Search(ctx, env.Net, query)
	if err != nil {
		return answer, err
	}
	var out strings.Builder
	for i, hit := range hits {
		entry := fmt.Sprintf("%d. %s\n%s\n%s\n", i+1, hit.Title, hit.URL, strings.TrimPrefix(hit.Date+": "+hit.Snippet, ": "))
		if i > 0 && out.Len()+len(entry) > env.Budget {
			fmt.Fprintf(&out, "[%s did not fit; narrow the query]\n", text.Count(len(hits)-i, "more result"))
			break
		}
		out.WriteString(entry)
	}
	return tool.Answer[webSearchData]{Text: cmp.Or(out.String(), "[no results]\n"), Data: webSearchData{searcher.Name(), hits}}, nil
}
