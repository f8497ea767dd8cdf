package change

import (
	"fmt"
	"testing"
)

func TestALargeBatchIsCondensedByDestination(t *testing.T) {
	rows := []Row{{Action: MakeFolder, To: "Photos/"}, {Action: MakeFolder, To: "Empty/"}, {Action: Delete, From: "old.txt", Files: 1}}
	for n := range 3000 {
		rows = append(rows, Row{Action: Move, From: fmt.Sprintf("in/%d.jpg", n), To: fmt.Sprintf("Photos/%d/%d.jpg", n%2, n), Files: 1})
	}
	whole := Preview{Table: Table{Rows: rows}}
	brief, condensed := whole.Condensed()
	want := "mkdir  Empty/\ndelete old.txt (0 B)\n" +
		"move   in/… -> Photos/0/ (1500 files, 0 B)\nmove   in/… -> Photos/1/ (1500 files, 0 B)\n" +
		"total: " + whole.Table.Summary() + "\n"
	if !condensed || brief.String() != want {
		t.Errorf("got\n%.600s\nwant\n%s", brief, want)
	}
}
