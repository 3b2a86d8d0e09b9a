from wita_builder.cli import main

raise SystemExit(main())
