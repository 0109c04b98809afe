from scanward.dashboard.cli.main import main

main()
