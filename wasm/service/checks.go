package service

import (
	"trueflame/core"
	"trueflame/core/report"
)

// wholeReport answers window.trueflame.report.
func wholeReport(call *Call, _ noArgs) (report.Report, error) {
	return *call.assessment().Report(), nil
}

type checksArgs struct {
	// Profiles are those in view.
	Profiles []core.ProfileID `json:"profiles"`
}

func checks(call *Call, args checksArgs) (core.Checks, error) {
	return call.assessment().Checks(args.Profiles), nil
}
