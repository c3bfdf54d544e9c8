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
	Profiles []core.ProfileID `json:"profiles"`
	Base     []core.ProfileID `json:"base"`
}

func checks(call *Call, args checksArgs) (core.Checks, error) {
	return call.assessment().Checks(args.Profiles, args.Base), nil
}
