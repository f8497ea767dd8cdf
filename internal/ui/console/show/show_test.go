package show

import (
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"

	"tend/internal/executor/event"
	"tend/internal/executor/policy"
	"tend/internal/files/change"
	"tend/internal/model"
	"tend/internal/tool"
	"tend/internal/ui/console/look"
)

func TestOnlyChangedWordsAreMarked(t *testing.T) {
	hunk := change.Hunk{OldStart: 9, NewStart: 9, Lines: []change.Line{{Op: '-', Text: "keep old keep"}, {Op: '+', Text: "keep new keep"}}}
	painted := look.Theme{Profile: colorprofile.ASCII}.Paint(Preview(change.Preview{Diffs: []change.FileDiff{{From: "a", To: "a", Hunks: []change.Hunk{hunk}}}}, 60)...)
	if !strings.Contains(painted, "keep \x1b[7mold\x1b[m keep") || !strings.Contains(painted, "keep \x1b[7mnew\x1b[m keep") {
		t.Errorf("%q", painted)
	}
}

func TestNoEffectLosesText(t *testing.T) {
	long := strings.Repeat("a/long/name ", 20) + "end"
	for _, effect := range []policy.Effect{
		policy.Command{Invocation: tool.Invocation{Script: long}},
		policy.Command{Invocation: tool.Invocation{Kind: tool.Code, Script: long}},
		policy.Command{Invocation: tool.Invocation{Script: "make", Body: long}},
		policy.Action{Proposed: tool.Action{Detail: long}},
		policy.ToolUse{Arguments: long},
		policy.FileChange{Preview: change.Preview{Table: change.Table{Rows: []change.Row{{Action: change.Copy, From: long, To: "b"}}}}},
	} {
		lines := Effect(effect, 59)
		squeeze := strings.NewReplacer(" ", "", "↪", "").Replace
		if !strings.Contains(squeeze(look.Join(lines...).String()), squeeze(long)) || slices.ContainsFunc(lines, func(l look.Line) bool { return l.Width() > 59 }) {
			t.Errorf("%T is shown as\n%s", effect, look.Theme{}.Paint(lines...))
		}
	}
}

func TestDraftFollowsArgumentsInAnyPieces(t *testing.T) {
	const arguments = `{"path":"é.txt","content":"a \"b\" \\n \u00e9\nsecond\nthi`
	for _, size := range []int{1, 5, len(arguments)} {
		var draft Draft
		for piece := range slices.Chunk([]byte(arguments), size) {
			draft.Write(model.CallDelta{Name: "write", Arguments: string(piece)})
		}
		if got := (look.Theme{}).Paint(draft.Lines(nil, 60)...); got != " write é.txt · 3 lines so far\n  │ a \"b\" \\n é\n  │ second\n  │ thi" {
			t.Errorf("in pieces of %d:\n%s", size, got)
		}
	}
}

func TestACommandsFilesAreListedOnce(t *testing.T) {
	table := change.Table{Rows: []change.Row{{Action: change.Copy, From: "a", To: "made"}}}
	result := tool.Result{OK: true, Text: "[files: create made]\n[exit 0]", Data: tool.CommandData{Exit: new(0)}, Change: &change.Preview{Table: table}}
	if got := (look.Theme{}).Paint(Finished(event.ToolResult{Result: result}, true, 60)...); strings.Count(got, "made") != 1 {
		t.Error(got)
	}
}
