package agent

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tend/internal/base/text"
)

func exists(path string) bool {
	name, _, _ := strings.Cut(path, ":")
	return slices.Contains([]string{"a.txt", "b.txt", "copy(1)", "icon@2x.png", "my notes", ".", "..", "2024", "[id].tsx", "src/", "报告", "报告.md"}, name) && !strings.HasSuffix(path, ":")
}

func TestWhatCountsAsAMention(t *testing.T) {
	for message, want := range map[string]string{
		`@click.option("--x", 1) @cache() @app.get(url)`: "",
		"@a.txt":                                       "a.txt",
		"(@a.txt), @gone.txt. **@b.txt**":              "a.txt|gone.txt|b.txt",
		"@a.txt,@b.txt and @a.txt's end":               "a.txt|b.txt|a.txt",
		"@a.txt:10-20,90-, @b.txt: yes":                "a.txt:10-20,90-|b.txt",
		"@copy(1), @icon@2x.png @[id].tsx":             "copy(1)|icon@2x.png|[id].tsx",
		`@"my notes":2. @“my notes” @my\ notes @'x y'`: "my notes:2|my notes|my notes|x y",
		"@. and @.. and @src/.":                        ".|..|src/",
		"看看@a.txt，好吗":                                  "a.txt",
		"请看@a.txt然后总结 @a.txtを要約 @b.txt를":               "a.txt|a.txt|b.txt",
		"@a.txt和@b.txt比较 @a.txt和b.txt":                 "a.txt|b.txt|a.txt",
		"@报告.md的内容 @报告里有什么 @src/里":                     "报告.md|报告|src/",
		"@a.txt:1-5然后 @a.txt:sheet=销售":                 "a.txt:1-5|a.txt:sheet=销售",
		"@gone.txt然后 @src/新.txt @报告二.md":               "gone.txt|src/新.txt|报告二.md",
		"@2024 @2025 @10:30":                           "2024",
		"a ` b @a.txt":                                 "a.txt",
		"``a ` @b.txt`` @a.txt":                        "a.txt",
		"```\n@a.txt":                                  "",
		"`@a.txt` me@a.txt josé@a.txt react@18":        "",
		"@1.2.3.4 @1.2.3.4:80/x @::1 @fe80::1":         "",
		"https://x.org/@a.txt https://x.org/?q,@a.txt": "",
		`@https://x.org @me@x.org @ @@ -1 @{u} @"open`: "",
	} {
		var got []string
		for _, token := range findTokens(message, nil, exists) {
			got = append(got, token.path)
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q mentions %q, want %q", message, got, want)
		}
	}
}

func TestPastedTextHasNoMentionAndOpensNoCode(t *testing.T) {
	got := findTokens("@a.txt ` @b.txt `", []text.Span{{End: 8}}, exists)
	if want := []token{{text.Span{Start: 9, End: 15}, "b.txt"}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTokensLieInOrderWithinAnyMessage(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"@", "@", "a.txt", " ", `"`, "“", "”", "`", ":", ",", ".", `\`, "é", "\xff", "\n", "1"})
	rapid.Check(t, func(t *rapid.T) {
		message, end := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""), 0
		for _, token := range findTokens(message, nil, exists) {
			if token.Start < end || token.End > len(message) || message[token.Start] != '@' || token.path == "" {
				t.Fatalf("%q has the token %v", message, token)
			}
			end = token.End
		}
	})
}
