package wire_test

import (
	"strings"
	"testing"

	"tend/internal/base/fault"
	"tend/internal/testutil/modeltest"
)

func TestEveryFramingOfAStreamGivesTheSameAnswer(t *testing.T) {
	eachAPI(t, func(t *testing.T, r rig) {
		stream := r.stream(reading)
		for name, framed := range map[string]string{
			"CRLF":                strings.ReplaceAll(stream, "\n", "\r\n"),
			"a byte order mark":   "\uFEFF" + stream,
			"no space":            strings.ReplaceAll(stream, "data: ", "data:"),
			"comments":            strings.ReplaceAll(stream, "\n\n", "\n\n: keep-alive\n\n"),
			"more blank lines":    strings.ReplaceAll(stream, "\n\n", "\n\n\n\n\n"),
			"ids and odd fields":  strings.ReplaceAll(stream, "\n\n", "\nid: 1\nretry: 5\nelapsed: 3\n\n"),
			"events without data": strings.ReplaceAll(stream, "\n\n", "\n\nevent: error\n\n"),
			"data on two lines":   strings.ReplaceAll(stream, "data: {", "data: {\ndata: "),
			"no break at the end": strings.TrimSpace(stream),
		} {
			response, err := r.try(hello(), modeltest.Raw(framed))
			got := response.Message
			if err != nil || got.Text != reading.Text || summary(got.Calls) != `read{"path":"a"} read{"path":"b"}` {
				t.Errorf("%s: got %+v, %v", name, got, err)
			}
		}
	})
}

func TestAnEventPastTheLimitIsRefused(t *testing.T) {
	r := newRig(t, modeltest.Chat)
	_, err := r.try(hello(), modeltest.Stall("data: "+strings.Repeat("x", 33<<20)))
	if !fault.Is(err, fault.Failed) || !strings.Contains(err.Error(), "more than 32 MiB") {
		t.Errorf("error %v", err)
	}
}
