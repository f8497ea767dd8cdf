package headless

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"tend/internal/base/text"
	"tend/internal/executor/event"
	"tend/internal/executor/policy"
)

// Prompter reads a person's lines and puts questions to them.
type Prompter struct {
	Streams
	reader *bufio.Reader
	// arriving delivers the line that is being waited for, if any.
	arriving chan line
	// early are lines that were typed before a question appeared. They are
	// kept for the conversation, and never answer it.
	early []line
	// talking is set in a conversation, where the person types ahead.
	talking bool
	// hold keeps progress lines out of an open question.
	hold sync.Locker
}

type line struct {
	text string
	err  error
}

// NewPrompter reads from the streams' input, and only when a line is needed.
func NewPrompter(streams Streams, hold sync.Locker) *Prompter {
	// With standard error redirected, a question would wait where nobody sees it.
	if terminal, ok := streams.In.(io.Writer); ok && streams.InTerminal && !streams.ErrTerminal {
		streams.Err = io.MultiWriter(streams.Err, terminal)
	}
	return &Prompter{Streams: streams, reader: bufio.NewReader(streams.In), hold: hold}
}

func (p *Prompter) read(ctx context.Context) (string, error) {
	if p.arriving == nil {
		arriving := make(chan line, 1)
		p.arriving = arriving
		go func() {
			typed, err := p.reader.ReadString('\n')
			if typed != "" {
				err = nil
			}
			arriving <- line{text.Content(typed), err}
		}()
	}
	select {
	case got := <-p.arriving:
		p.arriving = nil
		return got.text, got.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// Message returns the person's next line.
func (p *Prompter) Message(ctx context.Context) (string, error) {
	if len(p.early) == 0 {
		return p.read(ctx)
	}
	first := p.early[0]
	p.early = p.early[1:]
	return first.text, first.err
}

func (p *Prompter) setAsideEarlyLines(ctx context.Context) {
	const buffered = 20 * time.Millisecond
	for {
		brief, cancel := context.WithTimeout(ctx, buffered)
		typed, err := p.read(brief)
		cancel()
		if err != nil {
			return
		}
		p.early = append(p.early, line{text: typed})
	}
}

// tableKey shows all the rows of a batch that was summed up.
const tableKey = "t"

// Approve implements [policy.Approver].
func (p *Prompter) Approve(ctx context.Context, question policy.Question) (policy.Answer, error) {
	p.hold.Lock()
	defer p.hold.Unlock()
	if p.talking {
		p.setAsideEarlyLines(ctx)
	}
	files, _ := question.Effect.(policy.FileChange)
	brief, condensed := files.Preview.Condensed()
	if condensed {
		p.Say("\n%sThis is by destination. Type %s to see every file.", brief.String(), tableKey)
	} else {
		p.Say("\n%s", question.Effect.Detail())
	}
	if question.Why != "" {
		p.Say("%s", question.Why)
	}
	if command, isCommand := question.Effect.(policy.Command); isCommand && command.About == "" {
		p.Say("%s", event.Labelled(question.Agent, "Run this command?"))
	} else {
		p.Say("%s", event.Labelled(question.Agent, "Go ahead and "+question.Effect.Summary()+"?"))
	}
	keys := make([]string, len(question.Choices))
	for i, choice := range question.Choices {
		keys[i] = string(choice.Key)
		if choice.Key == policy.No {
			choice.Label += " (a reason may follow the letter)"
		}
		p.Say("  %s  %s", choice.Key, choice.Label)
	}
	for {
		_, _ = io.WriteString(p.Err, strings.Join(keys, "/")+"> ")
		typed, err := p.read(ctx)
		if errors.Is(err, io.EOF) {
			p.Say("")
			return policy.Answer{Key: policy.No}, nil
		} else if err != nil {
			p.Say("")
			return policy.Answer{}, err
		}
		if condensed && strings.TrimSpace(typed) == tableKey {
			p.Say("%s", question.Effect.Detail())
			continue
		}
		if answer, ok := parseAnswer(typed); ok && slices.Contains(keys, string(answer.Key)) {
			return answer, nil
		}
		p.Say("Type one of the letters, then Enter.")
	}
}

// parseAnswer takes a lasting grant only as a bare letter, so that a sentence
// which happens to start with "a" allows nothing.
func parseAnswer(typed string) (policy.Answer, bool) {
	word, rest, _ := strings.Cut(strings.TrimSpace(typed), " ")
	word = strings.ToLower(strings.TrimRight(word, ",:."))
	switch word {
	case "n", "no", "\x1b":
		return policy.Answer{Key: policy.No, Reason: strings.TrimSpace(rest)}, true
	case "y", "yes":
		return policy.Answer{Key: policy.Once}, rest == "" || word == "y"
	default:
		return policy.Answer{Key: policy.Key(word)}, rest == ""
	}
}

// Confirm asks a yes-or-no question about tend itself, such as a download.
func (p *Prompter) Confirm(ctx context.Context, question string) bool {
	_, _ = io.WriteString(p.Err, text.Visible(question)+" [y/N] ")
	typed, err := p.read(ctx)
	answer, ok := parseAnswer(typed)
	return err == nil && ok && answer.Key == policy.Once
}
