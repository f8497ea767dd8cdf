package executor

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestAHeldCommandsTimeStandsStill(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c clock
		began := time.Now()
		ctx, cancel := c.withTimeout(t.Context(), 10*time.Second)
		defer cancel()
		time.Sleep(4 * time.Second)
		resume := c.pause()
		time.Sleep(time.Hour)
		resume()
		<-ctx.Done()
		if took := time.Since(began); took != time.Hour+10*time.Second || !errors.Is(ctx.Err(), context.DeadlineExceeded) {
			t.Errorf("ended after %s with %v", took, ctx.Err())
		}
	})
}
