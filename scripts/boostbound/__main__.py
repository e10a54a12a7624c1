from boostbound.cli import main

main()
