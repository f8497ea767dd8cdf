package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestFromGivesEveryErrorACode(t *testing.T) {
	refusal := &Error{Code: NotAllowed, Message: "no", Flag: "--allow-write"}
	for _, c := range []struct {
		err  error
		want Error
	}{
		{fmt.Errorf("a.txt: %w", refusal), Error{NotAllowed, "a.txt: no", "--allow-write"}},
		{fmt.Errorf("read: %w", context.Canceled), Error{Code: Failed, Message: "interrupted by the user"}},
		{context.DeadlineExceeded, Error{Code: Timeout, Message: "context deadline exceeded"}},
		{fs.ErrPermission, Error{Code: Failed, Message: "permission denied. Check the owner and the permissions."}},
		{errors.New("100% full"), Error{Code: Failed, Message: "100% full"}},
	} {
		if got := From(c.err); *got != c.want {
			t.Errorf("%v gives %#v, want %#v", c.err, *got, c.want)
		}
	}
}

func TestIsSeesThroughWrapping(t *testing.T) {
	err := fmt.Errorf("edit 2: %w", New(Stale, "changed"))
	if !Is(err, Stale) || Is(err, Failed) || Is(nil, Failed) {
		t.Errorf("%v must be stale and nothing else", err)
	}
}

func TestOnlyWhatTendChoseNotToDoIsARefusal(t *testing.T) {
	for code, want := range map[Code]bool{
		NotAllowed: true, NeedsApproval: true, Denied: true, OutsideRoot: true, Protected: true, Private: true,
		Stale: false, RevisionRequired: false, Unsupported: false, Failed: false,
	} {
		if code.IsRefusal() != want {
			t.Errorf("%s is a refusal: want %v", code, want)
		}
	}
}
