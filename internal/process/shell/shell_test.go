package shell

import (
	"slices"
	"strings"
	"testing"
)

func TestParseFindsEveryProgram(t *testing.T) {
	for _, c := range []struct {
		source, programs string
		opaque           bool
	}{
		{"ls -l | wc && /bin/pwd", "ls wc pwd", false},
		{"echo 'a; rm b'", "echo", false},
		{"timeout 5 env A=1 make", "timeout env make", false},
		{"sh -c 'cd x; rm y'", "sh cd rm", false},
		{"echo $(date)", "date echo", true},
		{"cat a > b", "cat", true},
		{"$tool run", "", false},
		{"echo 'unclosed", "", true},
	} {
		script := Parse(c.source)
		var got []string
		for _, command := range script.Commands {
			got = append(got, command.Program())
		}
		want := strings.Split(c.programs, " ")
		slices.Sort(got)
		slices.Sort(want)
		if !slices.Equal(got, want) || script.Opaque != c.opaque {
			t.Errorf("%s starts %q, opaque %v; want %q, %v", c.source, got, script.Opaque, want, c.opaque)
		}
	}
}

func TestAPhraseAllowsStrictlyAndForbidsWidely(t *testing.T) {
	for _, c := range []struct {
		phrase, command string
		starts          bool
		describes       Match
	}{
		{"git push", "git push origin", true, Yes},
		{"git push", "git pull", false, No},
		{"git push", "A=1 git push", false, Yes},
		{"git push", "git $verb", false, Maybe},
		{"rm -rf", "/bin/rm x -f -r", false, Yes},
		{"rm -rf", "rm -f x", false, No},
	} {
		phrase, ok := ParsePhrase(c.phrase)
		if !ok {
			t.Fatalf("%q is no phrase", c.phrase)
		}
		command := Parse(c.command).Commands[0]
		if phrase.Starts(command) != c.starts || phrase.Describes(command) != c.describes {
			t.Errorf("%+v: got %v and %v", c, phrase.Starts(command), phrase.Describes(command))
		}
	}
}

func TestQuotedTextIsOneLiteralWord(t *testing.T) {
	for _, text := range []string{"", "a b", "it's", "$HOME `id`", "*.go", "a\nb", `back\slash`, "x;y"} {
		words := Parse("echo " + Quote(text)).Commands[0].Words
		if len(words) != 2 || words[1] != (Word{Text: text, Kind: Literal}) {
			t.Errorf("%q comes back as %+v", text, words)
		}
	}
}
