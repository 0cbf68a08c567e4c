from nldebug.cli import main

main()
