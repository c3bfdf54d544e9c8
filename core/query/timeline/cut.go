package timeline

import (
	"trueflame/core/query/views"
	"trueflame/core/table"
)

// Duration returns how much of the recording's extent is selected.
func (s *Selector) Duration(extent views.Span) int64 { return max(0, s.span.Within(extent).Length()) }

// Cut returns a profile that holds only what is selected. It is given the result of Kept.
func (s *Selector) Cut(kept []table.SampleID) *table.Profile {
	whole := s.profile
	cut := new(*whole)
	cut.Unwinding = nil // it is by sample, and only the audit needs it
	cut.Samples = s.cutSamples(kept)

	cut.Timeline = new(*whole.Timeline)
	cut.Timeline.Time, cut.Timeline.Thread = table.Pick(s.time, kept), table.Pick(s.thread, kept)
	for i, start := range cut.Timeline.Time {
		cut.Timeline.Time[i] = max(start, s.span.From)
	}

	extent := ExtentOf(whole)
	span := s.span.Within(extent)
	cut.DurationNanos = s.Duration(extent)
	if span.Length() <= 0 {
		span = s.span
	} else if whole.TimeNanos != 0 {
		cut.TimeNanos += span.From
	}
	cut.Excerpt = &table.Excerpt{Time: span, Caption: s.Caption()}
	return cut
}

func (s *Selector) cutSamples(kept []table.SampleID) table.Samples {
	whole := &s.profile.Samples
	cut := table.Samples{StackEnd: make([]uint32, len(kept)), Labels: table.Pick(whole.Labels, kept)}
	frames := 0
	for _, sample := range kept {
		frames += len(whole.Stack(sample))
	}
	cut.Stacks = make([]table.LocationID, 0, frames)
	for i, sample := range kept {
		cut.Stacks = append(cut.Stacks, whole.Stack(sample)...)
		cut.StackEnd[i] = uint32(len(cut.Stacks))
	}
	for column, all := range whole.Values {
		values, lasts := table.Pick(all, kept), s.profile.Timeline.Lasting(column)
		for i, sample := range kept {
			values[i] = s.part(sample, values[i], lasts)
		}
		cut.Values = append(cut.Values, values)
	}
	return cut
}
