package link

import (
	"bytes"
	"compress/flate"
	_ "embed"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"
)

// dictionary starts deflate off with the words of a header, which would otherwise fill a short link.
//
//go:embed dictionary.txt
var dictionary []byte

// ErrCut is wrapped by the error for a link that lost its end.
var ErrCut = errors.New("this link was cut short")

// errTooLarge is wrapped by the error for a link that passes a limit.
var errTooLarge = errors.New("this link is beyond the limits")

const cutAdvice = "Chat tools and mail programs do that to long links. Ask the sender for a shorter one, or for the HTML file"

func damaged(what string) error {
	return fmt.Errorf("this link is damaged: %s. Ask the sender for it again", what)
}

func tooLarge(what string, limit int) error {
	return fmt.Errorf("%w: it has more than %d %s", errTooLarge, limit, what)
}

// A payload is the compressed body in an envelope:
//
//	body's size (4 bytes) | checksum (4 bytes) | body | zero (1 byte)
//
// The zero makes the text end in a letter: Markdown leaves a final "_" out of a link.
const (
	checksumStart = 4
	bodyStart     = 8
	envelopeSize  = bodyStart + 1
)

// checksum covers the size's bytes and the compressed body.
func checksum(size, packed []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(size), crc32.IEEETable, packed)
}

// seal compresses sections into the text of a payload.
func seal(sections [][]byte) (string, error) {
	packed, err := deflate(sections)
	if err != nil {
		return "", err
	}
	payload := binary.BigEndian.AppendUint32(nil, uint32(len(packed)))
	payload = binary.BigEndian.AppendUint32(payload, checksum(payload, packed))
	payload = append(payload, packed...)
	payload = append(payload, 0)
	return base64.RawURLEncoding.EncodeToString(payload), nil
}

// deflate compresses the sections, each after its length.
func deflate(sections [][]byte) ([]byte, error) {
	size := 0
	for _, section := range sections {
		size += len(section) + binary.MaxVarintLen32
	}
	if size > maxInflated {
		return nil, tooLarge("bytes", maxInflated)
	}
	level := flate.BestCompression
	if size > 1<<20 { // too long for a URL anyway, and the best level can take minutes
		level = flate.DefaultCompression
	}
	var packed bytes.Buffer
	packer, err := flate.NewWriterDict(&packed, level, dictionary)
	if err != nil {
		return nil, err
	}
	for _, section := range sections {
		length := binary.AppendUvarint(nil, uint64(len(section)))
		_, err = packer.Write(append(length, section...))
		if err == nil && len(section) > 400 { // a long section earns a Huffman code of its own
			err = packer.Flush()
		}
		if err != nil {
			return nil, err
		}
	}
	if err := packer.Close(); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}

// unseal returns the inflated body. It forgives what happens to text in
// transit and can be undone: line breaks within, and punctuation after.
func unseal(text string) ([]byte, error) {
	text = strings.Join(strings.Fields(text), "")
	if end := strings.IndexFunc(text, func(r rune) bool { return !isBase64URL(r) }); end >= 0 {
		text = text[:end]
	}
	have := len(text)
	if have%4 == 1 { // a lone character holds no whole byte
		text = text[:have-1]
	}
	payload, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(payload) < bodyStart {
		return nil, fmt.Errorf("%w: its data is missing. %s", ErrCut, cutAdvice)
	}
	size := uint64(binary.BigEndian.Uint32(payload))
	if size > maxInflated {
		return nil, damaged("its data does not start as a link's does")
	}
	if size > uint64(len(payload)-bodyStart) {
		want := base64.RawURLEncoding.EncodedLen(int(size) + envelopeSize)
		return nil, fmt.Errorf("%w: only %d of its %d characters of data arrived. %s", ErrCut, have, want, cutAdvice)
	}
	packed := payload[bodyStart : bodyStart+size]
	if checksum(payload[:checksumStart], packed) != binary.BigEndian.Uint32(payload[checksumStart:]) {
		return nil, damaged("some of its characters were changed, so its checksum is wrong")
	}
	return inflate(packed)
}

const startSize = 1 << 20

// inflate unpacks the start of a body, which for any but an exported page's is all of it. The rest is at first
// only measured. That keeps a bomb from costing memory, and a real body from being copied as it grows.
func inflate(packed []byte) ([]byte, error) {
	open := func() io.Reader { return flate.NewReaderDict(bytes.NewReader(packed), dictionary) }
	var start bytes.Buffer
	start.Grow(min(4*len(packed), startSize))
	unpacked := open()
	_, startErr := start.ReadFrom(io.LimitReader(unpacked, startSize))
	rest, restErr := io.Copy(io.Discard, io.LimitReader(unpacked, maxInflated-startSize+1))
	switch {
	case startErr != nil || restErr != nil:
		return nil, damaged("it cannot be decompressed")
	case rest == 0:
		return start.Bytes(), nil
	case startSize+rest > maxInflated:
		return nil, tooLarge("bytes", maxInflated)
	}
	body := make([]byte, startSize+rest)
	_, err := io.ReadFull(open(), body)
	return body, err
}

func isBase64URL(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_'
}

// A string's suffix ends at a zero byte, so zeros and the escape itself are escaped.
var (
	escaper   = strings.NewReplacer("\x00", "\x01\x01", "\x01", "\x01\x02")
	unescaper = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")
)
