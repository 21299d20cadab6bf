version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, lll, misspell, nolintlint, unconvert, wastedassign]
  settings:
    lll: {line-length: 120, tab-width: 4}
    gocritic:
      # No if hides a statement that always runs.
      disable-all: true
      enabled-checks: [initClause, ruleguard]
      settings:
        ruleguard: {rules: "${base-path}/scripts/rules.go", failOn: all}
    errcheck:
      # A failed write to a report stream has nowhere to be reported; the exit status carries the verdict.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
