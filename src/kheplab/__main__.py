from kheplab.cli import main

main()
