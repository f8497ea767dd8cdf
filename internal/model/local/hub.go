package local

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/model/endpoint"
)

// hub is Hugging Face, or the mirror that HF_ENDPOINT names.
type hub struct {
	endpoint.Endpoint
	client     *http.Client
	repository string
}

// hubFile is an entry of a repository's listing.
type hubFile struct {
	Path string
	Size int64
	LFS  struct {
		// SHA256 is empty for a file that is small enough to be kept in git itself.
		SHA256 string `json:"oid"`
	}
}

// fetch returns the path of the source's model. One that is in the cache needs no network.
func fetch(ctx context.Context, s source, o Options) (string, error) {
	folder := filepath.Join(o.CacheDir, "models", filepath.FromSlash(s.repository))
	if names, err := s.pick(filesUnder(folder)); err == nil {
		return filepath.Join(folder, names[0]), nil
	}
	h, err := newHub(s.repository, o.Getenv)
	if err != nil {
		return "", err
	}
	defer h.client.CloseIdleConnections()
	files, err := h.list(ctx)
	if err != nil {
		return "", err
	}
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	names, err := s.pick(paths)
	if err != nil {
		return "", err
	}
	for _, name := range names {
		if err := h.download(ctx, files[slices.Index(paths, name)], filepath.Join(folder, name), o); err != nil {
			return "", err
		}
	}
	return filepath.Join(folder, names[0]), nil
}

// filesUnder passes over what it cannot read: that is then downloaded, or reported there.
func filesUnder(folder string) []string {
	var paths []string
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func newHub(repository string, getenv func(string) string) (*hub, error) {
	address, err := endpoint.ParseURL(cmp.Or(getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil {
		return nil, fault.New(fault.Invalid, "HF_ENDPOINT is not an address. Unset it, or give one such as https://huggingface.co.")
	}
	client := endpoint.NewClient()
	// Files are served from other hosts, which must not get the token.
	client.CheckRedirect = func(next *http.Request, earlier []*http.Request) error {
		if next.URL.Scheme != address.Scheme || next.URL.Host != address.Host {
			next.Header.Del("Authorization")
		}
		if len(earlier) >= 10 {
			return errors.New("too many redirects")
		}
		return nil
	}
	return &hub{client: client, repository: repository, Endpoint: endpoint.Endpoint{
		URL: address, Key: strings.TrimSpace(getenv("HF_TOKEN")),
		Remedy: "Check the network connection and HF_ENDPOINT, or give --model a .gguf file.",
	}}, nil
}

// list returns the repository's files, leaving out any whose name would lead out of the cache.
func (h *hub) list(ctx context.Context) ([]hubFile, error) {
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	address := h.URL.JoinPath("api/models", h.repository, "tree/main")
	address.RawQuery = "recursive=true"
	response, err := h.get(ctx, address.String(), "")
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fault.New(fault.Timeout, "%s does not answer. %s", h, h.Remedy)
	}
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var files []hubFile
	if err := json.NewDecoder(response.Body).Decode(&files); err != nil {
		return nil, fault.New(fault.Failed, "%s did not list the files of %s (%v). %s", h, h.repository, err, h.Remedy)
	}
	return slices.DeleteFunc(files, func(f hubFile) bool { return !filepath.IsLocal(f.Path) || h.Quote(f.Path) != f.Path }), nil
}

// stallLimit is how long the hub may stay silent.
const stallLimit = time.Minute

func (h *hub) get(ctx context.Context, address, byteRange string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	if h.Key != "" {
		request.Header.Set("Authorization", "Bearer "+h.Key)
	}
	if byteRange != "" {
		request.Header.Set("Range", byteRange)
	}
	response, err := h.client.Do(request)
	if err != nil {
		return nil, h.Unreachable(ctx, err)
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return response, nil
	}
	_ = response.Body.Close()
	switch status := response.StatusCode; status {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound:
		// The hub does not tell a missing repository from a private one.
		return nil, fault.New(fault.NotFound, "%s does not give out %s (status %d). Check the name; for a private or gated model, "+
			"accept its terms there and set HF_TOKEN. --model also takes another repository or a .gguf file.", h, h.repository, status)
	default:
		return nil, fault.New(fault.Unavailable, "%s answered %d for %s. Try again later; a download resumes where it stopped.", h, status, h.repository)
	}
}
