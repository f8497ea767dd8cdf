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

    # Outside the places named under exclusions, nothing can change a file or start a program.
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^os\.(Create|CreateTemp|WriteFile|OpenFile|OpenRoot|Mkdir|MkdirAll|MkdirTemp|Remove|RemoveAll|Rename|Link|Symlink|Truncate|Chmod|Chown|Lchown|Chtimes|CopyFS)$
          msg: only the journal changes files; propose a change.Plan, and read with volume.Open
        - pattern: ^(unix|syscall)\.(Rename|Renameat2?|Unlink|Unlinkat|Rmdir|Mkdir|Mkdirat|Link|Linkat|Symlink|Symlinkat|Truncate|Ftruncate|Chmod|Fchmodat|Chown|Fchownat|L?[sS]etxattr|Creat|O_WRONLY|O_RDWR|O_CREAT|O_TRUNC)$
          msg: only the journal changes files
        - pattern: ^sqlite\.Begin$
          msg: only the journal changes a database; use sqlite.Rehearse
        - pattern: ^(exec\.Command(Context)?|os\.StartProcess|(unix|syscall|windows)\.(Exec|ForkExec|StartProcess|CreateProcess|ShellExecute)|pty\.Start\w*)$
          msg: only internal/process starts programs; propose a tool.Invocation, or use env.Programs
        - pattern: ^proc\.(NewRunner|NewEnvironment)$
          msg: only the project decides what a program inherits; use env.Programs

    # The rows of docs/architecture.md, from the bottom. Each rule names the folders
    # that a row may import: its own, and those below. Tests may import any.
    depguard:
      rules:
        base:
          list-mode: lax
          files: ["**/internal/base/**", "!$test"]
          allow: [tend/internal/base]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        files-config:
          list-mode: lax
          files: ["**/internal/files/**", "**/internal/config/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        process:
          list-mode: lax
          files: ["**/internal/process/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config, tend/internal/process]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        model-format-search:
          list-mode: lax
          files: ["**/internal/model/**", "**/internal/format/**", "**/internal/search/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config, tend/internal/process, tend/internal/model, tend/internal/format, tend/internal/search]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        journal-client-store:
          list-mode: lax
          files: ["**/internal/journal/**", "**/internal/client/**", "**/internal/store/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config, tend/internal/process, tend/internal/model, tend/internal/format, tend/internal/search, tend/internal/journal, tend/internal/client, tend/internal/store]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        tool:
          list-mode: lax
          files: ["**/internal/tool/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config, tend/internal/process, tend/internal/model, tend/internal/format, tend/internal/search, tend/internal/journal, tend/internal/client, tend/internal/store, tend/internal/tool]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        executor:
          list-mode: lax
          files: ["**/internal/executor/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config, tend/internal/process, tend/internal/model, tend/internal/format, tend/internal/search, tend/internal/journal, tend/internal/client, tend/internal/store, tend/internal/tool, tend/internal/executor]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        agent:
          list-mode: lax
          files: ["**/internal/agent/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config, tend/internal/process, tend/internal/model, tend/internal/format, tend/internal/search, tend/internal/journal, tend/internal/client, tend/internal/store, tend/internal/tool, tend/internal/executor, tend/internal/agent]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        app:
          list-mode: lax
          files: ["**/internal/app/**", "!$test"]
          allow: [tend/internal/base, tend/internal/files, tend/internal/config, tend/internal/process, tend/internal/model, tend/internal/format, tend/internal/search, tend/internal/journal, tend/internal/client, tend/internal/store, tend/internal/tool, tend/internal/executor, tend/internal/agent, tend/internal/app]
          deny: [{ pkg: tend/, desc: it is in a row above }]
        ui:
          list-mode: lax
          files: ["**/internal/ui/**", "!$test"]
          deny: [{ pkg: tend/internal/cli, desc: it is in a row above }]
        # Within a row, imports go one way.
        one-way:
          list-mode: lax
          files: ["**/internal/model/**", "**/internal/format/**", "!$test"]
          deny: [{ pkg: tend/internal/search, desc: search reads through format }]
        tools-only-propose:
          list-mode: lax
          files: ["**/internal/tool/**", "**/internal/client/**", "**/internal/store/**", "!$test"]
          deny: [{ pkg: tend/internal/journal, desc: only the executor reaches the journal }]

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: ^internal/journal/
        linters: [forbidigo]
        text: only the journal
      # These write only inside tend's own folders.
      - path: ^internal/(base/ownfiles|config|format/pdf|model/local|store/(artifact|relocate|session))/
        linters: [forbidigo]
        text: only the journal
      # It makes the empty cache folders that a confined program could not.
      - path: ^internal/process/sandbox/
        linters: [forbidigo]
        text: only the journal
      # The history of messages, and the temporary file for the person's editor.
      - path: ^internal/ui/console/editor/
        linters: [forbidigo]
        text: only the journal
      - path: ^internal/ui/share/socket\.go$
        linters: [forbidigo]
        text: only the journal
      # These make and remove a temporary folder for what a debugger builds.
      - path: ^internal/client/dap/(launch|session)\.go$
        linters: [forbidigo]
        text: only the journal
      # The browser's profile, and its saved states.
      - path: ^internal/client/browser/(launch|state)\.go$
        linters: [forbidigo]
        text: only the journal
      - path: ^internal/process/
        linters: [forbidigo]
        text: only internal/process
      - path: ^internal/(app|cli)/
        linters: [forbidigo]
        text: only the project
      - path: (_test\.go$|^bench/|^scripts/)
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
