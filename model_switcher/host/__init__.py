"""The edge that faces Claude Code: its hooks, and the bridge that the mod calls."""
