from enfilade.cli import main

main()
