package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxMessage leaves room for the largest file that can be written, in JSON.
	maxMessage = 256 << 20
	// lastAnswersWithin is how long calls may go on once the input has ended.
	lastAnswersWithin = 2 * time.Second
)

// lines is the stdio transport. The SDK's own ends the connection, and with it
// every known revision, at one bad line, and drops the answers that are due
// when the input ends, as it does in a shell's pipe.
type lines struct {
	in       *bufio.Scanner
	incoming chan jsonrpc.Message
	// err is set before incoming is closed.
	err     error
	closed  chan struct{}
	closing sync.Once
	// unanswered has, for each request, a channel that its answer closes.
	unanswered sync.Map

	writing sync.Mutex
	out     io.Writer
}

func newLines(in io.Reader, out io.Writer) *lines {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(make([]byte, 64<<10), maxMessage)
	return &lines{in: scanner, out: out, incoming: make(chan jsonrpc.Message), closed: make(chan struct{})}
}

func (l *lines) Connect(context.Context) (sdk.Connection, error) {
	go l.receive()
	return l, nil
}

func (l *lines) receive() {
	defer close(l.incoming)
	for l.in.Scan() {
		line := bytes.TrimSpace(bytes.TrimPrefix(l.in.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		message, err := jsonrpc.DecodeMessage(bytes.Clone(line))
		if err != nil {
			_ = l.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":null,"error":{"code":%d,"message":"a line must be one JSON-RPC 2.0 message"}}`, jsonrpc.CodeParseError))
			continue
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			l.unanswered.LoadOrStore(request.ID, make(chan struct{}))
		}
		select {
		case l.incoming <- message:
		case <-l.closed:
			return
		}
	}
	if err := l.in.Err(); err != nil {
		l.err = fmt.Errorf("the client's message could not be read, or is longer than 256 MiB: %w", err)
	}
	l.awaitAnswers()
}

func (l *lines) awaitAnswers() {
	limit := time.After(lastAnswersWithin)
	for _, answered := range l.unanswered.Range {
		select {
		case <-answered.(chan struct{}):
		case <-limit:
			return
		}
	}
}

func (l *lines) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-l.incoming:
		if !ok {
			return nil, cmp.Or(l.err, io.EOF)
		}
		return message, nil
	case <-l.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer l.settle(response.ID)
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return l.send(line)
}

func (l *lines) settle(id jsonrpc.ID) {
	if answered, ok := l.unanswered.LoadAndDelete(id); ok {
		close(answered.(chan struct{}))
	}
}

func (l *lines) send(line []byte) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err := l.out.Write(append(line, '\n'))
	return err
}

func (l *lines) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (l *lines) SessionID() string { return "" }
