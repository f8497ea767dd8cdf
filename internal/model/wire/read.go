package wire

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tmaxmax/go-sse"

	"tend/internal/base/fault"
	"tend/internal/model"
	"tend/internal/model/endpoint"
	"tend/internal/model/retry"
)

// largestEvent is the limit for one event, and for a response in one piece.
const largestEvent = 32 << 20

// Reply gathers one response.
type Reply interface {
	// Add takes an event or, from a server that does not stream, the whole
	// response. last says that no event is to follow. An error that
	// the server reports is returned as an [endpoint.Refusal].
	Add(data []byte) (last bool, err error)
	// Complete reports whether the response is whole. closed says that the
	// server ended it on purpose: with "[DONE]", or by sending it in one piece.
	Complete(closed bool) bool
	Response() (model.Response, error)
}

// Decode reads an event.
func (e Exchange) Decode(data []byte, event any) error {
	if err := json.Unmarshal(data, event); err != nil {
		return &retry.Transient{Reason: fmt.Sprintf("the response from %s broke off or is garbled (%v)", e.Server, err)}
	}
	return nil
}

// Filtered is the failure of a response that the provider's rules stopped.
func (e Exchange) Filtered() error {
	return fault.New(fault.Failed, "the content filter of %s stopped the response. Reword the message, or choose another model with --model.", e.Server)
}

// read fails unless the server said that the response is complete.
func read(ctx context.Context, server endpoint.Endpoint, body io.Reader, reply Reply) error {
	buffered := bufio.NewReader(body)
	var err error
	// The first character tells more than the Content-Type, which servers get wrong.
	switch firstCharacter(buffered) {
	case '{':
		err = readWhole(ctx, server, buffered, reply)
	case '<':
		err = fault.New(fault.Failed, "%s answered with a web page, not a model's response. Check the base URL, which usually ends in /v1.", server)
	default:
		err = readEvents(ctx, server, buffered, reply)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func firstCharacter(body *bufio.Reader) rune {
	for {
		character, _, err := body.ReadRune()
		if err != nil || !strings.ContainsRune("\uFEFF \t\r\n", character) {
			_ = body.UnreadRune() // fails only if nothing was read
			return character
		}
	}
}

func readWhole(ctx context.Context, server endpoint.Endpoint, body io.Reader, reply Reply) error {
	var whole json.RawMessage
	if err := json.NewDecoder(io.LimitReader(body, largestEvent)).Decode(&whole); err != nil {
		return server.Unreachable(ctx, err)
	}
	if _, err := reply.Add(whole); err != nil {
		return err
	}
	if reply.Complete(true) {
		return nil
	}
	return fault.New(fault.Failed, "%s answered with something other than a model's response: %s. Check --api, and the base URL, which usually ends in /v1.",
		server, server.Quote(string(whole)))
}

func readEvents(ctx context.Context, server endpoint.Endpoint, body io.Reader, reply Reply) error {
	// Some servers leave out the blank line after their last event.
	body = io.MultiReader(body, strings.NewReader("\n\n"))
	var closed bool
	var readErr error
	for event, err := range sse.Read(body, &sse.ReadConfig{MaxEventSize: largestEvent}) {
		if err != nil {
			readErr = err
			break
		}
		data := strings.TrimSpace(event.Data)
		if data == "[DONE]" {
			closed = true
			break
		}
		if data == "" || event.Type == "ping" {
			continue
		}
		if event.Type == "error" {
			return endpoint.InStream(data)
		}
		last, err := reply.Add([]byte(data))
		if err != nil {
			return err
		}
		if last {
			break
		}
	}
	switch {
	case errors.Is(readErr, bufio.ErrTooLong):
		return fault.New(fault.Failed, "%s sent an event of more than %d MiB. Ask for less at a time.", server, largestEvent>>20)
	case reply.Complete(closed):
		return nil
	case readErr != nil:
		return server.Unreachable(ctx, readErr)
	default:
		return &retry.Transient{Reason: fmt.Sprintf("the response from %s broke off", server)}
	}
}
