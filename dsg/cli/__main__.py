from dsg.cli import main

raise SystemExit(main())
