from cogjax_cli.main import main

main()
