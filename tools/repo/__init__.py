"""A project's files: snapshots, edits, patches and workspaces."""
