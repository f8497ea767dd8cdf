package share

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

// greetWithin is how long each side waits for the other's first frame.
const greetWithin = 10 * time.Second

// Guest is a connection to a host.
type Guest struct {
	Hello  Frame
	conn   net.Conn
	frames frameReader
}

// Dial connects and reads the host's hello. The host is not told of a guest before [Guest.Watch].
func Dial(ctx context.Context, path string) (*Guest, error) {
	conn, err := dial(ctx, path)
	if err != nil {
		return nil, err
	}
	g := &Guest{conn: conn, frames: readFrames(conn)}
	greeting, cancel := context.WithTimeout(ctx, greetWithin)
	defer cancel()
	defer context.AfterFunc(greeting, g.Close)()
	g.Hello, err = g.frames.next()
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case err == nil && g.Hello.Kind == Bye:
		err = fault.New(fault.Unavailable, "%s", g.Hello.Text)
	case err != nil || g.Hello.Kind != Hello:
		err = fault.New(fault.Unavailable, "no shared conversation answered at %s. Check that the host still shares it and, over SSH, that the forwarding names its socket.", path)
	case g.Hello.Version != version:
		err = fault.New(fault.Unsupported, "the host shares in version %d of the format, and this tend knows version %d. Update the older tend.", g.Hello.Version, version)
	default:
		return g, nil
	}
	g.Close()
	return nil, err
}

// Close leaves the conversation.
func (g *Guest) Close() { _ = g.conn.Close() }

// Terminal is where a guest sits.
type Terminal struct {
	In       io.Reader
	Out, Err io.Writer
	// Typing is set if In is a person's, who leaves by ending it.
	Typing bool
	// JSON prints each frame in place of its text.
	JSON bool
}

// Watch shows the conversation and sends each line of the input, until the host or the guest leaves.
func (g *Guest) Watch(ctx context.Context, name string, t Terminal) error {
	staying, leave := context.WithCancel(ctx)
	defer leave()
	context.AfterFunc(staying, g.Close)
	_, _ = g.conn.Write(Frame{Kind: Join, Version: version, Name: name}.encode()) // reading shows a lost connection
	go func() {
		if quit := g.sendLines(t); quit || t.Typing {
			leave()
		}
	}()
	screen := screen{out: t.Out}
	defer screen.endLine()
	for frame, err := g.Hello, error(nil); ; frame, err = g.frames.next() {
		switch {
		case staying.Err() != nil:
			return ctx.Err()
		case err != nil:
			return fault.New(fault.Failed, "the connection to the host was lost. Join again, if the conversation is still shared.")
		case t.JSON:
			err = json.NewEncoder(t.Out).Encode(frame)
		default:
			screen.show(frame)
		}
		if err != nil || frame.Kind == Bye {
			return err
		}
	}
}

// sendLines reports whether the guest asked to leave.
func (g *Guest) sendLines(t Terminal) (quit bool) {
	for lines := bufio.NewReader(t.In); ; {
		line, err := lines.ReadString('\n')
		line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
		switch {
		case line == "/quit" || line == "/exit":
			return true
		case len(text.Visible(line)) > maxText:
			fmt.Fprintf(t.Err, "Not sent: a message may have up to %s.\n", text.Size(maxText))
		case line != "":
			_, _ = g.conn.Write(Frame{Kind: Message, Text: line}.encode()) // reading shows a lost connection
		}
		if err != nil {
			return false
		}
	}
}

// screen prints frames as plain lines.
type screen struct {
	out io.Writer
	// open is the kind of text whose last line has no ending yet.
	open Kind
}

func (s *screen) show(f Frame) {
	switch f.Kind {
	case Hello:
		s.lines("", fmt.Sprintf("Joined the conversation in %s, with %s. %s Ctrl+C leaves.", f.Project, f.Model, describeAccess(f.MaySend)))
	case Text:
		s.stream(Text, "", f.Text)
	case Output:
		s.stream(Output, "  | ", f.Text)
	case Message:
		s.endLine()
		fmt.Fprintln(s.out)
		s.lines(cmp.Or(guestLabel(f.Name), "host")+"> ", f.Text)
	case Call:
		s.lines("* ", f.Text)
	case Result:
		s.lines("  ", f.Text)
	case Question:
		s.lines("? ", f.Text+"\nWaiting for the host's answer.")
	case Notice, Bye:
		s.lines("- ", f.Text)
	case Idle:
		s.endLine()
	default:
	}
}

func guestLabel(name string) string {
	if name == "" {
		return ""
	}
	return name + " (guest)"
}

func describeAccess(maySend bool) string {
	if maySend {
		return "Guests may send messages."
	}
	return "Guests can only watch."
}

func (s *screen) lines(prefix, content string) {
	s.endLine()
	s.stream(Notice, prefix, content)
	s.endLine()
}

func (s *screen) stream(kind Kind, prefix, content string) {
	if s.open != kind {
		s.endLine()
	}
	var shown strings.Builder
	for line := range strings.Lines(content) {
		if s.open == "" {
			shown.WriteString(prefix)
		}
		shown.WriteString(line)
		if strings.HasSuffix(line, "\n") {
			s.open = ""
		} else {
			s.open = kind
		}
	}
	fmt.Fprint(s.out, shown.String())
}

func (s *screen) endLine() {
	if s.open != "" {
		s.open = ""
		fmt.Fprintln(s.out)
	}
}
