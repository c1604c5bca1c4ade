"""The checks behind `status`. They change nothing, and call no network."""
