from sepset_cli.main import main

main(prog_name="sepset")
