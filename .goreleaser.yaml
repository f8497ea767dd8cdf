version: 2
project_name: tend

before:
  hooks:
    - go run ./scripts/manual .manual

builds:
  - main: ./cmd/tend
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X tend/internal/cli.release={{ .Version }}"]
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
      - { src: .manual/man/*, dst: man, strip_parent: true }
      - { src: .manual/completions/*, dst: completions, strip_parent: true }

checksum:
  name_template: checksums.txt
