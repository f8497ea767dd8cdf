package screen

import (
	"context"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// namedKeys are pairs of a name and what xterm sends for it.
const namedKeys = "enter=\r,return=\r,tab=\t,shift+tab=\x1b[Z,escape=\x1b,esc=\x1b,space= ,backspace=\x7f," +
	"up=\x1b[A,down=\x1b[B,right=\x1b[C,left=\x1b[D,home=\x1b[H,end=\x1b[F,insert=\x1b[2~,delete=\x1b[3~,pageup=\x1b[5~,pagedown=\x1b[6~," +
	"f1=\x1bOP,f2=\x1bOQ,f3=\x1bOR,f4=\x1bOS,f5=\x1b[15~,f6=\x1b[17~,f7=\x1b[18~,f8=\x1b[19~,f9=\x1b[20~,f10=\x1b[21~,f11=\x1b[23~,f12=\x1b[24~"

// encode returns what a key sends, or "" if there is no such key.
func encode(key string) string {
	if utf8.RuneCountInString(key) == 1 {
		return key
	}
	name := strings.ToLower(key)
	if i := strings.IndexByte(name, '-'); i > 0 && i < len(name)-1 && !strings.Contains(name[:i], "+") {
		name = name[:i] + "+" + name[i+1:]
	}
	if strings.HasPrefix(name, "alt+") && len(name) == len(key) {
		if rest := encode(key[len("alt+"):]); rest != "" {
			return "\x1b" + rest
		}
	}
	if letter, ok := strings.CutPrefix(name, "ctrl+"); ok && len(letter) == 1 && letter[0] >= '@' && letter[0] <= 'z' {
		return string(rune(letter[0] & 0x1f))
	}
	for pair := range strings.SplitSeq(namedKeys, ",") {
		if known, code, _ := strings.Cut(pair, "="); known == name {
			return code
		}
	}
	return ""
}

// CheckKey returns why a key cannot be pressed, or nil.
func CheckKey(key string) error {
	if encode(key) != "" {
		return nil
	}
	return fault.New(fault.Invalid, "there is no key %q. Use one character, enter, tab, shift+tab, escape, space, backspace, up, down, left, right, "+
		"home, end, insert, delete, pageup, pagedown, f1 to f12, ctrl+LETTER or alt+KEY. Words go in text.", text.Clip(key, 40))
}

func strokes(typed string, keys []string) []string {
	all := []string{strings.NewReplacer("\r\n", "\r", "\n", "\r").Replace(typed)}
	for _, key := range keys {
		all = append(all, encode(key))
	}
	return all
}

// Lines returns the lines that typing this would give a shell, the first with
// what was typed before it. Of editing, it knows only rubbing out and giving up.
func (s *Screen) Lines(typed string, keys []string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	lines, line := []string{}, []rune(s.line)
	for _, r := range strings.Join(strokes(typed, keys), "") {
		switch r {
		case '\r', '\n':
			lines, line = append(lines, string(line)), nil
		case '\x7f', '\b':
			line = line[:max(0, len(line)-1)]
		case 'c' & 0x1f, 'u' & 0x1f:
			line = nil
		default:
			line = append(line, r)
		}
	}
	return append(lines, string(line))
}

// Type sends text, then presses keys.
func (s *Screen) Type(ctx context.Context, typed string, keys []string) error {
	// An escape that something follows at once is read as the start of another key.
	const afterEscape = 100 * time.Millisecond
	lines := s.Lines(typed, keys)
	s.mu.Lock()
	s.line = lines[len(lines)-1]
	application := s.applicationKeys
	s.mu.Unlock()
	done := make(chan error, 1)
	go func() {
		defer close(done)
		for _, stroke := range strokes(typed, keys) {
			if application && len(stroke) == 3 && strings.HasPrefix(stroke, "\x1b[") && strings.Contains("ABCDHF", stroke[2:]) {
				stroke = "\x1bO" + stroke[2:]
			}
			if _, err := io.WriteString(s.keyboard, stroke); err != nil || ctx.Err() != nil {
				done <- err
				return
			}
			if stroke == "\x1b" {
				time.Sleep(afterEscape)
			}
		}
	}()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
