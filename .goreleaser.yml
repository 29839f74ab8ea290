version: 2
project_name: aksrest

before:
  hooks:
    - go run ./internal/reference -shell-files bin/share

builds:
  - main: ./cmd/aksrest
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags:
      # GoReleaser knows no commit in a checkout without a remote, so make names it.
      - -s -w -X 'aksrest/internal/cli.stamp={{ .Version }} {{ envOrDefault "COMMIT" .FullCommit }}'
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs
      - examples
      - src: bin/share/completions
        dst: completions
      - src: bin/share/man
        dst: man

checksum:
  name_template: checksums.txt

snapshot:
  version_template: '{{ envOrDefault "VERSION" "dev" }}'

changelog:
  disable: true

release:
  disable: true
