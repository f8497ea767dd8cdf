package local

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tend/internal/base/fault"
)

var partPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(.*)-(\d{5})-of-(\d{5})(\.gguf)$`)
})

// weights is one model in a repository. A large one comes in several files.
type weights struct {
	// name is the file's path without its part number and extension, in lower case.
	name  string
	files []string
}

// pick returns the files of the model that the source asks for, the one to load first.
func (s source) pick(paths []string) ([]string, error) {
	all := completeWeights(paths)
	if len(all) == 0 {
		return nil, fault.New(fault.NotFound, "%s has no GGUF file. Name a GGUF release of the model; those usually end in -GGUF.", s.repository)
	}
	wanted := []string{s.quant}
	if s.quant == "" {
		if len(all) == 1 {
			return all[0].files, nil
		}
		// Four or five bits are the usual balance of size and quality.
		wanted = []string{"Q4_K_M", "Q4_K_S", "Q4_0", "Q5_K_M", "Q8_0"}
	}
	for _, quant := range wanted {
		if at := slices.IndexFunc(all, func(w weights) bool { return w.matches(quant) }); at >= 0 {
			return all[at].files, nil
		}
	}
	names := make([]string, len(all))
	for i, w := range all {
		names[i] = strconv.Quote(path.Base(w.files[0]))
	}
	return nil, fault.New(fault.NotFound, "%s has no %s file. Choose with --model %[1]s:QUANT among %[3]s.",
		s.repository, wanted[0], strings.Join(names, ", "))
}

// matches takes a whole last word only, so that F16 does not pick BF16.
func (w weights) matches(quant string) bool {
	if strings.EqualFold(quant, w.files[0]) || strings.EqualFold(quant, path.Base(w.files[0])) {
		return true
	}
	before, found := strings.CutSuffix(w.name, strings.ToLower(quant))
	return found && (before == "" || strings.ContainsAny(before[len(before)-1:], "-._/"))
}

// completeWeights lists the models whose files are all there, plainest name first.
func completeWeights(paths []string) []weights {
	var all []weights
	for _, file := range paths {
		// A projector and an importance matrix are GGUF files too, but not models.
		if base := strings.ToLower(path.Base(file)); !isGGUFName(base) || strings.Contains(base, "mmproj") || strings.HasPrefix(base, "imatrix") {
			continue
		}
		w := weights{name: strings.TrimSuffix(strings.ToLower(file), ".gguf"), files: []string{file}}
		if part := partPattern().FindStringSubmatch(file); part != nil {
			if part[2] != "00001" {
				continue
			}
			w.name = strings.ToLower(part[1])
			count, _ := strconv.Atoi(part[3]) // five digits
			for n := 2; n <= count; n++ {
				w.files = append(w.files, fmt.Sprintf("%s-%05d-of-%s%s", part[1], n, part[3], part[4]))
			}
		}
		if !slices.ContainsFunc(w.files, func(name string) bool { return !slices.Contains(paths, name) }) {
			all = append(all, w)
		}
	}
	slices.SortStableFunc(all, func(a, b weights) int { return len(a.name) - len(b.name) })
	return all
}
