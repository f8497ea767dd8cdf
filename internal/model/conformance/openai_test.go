package conformance

import (
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"
	"github.com/tidwall/gjson"

	"tend/internal/testutil/modeltest"
)

func decodeChat(t *testing.T, request []byte) any {
	t.Helper()
	var params openai.ChatCompletionNewParams
	decode(t, request, &params)
	return params
}

func decodeResponses(t *testing.T, request []byte) any {
	t.Helper()
	var params responses.ResponseNewParams
	decode(t, request, &params)
	// Three kinds of item have the type "message", and the SDK always decodes
	// the plainest. One with an id is the model's own output, sent back.
	for i, item := range gjson.GetBytes(request, "input").Array() {
		if item.Get("type").Str == "message" && item.Get("id").Exists() {
			var output responses.ResponseOutputMessageParam
			decode(t, []byte(item.Raw), &output)
			params.Input.OfInputItemList[i] = responses.ResponseInputItemUnionParam{OfOutputMessage: &output}
		}
	}
	return params
}

// openAIOptions are for a service, which unlike a client takes no credentials from the environment.
func openAIOptions(baseURL string) []option.RequestOption {
	return []option.RequestOption{option.WithBaseURL(baseURL), option.WithAPIKey(key), option.WithMaxRetries(0)}
}

func askChat(t *testing.T, baseURL string) modeltest.Answer {
	t.Helper()
	service := openai.NewChatCompletionService(openAIOptions(baseURL)...)
	stream := service.NewStreaming(t.Context(), openai.ChatCompletionNewParams{
		Model:    modeltest.Model,
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("hello")},
	})
	defer stream.Close()
	var completion openai.ChatCompletionAccumulator
	var usage openai.CompletionUsage // the accumulator drops some of its counts
	for stream.Next() {
		if !completion.AddChunk(stream.Current()) {
			t.Fatalf("the SDK refuses %s", stream.Current().RawJSON())
		}
		usage = stream.Current().Usage
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}

	choice := completion.Choices[0]
	answer := modeltest.Answer{
		Text:    choice.Message.Content,
		CutOff:  choice.FinishReason == "length",
		Input:   int(usage.PromptTokens),
		Output:  int(usage.CompletionTokens),
		Cached:  int(usage.PromptTokensDetails.CachedTokens),
		Written: int(usage.PromptTokensDetails.CacheWriteTokens),
	}
	for _, call := range choice.Message.ToolCalls {
		answer.Calls = append(answer.Calls, modeltest.ToolCall{Name: call.Function.Name, Arguments: call.Function.Arguments})
	}
	return answer
}

// askResponses takes the text from the deltas, and checks it against the response that ends the stream.
func askResponses(t *testing.T, baseURL string) modeltest.Answer {
	t.Helper()
	service := responses.NewResponseService(openAIOptions(baseURL)...)
	stream := service.NewStreaming(t.Context(), responses.ResponseNewParams{Model: modeltest.Model})
	defer stream.Close()
	var answer modeltest.Answer
	var final responses.Response
	var streamedArguments string
	for stream.Next() {
		switch event := stream.Current().AsAny().(type) {
		case responses.ResponseReasoningSummaryTextDeltaEvent:
			answer.Reasoning += event.Delta
		case responses.ResponseTextDeltaEvent:
			answer.Text += event.Delta
		case responses.ResponseFunctionCallArgumentsDeltaEvent:
			streamedArguments += event.Delta
		case responses.ResponseCompletedEvent:
			final = event.Response
		case responses.ResponseIncompleteEvent:
			final = event.Response
		case nil:
			t.Fatalf("the SDK does not know %s", stream.Current().RawJSON())
		}
	}
	if err := stream.Err(); err != nil {
		t.Fatal(err)
	}

	var finalArguments string
	for _, item := range final.Output {
		switch item := item.AsAny().(type) {
		case responses.ResponseReasoningItem:
			answer.Signature += item.EncryptedContent
		case responses.ResponseFunctionToolCall:
			answer.Calls = append(answer.Calls, modeltest.ToolCall{Name: item.Name, Arguments: item.Arguments})
			finalArguments += item.Arguments
		}
	}
	if final.OutputText() != answer.Text || finalArguments != streamedArguments {
		t.Errorf("the deltas give %q and %q, but the stream ends with %s", answer.Text, streamedArguments, final.RawJSON())
	}
	answer.CutOff = final.IncompleteDetails.Reason == "max_output_tokens"
	answer.Input = int(final.Usage.InputTokens)
	answer.Output = int(final.Usage.OutputTokens)
	answer.Cached = int(final.Usage.InputTokensDetails.CachedTokens)
	answer.Written = int(final.Usage.InputTokensDetails.CacheWriteTokens)
	return answer
}
