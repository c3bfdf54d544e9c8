version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - nolintlint
    - unconvert
    - wastedassign
  exclusions:
    presets:
      - std-error-handling
  settings:
    staticcheck:
      # ST1005 wants errors in lower case with no full stop; ours are sentences for users.
      checks: [all, -ST1000, -ST1003, -ST1005, -QF1008]
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
