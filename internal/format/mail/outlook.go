package mail

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/richardlehane/mscfb"
	"golang.org/x/text/encoding/unicode"

	"tend/internal/format/doc"
	"tend/internal/format/html"
)

// OutlookMarker names the stream that every message of Outlook's has.
const OutlookMarker = "__properties_version1.0"

// The numbers of MAPI's properties.
const (
	subject         = 0x0037
	sentAt          = 0x0039
	senderName      = 0x0C1A
	senderAddress   = 0x0C1F
	shownBcc        = 0x0E02
	shownCc         = 0x0E03
	shownTo         = 0x0E04
	deliveredAt     = 0x0E06
	plainBody       = 0x1000
	richBody        = 0x1009
	htmlBody        = 0x1013
	displayName     = 0x3001
	address         = 0x3003
	shortFileName   = 0x3704
	longFileName    = 0x3707
	smtpAddress     = 0x39FE
	internetCharset = 0x3FDE
	messageCharset  = 0x3FFD
	senderSMTP      = 0x5D01
)

// storage is the streams of a message, or of one of its recipients or attachments.
type storage map[string]*mscfb.File

// outlook reads the properties of one file.
type outlook struct {
	// left is how many more bytes may be read. Streams that claim more than the file has are damaged.
	left    int64
	numbers map[uint16]uint64
	err     error
}

// OpenOutlook reads a .msg file of size bytes.
func OpenOutlook(compound *mscfb.Reader, size int64) (doc.Document, error) {
	storages := map[string]storage{}
	for _, file := range compound.File {
		path := strings.Join(file.Path, "/")
		if storages[path] == nil {
			storages[path] = storage{}
		}
		storages[path][file.Name] = file
	}
	top := storages[""]
	o := &outlook{left: min(size, doc.MaxText)}
	o.readNumbers(top)
	m := &message{}
	m.header("From", mailbox(o.text(top, senderName), cmp.Or(o.text(top, senderSMTP), o.text(top, senderAddress))))
	m.header("To", o.text(top, shownTo))
	m.header("Cc", o.text(top, shownCc))
	m.header("Bcc", o.text(top, shownBcc))
	var recipients []string
	for _, path := range slices.Sorted(maps.Keys(storages)) {
		switch s := storages[path]; {
		case strings.Contains(path, "/"): // part of an attached message
		case strings.HasPrefix(path, "__recip_"):
			recipients = append(recipients, mailbox(o.text(s, displayName), cmp.Or(o.text(s, smtpAddress), o.text(s, address))))
		case strings.HasPrefix(path, "__attach_"):
			m.attach(cmp.Or(o.text(s, longFileName), o.text(s, shortFileName), o.text(s, displayName), "(unnamed)"))
		}
	}
	m.header("Recipients", strings.Join(recipients, ", "))
	if ticks := cmp.Or(o.numbers[sentAt], o.numbers[deliveredAt]); ticks != 0 {
		const ticksPerSecond, secondsFrom1601 = 10_000_000, 11_644_473_600
		m.header("Date", time.Unix(int64(ticks/ticksPerSecond)-secondsFrom1601, 0).Format(time.RFC1123Z))
	}
	m.header("Subject", o.text(top, subject))
	err := o.readBody(top, m)
	return m, cmp.Or(o.err, err)
}

func (o *outlook) readBody(top storage, m *message) error {
	m.addText(o.text(top, plainBody))
	if len(m.bodies) > 0 {
		return nil
	}
	source := cmp.Or(o.text(top, htmlBody), html.Decode(o.bytes(top[streamName(htmlBody, "0102")]), contentType(o.numbers[internetCharset])))
	if source == "" && top[streamName(richBody, "0102")] != nil {
		m.notes = append(m.notes, "its text is stored only as compressed RTF, which is not read; save the message as .eml")
	}
	return m.addHTML(source)
}

// mailbox leaves out Exchange's internal addresses, which mean nothing to a reader.
func mailbox(name, address string) string {
	if !strings.Contains(address, "@") || name == address {
		return name
	}
	return strings.TrimSpace(name + " <" + address + ">")
}

func streamName(property uint16, kind string) string {
	return fmt.Sprintf("__substg1.0_%04X%s", property, kind)
}

func (o *outlook) bytes(stream *mscfb.File) []byte {
	if stream == nil || stream.Size <= 0 {
		return nil
	}
	if stream.Size > o.left {
		o.err = doc.Damaged("a part of the message is larger than it can be")
		return nil
	}
	o.left -= stream.Size
	data := make([]byte, stream.Size)
	if _, err := io.ReadFull(stream, data); err != nil {
		o.err = doc.Damaged(err)
	}
	return data
}

// readNumbers reads the properties of fixed size, which follow a header in records.
func (o *outlook) readNumbers(top storage) {
	const header, record, integer = 32, 16, 3
	o.numbers = map[uint16]uint64{}
	table := o.bytes(top[OutlookMarker])
	for at := header; at+record <= len(table); at += record {
		value := binary.LittleEndian.Uint64(table[at+8:])
		if binary.LittleEndian.Uint16(table[at:]) == integer {
			value = uint64(uint32(value))
		}
		o.numbers[binary.LittleEndian.Uint16(table[at+2:])] = value
	}
}

// text reads a property that is stored in UTF-16 or in the message's code page.
func (o *outlook) text(s storage, property uint16) string {
	if wide := s[streamName(property, "001F")]; wide != nil {
		decoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder().Bytes(o.bytes(wide)) // it replaces what is invalid
		return strings.TrimRight(string(decoded), "\x00")
	}
	codePage := cmp.Or(o.numbers[messageCharset], o.numbers[internetCharset])
	return strings.TrimRight(html.Decode(o.bytes(s[streamName(property, "001E")]), contentType(codePage)), "\x00")
}

func contentType(codePage uint64) string {
	names := map[uint64]string{932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 20866: "koi8-r", 28592: "iso-8859-2", 50220: "iso-2022-jp", 65001: "utf-8"}
	return "text/plain; charset=" + cmp.Or(names[codePage], fmt.Sprintf("windows-%d", codePage))
}
