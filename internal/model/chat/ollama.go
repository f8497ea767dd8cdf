package chat

import (
	"fmt"
	"strings"

	"tend/internal/model"
)

// ollamaFingerprint is in every chunk that Ollama sends.
const ollamaFingerprint = "fp_ollama"

// cutPromptNotice warns when the server counted far fewer tokens than it was
// sent, which is the only trace that Ollama leaves of cutting a prompt.
func cutPromptNotice(sentBytes, countedTokens int) string {
	const usualBytesPerToken, mostBytesPerToken = 4, 6
	if countedTokens == 0 || sentBytes <= countedTokens*mostBytesPerToken {
		return ""
	}
	return fmt.Sprintf("Ollama read %d tokens of about %d, so it seems to have cut the conversation to fit its window. "+
		"Restart it with a larger one: OLLAMA_CONTEXT_LENGTH=32768 ollama serve", countedTokens, sentBytes/usualBytesPerToken)
}

// droppedCall reports whether tokens were counted and never arrived.
func droppedCall(response model.Response) bool {
	const shortestCall = 10
	m := response.Message
	return response.Usage.Output >= shortestCall && len(m.Calls) == 0 && strings.TrimSpace(m.Text+m.Reasoning) == ""
}

func droppedCallNotice(tokens int) string {
	return fmt.Sprintf("Ollama passed on none of the model's %d tokens, as it does with a broken call or one to a tool that is not loaded. "+
		"If that goes on, choose another model.", tokens)
}
