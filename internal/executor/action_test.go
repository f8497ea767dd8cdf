package executor

import (
	"context"
	"io"
	"testing"
	"testing/synctest"

	"tend/internal/base/fault"
	"tend/internal/executor/event"
	"tend/internal/tool"
)

func TestAnActionCannotHoldUpOrEndTend(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := &Executor{FrontEnd: FrontEnd{Emit: func(late event.Event) { t.Errorf("%v came after the call had ended", late) }}}
		released := make(chan struct{})
		defer close(released)
		for want, do := range map[fault.Code]func(context.Context, io.Writer) (tool.Result, error){
			fault.Failed: func(context.Context, io.Writer) (tool.Result, error) { panic("a bug") },
			fault.Timeout: func(_ context.Context, progress io.Writer) (tool.Result, error) {
				<-released
				_, err := io.WriteString(progress, "late")
				return tool.Result{Text: "late"}, err
			},
		} {
			if _, err := e.perform(t.Context(), &running{tool: &tool.Tool{}}, tool.Action{Do: do}); !fault.Is(err, want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
	})
}
