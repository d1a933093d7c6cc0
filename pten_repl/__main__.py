from pten_repl.shell.cli import main

raise SystemExit(main())
