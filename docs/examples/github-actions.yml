# Runs a suite in four shards, and fails unless every test ran exactly once and passed.
# Copy it to .github/workflows/. It expects litrun's source in third_party/litrun and the suite in test/.
name: tests
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: third_party/litrun/go.mod
      - run: go install -C third_party/litrun ./cmd/litrun
      - run: litrun -s --timeout 5m --shard ${{ matrix.shard }}/${{ strategy.job-total }} -o shard-${{ matrix.shard }}.json test
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json

  # Make this job the required check.
  gate:
    needs: shard
    if: ${{ always() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-go@v6
        with:
          go-version-file: third_party/litrun/go.mod
      - run: go install -C third_party/litrun ./cmd/litrun
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          merge-multiple: true
      # The shards have annotated their failures already.
      - run: litrun merge --github=false shard-*.json -o all.json --html report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            all.json
            report.html
