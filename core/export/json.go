package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"
)

// WriteJSON writes JSON that is safe in a terminal too: encoding/json alone lets
// the 8-bit control characters and those that reverse text pass unescaped.
func WriteJSON(w io.Writer, value any, indent string) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := plain.Bytes()
	for {
		at := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && Hidden(r) })
		if at < 0 {
			_, err := w.Write(text)
			return err
		}
		r, size := utf8.DecodeRune(text[at:])
		if _, err := fmt.Fprintf(w, `%s\u%04x`, text[:at], r); err != nil {
			return err
		}
		text = text[at+size:]
	}
}
