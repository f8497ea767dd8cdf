package complete

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"tend/internal/files/workspace"

	"github.com/sahilm/fuzzy"
	"golang.org/x/text/unicode/norm"
)

// Match is a path that fits a query. A folder's ends in /.
type Match struct {
	Path string
	// Hits are the offsets of the characters that matched.
	Hits  []int
	score int
}

// Search returns the best matches, at most limit, and whether the scan may yet
// find better ones. A query that leaves the project is completed folder by folder.
func (x *Index) Search(ctx context.Context, query string, limit int) (matches []Match, partial bool) {
	folder, name := path.Split(filepath.ToSlash(query))
	if filepath.IsAbs(query) || strings.HasPrefix(folder, "~/") || strings.HasPrefix(folder, "../") {
		return best(ctx, x.list(folder), folder, name, limit), false
	}
	paths, partial := x.paths()
	folder = strings.TrimPrefix(folder, "./")
	if name == "" {
		matches = best(ctx, children(paths, folder), folder, "", limit)
		if len(matches) > 0 {
			return matches, partial
		}
	}
	matches = best(ctx, paths, "", folder+name, limit)
	if len(matches) == 0 && folder != "" {
		// Ignore rules never hide a folder that is named.
		matches = best(ctx, x.list(folder), folder, name, limit)
	}
	return matches, partial
}

// children returns the names of what lies directly in a folder.
func children(paths []string, folder string) []string {
	var names []string
	for _, p := range paths {
		if name, inside := strings.CutPrefix(p, folder); inside && name != "" && !strings.Contains(name[:len(name)-1], "/") {
			names = append(names, name)
		}
	}
	return names
}

func (x *Index) list(folder string) []string {
	folder = workspace.ExpandHome(x.Home, folder)
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(x.Root, folder)
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed is not offered
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		if entry.IsDir() {
			names[i] += "/"
		}
	}
	return names
}

// best ranks names in batches, so that a newer query can cancel it, and puts prefix before the winners.
func best(ctx context.Context, names []string, prefix, query string, limit int) []Match {
	const batchSize = 4096
	var top []Match
	for batch := range slices.Chunk(names, batchSize) {
		if ctx.Err() != nil {
			return nil
		}
		for _, match := range score(batch, query) {
			if at, _ := slices.BinarySearchFunc(top, match, byRank); at < limit {
				top = slices.Insert(top, at, match)
				top = top[:min(len(top), limit)]
			}
		}
	}
	for i := range top {
		top[i].Path = prefix + top[i].Path
		for j := range top[i].Hits {
			top[i].Hits[j] += len(prefix)
		}
	}
	return top
}

func byRank(a, b Match) int {
	if a.score != b.score {
		return b.score - a.score
	}
	return cmp.Compare(a.Path, b.Path)
}

func score(names []string, query string) []Match {
	var matches []Match
	if query == "" {
		for _, name := range names {
			matches = append(matches, Match{Path: name, score: -strings.Count(name[:1], ".")})
		}
		return matches
	}
	// A name may store its accents composed or apart, and only apart does every one match.
	spellings := slices.Compact([]string{query, norm.NFD.String(query)})
	for _, spelling := range spellings {
		for _, found := range fuzzy.FindNoSort(spelling, names) {
			matches = append(matches, favourRuns(Match{found.Str, found.MatchedIndexes, found.Score}, spelling))
		}
	}
	return matches
}

// favourRuns lifts a path that holds the query in one piece above all that do
// not, and most of all if the piece starts the file's own name.
func favourRuns(match Match, query string) Match {
	const tier = 1 << 28
	lower := strings.ToLower(match.Path)
	at := strings.LastIndex(lower, strings.ToLower(query))
	if at < 0 || len(lower) != len(match.Path) {
		match.score = min(match.score, tier/2)
		return match
	}
	match.score = tier - len(match.Path)
	match.Hits = nil
	nameStart := strings.LastIndexByte(strings.TrimSuffix(lower, "/"), '/') + 1
	for _, merit := range []bool{at+len(query) > nameStart, at == 0 || lower[at-1] == '/'} {
		if merit {
			match.score += tier
		}
	}
	for offset := at; offset < min(at+len(query), len(match.Path)); offset++ {
		if utf8.RuneStart(match.Path[offset]) {
			match.Hits = append(match.Hits, offset)
		}
	}
	return match
}
