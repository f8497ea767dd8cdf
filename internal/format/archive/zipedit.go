package archive

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"slices"
	"time"

	"github.com/klauspost/compress/flate"
)

// archive/zip cannot copy an entry exactly: it drops local extra fields,
// internal attributes and a leading script. So the records are spliced here.

const (
	localMagic   = "PK\x03\x04"
	centralMagic = "PK\x01\x02"
	endMagic     = "PK\x05\x06"
	end64Magic   = "PK\x06\x06"
	locatorMagic = "PK\x06\x07"

	centralSize, endSize, end64Size, locatorSize = 46, 22, 56, 20

	utf8Flag = 1 << 11
)

// Where the fields of a central record are.
const (
	neededAt, flagsAt, methodAt, timeAt, dateAt, crcAt = 6, 8, 10, 12, 14, 16
	packedSizeAt, sizeAt                               = 20, 24
	nameSizeAt, extraSizeAt, commentSizeAt             = 28, 30, 32
	attributesAt, offsetAt                             = 38, 42
)

// The extra fields that describe an entry's old content.
const zip64Field, ntfsTimeField, unixTimeField, oldUnixField = 0x0001, 0x000a, 0x5455, 0x5855

var le = binary.LittleEndian

// record is an entry's two parts: its header with its data, and its line in the directory.
type record struct {
	local, central []byte
	offset         int
}

// zipLayout is a zip file taken apart.
type zipLayout struct {
	// lead is what comes before the first entry, of which base is not counted in offsets.
	lead    []byte
	base    int
	records []*record
	comment []byte
}

func (z *zipFile) rewrite(c changes) ([]byte, error) {
	old, err := io.ReadAll(z.file.Reader())
	if err != nil {
		return nil, err
	}
	layout, err := splitZip(old, len(z.File), len(z.Comment))
	if err != nil {
		return nil, damaged(z.file, err)
	}
	var kept []*record
	for index, r := range layout.records {
		if content, ok := c.replaced[index]; ok {
			r.fill(content)
		}
		if !c.deleted[index] {
			kept = append(kept, r)
		}
	}
	for _, edit := range c.added {
		r := newRecord(edit.Name)
		r.fill(edit.Content)
		kept = append(kept, r)
	}
	packed, err := zipRecords(c.packed, len(old))
	if err != nil {
		return nil, err
	}
	layout.records = slices.Concat(kept, packed)
	return layout.join(), nil
}

// splitZip takes apart a file that archive/zip has accepted.
func splitZip(data []byte, count, commentSize int) (*zipLayout, error) {
	odd := errors.New("its records are not laid out in the usual way")
	end := bytes.LastIndex(data[:len(data)-commentSize-endSize+len(endMagic)], []byte(endMagic))
	if end < 0 {
		return nil, odd
	}
	layout := &zipLayout{comment: data[end+endSize:][:commentSize]}
	size, offset := int(le.Uint32(data[end+12:])), int(le.Uint32(data[end+16:]))
	if at := end - locatorSize - end64Size; at >= 0 && bytes.HasPrefix(data[at:], []byte(end64Magic)) {
		end = at
		size = int(le.Uint64(data[at+40:]))
		offset = int(le.Uint64(data[at+48:]))
	}
	start := end - size
	layout.base = start - offset
	if size < 0 || offset < 0 || layout.base < 0 {
		return nil, odd
	}
	for directory := data[start:end]; len(layout.records) < count; {
		if len(directory) < centralSize || !bytes.HasPrefix(directory, []byte(centralMagic)) {
			return nil, odd
		}
		length := centralSize + field(directory, nameSizeAt) + field(directory, extraSizeAt) + field(directory, commentSizeAt)
		r := &record{central: slices.Clone(directory[:min(length, len(directory))])}
		r.offset = layout.base + int(le.Uint32(r.offsetField()))
		layout.records, directory = append(layout.records, r), directory[len(r.central):]
	}
	for _, r := range slices.Backward(layout.byOffset()) {
		if r.offset >= start || !bytes.HasPrefix(data[r.offset:], []byte(localMagic)) {
			return nil, odd
		}
		r.local, start = data[r.offset:start], r.offset
	}
	layout.lead = data[:start]
	return layout, nil
}

func field(record []byte, at int) int { return int(le.Uint16(record[at:])) }

func (l *zipLayout) byOffset() []*record {
	return slices.SortedStableFunc(slices.Values(l.records), func(a, b *record) int { return cmp.Compare(a.offset, b.offset) })
}

func (r *record) parts() (name, extra, comment []byte) {
	rest := r.central[centralSize:]
	name, rest = rest[:field(r.central, nameSizeAt)], rest[field(r.central, nameSizeAt):]
	return name, rest[:field(r.central, extraSizeAt)], rest[field(r.central, extraSizeAt):]
}

// extraFields returns each field with its id and its length.
func extraFields(extra []byte) (fields [][]byte) {
	for len(extra) >= 4 && 4+field(extra, 2) <= len(extra) {
		size := 4 + field(extra, 2)
		fields, extra = append(fields, extra[:size]), extra[size:]
	}
	return fields
}

// offsetField returns where the record keeps the offset of its entry, which always fits four bytes here.
func (r *record) offsetField() []byte {
	_, extra, _ := r.parts()
	for _, f := range extraFields(extra) {
		at := 4
		for _, size := range []int{sizeAt, packedSizeAt} {
			if le.Uint32(r.central[size:]) == math.MaxUint32 {
				at += 8
			}
		}
		if field(f, 0) == zip64Field && le.Uint32(r.central[offsetAt:]) == math.MaxUint32 && at+8 <= len(f) {
			return f[at:]
		}
	}
	return r.central[offsetAt:]
}

func newRecord(name string) *record {
	const madeOnUnix, regularFile = 3<<8 | 20, 0o100644
	central := append(make([]byte, centralSize), name...)
	copy(central, centralMagic)
	le.PutUint16(central[4:], madeOnUnix)
	le.PutUint16(central[flagsAt:], utf8Flag)
	le.PutUint16(central[methodAt:], zip.Deflate)
	le.PutUint16(central[nameSizeAt:], uint16(len(name)))
	le.PutUint32(central[attributesAt:], regularFile<<16)
	return &record{central: central, offset: math.MaxInt}
}

// fill gives the record new content and the present time. Its name, mode, owner and comment stay.
func (r *record) fill(content []byte) {
	const version, modifiedOnly = 20, 1
	name, oldExtra, comment := r.parts()
	now := time.Now()
	extra := le.AppendUint32(append(le.AppendUint16(le.AppendUint16(nil, unixTimeField), 5), modifiedOnly), uint32(now.Unix()))
	if len(oldExtra) == 0 {
		extra = nil // the first entry of an epub or odt must have none
	}
	for _, f := range extraFields(oldExtra) {
		if !slices.Contains([]int{zip64Field, ntfsTimeField, unixTimeField, oldUnixField}, field(f, 0)) {
			extra = append(extra, f...)
		}
	}
	head, packed := slices.Clone(r.central[:centralSize]), content
	if field(head, methodAt) != int(zip.Store) {
		le.PutUint16(head[methodAt:], zip.Deflate)
		packed = deflate(content)
	}
	le.PutUint16(head[neededAt:], version)
	le.PutUint16(head[flagsAt:], uint16(field(head, flagsAt)&utf8Flag))
	le.PutUint16(head[timeAt:], uint16(now.Hour()<<11|now.Minute()<<5|now.Second()/2))
	le.PutUint16(head[dateAt:], uint16((now.Year()-1980)<<9|int(now.Month())<<5|now.Day()))
	le.PutUint32(head[crcAt:], crc32.ChecksumIEEE(content))
	le.PutUint32(head[packedSizeAt:], uint32(len(packed)))
	le.PutUint32(head[sizeAt:], uint32(len(content)))
	le.PutUint16(head[extraSizeAt:], uint16(len(extra)))
	le.PutUint32(head[offsetAt:], 0)
	r.local = slices.Concat([]byte(localMagic), head[neededAt:commentSizeAt], name, extra, packed)
	r.central = slices.Concat(head, name, extra, comment)
}

// deflate cannot fail, with a valid level and a writer in memory.
func deflate(content []byte) []byte {
	var out bytes.Buffer
	w, _ := flate.NewWriter(&out, flate.DefaultCompression)
	_, _ = w.Write(content)
	_ = w.Close()
	return out.Bytes()
}

func (l *zipLayout) join() []byte {
	out := slices.Clone(l.lead)
	for _, r := range l.byOffset() {
		le.PutUint32(r.offsetField(), uint32(len(out)-l.base))
		out = append(out, r.local...)
	}
	start := len(out)
	for _, r := range l.records {
		out = append(out, r.central...)
	}
	count := len(l.records)
	size := len(out) - start
	offset := start - l.base
	if count >= math.MaxUint16 {
		const version = 45
		out = le.AppendUint64(append(out, end64Magic...), end64Size-12)
		out = le.AppendUint64(le.AppendUint16(le.AppendUint16(out, version), version), 0)
		for _, n := range []int{count, count, size, offset} {
			out = le.AppendUint64(out, uint64(n))
		}
		out = le.AppendUint32(le.AppendUint64(le.AppendUint32(append(out, locatorMagic...), 0), uint64(offset+size)), 1)
		count = math.MaxUint16
	}
	out = le.AppendUint32(append(out, endMagic...), 0)
	out = le.AppendUint16(le.AppendUint16(out, uint16(count)), uint16(count))
	out = le.AppendUint32(le.AppendUint32(out, uint32(size)), uint32(offset))
	return append(le.AppendUint16(out, uint16(len(l.comment))), l.comment...)
}
