package lines

import (
	"strconv"
	"strings"

	"trueflame/core/read/build"
	"trueflame/core/table"
)

// AppendGoLabels appends the labels in text, which the Go runtime prints as {"key":"value", "key":"value"}.
func AppendGoLabels(labels []table.Label, text []byte) []table.Label {
	rest := string(text)
	next := func() (string, bool) {
		rest = strings.TrimLeft(rest, "{:, ")
		quoted, err := strconv.QuotedPrefix(rest)
		if err != nil {
			return "", false
		}
		rest = rest[len(quoted):]
		s, err := strconv.Unquote(quoted)
		return s, err == nil
	}
	for len(labels) <= build.MaxEntries {
		key, _ := next()
		value, ok := next()
		if !ok {
			break
		}
		labels = append(labels, build.Text(build.ValidText(key), value))
	}
	return labels
}
