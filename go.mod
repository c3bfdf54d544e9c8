module trueflame

go 1.26.0

ignore ./node_modules

require (
	github.com/spf13/pflag v1.1.0
	golang.org/x/term v0.48.0
)

require golang.org/x/sys v0.50.0 // indirect
