package lines

import (
	"strconv"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/table"
)

// AppendGoLabels appends the labels in text, which the Go runtime prints as {"key":"value", "key":"value"}.
// From Go 1.27, a goroutine dump quotes only the keys and values that need it.
func AppendGoLabels(labels []table.Label, text []byte) []table.Label {
	rest, more := strings.CutPrefix(strings.TrimSpace(string(text)), "{")
	for more && len(labels) <= build.MaxEntries {
		key, afterKey := cutLabelText(rest)
		afterColon, hasValue := strings.CutPrefix(afterKey, ":")
		value, afterValue := cutLabelText(afterColon)
		rest, more = strings.CutPrefix(afterValue, ",")
		if !hasValue || !more && !strings.HasPrefix(afterValue, "}") {
			break
		}
		labels = append(labels, build.Text(build.ValidText(key), value))
	}
	return labels
}

// cutLabelText splits a key or a value from the start of s.
func cutLabelText(s string) (text, rest string) {
	s = strings.TrimLeft(s, " ")
	if quoted, err := strconv.QuotedPrefix(s); err == nil {
		text, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		return text, s[len(quoted):]
	}
	end := strings.IndexAny(s, `:,}"`)
	if end < 0 {
		return s, ""
	}
	return s[:end], s[end:]
}
