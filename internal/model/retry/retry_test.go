package retry_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/chat"
	"tend/internal/model/endpoint"
	"tend/internal/model/retry"
	"tend/internal/model/wire"
	"tend/internal/testutil/modeltest"
)

func start(t *testing.T, steps ...modeltest.Step) (*modeltest.Server, model.Provider) {
	t.Helper()
	server := modeltest.Start(steps...)
	t.Cleanup(server.Close)
	address, err := endpoint.ParseURL(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	policy := retry.Policy{Attempts: 4, FirstWait: time.Millisecond, LongestWait: time.Minute}
	return server, policy.Wrap(chat.New(wire.Config{Endpoint: endpoint.Endpoint{URL: address}}, chat.Dialect{}))
}

func TestRetriesWithGrowingWaitsAndSaysSo(t *testing.T) {
	_, provider := start(t, modeltest.Status(429), modeltest.Failure(503, "", ""),
		modeltest.Raw(modeltest.Chunk(`{"content":"Half"}`, "")), modeltest.Text("Whole."))
	var retries []model.Retry
	response, err := provider.Stream(t.Context(), model.Request{}, func(d model.Delta) {
		if d.Retry != nil {
			retries = append(retries, *d.Retry)
		}
	})
	if err != nil || response.Message.Text != "Whole." || len(retries) != 3 {
		t.Fatalf("got %q, %v, after %v", response.Message.Text, err, retries)
	}
	if retries[0].Wait != 0 || retries[1].Wait == 0 || retries[2].Wait <= retries[1].Wait || !strings.Contains(retries[1].Reason, "503") {
		t.Errorf("retries %v", retries)
	}
}

func TestGivesUp(t *testing.T) {
	nextWeek := time.Now().Add(7 * 24 * time.Hour).UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT")
	for name, test := range map[string]struct {
		step     modeltest.Step
		requests int
		says     string
	}{
		"on a wrong key":        {modeltest.Status(401), 1, "No key was sent"},
		"on a far-off wait":     {modeltest.Failure(429, "3600", ""), 1, "1h0m0s"},
		"on an absurd wait":     {modeltest.Failure(429, "1e300", ""), 1, "try again then"},
		"on a far-off date":     {modeltest.Failure(503, nextWeek, ""), 1, "try again then"},
		"after enough attempts": {modeltest.Status(500), 4, "scripted. That was attempt 4"},
	} {
		t.Run(name, func(t *testing.T) {
			server, provider := start(t, test.step, test.step, test.step, test.step)
			_, err := provider.Stream(t.Context(), model.Request{}, func(model.Delta) {})
			if !errors.As(err, new(*fault.Error)) || !strings.Contains(err.Error(), test.says) || len(server.Requests()) != test.requests {
				t.Errorf("%v after %d requests", err, len(server.Requests()))
			}
		})
	}
}

func TestWaitCanBeCancelled(t *testing.T) {
	server, provider := start(t, modeltest.Failure(429, "60", ""))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := provider.Stream(ctx, model.Request{}, func(model.Delta) { cancel() }); !errors.Is(err, context.Canceled) || len(server.Requests()) != 1 {
		t.Errorf("%v after %d requests", err, len(server.Requests()))
	}
}
