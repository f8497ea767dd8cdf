package conformance

import (
	"reflect"
	"testing"

	"tend/internal/testutil/modeltest"
)

func TestTheSDKsReadTheImitatedStreams(t *testing.T) {
	eachAPI(t, func(t *testing.T, j judge, server *modeltest.Server) {
		for name, want := range map[string]modeltest.Answer{
			"text":                  {Text: "Two\nlines, \"quoted\" é", Input: 5, Output: 2},
			"a call alone":          {Calls: reading.Calls[:1], Input: 5, Output: 2},
			"reasoning, then calls": reading,
			"cut off":               {Text: "Half", CutOff: true, Input: 5, Output: 2},
		} {
			server.Add(want.Step())
			got := j.ask(t, server.URL)
			j.unspecified(&want)
			if !reflect.DeepEqual(got, want) {
				t.Errorf("%s: the SDK read\n%+v\nwant\n%+v", name, got, want)
			}
		}
	})
}
