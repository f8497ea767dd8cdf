version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, forbidigo, gocognit, misspell, nilerr, nolintlint, unconvert, unparam, usetesting]
  settings:
    gocognit:
      min-complexity: 35
    misspell:
      locale: UK
      mode: restricted
      ignore-rules: [organize, artifact, artifacts, program, programs, license, color, colors, initialize, normalize, dialog, dialogs]
    nolintlint:
      require-explanation: true
      require-specific: true
    staticcheck:
      # Errors are shown to people and models as whole sentences.
      checks: [all, -ST1005]

    # The single writer: outside the packages named under exclusions, nothing can change a file.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Create|CreateTemp|WriteFile|OpenFile|OpenRoot|Mkdir|MkdirAll|MkdirTemp|Remove|RemoveAll|Rename|Link|Symlink|Truncate|Chmod|Chown|Lchown|Chtimes|CopyFS)$
          msg: only the journal changes files; propose a change.Plan, and read with volume.Open
        - pattern: ^(unix|syscall)\.(Rename|Renameat2?|Unlink|Unlinkat|Rmdir|Mkdir|Mkdirat|Link|Linkat|Symlink|Symlinkat|Truncate|Ftruncate|Chmod|Fchmodat|Chown|Fchownat|L?[sS]etxattr|Creat|O_WRONLY|O_RDWR|O_CREAT|O_TRUNC)$
          msg: only the journal changes files
        - pattern: ^sqlite\.Begin$
          msg: only the journal changes a database; use sqlite.Rehearse

    # The floors of docs/architecture.md. A package may import from the floors
    # below its own and, on its own floor, only what its rule lists.
    depguard:
      rules:
        ground-base:
          list-mode: lax
          files: ["**/internal/base/fault/**", "**/internal/base/volume/**", "!$test"]
          deny: [{ pkg: tend/, desc: fault and volume import nothing of tend }]
        ground:
          list-mode: lax
          files: ["**/internal/base/text/**", "**/internal/files/change/**", "**/internal/files/workspace/**", "**/internal/config/**", "!$test"]
          allow: [tend/internal/base/fault, tend/internal/base/volume, tend/internal/base/text]
          deny: [{ pkg: tend/, desc: "the ground imports only fault, volume and text" }]
        services:
          list-mode: lax
          files:
            - "**/internal/store/artifact/**"
            - "**/internal/client/browser/**"
            - "**/internal/config/credentials/**"
            - "**/internal/client/dap/**"
            - "**/internal/format/**"
            - "**/internal/client/lsp/**"
            - "**/internal/store/memory/**"
            - "**/internal/model/**"
            - "**/internal/base/network/**"
            - "**/internal/files/patch/**"
            - "**/internal/format/picture/**"
            - "**/internal/process/proc/**"
            - "**/internal/store/relocate/**"
            - "**/internal/client/remote/**"
            - "**/internal/files/revision/**"
            - "**/internal/process/sandbox/**"
            - "**/internal/process/scripts/**"
            - "**/internal/search/**"
            - "**/internal/process/secret/**"
            - "**/internal/process/shell/**"
            - "**/internal/store/session/**"
            - "**/internal/base/ownfiles/**"
            - "**/internal/client/web/**"
            - "**/internal/store/trust/**"
            - "**/internal/client/mcpclient/**"
            - "!$test"
          deny:
            - { pkg: tend/internal/tool, desc: an engine knows nothing of tools }
            - { pkg: tend/internal/executor/policy, desc: an engine knows nothing of policy }
            - { pkg: tend/internal/executor/event, desc: an engine knows nothing of events }
            - { pkg: tend/internal/journal, desc: only the executor reaches the journal }
        tool:
          list-mode: lax
          files: ["**/internal/tool/**", "!$test"]
          allow: [tend/internal/base/fault, tend/internal/base/text, tend/internal/files/change, tend/internal/files/workspace, tend/internal/format$, tend/internal/client/remote, tend/internal/model$, tend/internal/process/proc$, tend/internal/base/network, tend/internal/files/revision]
          deny: [{ pkg: tend/, desc: "on its floor, tool imports only format, remote, proc, network, model and revision" }]
        policy:
          list-mode: lax
          files: ["**/internal/executor/policy/**", "!$test"]
          allow: [tend/internal/base/fault, tend/internal/base/text, tend/internal/files/change, tend/internal/files/workspace, tend/internal/config, tend/internal/base/network, tend/internal/process/shell, tend/internal/tool$]
          deny: [{ pkg: tend/, desc: "on its floor, policy imports only tool, shell and network" }]
        journal:
          list-mode: lax
          files: ["**/internal/journal/**", "!$test"]
          allow: [tend/internal/base/fault, tend/internal/base/volume, tend/internal/base/text, tend/internal/files/change, tend/internal/files/workspace, tend/internal/files/revision, tend/internal/search/walk, tend/internal/format/sqlite, tend/internal/format/gitdir]
          deny: [{ pkg: tend/, desc: "on its floor, journal imports only revision, the walker and the database engine" }]
        families:
          list-mode: lax
          files: ["**/internal/tools/**", "!$test"]
          deny:
            - { pkg: tend/internal/tools/, desc: families do not know each other }
            - { pkg: tend/internal/journal, desc: a tool proposes and cannot write }
            - { pkg: tend/internal/executor/policy, desc: a tool proposes and cannot ask }
        below-wiring:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/cli/**", "!$test"]
          deny:
            - { pkg: tend/internal/cli, desc: the wiring is on top }
            - { pkg: tend/internal/tools/, desc: only the wiring knows the families }
            - { pkg: tend/internal/serve/, desc: only the wiring knows the front ends }
            - { pkg: tend/internal/ui/headless, desc: only the wiring knows the front ends }
            - { pkg: tend/internal/ui/console$, desc: only the wiring knows the front ends }
        below-front-ends:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/ui/headless/**", "!**/internal/serve/**", "!**/internal/ui/console/**", "!$test"]
          deny: [{ pkg: tend/internal/agent, desc: only front ends drive the agent }]
        below-agent:
          list-mode: lax
          files: ["**/internal/**", "!**/internal/cli/**", "!**/internal/ui/headless/**", "!**/internal/serve/**", "!**/internal/ui/console/**", "!**/internal/agent/**", "!$test"]
          deny: [{ pkg: tend/internal/executor, desc: nothing below the agent can start a call }]

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: ^internal/journal/
        linters: [forbidigo]
      # These write only inside tend's own folders.
      - path: ^internal/(artifact|config|format/pdf|model/local|relocate|stash)/
        linters: [forbidigo]
      # It makes the empty cache folders that a confined program could not.
      - path: ^internal/process/sandbox/
        linters: [forbidigo]
      # The history of messages, and the temporary file for the person's editor.
      - path: ^internal/ui/console/editor/
        linters: [forbidigo]
      - path: ^internal/ui/share/socket\.go$
        linters: [forbidigo]
      # These make and remove a temporary folder for what a debugger builds.
      - path: ^internal/client/dap/(launch|session)\.go$
        linters: [forbidigo]
      # The browser's profile, and its saved states.
      - path: ^internal/client/browser/(launch|state)\.go$
        linters: [forbidigo]
      - path: ^internal/store/session/
        linters: [forbidigo]
      - path: (_test\.go$|^bench/|^scripts/)
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
