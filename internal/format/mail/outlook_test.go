package mail

import (
	"bytes"
	"encoding/binary"
	"testing"
	"unicode/utf16"

	"github.com/richardlehane/mscfb"
)

func wide(s string) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(s)))
	return encoded
}

type stream struct {
	name string
	data []byte
}

// compoundOf lays out a header, a table of sectors, a directory, and one sector of 4 KiB for each stream.
func compoundOf(streams ...stream) []byte {
	const sector, entry, none, last = 4096, 128, 0xffffffff, 0xfffffffe
	file := make([]byte, (3+len(streams))*sector)
	put := func(at int, values ...uint32) {
		_, _ = binary.Encode(file[at:], binary.LittleEndian, values)
	}
	copy(file, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")
	put(24, 4<<16|0x3e, 12<<16|0xfffe, 6, 0, 1, 1, 1, 0, sector, last, 0, last, 0, 0)
	put(sector, 0xfffffffd, last)
	describe := func(n int, name string, kind, right, child, start, size uint32) {
		at := 2*sector + n*entry
		copy(file[at:], wide(name))
		put(at+64, kind<<16|uint32(2*len(name)+2), none, right, child)
		put(at+116, start, size)
	}
	describe(0, "Root Entry", 5, none, 1, last, 0)
	for i, s := range streams {
		next := uint32(i + 2)
		if i == len(streams)-1 {
			next = none
		}
		describe(i+1, s.name, 2, next, none, uint32(i+2), sector)
		put(sector+4*(i+2), last)
		copy(file[(3+i)*sector:], s.data)
	}
	return file
}

func TestOutlookTextIsWideOrInTheCodePage(t *testing.T) {
	numbers, _ := binary.Append(make([]byte, 32), binary.LittleEndian, []uint32{messageCharset<<16 | 3, 0, 1251, 0})
	file := compoundOf(
		stream{OutlookMarker, numbers},
		stream{streamName(subject, "001F"), wide("Café")},
		stream{streamName(senderName, "001F"), wide("Port")},
		stream{streamName(senderAddress, "001F"), wide("port@example.com")},
		stream{streamName(plainBody, "001E"), []byte("\xc4\xe0\r\n\xcd\xe5\xf2\r\n")},
	)
	compound, err := mscfb.New(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	opened, err := OpenOutlook(compound, int64(len(file)))
	if err != nil {
		t.Fatal(err)
	}
	if part, err := opened.Read(0); part.Text != "From: Port <port@example.com>\nSubject: Café\n\nДа\nНет\n" || err != nil {
		t.Errorf("got %q, %v", part.Text, err)
	}
}
