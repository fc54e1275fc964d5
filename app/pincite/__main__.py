from pincite.cli.main import main

raise SystemExit(main())
