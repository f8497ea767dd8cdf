package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"tend/internal/base/fault"
	"tend/internal/base/text"
	"tend/internal/executor/policy"
	"tend/internal/tool"
)

const (
	// roundTripsSince is the first protocol version in which a server sends no
	// requests. A question is then a call's result, and its answer a new call.
	roundTripsSince = "2026-07-28"
	// answerWithin ends such a call if its client never comes back.
	answerWithin = 30 * time.Minute
	questionName = "approval"
	// noFields leaves the client's own accept and decline as the only answers.
	noFields = `{"type":"object","properties":{}}`
)

func canAsk(request *sdk.CallToolRequest) bool {
	can := request.ClientCapabilities()
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

func word(question policy.Question) *sdk.ElicitParams {
	message := "tend asks to " + question.Effect.Summary() + "\n\n" +
		text.Visible(strings.TrimRight(question.Effect.Detail(), "\n")+"\n\n"+strings.TrimSpace(question.Why+" Accept means yes, once."))
	return &sdk.ElicitParams{Mode: "form", Message: message, RequestedSchema: json.RawMessage(noFields)}
}

func answerOf(result *sdk.ElicitResult) policy.Answer {
	if result != nil && result.Action == "accept" {
		return policy.Answer{Key: policy.Once}
	}
	return policy.Answer{Key: policy.No}
}

// elicit asks with a request of the server's own.
func (t *turn) elicit(ctx context.Context, question policy.Question) (policy.Answer, error) {
	result, err := t.request.Session.Elicit(ctx, word(question))
	return answerOf(result), err
}

// suspendable is a call that outlives its request while a question is open. To
// run it again with the answer instead would repeat what it had done before it asked.
type suspendable struct {
	cancel context.CancelFunc
	ended  <-chan struct{}
	// replies gets each question, and at last the result.
	replies chan *sdk.CallToolResult
	answers chan policy.Answer
}

func (t *turn) detach() *suspendable {
	ctx, cancel := context.WithCancel(t.lifetime)
	d := &suspendable{cancel: cancel, ended: ctx.Done(), replies: make(chan *sdk.CallToolResult), answers: make(chan policy.Answer, 1)}
	t.detached.Go(func() {
		defer cancel()
		result := t.run(ctx, func(ctx context.Context, question policy.Question) (policy.Answer, error) {
			return t.suspend(ctx, d, question)
		})
		_ = d.reply(ctx, encode(result)) // nobody waits for a cancelled call
	})
	return d
}

func (d *suspendable) reply(ctx context.Context, result *sdk.CallToolResult) error {
	select {
	case d.replies <- result:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// await returns the call's next question, or its result.
func (d *suspendable) await(ctx context.Context) *sdk.CallToolResult {
	select {
	case reply := <-d.replies:
		return reply
	case <-ctx.Done():
		d.cancel()
	case <-d.ended:
	}
	return encode(tool.Failure(context.Canceled))
}

// suspend gives up the lock on changes meanwhile, as a client need not say that it will never answer.
func (t *turn) suspend(ctx context.Context, d *suspendable, question policy.Question) (policy.Answer, error) {
	ticket := rand.Text()
	t.waiting.Store(ticket, d)
	defer t.waiting.Delete(ticket)
	wasLocked := t.locked
	t.unlockChanges()
	if err := d.reply(ctx, &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionName: word(question)}, RequestState: ticket}); err != nil {
		return policy.Answer{}, err
	}
	defer time.AfterFunc(answerWithin, d.cancel).Stop()
	select {
	case answer := <-d.answers:
		if wasLocked {
			return answer, t.lockChanges(ctx)
		}
		return answer, nil
	case <-ctx.Done():
		return policy.Answer{}, ctx.Err()
	}
}

// resume gives a waiting call its answer. What then happens is what was shown, whatever arguments come with it.
func (s *server) resume(ctx context.Context, request *sdk.CallToolRequest) *sdk.CallToolResult {
	found, ok := s.waiting.LoadAndDelete(request.Params.RequestState)
	if !ok {
		return encode(tool.Failure(fault.New(fault.Invalid, "this answer belongs to no open question, so nothing was done. Make the call again.")))
	}
	d := found.(*suspendable)
	result, _ := request.Params.InputResponses[questionName].(*sdk.ElicitResult)
	d.answers <- answerOf(result)
	return d.await(ctx)
}
