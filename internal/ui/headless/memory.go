package headless

import (
	"strings"

	"tend/internal/store/memory"
)

// ListNotes prints notes in full.
func ListNotes(streams Streams, notes []memory.Note) {
	if streams.JSON {
		streams.PrintJSON(notes)
		return
	}
	if len(notes) == 0 {
		streams.Say("No notes were found.")
	}
	var out strings.Builder
	for _, note := range notes {
		out.WriteString(note.String())
	}
	streams.Print(out.String())
}

// ShowDeletedNotes prints the notes that were deleted in full, as there is no other way back to them.
func ShowDeletedNotes(streams Streams, notes []memory.Note) {
	if streams.JSON {
		streams.PrintJSON(notes)
		return
	}
	for _, note := range notes {
		streams.Print("deleted " + note.String())
	}
}
