package compose

import (
	"strings"
	"testing"
)

func TestANoteStaysTextAndALinkIsDefined(t *testing.T) {
	d := &document{source: []byte("Rent[^1] [here][a]\n\n[^1]: Ibid.\n\n[a]: lease.pdf\n")}
	d.blocks(parse(d.source), setting{})
	if !strings.Contains(d.body.String(), "Ibid.") || len(d.links) != 1 || d.links[0].Target != "lease.pdf" {
		t.Errorf("links %v in %s", d.links, d.body.String())
	}
}
