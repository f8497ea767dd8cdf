package acp

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	sdk "github.com/coder/acp-go-sdk"

	"tend/internal/base/text"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/files/workspace"
	"tend/internal/model"
	"tend/internal/store/session"
)

// maxNativeDiff bounds the whole files that one effect sends for the editor to compare.
const maxNativeDiff = 2 << 20

// shownEffect is an effect in the editor's terms.
type shownEffect struct {
	content   []sdk.ToolCallContent
	locations []sdk.ToolCallLocation
	changes   bool
}

// showEffect gives the editor each file's two texts. What its diff view would
// hide, such as a new name, mode or control character, goes as tend's own preview.
func showEffect(files *workspace.Workspace, effect policy.Effect) shownEffect {
	changes, ok := effect.(policy.FileChange)
	if !ok {
		return shownEffect{content: []sdk.ToolCallContent{plain("", effect.Detail())}}
	}
	items := map[string]change.Item{}
	for _, item := range changes.Items {
		if !item.Removed() {
			items[files.Name(item.To)] = item
		}
	}
	shown := shownEffect{changes: true}
	rest := changes.Preview
	room := maxNativeDiff
	rest.Diffs = nil
	for _, diff := range changes.Preview.Diffs {
		item, stays := items[diff.To]
		if stays {
			shown.locations = append(shown.locations, sdk.ToolCallLocation{Path: item.To, Line: firstChange(diff)})
		}
		if native, ok := nativeDiff(item, diff, &room); ok {
			shown.content = append(shown.content, native)
		} else {
			rest.Diffs = append(rest.Diffs, diff)
		}
	}
	if preview := rest.String(); preview != "" {
		shown.content = append(shown.content, plain("diff", preview))
	}
	return shown
}

// showObserved shows what a command changed. It sends no whole files, as only the preview has its secrets replaced.
func showObserved(preview change.Preview) []sdk.ToolCallContent {
	const most = 400
	var tally change.Tally
	tally.Add(preview)
	if tally.Empty() {
		return nil
	}
	count := tally.String() + "\n"
	return []sdk.ToolCallContent{plain("diff", count+text.Clip(preview.Folded(most), maxNativeDiff))}
}

func nativeDiff(item change.Item, diff change.FileDiff, room *int) (sdk.ToolCallContent, bool) {
	if item.After == nil || item.Moved || len(diff.Notes) > 0 || len(diff.Hunks) == 0 || text.Visible(diff.String()) != diff.String() {
		return sdk.ToolCallContent{}, false
	}
	var texts []string
	for _, state := range []*change.State{item.After, item.Before} {
		if state == nil {
			continue
		}
		if len(state.Data) > *room {
			return sdk.ToolCallContent{}, false
		}
		doc, err := text.Decode(state.Data, item.After.Encoding)
		if err != nil || !utf8.Valid(doc.Body) {
			return sdk.ToolCallContent{}, false
		}
		texts, *room = append(texts, string(doc.Body)), *room-len(state.Data)
	}
	return sdk.ToolDiffContent(item.To, texts[0], texts[1:]...), true
}

func firstChange(diff change.FileDiff) *int64 {
	if len(diff.Hunks) == 0 {
		return nil
	}
	hunk := diff.Hunks[0]
	context := slices.IndexFunc(hunk.Lines, func(line change.Line) bool { return line.Op != ' ' })
	return new(int64(max(hunk.NewStart+context, 1)))
}

// locate returns the file that a call's path argument names, so that the editor can follow along.
func locate(files *workspace.Workspace, arguments string) []sdk.ToolCallLocation {
	var named struct {
		Path   string `json:"path"`
		Offset int64  `json:"offset"`
	}
	_ = json.Unmarshal([]byte(arguments), &named) // what does not fit is left out
	for end := len(named.Path); end > 0; end = strings.LastIndexAny(named.Path[:end], ":#") {
		path, err := files.View().Resolve(named.Path[:end], workspace.Read)
		if err != nil || path.Info == nil {
			continue
		} else if !path.Info.Mode().IsRegular() {
			break
		}
		location := sdk.ToolCallLocation{Path: path.Abs}
		first, _, _ := strings.Cut(strings.TrimPrefix(named.Path[end:], ":"), "-")
		selected, _ := strconv.ParseInt(first, 10, 32) // 0 for any other selector
		if line := cmp.Or(named.Offset, selected); line > 0 {
			location.Line = &line
		}
		return []sdk.ToolCallLocation{location}
	}
	return nil
}

func plain(language, content string) sdk.ToolCallContent {
	return sdk.ToolContent(sdk.TextBlock(fenced(language, content)))
}

// fenced keeps text from being taken for Markdown, which editors render.
func fenced(language, content string) string {
	return session.Fenced(language, text.Visible(strings.TrimSuffix(content, "\n")))
}

func imageBlock(image model.Image) sdk.ContentBlock {
	return sdk.ImageBlock(base64.StdEncoding.EncodeToString(image.Data), image.MediaType)
}
