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
        - pattern: ^ownfiles\.Write
          msg: tools only propose; use a tool.Keep for what tend stores
        - pattern: ^sqlite\.Begin$
          msg: only the journal changes a database; use sqlite.Rehearse
        - pattern: ^(exec\.Command(Context)?|os\.StartProcess|(unix|syscall|windows)\.(Exec|ForkExec|StartProcess|CreateProcess|ShellExecute)|pty\.Start\w*)$
          msg: only internal/process starts programs; propose a tool.Invocation, or use env.Programs
        - pattern: ^proc\.(NewRunner|NewEnvironment)$
          msg: only the project decides what a program inherits; use env.Programs

    # The rows of docs/architecture.md. Each rule names who may not import a row: those below it.
    # Tests may import any.
    depguard:
      rules:
        cli:
          files: ["**/internal/**", "!**/internal/{cli,testutil}/**", "!$test"]
          deny: [{ pkg: tend/internal/cli$, desc: it is in a row above }]
        ui:
          files: ["**/internal/**", "!**/internal/{ui,cli,testutil}/**", "!$test"]
          deny: [{ pkg: tend/internal/ui, desc: it is in a row above }]
        app:
          files: ["**/internal/**", "!**/internal/{app,ui,cli,testutil}/**", "!$test"]
          deny: [{ pkg: tend/internal/app, desc: it is in a row above }]
        agent:
          files: ["**/internal/**", "!**/internal/{agent,app,ui,cli,testutil}/**", "!$test"]
          deny: [{ pkg: tend/internal/agent, desc: it is in a row above }]
        executor:
          files: ["**/internal/**", "!**/internal/{executor,agent,app,ui,cli,testutil}/**", "!$test"]
          deny: [{ pkg: tend/internal/executor, desc: it is in a row above }]
        tool:
          files: ["**/internal/**", "!**/internal/{tool,executor,agent,app,ui,cli,testutil}/**", "!$test"]
          deny: [{ pkg: tend/internal/tool, desc: it is in a row above }]
        journal-client-store:
          files: ["**/internal/{base,files,config,process,model,format,search}/**", "!$test"]
          deny: [{ pkg: tend/internal/journal, desc: it is in a row above }, { pkg: tend/internal/client, desc: it is in a row above }, { pkg: tend/internal/store, desc: it is in a row above }]
        model-format-search:
          files: ["**/internal/{base,files,config,process}/**", "!$test"]
          deny: [{ pkg: tend/internal/model, desc: it is in a row above }, { pkg: tend/internal/format, desc: it is in a row above }, { pkg: tend/internal/search, desc: it is in a row above }]
        process:
          files: ["**/internal/{base,files,config}/**", "!$test"]
          deny: [{ pkg: tend/internal/process, desc: it is in a row above }]
        files-config:
          files: ["**/internal/base/**", "!$test"]
          deny: [{ pkg: tend/internal/files, desc: it is in a row above }, { pkg: tend/internal/config, desc: it is in a row above }]
        # Within a row, imports go one way.
        one-way:
          files: ["**/internal/model/**", "**/internal/format/**", "!$test"]
          deny: [{ pkg: tend/internal/search, desc: search reads through format }]
        tools-only-propose:
          files: ["**/internal/tool/**", "**/internal/client/**", "**/internal/store/**", "!$test"]
          deny: [{ pkg: tend/internal/journal, desc: only the executor reaches the journal }]
        test-helpers:
          files: ["**/internal/**", "**/cmd/**", "!**/internal/testutil/**", "!$test"]
          deny: [{ pkg: tend/internal/testutil, desc: it is for tests }]
        # They judge requests and streams, and are slow to build.
        sdks:
          files: [$all, "!**/internal/model/conformance/**"]
          deny: [{ pkg: github.com/openai, desc: use model/wire }, { pkg: github.com/anthropics, desc: use model/wire }]

  exclusions:
    presets: [std-error-handling]
    rules:
      - path: ^internal/journal/
        linters: [forbidigo]
        text: only the journal
      # These write only inside tend's own folders.
      - path: ^internal/(base/ownfiles|config|format/(cache|pdf|soffice)|model/local|store/(artifact|relocate|session))/
        linters: [forbidigo]
        text: only the journal
      # It makes the empty cache folders that a confined program could not.
      - path: ^internal/process/sandbox/
        linters: [forbidigo]
        text: only the journal
      # It names the flags of the calls that it watches.
      - path: ^internal/process/watch/
        linters: [forbidigo]
        text: use of `unix\.O_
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
      - path-except: ^internal/tool/
        linters: [forbidigo]
        text: tools only propose
      - path: ^internal/process/
        linters: [forbidigo]
        text: only internal/process
      - path: ^internal/(app|cli|process)/
        linters: [forbidigo]
        text: only the project
      - path: (_test\.go$|^bench/|^scripts/)
        linters: [forbidigo]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
