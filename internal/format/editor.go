package format

import "context"

// Editor is a format whose parts can be added, replaced and deleted. It only
// computes the file's new bytes.
type Editor interface {
	Format
	// Part returns the part that a selector names, which need not exist yet.
	Part(ctx context.Context, file File, selector string) (Part, error)
	// Rewrite returns the file with all the edits made at once.
	Rewrite(ctx context.Context, file File, edits []Edit) ([]byte, error)
}

// Part is what an edit replaces.
type Part struct {
	// Name is its selector, spelled as read spells it.
	Name    string
	Content []byte
	// Revision is "" if the part does not exist.
	Revision string
	// Members is how many parts it holds, if it is a folder.
	Members int
	// Becomes is the selector of a new part once it is there, if that differs from Name.
	Becomes string
}

// Edit gives a part new content, or deletes it.
type Edit struct {
	// Name is one that Part returned.
	Name    string
	Content []byte
	Delete  bool
}
