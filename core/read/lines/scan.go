package lines

import (
	"bytes"
	"math"
)

// Scanner takes a line apart from the left. Each method first passes over
// spaces and tabs, and consumes nothing else unless it succeeds.
type Scanner struct{ rest []byte }

// Scan returns a Scanner of line.
func Scan(line []byte) Scanner { return Scanner{line} }

// Rest returns what is left.
func (s *Scanner) Rest() []byte {
	rest := s.rest
	for len(rest) > 0 && (rest[0] == ' ' || rest[0] == '\t') {
		rest = rest[1:]
	}
	s.rest = rest
	return rest
}

// Done tells whether nothing is left.
func (s *Scanner) Done() bool { return len(s.Rest()) == 0 }

// AtSpace tells whether the last thing consumed ended a word.
func (s *Scanner) AtSpace() bool { return len(s.rest) == 0 || s.rest[0] == ' ' || s.rest[0] == '\t' }

// Skip consumes the given text.
func (s *Scanner) Skip(text string) bool {
	if !HasPrefix(s.Rest(), text) {
		return false
	}
	s.rest = s.rest[len(text):]
	return true
}

// Word consumes everything up to the next space or tab.
func (s *Scanner) Word() []byte {
	rest := s.Rest()
	n := 0
	for n < len(rest) && rest[n] != ' ' && rest[n] != '\t' {
		n++
	}
	s.rest = rest[n:]
	return rest[:n]
}

// Int consumes a decimal number, which may be negative.
func (s *Scanner) Int(n *int64) bool {
	rest := s.Rest()
	sign := int64(1)
	if len(rest) > 0 && rest[0] == '-' {
		rest = rest[1:]
		sign = -1
	}
	var value uint64
	i := 0
	for ; i < len(rest) && IsDigit(rest[i]); i++ {
		if value > math.MaxInt64/10 {
			return false
		}
		value = value*10 + uint64(rest[i]-'0')
	}
	if i == 0 || value > math.MaxInt64 {
		return false
	}
	*n = sign * int64(value)
	s.rest = rest[i:]
	return true
}

// IsDigit takes one comparison, since a byte below '0' wraps around.
func IsDigit(c byte) bool { return c-'0' < 10 }

const notHex = 0xff

var hexDigit = func() (digits [256]byte) {
	for c := range digits {
		digits[c] = notHex
	}
	for value := range byte(16) {
		digits["0123456789abcdef"[value]] = value
		digits["0123456789ABCDEF"[value]] = value
	}
	return digits
}()

// Hex consumes a hexadecimal number of either case, with or without "0x".
func (s *Scanner) Hex(n *uint64) bool {
	rest := s.Rest()
	if len(rest) > 1 && rest[0] == '0' && rest[1]|0x20 == 'x' { // 0x20 makes a letter lower case
		rest = rest[2:]
	}
	var value uint64
	i := 0
	for ; i < len(rest) && hexDigit[rest[i]] != notHex; i++ {
		if value>>60 != 0 {
			return false
		}
		value = value<<4 | uint64(hexDigit[rest[i]])
	}
	if i == 0 {
		return false
	}
	*n = value
	s.rest = rest[i:]
	return true
}

// HasPrefix tells whether b begins with prefix.
func HasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

// HasSuffix tells whether b ends with suffix.
func HasSuffix(b []byte, suffix string) bool {
	return len(b) >= len(suffix) && string(b[len(b)-len(suffix):]) == suffix
}

// Int returns the decimal number that word is.
func Int(word []byte) (n int64, ok bool) {
	s := Scan(word)
	ok = s.Int(&n) && s.Done()
	return n, ok
}

// FileLine splits "file:line".
func FileLine(position []byte) (file []byte, line int32, ok bool) {
	colon := bytes.LastIndexByte(position, ':')
	if colon < 0 {
		return nil, 0, false
	}
	n, ok := Int(position[colon+1:])
	return position[:colon], int32(n), ok
}

// TrimOffset splits the "+0x1a" from the end of a symbol.
func TrimOffset(symbol []byte) []byte {
	if plus := bytes.LastIndexByte(symbol, '+'); plus >= 0 && HasPrefix(symbol[plus:], "+0x") {
		var offset uint64
		if s := Scan(symbol[plus+1:]); s.Hex(&offset) && s.Done() {
			return symbol[:plus]
		}
	}
	return symbol
}
