package share

import (
	"fmt"
	"io"

	"trueflame/core"
	"trueflame/core/export"
	"trueflame/core/query/views"
	"trueflame/internal/platform"
)

// Export writes a view as "pprof", "folded", "speedscope" or "svg".
func Export(job *platform.Job, w io.Writer, ws *core.Workspace, view views.View, format string) error {
	var write func(*platform.Job, io.Writer, export.Scene) error
	switch format {
	case "pprof":
		write = export.Pprof
	case "folded":
		write = export.Folded
	case "speedscope":
		write = export.Speedscope
	case "svg": // the only one that shows findings
		write = export.SVG
		if err := ws.Audit(job); err != nil {
			return err
		}
	default:
		return fmt.Errorf("unknown format %q", format)
	}
	scene, _, err := Capture(job, ws, view)
	if err != nil {
		return err
	}
	return write(job, w, scene)
}
