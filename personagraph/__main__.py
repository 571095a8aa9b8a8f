from personagraph.cli import run

run()
