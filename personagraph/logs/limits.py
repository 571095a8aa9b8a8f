"""What an import refuses. Each limit is well above what real logs hold."""

TEXT_CHARACTERS = 5_000_000
# Of one line, or of one value of a JSON list.
RECORD_CHARACTERS = 64_000_000
NESTING = 100
UNPACKED_BYTES = 200 * 2**30
# Deflate reaches about 1,030 on a run of one byte, and seldom 100 on a log. Small files may reach any ratio.
PACKING_RATIO = 500
ANY_RATIO_BYTES = 256 * 2**20
