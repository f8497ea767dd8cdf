package conformance

import (
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"tend/internal/testutil/modeltest"
)

func decodeMessages(t *testing.T, request []byte) any {
	t.Helper()
	var params anthropic.MessageNewParams
	decode(t, request, &params)
	return params
}

func askMessages(t *testing.T, baseURL string) modeltest.Answer {
	t.Helper()
	// A service, unlike a client, takes no credentials from the environment.
	service := anthropic.NewMessageService(option.WithBaseURL(baseURL), option.WithAPIKey(key), option.WithMaxRetries(0))
	stream := service.NewStreaming(t.Context(), anthropic.MessageNewParams{
		Model:     modeltest.Model,
		MaxTokens: 100,
		Messages:  []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("hello"))},
	})
	defer stream.Close()
	var message anthropic.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			t.Fatal(err)
		}
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}

	usage := message.Usage
	answer := modeltest.Answer{
		CutOff:  message.StopReason == anthropic.StopReasonMaxTokens,
		Input:   int(usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens),
		Output:  int(usage.OutputTokens),
		Cached:  int(usage.CacheReadInputTokens),
		Written: int(usage.CacheCreationInputTokens),
	}
	for _, block := range message.Content {
		switch block := block.AsAny().(type) {
		case anthropic.ThinkingBlock:
			answer.Reasoning += block.Thinking
			answer.Signature += block.Signature
		case anthropic.TextBlock:
			answer.Text += block.Text
		case anthropic.ToolUseBlock:
			answer.Calls = append(answer.Calls, modeltest.ToolCall{Name: block.Name, Arguments: string(block.Input)})
		default:
			t.Fatalf("a block of type %T", block)
		}
	}
	return answer
}
