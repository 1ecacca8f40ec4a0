from eurobench_dagster.cli.app import main

main()
