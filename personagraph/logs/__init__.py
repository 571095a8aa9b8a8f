"""Reading files, DataFrames and iterables as validated events and documents.

    source -> files (io) -> rows (readers) -> fields (columns, exports) -> timestamps -> validation

`sources` runs these steps. `selection` chooses the files, and `detection` the reader and format of each.
"""

from personagraph.logs.cells import canonical_user, is_empty, to_name, to_text
from personagraph.logs.formats import LogFormat
from personagraph.logs.io.files import LogFile
from personagraph.logs.messages import ChatTurn, read_messages
from personagraph.logs.options import OnError, Options
from personagraph.logs.rows import IN_SEQUENCE, UTC_OFFSET, BadRowError, Row
from personagraph.logs.sources import LogSource, read_table
from personagraph.logs.timestamps import EPOCH, DateOrder, to_time
from personagraph.logs.validation import Checker, former_event, preview, to_document, to_event
