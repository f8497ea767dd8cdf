package wire

import (
	"context"
	"fmt"
	"io"
	"time"

	"tend/internal/model/retry"
)

// watchdog ends a request whose server has gone silent. A nil one never does.
type watchdog struct {
	timer *time.Timer
	limit time.Duration
}

func (p *Provider) watch(hangUp context.CancelCauseFunc) *watchdog {
	limit := p.config.IdleTimeout
	if limit == 0 {
		return nil
	}
	w := &watchdog{limit: limit, timer: time.AfterFunc(limit, func() {
		hangUp(&retry.Transient{Reason: fmt.Sprintf("%s sent nothing for %s (the setting idle_timeout)", p.server, limit)})
	})}
	if p.config.SlowToBegin {
		w.stop()
	}
	return w
}

func (w *watchdog) stop() {
	if w != nil {
		w.timer.Stop()
	}
}

// watched is a body whose every byte puts the watchdog off.
type watched struct {
	io.Reader
	by *watchdog
}

func (w watched) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	if n > 0 && w.by != nil {
		w.by.timer.Reset(w.by.limit)
	}
	return n, err
}
