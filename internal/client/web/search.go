package web

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/network"
	"tend/internal/base/text"
	"tend/internal/config"
)

const searchTime = 30 * time.Second

// Query is what to search for. Recent is "", "day", "week", "month" or "year".
type Query struct {
	Text, Recent string
	Limit        int
}

// Hit is one result.
type Hit struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet"`
	Date    string `json:"date,omitempty"`
}

// provider is a search service. variable holds its key or, if it has no address of its own, its address.
type provider struct {
	name, variable, address string
	request                 func(context.Context, Searcher, Query) (*http.Request, error)
}

func providers() []provider {
	return []provider{
		{"brave", "BRAVE_API_KEY", "https://api.search.brave.com", braveRequest},
		{"tavily", "TAVILY_API_KEY", "https://api.tavily.com", tavilyRequest},
		{"searxng", "SEARXNG_URL", "", searxngRequest},
	}
}

// KeyVariables are the variables that may hold a search service's secret.
func KeyVariables() (names []string) {
	for _, p := range providers() {
		names = append(names, p.variable)
	}
	return names
}

// Searcher asks one service.
type Searcher struct {
	provider provider
	base     *url.URL
	key      string
}

// NewSearcher returns the service that the settings name, else the first that
// the environment sets up. The error says how to set one up.
func NewSearcher(settings config.WebSearch, getenv func(string) string) (Searcher, error) {
	name := strings.ToLower(settings.Provider)
	if name == "" && settings.URL != "" {
		name = "searxng" // a key goes to another address only if its provider is named
	}
	all := providers()
	i := slices.IndexFunc(all, func(p provider) bool {
		return p.name == name || name == "" && strings.TrimSpace(getenv(p.variable)) != ""
	})
	switch {
	case i < 0 && name != "":
		return Searcher{}, fault.New(fault.Unavailable, "the setting web_search.provider is %q. Make it brave, tavily or searxng.", settings.Provider)
	case i < 0:
		return Searcher{}, fault.New(fault.Unavailable, "no search service is set up. Set BRAVE_API_KEY, TAVILY_API_KEY or SEARXNG_URL.")
	}
	s := Searcher{provider: all[i], key: strings.TrimSpace(getenv(all[i].variable))}
	address := cmp.Or(settings.URL, s.provider.address)
	if s.provider.address == "" {
		address, s.key = cmp.Or(s.key, address), ""
	}
	if address == "" || s.provider.address != "" && s.key == "" {
		return Searcher{}, fault.New(fault.Unavailable, "the search provider is %s, and %s is not set. Set it.", name, s.provider.variable)
	}
	var err error
	s.base, err = url.Parse(address)
	if err != nil || s.base.Host == "" || s.base.Scheme != "http" && s.base.Scheme != "https" {
		return Searcher{}, fault.New(fault.Unavailable, "the search service's address is no URL. Start web_search.url or SEARXNG_URL with https:// or http://.")
	}
	s.base.Path = "/" + strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(s.base.Path, "/"), "/search"), "/")
	return s, nil
}

// Name returns the service's name.
func (s Searcher) Name() string { return s.provider.name }

func (s Searcher) get(ctx context.Context, path string, values url.Values) (*http.Request, error) {
	address := s.base.JoinPath(path)
	address.RawQuery = values.Encode()
	return http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
}

func braveRequest(ctx context.Context, s Searcher, query Query) (*http.Request, error) {
	values := url.Values{"q": {query.Text}, "count": {strconv.Itoa(query.Limit)}, "result_filter": {"web"}, "text_decorations": {"false"}}
	if query.Recent != "" {
		values.Set("freshness", "p"+query.Recent[:1])
	}
	request, err := s.get(ctx, "res/v1/web/search", values)
	if err == nil {
		request.Header.Set("X-Subscription-Token", s.key)
	}
	return request, err
}

func tavilyRequest(ctx context.Context, s Searcher, query Query) (*http.Request, error) {
	body, _ := json.Marshal(struct { // strings and a number always encode
		Query      string `json:"query"`
		MaxResults int    `json:"max_results"`
		TimeRange  string `json:"time_range,omitempty"`
	}{query.Text, query.Limit, query.Recent})
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.base.JoinPath("search").String(), bytes.NewReader(body))
	if err == nil {
		request.Header.Set("Authorization", "Bearer "+s.key)
		request.Header.Set("Content-Type", "application/json")
	}
	return request, err
}

func searxngRequest(ctx context.Context, s Searcher, query Query) (*http.Request, error) {
	values := url.Values{"q": {query.Text}, "format": {"json"}}
	if query.Recent != "" {
		values.Set("time_range", query.Recent)
	}
	return s.get(ctx, "search", values)
}

// found has the fields of all three services.
type found struct {
	Title, URL, Description, Content string
	PageAge                          string `json:"page_age"`
	TavilyDate                       string `json:"published_date"`
	SearxngDate                      string `json:"publishedDate"`
}

// Search returns at most the query's limit of results, the best first.
func (s Searcher) Search(ctx context.Context, guard network.Guard, query Query) ([]Hit, error) {
	request, err := s.provider.request(ctx, s, query)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	download, err := send(request, &http.Client{
		Transport: network.Transport{Guard: guard, Limit: searchTime, Request: "Search with " + s.Name() + " for: " + query.Text},
		// A redirect would carry the key along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	})
	if err != nil {
		return nil, s.explain(err)
	}
	var answer struct {
		Results      []found
		Web          struct{ Results []found }
		Unresponsive [][]string `json:"unresponsive_engines"`
	}
	if err := json.Unmarshal(download.Body, &answer); err != nil {
		return nil, fault.New(fault.Failed, "%s did not answer with search results (%v). The user should check its address.", s.base.Host, err)
	}
	results := append(answer.Results, answer.Web.Results...)
	if len(results) == 0 && len(answer.Unresponsive) > 0 {
		return nil, fault.New(fault.Failed, "SearXNG found nothing, but some of its engines failed (%s). Try later.", strings.Join(answer.Unresponsive[0], ": "))
	}
	hits := []Hit{}
	for _, f := range results[:min(len(results), query.Limit)] {
		date, _, _ := strings.Cut(cmp.Or(f.PageAge, f.SearxngDate), "T")
		snippet := cmp.Or(html.UnescapeString(f.Description), f.Content) // only Brave's is HTML
		hits = append(hits, Hit{oneLine(f.Title, 200), oneLine(f.URL, 2000), oneLine(snippet, 600), oneLine(cmp.Or(date, f.TavilyDate), 40)})
	}
	return hits, nil
}

func oneLine(s string, size int) string {
	return text.VisibleLine(text.Clip(text.OneLine(s), size))
}

func (s Searcher) explain(err error) error {
	refusal, ok := errors.AsType[*statusError](err)
	if !ok {
		return err
	}
	said, advice := refusal.said, "Try later."
	switch status := refusal.status; {
	case status < http.StatusBadRequest || status == http.StatusNotFound:
		advice = "The user should check the service's address; redirects are not followed."
	case status == http.StatusForbidden && s.key == "":
		advice = "The user must add json to search.formats in SearXNG's settings.yml."
	case status < http.StatusInternalServerError && status != http.StatusTooManyRequests:
		advice = "If the query is not the cause, the user should check " + s.provider.variable + "."
	}
	if s.key != "" {
		said = strings.ReplaceAll(said, s.key, "[key]")
	}
	return fault.New(fault.Failed, "%s answered %s. %s", s.Name(), said, advice)
}
