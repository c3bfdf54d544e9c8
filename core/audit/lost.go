package audit

import (
	"fmt"
	"strings"

	"trueflame/core/report"
	"trueflame/core/table"
)

// Lost returns one finding if the recording says that samples were lost or throttled, and otherwise none.
// Its share is that of the lost records among all that should have been there.
func Lost(p *table.Profile) []report.Finding {
	if p.Losses == (table.Losses{}) {
		return nil
	}
	var causes []string
	advice := "Record again at a lower frequency (perf record -F)"
	share := 0.0
	if lost := p.Losses.Records; lost > 0 {
		causes = append(causes, fmt.Sprintf("The recording lost %s and kept %s.", report.Plural(lost, "record"), report.Plural(p.Samples.Len(), "sample")))
		advice += ", or with a larger buffer (-m)"
		share = float64(lost) / (float64(lost) + float64(p.Samples.Len()))
	}
	if throttles := p.Losses.Throttles; throttles > 0 {
		causes = append(causes, fmt.Sprintf("The kernel paused sampling %s, because samples came too fast.", report.Plural(throttles, "time")))
	}
	f := newFinding(report.LostSamples, strings.Join(causes, " ")+" Whatever ran at those moments looks smaller than it was.", advice+".")
	f.Share = share
	return []report.Finding{f}
}
