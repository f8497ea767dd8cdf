package read

import (
	"cmp"
	"context"
	"io"
	"strings"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/files/workspace"
	"tend/internal/format/formats"
	"tend/internal/tool"
)

const (
	maxMentionedFile   = 1 << 20
	maxMentionedFolder = 20_000
)

// Mention returns what an @path in a message stands for: a folder's entries, or
// what read shows of a file, in as many pages as fit the budget. Of an image,
// the text is its media type.
func Mention(ctx context.Context, env *tool.Env, typed string) (tool.Result, error) {
	resource, err := locate(ctx, env, typed)
	if err != nil {
		return tool.Result{}, err
	}
	if closer, ok := resource.Content.(io.Closer); ok {
		_ = closer.Close()
	}
	limited, path := *env, cmp.Or(resource.File, &workspace.Path{})
	if path.Info != nil && path.Info.IsDir() {
		limited.Budget = min(env.Budget, maxMentionedFolder)
		listing, err := list(ctx, &limited, lsInput{Path: path.Abs, Limit: toEnd})
		return tool.Result{OK: true, Text: text.VisibleLine(path.Name) + "/\n" + listing.Text}, err
	}
	limited.Budget = min(env.Budget, maxMentionedFile)
	if path.Info != nil && resource.Selector == "" {
		typed, err = wholeFile(ctx, env, *path, typed)
		if err != nil {
			return tool.Result{}, err
		}
	}
	return readPages(ctx, &limited, typed)
}

// wholeFile returns the path that reads all of a file, with no line numbers.
func wholeFile(ctx context.Context, env *tool.Env, path workspace.Path, typed string) (string, error) {
	file, err := openFile(ctx, path, "")
	if err != nil {
		return "", err
	}
	defer file.close()
	switch {
	case formats.Of(file.whole(env)) != nil, file.isRecording(selector{}):
		return typed, nil
	case file.size > maxMentionedFile && file.image(selector{}) == nil:
		return "", fault.New(fault.TooLarge, "%s is too large: it has %s, and the limit is 1 MiB. Name a part, such as %[1]s:1-200.", path.Name, text.Size(file.size))
	}
	return typed + ":raw", nil
}

// readPages joins pages for as long as only their limit of lines ends them.
func readPages(ctx context.Context, env *tool.Env, address string) (tool.Result, error) {
	var out strings.Builder
	for {
		page, err := read(ctx, env, readInput{Path: address})
		if err != nil || len(page.Images) > 0 && !page.Data.Extracted {
			return tool.Result{OK: true, Text: page.Data.MediaType, Images: page.Images}, err
		}
		if out.Len() == 0 {
			out.WriteString(header(page.Data) + "\n")
		}
		body := strings.TrimPrefix(page.Text, header(page.Data)+"\n")
		lines := body[:strings.LastIndexByte(strings.TrimSuffix(body, "\n"), '\n')+1] // without the footer
		if !page.Data.Truncated || page.Data.Binary || strings.Count(lines, "\n") < maxLines || len(lines) >= env.Budget {
			return tool.Result{OK: true, Text: out.String() + body}, nil
		}
		out.WriteString(lines)
		address, env.Budget = page.Data.Next, env.Budget-len(lines)
	}
}
