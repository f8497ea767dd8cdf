package mail

import (
	"strings"
	"testing"
)

const offer = `From: =?iso-8859-1?Q?Caf=E9?= <cafe@example.com>
To: port@example.com
Subject: =?utf-8?B?UHJpeCDigqw=?=
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain

Open this in a browser.
--inner
Content-Type: text/html; charset=windows-1252
Content-Transfer-Encoding: quoted-printable

<p>Cr=E8me costs =805, deli=
vered.</p>
--inner--
--outer
Content-Type: application/pdf
Content-Disposition: attachment; filename*=utf-8''men%C3%BC.pdf
Content-Transfer-Encoding: base64

JVBERi0=
--outer
Content-Type: message/rfc822

Subject: Earlier
Content-Transfer-Encoding: base64

SG93IG11Y2g/
--outer--
`

func TestAMessageReadsTheSameHoweverItWasSaved(t *testing.T) {
	const want = "From: Café <cafe@example.com>\nTo: port@example.com\nSubject: Prix €\nAttachment: menü.pdf\n\n" +
		"Crème costs €5, delivered.\n\n## Attached message\n\nSubject: Earlier\n\nHow much?\n"
	for _, saved := range []string{offer, "\ufeff" + strings.ReplaceAll(offer, "\n", "\r\n"), "From cafe Mon Jan  1 10:00:00 2024\n" + offer} {
		opened, err := Open(strings.NewReader(saved))
		if err != nil || !Starts([]byte(saved)) {
			t.Fatalf("%.20q is not taken: %v", saved, err)
		}
		if part, err := opened.Read(0); part.Text != want || len(part.Notes) > 0 || err != nil {
			t.Errorf("%.20q gives %q, %q, %v", saved, part.Text, part.Notes, err)
		}
	}
}

func TestACutOffMessageSaysSo(t *testing.T) {
	start, _, _ := strings.Cut(offer, "JVBE")
	opened, err := Open(strings.NewReader(start))
	if err != nil {
		t.Fatal(err)
	}
	if part, _ := opened.Read(0); !strings.Contains(part.Text, "Crème") || !strings.Contains(strings.Join(part.Notes, ""), "cut off") {
		t.Errorf("got %q, %q", part.Text, part.Notes)
	}
}
