from agent_daw.cli import main

raise SystemExit(main())
