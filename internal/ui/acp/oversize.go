package acp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"sync"

	"tend/internal/base/fault"
	"tend/internal/base/text"
)

const (
	// maxMessage is the size at which the SDK would end the connection, and every conversation with it.
	maxMessage = 10<<20 - 1
	// maxRefused is the size of the largest message that is still read to be refused.
	maxRefused = 256 << 20
)

// relay passes messages on, and answers those that are too large itself.
func relay(in io.Reader, onward, answers io.Writer) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxRefused)
	for lines.Scan() {
		line := bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF"))
		var err error
		if len(line) < maxMessage {
			_, err = onward.Write(slices.Concat(line, []byte("\n")))
		} else {
			err = refuse(line, answers)
		}
		if err != nil {
			return err
		}
	}
	return lines.Err()
}

func refuse(line []byte, answers io.Writer) error {
	var answer struct {
		Version string          `json:"jsonrpc"`
		ID      json.RawMessage `json:"id"`
		Error   any             `json:"error"`
	}
	_ = json.Unmarshal(line, &answer) // without an id, the answer's is null
	answer.Version = "2.0"
	answer.Error = failure(fault.New(fault.TooLarge, "the message has %s, and the limit is 10 MiB. Attach less, or name the file with @.", text.Size(int64(len(line)))))
	return json.NewEncoder(answers).Encode(answer)
}

// serialWriter keeps those answers out of the middle of the SDK's.
type serialWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *serialWriter) Write(message []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(message)
}
