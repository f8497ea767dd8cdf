package change_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/base/volume"
	"tend/internal/files/change"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

func TestADiffHoldsTheWholeChange(t *testing.T) {
	content := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "a\n", "b\n", "c\r\n", "\n", "d"}), 0, 30), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		shared := "first\nsecond\r\n" + content.Draw(t, "head") // mixed endings, which a diff must show
		middle, tail := content.Draw(t, "middle"), content.Draw(t, "tail")
		before := shared + content.Draw(t, "old") + middle + content.Draw(t, "old") + tail
		after := shared + content.Draw(t, "new") + middle + content.Draw(t, "new") + tail
		old := text.Lines(before)
		var got []string
		next := 0
		for _, hunk := range change.Compare([]byte(before), []byte(after), "").Hunks {
			if got, next = append(got, old[next:hunk.OldStart-1]...), hunk.OldStart-1; len(got) != hunk.NewStart-1 {
				t.Fatalf("a hunk says that it starts at new line %d, not %d", hunk.NewStart, len(got)+1)
			}
			for _, line := range hunk.Lines {
				whole := line.Text + map[bool]string{false: "\n"}[line.NoNewline]
				if line.Op != '+' {
					if next++; old[next-1] != whole {
						t.Fatalf("old line %d is shown as %q", next, whole)
					}
				}
				if line.Op != '-' {
					got = append(got, whole)
				}
			}
		}
		if rebuilt := strings.Join(append(got, old[next:]...), ""); rebuilt != after {
			t.Fatalf("the diff gives %q, want %q", rebuilt, after)
		}
	})
}

func TestDiffsShowWhatTheEyeWouldMiss(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for _, c := range []struct{ before, after, shown string }{
		{"a\r\nb\r\n", "a\r\nc\r\n", " a\n-b\n+c\n"},
		{"a\r\n", "a\n", "-a\r\n+a\n"},
		{"a", "a\n", "-a\n\\ No newline at end of file\n+a\n"},
		{"\xef\xbb\xbfa\n", "a\n", "(encoding utf-8-bom to utf-8)\n"},
		{"\x00", "\x00\x01", "(binary content, 1 B to 2 B)\n"},
		{long + "1" + long + "\n", long + "2" + long + "\n", "\n+…" + long[:200] + "2" + long[:200] + "…\n"},
	} {
		if got := change.Compare([]byte(c.before), []byte(c.after), "").String(); !strings.HasSuffix(got, c.shown) {
			t.Errorf("%.20q to %.20q is shown as %.500q, want %q", c.before, c.after, got, c.shown)
		}
	}
}

func TestWhatAFATDriveCannotHoldIsRefusedBeforehand(t *testing.T) {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	fat := func(string) volume.Info {
		return volume.Info{IgnoresCase: true, WindowsNames: true, Plain: true, MaxFile: 10, Free: 15}
	}
	file := func(size int) *change.Node { return change.NewFile(make([]byte, size), "") }
	for _, c := range []struct {
		names []string
		node  func() *change.Node
		want  fault.Code
	}{
		{[]string{"Take.wav", "take.WAV"}, func() *change.Node { return file(1) }, fault.Conflict},
		{[]string{"caf\u00e9", "cafe\u0301"}, func() *change.Node { return file(1) }, fault.Conflict},
		{[]string{"12:30.wav"}, func() *change.Node { return file(1) }, fault.Invalid},
		{[]string{"new/aux.wav"}, func() *change.Node { return file(1) }, fault.Invalid},
		{[]string{"mix./a"}, func() *change.Node { return file(1) }, fault.Invalid},
		{[]string{"huge"}, func() *change.Node { return file(11) }, fault.TooLarge},
		{[]string{"one", "two"}, func() *change.Node { return file(8) }, fault.Failed},
		{[]string{"link"}, func() *change.Node { return change.NewNode(change.State{Kind: change.Link}) }, fault.Unsupported},
	} {
		draft := change.NewDraft(filepath.Base)
		draft.Volume = fat
		var err error
		for _, name := range c.names {
			err = draft.Put(filepath.Join(root, name), c.node())
		}
		if err == nil {
			items, _ := draft.Items()
			layout := change.NewLayout(items)
			layout.Volume = fat
			err = layout.Check(filepath.Base)
		}
		if !fault.Is(err, c.want) {
			t.Errorf("%q: got %v, want %s", c.names, err, c.want)
		}
	}
}
