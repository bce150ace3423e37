from parakh.cli import main

main()
