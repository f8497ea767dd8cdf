package endpoint

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/retry"
)

// Refusal is a server's report that it will not answer a request.
type Refusal struct {
	Status int
	Header http.Header
	Body   string
}

// Error is not fit to show, as it may hold the key. [Endpoint.Explain] is.
func (r Refusal) Error() string { return r.message() }

// InStream reads an error that came inside a successful response. One that
// names no status counts as the server's own failure.
func InStream(body string) Refusal {
	refusal := Refusal{Status: http.StatusInternalServerError, Body: body}
	switch code := int(gjson.Get(body, "error.code").Int()); {
	case code >= 400 && code < 600:
		refusal.Status = code
	case refusal.Mentions("rate_limit"):
		refusal.Status = http.StatusTooManyRequests
	case refusal.Mentions("invalid_api_key", "authentication_error", "permission_error"):
		refusal.Status = http.StatusUnauthorized
	case refusal.Mentions("invalid_request", "invalid_argument", "invalid_function", "invalid_prompt", "invalid_image", "image_too_", "image_parse_error", "_policy"):
		refusal.Status = http.StatusBadRequest
	}
	return refusal
}

// Mentions reports whether the body has one of the lower-case phrases. Servers
// share no error codes, so their words are all there is to go by.
func (r Refusal) Mentions(phrases ...string) bool {
	body := strings.ToLower(r.Body)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(body, phrase) })
}

// Explain turns a refusal into a retry.Transient or a fault with the next step.
func (e Endpoint) Explain(r Refusal) error {
	what := fmt.Sprintf("%s answered %d: %s", e, r.Status, e.Quote(r.message()))
	switch {
	case r.isAboutCall():
		return &retry.Transient{Reason: what}
	case r.isModerated():
		return fault.New(fault.Failed, "%s. The provider's rules stopped the request: reword the message, or choose another model with --model.", what)
	case r.isAboutKey():
		return fault.New(fault.Failed, "%s. %s", what, e.keyAdvice())
	case r.field("metadata.limit_source").Str == "openrouter_in_flight_budget" && !r.isAboutAnswerPrice():
		return &retry.Transient{Reason: what, After: r.retryAfter()}
	case r.isAboutAnswerPrice():
		return fault.New(fault.Failed, "%s. Add credit to the account, or set a lower max_output_tokens.", what)
	case r.isDailyQuota():
		return fault.New(fault.Unavailable, "%s. The quota for the day is used up: raise it, or choose another model with --model.", what)
	case r.isAboutCredit():
		return fault.New(fault.Failed, "%s. Add credit to the account, or choose another provider with --provider.", what)
	case r.isOverflow():
		return fault.New(fault.TooLarge, "%s. The conversation does not fit the model's window: start a new one, or use a larger window.", what)
	case r.isAboutImage():
		return fmt.Errorf("%w: %w", model.ErrImageRejected,
			fault.New(fault.Unsupported, "%s. Leave the image out, or choose a model that sees with --model.", what))
	case r.Mentions("does not support tools", "--jinja", "--enable-auto-tool-choice"):
		return fault.New(fault.Unsupported, "%s. tend needs tool calls: turn them on in the server, or choose another model with --model.", what)
	case r.mayPass():
		return &retry.Transient{Reason: what, After: r.retryAfter()}
	case r.Status < http.StatusBadRequest:
		return fault.New(fault.Failed, "%s redirects to %s. If you trust that address, give it as --base-url.", e, e.Quote(r.Header.Get("Location")))
	case r.Status == http.StatusNotFound || r.Status == http.StatusMethodNotAllowed:
		return fault.New(fault.NotFound, "%s. Check --model, --api and the base URL, which usually ends in /v1.", what)
	default:
		return fault.New(fault.Failed, "%s. Check --model and the server's settings.", what)
	}
}

func (e Endpoint) keyAdvice() string {
	if e.Key == "" {
		return "No key was sent: set " + e.KeyVariable + " to the key for this address."
	}
	return "Check the key in " + e.KeyVariable + ", and that it may use this model."
}

// IsAboutForm reports whether the same conversation, put in another way, may be accepted.
func (r Refusal) IsAboutForm() bool {
	// Responses says 404 of a reasoning item that it does not know.
	return !r.isOverflow() && !r.isAboutCall() && (r.Status == http.StatusBadRequest || r.Status == http.StatusUnprocessableEntity ||
		r.Status == http.StatusNotFound && r.Mentions("item with id") ||
		r.Mentions("roles must alternate", "schema conversion", "unrecognized schema", "parse grammar")) // llama.cpp gives these as a 500
}

// IsVague reports whether the request is called invalid for no reason that tend knows.
func (r Refusal) IsVague() bool {
	return r.IsAboutForm() && !r.isModerated() && !r.isAboutKey() && !r.isAboutCredit() && !r.isAboutImage()
}

// isAboutCall is for Groq, which checks the model's call itself and answers a wrong one with a 400.
func (r Refusal) isAboutCall() bool {
	code := r.field("code").Str
	return code == "tool_use_failed" || code == "output_parse_failed"
}

// RejectedCall returns the call that the model made and the server would not pass on, if it can be read.
func (r Refusal) RejectedCall() (model.Call, bool) {
	written := r.field("failed_generation").Str
	name := gjson.Get(written, "name").Str
	arguments := gjson.Get(written, "arguments")
	return model.Call{Name: name, Arguments: arguments.Raw},
		r.field("code").Str == "tool_use_failed" && gjson.Valid(written) && name != "" && arguments.IsObject()
}

func (r Refusal) isAboutCredit() bool {
	return r.Status == http.StatusPaymentRequired || r.Mentions("insufficient_quota", "credit balance")
}

// field returns a member of the body's error, which Gemini may wrap in a list.
func (r Refusal) field(path string) gjson.Result {
	if found := gjson.Get(r.Body, "error."+path); found.Exists() {
		return found
	}
	return gjson.Get(r.Body, "0.error."+path)
}

func (r Refusal) isModerated() bool {
	return r.Status == http.StatusForbidden && r.Mentions("moderation", "flagged", "guardrail", "request blocked") ||
		r.field("code").Str == "content_filter"
}

// isAboutAnswerPrice is for OpenRouter, which wants credit for the longest answer in advance.
func (r Refusal) isAboutAnswerPrice() bool {
	return r.Status == http.StatusPaymentRequired && r.Mentions("fewer max_tokens", "weight_exceeds_budget")
}

func (r Refusal) isDailyQuota() bool {
	return r.Status == http.StatusTooManyRequests && r.Mentions("perday", "-per-day") // in the quota's name
}

func (r Refusal) isAboutKey() bool {
	return r.Status == http.StatusUnauthorized || r.Status == http.StatusForbidden ||
		r.Status == http.StatusBadRequest && r.Mentions("api key", "api_key") // Gemini
}

func (r Refusal) isOverflow() bool {
	switch r.Status {
	case http.StatusRequestEntityTooLarge:
		return true
	case http.StatusTooManyRequests: // no wait helps a request that is larger than a minute's allowance
		return r.Mentions("request too large")
	case http.StatusBadRequest, http.StatusUnprocessableEntity: // with another status, these may be about a rate
		if r.Mentions("too many tokens", "too many input tokens", "token limit exceeded") || r.Mentions("exceeds the limit of") && r.Mentions("token") {
			return true
		}
	}
	return r.Mentions(
		"context_length", "context length", "context size", "context window", "maximum context", "context limit",
		"prompt is too long", "input is too long", "exceeds the maximum number of tokens", "maximum model length",
		"maximum prompt length", "reduce the length of the messages", "exceeded model token limit", "range of input length should be",
		"prompt too long", "prompt exceeds max length", "no user query found in messages", "maximum allowed input length",
		"`inputs` tokens", "`inputs` must have less", "context_window_exceeded", "contextwindowexceeded")
}

func (r Refusal) isAboutImage() bool {
	// llama.cpp and Ollama say this with status 500, and OpenRouter with 404.
	return r.Mentions("image input", "support images", "failed to load image", "not a multimodal model") ||
		!r.mayPass() && r.Status != http.StatusNotFound && r.Mentions("image", "multimodal", "support vision")
}

func (r Refusal) mayPass() bool {
	return r.Status == http.StatusRequestTimeout || r.Status == http.StatusTooManyRequests ||
		r.Status >= http.StatusInternalServerError && r.Status != http.StatusNotImplemented
}

// message finds the sentence meant for people among the shapes that error bodies take.
func (r Refusal) message() string {
	if raw := r.field("metadata.raw").String(); raw != "" { // a gateway's wrapper round the real reason
		return cmp.Or(r.field("metadata.provider_name").Str, r.field("message").Str) + ": " + Refusal{Status: r.Status, Body: raw}.message()
	}
	for _, path := range []string{"error.message", "0.error.message", "error", "message", "detail"} {
		if found := gjson.Get(r.Body, path); found.Type == gjson.String {
			return found.Str
		}
	}
	body := strings.TrimSpace(r.Body)
	if strings.HasPrefix(body, "<") {
		body = "" // a proxy's web page says no more than its status
	}
	return cmp.Or(body, http.StatusText(r.Status))
}
