"""From transcripts to dollars: the reader, the ledger, the statusline and reports."""
