package change

import "io"

// Stream is the content of a new file that is made only as it is written, and
// so may be larger than memory: an entry out of an archive, or a new archive.
type Stream struct {
	Open func() (io.ReadCloser, error)
	// Order sorts the streams that are cheapest to read one after another.
	Order int
}

// Input is something that a file is made from, as a person would name it.
type Input struct {
	Name string
	// Archive is the start of Name, up to its colon, if the input is an entry of one.
	Archive string
	// Entry is its name inside the file, if the file is an archive. A folder's ends in /.
	Entry string
	Files int
	Size  int64
}

// NewStreamed returns a detached new file. The state's size may be an upper estimate.
func NewStreamed(state State, stream Stream, inputs ...Input) *Node {
	state.Kind = File
	state.Fresh = true
	state.Streamed = true
	state.Stream = &stream
	state.Inputs = inputs
	return NewNode(state)
}

// SetInputs says what an archive's new content was packed from.
func (n *Node) SetInputs(inputs []Input) { n.state.Inputs = inputs }

// addInputs shows a file as copies of what it is made from.
func (b *tableBuilder) addInputs(item Item) {
	for _, input := range item.After.Inputs {
		row := &Row{Action: Copy, From: input.Name, To: b.name(item.To), Files: input.Files, Size: input.Size, sourceArchive: input.Archive}
		if input.Entry != "" {
			row.archive = row.To + ":"
			row.To = row.archive + input.Entry
		}
		if old, ok := b.layout.Leaving(item.To); ok && old.Removed() {
			row.Warnings = []string{Replacing}
		}
		b.rows = append(b.rows, row)
	}
}

func (i Item) hasInputs() bool { return i.After != nil && len(i.After.Inputs) > 0 }
