package connect

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"tend/internal/model"
	"tend/internal/model/endpoint"
)

// ollamaWindow finds the window that Ollama gave a model, which it tells only once that is loaded.
// Its compatible API takes no window, and drops what does not fit without a word.
type ollamaWindow struct {
	model.Provider
	server endpoint.Endpoint
	info   model.Info
	// granted is zero until Ollama has told it.
	granted atomic.Int64
}

func (o *ollamaWindow) Stream(ctx context.Context, request model.Request, onDelta func(model.Delta)) (model.Response, error) {
	const (
		smallWindow = 8192
		remedy      = "Restart it with a larger one: OLLAMA_CONTEXT_LENGTH=32768 ollama serve"
	)
	response, err := o.Provider.Stream(ctx, request, onDelta)
	if err != nil {
		return response, err
	}
	learnt := false
	if o.granted.Load() == 0 {
		learnt = o.granted.CompareAndSwap(0, int64(o.ask(ctx)))
	}
	granted := int(o.granted.Load())
	if granted == 0 {
		return response, nil
	}
	response.Window = min(granted, cmp.Or(o.info.Window, granted))
	switch sent := roughTokens(request); {
	case response.Notice != "":
	case sent > granted && response.Usage.Input < sent:
		response.Notice = fmt.Sprintf("Ollama was sent about %d tokens, so it seems to have cut the conversation to its window of %d. %s", sent, granted, remedy)
	case learnt && (granted < smallWindow || granted < o.info.Window):
		response.Notice = fmt.Sprintf("Ollama gives %s a window of only %d tokens, so the conversation is compacted to fit. %s", o.info.Model, granted, remedy)
	}
	return response, nil
}

func (o *ollamaWindow) ask(ctx context.Context) int {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	running := runningInOllama(ctx, o.server)
	at := slices.IndexFunc(running, func(m loadedModel) bool { return m.Name == o.info.Model || m.Name == o.info.Model+":latest" })
	if at < 0 {
		return 0
	}
	return running[at].Context
}

func roughTokens(request model.Request) int {
	const bytesPerToken = 4
	size := len(request.System)
	for _, tool := range request.AllTools() {
		size += len(tool.Description) + len(tool.Schema)
	}
	for _, message := range request.Messages {
		size += len(message.Text)
		for _, call := range message.Calls {
			size += len(call.Arguments)
		}
	}
	return size / bytesPerToken
}
