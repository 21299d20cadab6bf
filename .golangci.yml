version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, nolintlint, unconvert, wastedassign]
  settings:
    errcheck:
      # A failed write to a report stream has nowhere to be reported; the exit status carries the verdict.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
